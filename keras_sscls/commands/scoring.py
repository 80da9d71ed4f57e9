"""Scores, in words and tables."""

from collections.abc import Mapping
from typing import Any

import click

from keras_sscls.commands import output
from keras_sscls.plots import wording

Scores = Mapping[str, Any]


def score_line(scores: Scores) -> str:
    return (
        f"accuracy {scores['accuracy']:.1%}, macro F1 {scores['macro_f1']:.1%} "
        f"({scores['sentences']:,} sentences)"
    )


def model_line(scores: Scores) -> str:
    """The scores that only SDLA or DARLM has, or nothing."""
    if "pk" in scores:
        return (
            f"span precision {scores['span_precision']:.1%}, recall {scores['span_recall']:.1%}, "
            f"F1 {scores['span_f1']:.1%}; Pk {scores['pk']:.1%}"
        )
    if "c2_share" not in scores:
        return ""
    return (
        f"subnet 1 alone {scores['c1_accuracy']:.1%}, subnet 2 alone {scores['c2_accuracy']:.1%}; "
        f"subnet 2 chosen for {scores['c2_share']:.1%}"
    )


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
    output.print_table(("label", *rates.values(), "support"), rows, range(1, len(rates) + 2))
    click.echo()
    kept = (
        (f"{row['min_confidence']:g}", f"{row['coverage']:.1%}", f"{row['accuracy']:.1%}")
        for row in scores["coverage"]
    )
    output.print_table(("--min-confidence", "coverage", "accuracy on those"), kept, range(3))


def print_comparison(new: Scores, old: Scores) -> None:
    def row(name: str, before: float, now: float, support: int) -> tuple[object, ...]:
        return name, f"{before:.1%}", f"{now:.1%}", f"{100 * (now - before):+.1f}", support

    rows = [
        row(name, old[key], new[key], new["sentences"])
        for key, name in (("accuracy", "accuracy"), ("macro_f1", "macro F1"))
    ]
    rows += [
        row(f"F1 of {label}", old["per_label"][label]["f1"], own["f1"], own["support"])
        for label, own in new["per_label"].items()
        if own["support"]
    ]
    output.print_table(("score", "old", "new", "change", "support"), rows, range(1, 5))
    for name, scores in (("old", old), ("new", new)):
        if line := wording.seen_in_training(scores):
            click.echo(f"{name}: {line}")
