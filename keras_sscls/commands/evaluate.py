from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from keras_sscls.commands import base
from keras_sscls.core.errors import SsclsError, listing

if TYPE_CHECKING:
    from keras_sscls.data.readers import ReadOptions
    from keras_sscls.runs.run import Run


@click.command(cls=base.Command, short_help="Score a model on labelled data, or compare two.")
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
@click.option(
    "--metric",
    type=base.Value("NAME", "evaluation.metrics:METRICS", or_path=False),
    help="The score that decides --against: accuracy, macro_f1, micro_f1, exact_match, span_f1, "
    "pk, log_loss or ece. Default: accuracy, or if multi-label micro_f1.",
)
@click.option(
    "--tolerance",
    metavar="X",
    type=float,
    help="With --against, fail only if RUN is worse by more than this. 0.01 is one point.",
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
    metric: str | None,
    tolerance: float | None,
    precision: str,
    **reading: Any,
) -> None:
    """Score a run on labelled data.

    \b
    Examples:
      sscls evaluate runs/darlm-trec --data trec --json
      sscls evaluate runs/tickets --data new.csv --report new.html
      sscls evaluate runs/tickets --data new.csv --off-topic other.txt
      sscls evaluate runs/june --against runs/may --data new.csv --tolerance 0.01 &&
        sscls export runs/june --out savedmodels/tickets
    """
    if against is None and (metric is not None or tolerance is not None):
        flag = "--tolerance" if metric is None else "--metric"
        raise click.UsageError(f"{flag} goes with --against OLD_RUN.")

    from keras_sscls.commands import output, score_output
    from keras_sscls.core import console, files
    from keras_sscls.data import datasets
    from keras_sscls.evaluation.comparison import Comparison, Gate, Side, fair_part
    from keras_sscls.evaluation.evaluate import score_run
    from keras_sscls.evaluation.off_topic import read_off_topic
    from keras_sscls.inference.classifier import load_run
    from keras_sscls.runs.outputs import check_output
    from keras_sscls.runs.run import open_run

    if report:
        files.check_page_name(report)
        check_output(report, [*data, off_topic, reading["headings"]], "--report")
    run, old_run = open_run(folder), open_run(against) if against else None
    gate = old_run and Gate.between(run, old_run, metric, tolerance)
    with console.recorded():  # the report has the reader's warnings too
        options = _read_options(run, old_run, reading)
        documents = datasets.read_test(data, options, run.manifest.labels)
        others = None if off_topic is None else read_off_topic(off_topic, run, reading)
        fair = fair_part(run, old_run, documents) if old_run else documents
        engine = load_run(run, precision).engine
        rule, name = {"several_labels": options.several_labels}, datasets.name_of(data)
        found = score_run(engine, documents, rule, others, report, name)
    if report:
        console.note(f"wrote {report}")
    if not (old_run and gate):
        (output.print_json if as_json else score_output.print_scores)(found.scores)
        return
    new = Side.of(found, gate)
    del found  # its probabilities make way for the old run's
    old_engine, on_fair = load_run(old_run, precision).engine, None
    old = Side.of(score_run(old_engine, documents, rule), gate)
    if len(fair) < len(documents):
        with console.unwarned():
            ours, theirs = (Side.of(score_run(x, fair, rule), gate) for x in (engine, old_engine))
        on_fair = Comparison(ours, theirs, gate)
    comparison = Comparison(new, old, gate, on_fair)
    try:
        if as_json:
            output.print_json(comparison.to_dict())
        else:
            score_output.print_comparison(comparison)
    finally:  # a closed pipe must not open the gate
        if failure := comparison.failure():
            raise SsclsError(f"{folder} is worse than {against}: {failure}")


def _read_options(run: "Run", old_run: "Run | None", reading: dict[str, Any]) -> "ReadOptions":
    """The data is read once, by the new run's columns, so that both runs see the same."""
    from keras_sscls.core import console
    from keras_sscls.inference import preparation

    ours = run.description
    options = preparation.read_options(ours, **reading)
    if not old_run:
        return options
    theirs = old_run.description
    if ours.text_columns and theirs.text_columns not in ([], ours.text_columns):
        console.warn(
            f"{old_run.name} was trained on other columns ({listing(theirs.text_columns)}), "
            f"and is scored on the same text as {run.name}"
        )
    if theirs.in_context and not ours.in_context:  # it needs its documents joined
        return replace(options, remembered_id=theirs.id_column)
    return options
