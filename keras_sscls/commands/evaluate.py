from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from keras_sscls.commands import completion
from keras_sscls.commands.base import Command, code_option, precision_option, reading_options
from keras_sscls.core.errors import SsclsError, listing

if TYPE_CHECKING:
    from keras_sscls.core.documents import Document


@click.command(cls=Command)
@click.argument("folder", metavar="RUN", shell_complete=completion.paths, type=Path)
@click.option(
    "--data",
    metavar="NAME|FILE",
    shell_complete=completion.data,
    required=True,
    multiple=True,
    help="A labelled file, or a dataset's test split. May repeat.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--report",
    metavar="FILE",
    shell_complete=completion.paths,
    type=Path,
    help="Also write an .html report on this data.",
)
@click.option(
    "--against",
    metavar="OLD_RUN",
    shell_complete=completion.paths,
    type=Path,
    help="Score this run on the same data too, and exit with 1 if RUN is worse.",
)
@code_option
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
    from keras_sscls.commands import output, scoring
    from keras_sscls.core import console, files
    from keras_sscls.data import datasets
    from keras_sscls.inference.classifier import load
    from keras_sscls.runs.outputs import check_output
    from keras_sscls.tasks.scores import shortfall

    if report:
        files.check_page_name(report)
        check_output(report, [*data, reading["headings"]], "--report")
    with console.recorded():  # the report has the reader's warnings too
        documents, name = _read(data, folder, against, reading), datasets.name_of(data)
        scores = load(folder, precision=precision).evaluate(documents, report=report, name=name)
    if report:
        console.note(f"wrote {report}")
    if against is None:
        (output.print_json if as_json else scoring.print_scores)(scores)
        return
    old = load(against, precision=precision).evaluate(documents)
    worse = shortfall(scores, old)
    try:
        if as_json:
            output.print_json(scores | {"against": old, "worse": bool(worse)})
        else:
            scoring.print_comparison(scores, old)
    finally:  # a closed pipe must not open the gate
        if worse:
            raise SsclsError(f"{folder} is worse than {against}: {worse}.")


def _read(
    data: Sequence[str], new: Path, old: Path | None, reading: Mapping[str, Any]
) -> "list[Document]":
    """The data is read once, by the new run's columns, so that both runs see the same."""
    from keras_sscls.core import console
    from keras_sscls.data import datasets
    from keras_sscls.inference import preparation
    from keras_sscls.runs.run import open_run

    ours = open_run(new).description
    options = preparation.read_options(ours, **reading)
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
