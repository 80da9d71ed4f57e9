"""Results: as JSON, or in words and tables."""

import itertools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from keras_sscls.core import console, files, install
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import ContextExplanation, Explanation
from keras_sscls.core.predictions import Prediction
from keras_sscls.core.printable import printable, printable_json, printable_lines
from keras_sscls.data.writers.review import Review
from keras_sscls.plots import wording
from keras_sscls.plots.heatmap import heatmap_of, without_attention
from keras_sscls.runs.description import Description
from keras_sscls.tasks.scores import headline, main_score

Scores = Mapping[str, Any]

_TOP = 3  # the most attended words or sentences that a table shows
_PAGE = 1000  # rows of a table
# `str` is for Parquet's dates and decimals.
_STRICT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


def check_suffix(out: Path, suffixes: Sequence[str] = ()) -> None:
    """`suffixes` are those that the command writes beside JSON Lines."""
    if out.suffix.lower() not in (".jsonl", ".ndjson", *suffixes):
        raise SsclsError(
            f"cannot write {out}. End its name with {', '.join(['.jsonl', *suffixes])}."
        )
    if out.suffix.lower() == ".parquet":
        install.PARQUET.require(f"writing {out}")


def write_json_lines(records: Iterable[Mapping[str, Any]], out: Path | None, kind: str) -> None:
    """`kind` is what the note on a file calls its records."""
    lines = (_encode(_json_line(record)) for record in records)
    if out is None:
        sys.stdout.buffer.writelines(lines)
        return
    with files.replacing(out) as scratch, scratch.open("wb") as file:
        count = sum(1 for _ in map(file.write, lines))
    console.note(f"wrote {count:,} {kind} to {out}")


def say(line: str) -> None:
    """Print a line that may hold a user's text, such as a file's name."""
    print(printable_lines(line))


def print_json(content: Mapping[str, Any]) -> None:
    sys.stdout.buffer.write(_encode(json.dumps(content, indent=2, ensure_ascii=False)))


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], numbers: Sequence[int] = ()
) -> None:
    """Print rows as typed, with the columns at `numbers` aligned on the right."""
    columns = (
        Column(header, justify="right" if index in numbers else "left", overflow="fold")
        for index, header in enumerate(headers)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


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
        print_baselines("dev")
    if test:
        click.echo(f"test: {score_line(test)}")
        print_baselines("test")
    if line := model_line(test or dev or {}):
        click.echo(f"      {line}")
    if not dev:
        click.echo("There is no dev data, so confidence is not calibrated, and novelty is null.")
    if dev and not test:
        verdict = "are only a guide" if refit else "run high"
        click.echo(
            f"There is no test data, so these scores {verdict}. --test FILE gives a fair one."
        )
    elif not test:
        click.echo("Nor is there test data, so the model has no score. --test FILE gives one.")
        print_baselines("folds", ", cross-validated")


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


def print_comparison(new: Scores, old: Scores) -> None:
    def row(name: str, before: float, now: float, support: int) -> tuple[object, ...]:
        return name, f"{before:.1%}", f"{now:.1%}", f"{100 * (now - before):+.1f}", support

    rows = [row(name, old[key], new[key], new["sentences"]) for key, name in headline(new).items()]
    rows += [
        row(f"F1 of {label}", old["per_label"][label]["f1"], own["f1"], own["support"])
        for label, own in new["per_label"].items()
        if own["support"]
    ]
    print_table(("score", "old", "new", "change", "support"), rows, range(1, 5))
    for name, scores in (("old", old), ("new", new)):
        if line := wording.seen_in_training(scores):
            click.echo(f"{name}: {line}")
    _print_off_topic(new)


def print_documents(rows: Iterable[Mapping[str, Any]], review: Review) -> None:
    lines = (
        (row["id"], label or f"({column})", row[column])
        for row in rows
        for label, column in review.columns().items()
        if row.get(column)
    )
    _print_pages(("document", "label", "text"), lines)


def print_predictions(
    predictions: Iterable[Prediction], description: Description, attention: bool
) -> None:
    in_context = description.in_context
    columns: dict[str, Callable[[Any], object]] = {}
    if in_context:
        columns = {"document": lambda p: p.id, "sentence": lambda p: p.index + 1}
    if description.multi_label:
        columns["labels"] = lambda p: without_attention(p).title if p.label else f"({p.status})"
    else:
        columns["label"] = lambda p: p.label or f"({p.status})"
        columns["confidence"] = lambda p: f"{p.confidence:.1%}"
    if description.novelty_texts:
        columns["novelty"] = lambda p: "" if p.novelty is None else f"{p.novelty:.2f}"
    columns["text"] = lambda p: p.text
    if attention:
        columns["most attended"] = _top_sentences if in_context else _top_words
    rows = ([cell(prediction) for cell in columns.values()] for prediction in predictions)
    numbers = [i for i, name in enumerate(columns) if name in ("sentence", "confidence", "novelty")]
    _print_pages(list(columns), rows, numbers)


def _print_pages(
    headers: Sequence[str], rows: Iterator[Sequence[object]], numbers: Sequence[int] = ()
) -> None:
    while page := list(itertools.islice(rows, _PAGE)):
        print_table(headers, page, numbers)


def _top_words(explanation: Explanation) -> str:
    heatmap = heatmap_of(explanation)
    return _top(zip(heatmap.deciding_row.weights, heatmap.words, strict=True))


def _top_sentences(explanation: ContextExplanation) -> str:
    return _top((weight, f"#{index + 1}") for index, weight in explanation.nearby.items())


def _top(weighted: Iterable[tuple[float, str]]) -> str:
    top = sorted(weighted, reverse=True)[:_TOP]
    return ", ".join(f"{name} {weight:.0%}" for weight, name in top)


def _json_line(record: Mapping[str, Any]) -> str:
    try:
        return _STRICT.encode(record)
    except ValueError:  # a NaN or an infinity, which JSON lacks: it becomes null
        loose = json.dumps(record, default=str)
        return _STRICT.encode(json.loads(loose, parse_constant=lambda _: None))


def _encode(text: str) -> bytes:
    return f"{printable_json(text)}\n".encode()
