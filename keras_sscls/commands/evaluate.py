from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base
from keras_sscls.core.errors import SsclsError, listing


@click.command(cls=base.Command)
@base.run_argument
@click.option(
    "--data",
    type=base.DATA,
    required=True,
    multiple=True,
    help="A labelled file, or a dataset's test split. May repeat.",
)
@click.option(
    "--off-topic",
    type=base.FILE,
    help="Texts that no label fits. Shows how many of them each --max-novelty catches.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--report", type=base.path_type("FILE"), help="Also write an .html report on this data."
)
@click.option(
    "--against",
    type=base.path_type("OLD_RUN"),
    help="Score this run on the same data too, and exit with 1 if RUN is worse.",
)
@base.code_option
@base.precision_option(int8=True)
@base.reading_options
def evaluate(
    folder: Path,
    data: tuple[str, ...],
    off_topic: str | None,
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
      sscls evaluate runs/tickets --data new.csv --off-topic other.txt
      sscls evaluate runs/june --against runs/may --data held-out.csv &&
        sscls export runs/june --out savedmodels/tickets
    """
    from keras_sscls.commands import output, score_output
    from keras_sscls.core import console, files
    from keras_sscls.data import datasets
    from keras_sscls.evaluation.off_topic import read_off_topic
    from keras_sscls.inference import preparation
    from keras_sscls.inference.classifier import load_run
    from keras_sscls.runs.outputs import check_output
    from keras_sscls.runs.run import open_run
    from keras_sscls.tasks.scores import shortfall

    if report:
        files.check_page_name(report)
        check_output(report, [*data, off_topic, reading["headings"]], "--report")
    run, old_run = open_run(folder), open_run(against) if against else None
    ours = run.description
    with console.recorded():  # the report has the reader's warnings too
        # The data is read once, by the new run's columns, so that both runs see the same.
        options = preparation.read_options(ours, **reading)
        if old_run:
            theirs = old_run.description
            if theirs.multi_label != ours.multi_label:
                multi, single = (folder, against) if ours.multi_label else (against, folder)
                raise SsclsError(
                    f"{multi} gives a text several labels and {single} one, so their scores "
                    "do not compare. Evaluate each on its own."
                )
            if theirs.in_context and not ours.in_context:  # it needs its documents joined
                options = replace(options, remembered_id=theirs.id_column)
            if ours.text_columns and theirs.text_columns not in ([], ours.text_columns):
                console.warn(
                    f"{against} was trained on other columns ({listing(theirs.text_columns)}), "
                    f"and is scored on the same text as {folder}"
                )
        documents, name = datasets.read_test(data, options, ours.labels), datasets.name_of(data)
        others = None if off_topic is None else read_off_topic(off_topic, run, reading)
        classifier = load_run(run, precision)
        rule: dict[str, Any] = {"several_labels": options.several_labels}
        scores = classifier.evaluate(documents, off_topic=others, report=report, name=name, **rule)
    if report:
        console.note(f"wrote {report}")
    if old_run is None:
        (output.print_json if as_json else score_output.print_scores)(scores)
        return
    old = load_run(old_run, precision).evaluate(documents, **rule)
    worse = shortfall(scores, old)
    try:
        if as_json:
            output.print_json(scores | {"against": old, "worse": bool(worse)})
        else:
            score_output.print_comparison(scores, old)
    finally:  # a closed pipe must not open the gate
        if worse:
            raise SsclsError(f"{folder} is worse than {against}: {worse}.")
