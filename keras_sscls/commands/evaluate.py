from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from keras_sscls.commands.base import Command, precision_option, reading_options
from keras_sscls.errors import SsclsError, listing

if TYPE_CHECKING:
    from keras_sscls.documents import Document

Scores = Mapping[str, Any]


@click.command(cls=Command)
@click.argument("folder", metavar="RUN", type=Path)
@click.option(
    "--data",
    metavar="NAME|FILE",
    required=True,
    multiple=True,
    help="A labelled file, or a dataset's test split. May repeat.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--report", metavar="FILE", type=Path, help="Also write an .html report on this data."
)
@click.option(
    "--against",
    metavar="OLD_RUN",
    type=Path,
    help="Score this run on the same data too, and exit with 1 if RUN is worse.",
)
@precision_option(int8=True)
@reading_options
def evaluate(
    folder: Path,
    data: tuple[str, ...],
    as_json: bool,
    report: Path | None,
    against: Path | None,
    precision: str,
    **reading: Any,
) -> None:
    """Score a run on labelled data.

    \b
    Examples:
      sscls evaluate runs/darlm-trec --data trec --json
      sscls evaluate runs/tickets --data new.csv --report new.html
      sscls evaluate runs/june --against runs/may --data held-out.csv &&
        sscls export runs/june --out savedmodels/tickets
    """
    from keras_sscls import api, console, datasets, files
    from keras_sscls.commands import output
    from keras_sscls.scores import shortfall

    if report:
        files.check_page_name(report)
        output.check_not_input(report, data, "--report")
    with console.recorded():  # the report has the reader's warnings too
        documents, name = _read(data, folder, against, reading), datasets.name_of(data)
        scores = api.load(folder, precision=precision).evaluate(documents, report=report, name=name)
    if report:
        console.note(f"wrote {report}")
    if against is None:
        (output.print_json if as_json else _print_scores)(scores)
        return
    old = api.load(against, precision=precision).evaluate(documents)
    worse = shortfall(scores, old)
    try:
        if as_json:
            output.print_json(scores | {"against": old, "worse": bool(worse)})
        else:
            _print_comparison(scores, old)
    finally:  # a closed pipe must not open the gate
        if worse:
            raise SsclsError(f"{folder} is worse than {against}: {worse}.")


def _read(
    data: Sequence[str], new: Path, old: Path | None, reading: Mapping[str, Any]
) -> "list[Document]":
    """The data is read once, by the new run's columns, so that both runs see the same."""
    from keras_sscls import console, datasets
    from keras_sscls.storage.run import open_run

    ours = open_run(new).description
    options = ours.read_options(**reading)
    if old:
        theirs = open_run(old).description
        if theirs.in_context and not ours.in_context:  # it needs its documents joined
            options = replace(options, remembered_id=theirs.id_column)
        if ours.text_columns and theirs.text_columns not in ([], ours.text_columns):
            console.warn(
                f"{old} was trained on other columns ({listing(theirs.text_columns)}), "
                f"and is scored on the same text as {new}"
            )
    return datasets.read_test(data, options, ours.labels)


def _print_scores(scores: Scores) -> None:
    from keras_sscls.commands import output

    click.echo(f"{output.score_line(scores)}; calibration error {scores['ece']:.3f}")
    if line := output.model_line(scores):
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


def _print_comparison(new: Scores, old: Scores) -> None:
    from keras_sscls.commands import output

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
