"""A model's scores, in words and tables."""

from collections.abc import Mapping
from typing import Any

import click

from keras_sscls.commands.output import print_table
from keras_sscls.evaluation.comparison import Comparison
from keras_sscls.evaluation.metrics import METRICS, Metric
from keras_sscls.plots import wording
from keras_sscls.tasks.scores import are_of_sets, headline, main_score, wilson_interval

Scores = Mapping[str, Any]

_FEW_UNITS = 30  # below which a percentile interval is too narrow
_FEW_SENTENCES = 500  # of a dev score whose interval is printed


def score_line(scores: Scores) -> str:
    named = ", ".join(f"{name} {scores[key]:.1%}" for key, name in headline(scores).items())
    return f"{named} ({scores['sentences']:,} sentences)"


def model_line(scores: Scores) -> str:
    """The scores of spans or of two subnets, or nothing."""
    if "pk" in scores:
        return (
            f"span precision {scores['span_precision']:.1%}, recall {scores['span_recall']:.1%}, "
            f"F1 {scores['span_f1']:.1%}; Pk {scores['pk']:.1%}"
        )
    if "c2_share" not in scores:
        return ""
    first, second = (scores[f"c{number}_{main_score(scores)}"] for number in (1, 2))
    return (
        f"subnet 1 alone {first:.1%}, subnet 2 alone {second:.1%}; "
        f"subnet 2 chosen for {scores['c2_share']:.1%}"
    )


def _interval_line(scores: Scores) -> str:
    key = "exact_match" if are_of_sets(scores) else "accuracy"
    low, high = wilson_interval(scores[key], scores["sentences"])
    return (
        f"95% interval of its {headline(scores)[key]}: {low:.1%} to {high:.1%}, "
        "and wider for texts of another source"
    )


def print_training_scores(metrics: Scores, train_size: int) -> None:
    """From `metrics.json`: each split's, above its baselines'."""

    def print_baselines(split: str, how: str = "") -> None:
        for name, own in wording.baselines_on(metrics.get("baselines", {}), split).items():
            sample = f", fitted on {own['fitted_on']:,} rows" * (own["fitted_on"] < train_size)
            click.echo(f"      baseline {own[main_score(own)]:.1%}: {name}{how}{sample}")

    dev, test, refit = metrics["dev"], metrics["test"], metrics.get("refit")
    if dev:
        meaning = "before the refit on all the data" if refit else "on the data used for tuning"
        click.echo(f"dev:  {score_line(dev)}, {meaning}")
        if dev["sentences"] < _FEW_SENTENCES:
            click.echo(f"      {_interval_line(dev)}")
        print_baselines("dev")
    if test:
        click.echo(f"test: {score_line(test)}")
        print_baselines("test")
    if line := model_line(test or dev or {}):
        click.echo(f"      {line}")
    if folds := metrics.get("cross_validation"):
        _print_folds(folds)
    if folds and not (dev or test):
        print_baselines("folds", ", cross-validated")
    if not dev:
        click.echo("There is no dev data, so confidence is not calibrated, and novelty is null.")
    if test or folds:
        return
    if dev:
        verdict = "are only a guide" if refit else "run high"
        click.echo(
            f"There is no test data, so these scores {verdict}. --test FILE gives a fair one, "
            "as does --folds 5."
        )
    else:
        click.echo("Nor is there test data, so the model has no score. --test FILE gives one.")
        print_baselines("folds", ", cross-validated")


def _print_folds(folds: Scores) -> None:
    mean, std = folds["mean"], folds["std"]
    named = ", ".join(
        f"{name} {mean[key]:.1%} ± {100 * std[key]:.1f}" for key, name in headline(mean).items()
    )
    click.echo(
        f"cross-validation: {named} "
        f"(mean ± standard deviation of {folds['folds']} folds; {folds['sentences']:,} sentences)"
    )
    for number, scores in enumerate(folds["scores"], 1):
        click.echo(f"      fold {number}: {score_line(scores)}")


def print_scores(scores: Scores) -> None:
    click.echo(f"{score_line(scores)}; calibration error {scores['ece']:.3f}")
    if line := wording.seen_in_training(scores):
        click.echo(line)
    if line := model_line(scores):
        click.echo(line)
    click.echo()
    rates = {"precision": "precision", "recall": "recall", "f1": "F1"}
    if "span_f1" in scores:
        rates |= {f"span_{key}": f"span {name}" for key, name in rates.items()}
    rows = (
        (label, *(f"{own[key]:.1%}" for key in rates), own["support"])
        for label, own in scores["per_label"].items()
    )
    print_table(("label", *rates.values(), "support"), rows, range(1, len(rates) + 2))
    click.echo()
    columns = {"coverage": "coverage"} | wording.coverage_columns(scores)
    kept = (
        (f"{row['min_confidence']:g}", *(f"{row[key]:.1%}" for key in columns))
        for row in scores["coverage"]
    )
    print_table(("--min-confidence", *columns.values()), kept, range(len(columns) + 1))
    _print_off_topic(scores)


def _print_off_topic(scores: Scores) -> None:
    if not (found := scores.get("off_topic")):
        return
    click.echo(f"\n{found['texts']:,} off-topic texts; AUROC of novelty {found['auroc']:.3f}")
    rows = (
        (
            f"{row['max_novelty']:g}",
            *map(wording.rate, (row["caught"], row["kept"], row["accuracy"])),
        )
        for row in found["thresholds"]
    )
    headers = ("--max-novelty", "off-topic caught", "others kept", "accuracy on those")
    print_table(headers, rows, range(4))


def print_comparison(comparison: Comparison) -> None:
    new, old = comparison.new, comparison.old

    def cells(metric: Metric, before: float, now: float) -> list[str]:
        return [metric.shown(before), metric.shown(now), metric.shown_change(now - before)]

    rows: list[list[object]] = []
    for key, bounds in comparison.intervals.items():
        metric = METRICS[key]
        interval = " to ".join(map(metric.shown_change, bounds))
        rows.append([metric.name, *cells(metric, old[key], new[key]), interval, new["sentences"]])
    for label, own in new["per_label"].items():
        if own["support"]:
            scores = cells(METRICS["macro_f1"], old["per_label"][label]["f1"], own["f1"])
            rows.append([f"F1 of {label}", *scores, "", own["support"]])
    print_table(("score", "old", "new", "change", "95% interval", "support"), rows, range(1, 6))
    click.echo(
        f"The intervals are from a paired bootstrap of {comparison.units:,} distinct text(s) or "
        f"document(s){', too few to rely on' * (comparison.units < _FEW_UNITS)}."
    )
    for name, side in (("old", old), ("new", new)):
        if line := wording.seen_in_training(side):
            click.echo(f"{name}: {line}")
    if fair := comparison.fair:
        metric, key = METRICS[fair.gate.metric], fair.gate.metric
        before, now, change = cells(metric, fair.old[key], fair.new[key])
        click.echo(
            f"Texts that only one run was trained on have no part in the verdict. On the other "
            f"{fair.new['sentences']:,} sentences, {metric.name} goes from {before} to {now} "
            f"({change})."
        )
    _print_off_topic(new)
