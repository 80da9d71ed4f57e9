import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base


@click.command(cls=base.Command, short_help="Label texts or files.")
@click.argument("model", metavar="RUN|URL", type=base.FILE)
@click.argument("sources", metavar="[FILE|-]...", type=base.FILE, nargs=-1)
@click.option("--text", "texts", metavar="TEXT", multiple=True, help="A text to label. May repeat.")
@click.option(
    "--out",
    type=base.path_type("FILE"),
    help="A .jsonl file; or .csv, .tsv, .xlsx or .parquet, which keep the input's columns.",
)
@base.min_confidence_option
@base.max_novelty_option
@click.option(
    "--attention",
    is_flag=True,
    help="Add the attention over each text's tokens; for sdla, over its document.",
)
@click.option(
    "--attribution",
    is_flag=True,
    help="Add each word's effect on the label; for sdla, each other sentence's too.",
)
@base.label_option
@click.option(
    "--top-k",
    metavar="K",
    type=click.IntRange(1),
    help="Give the K likeliest labels in order, in place of every label's probability.",
)
@click.option(
    "--by-document",
    is_flag=True,
    help="Give a row a document, with a column of sentences for each label.",
)
@click.option(
    "--only", metavar="LABELS", help="Keep what has one of these labels, as METHODS,RESULTS."
)
@base.code_option
@base.precision_option(int8=True)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    help="With a URL: how long to wait for each answer. Default: 60.",
)
@click.option(
    "--batch-size",
    metavar="N",
    type=click.IntRange(1),
    help="With a URL: the most texts in a request. Default: 32.",
)
@base.reading_options
def predict(
    model: str,
    sources: tuple[str, ...],
    texts: tuple[str, ...],
    out: Path | None,
    min_confidence: float,
    max_novelty: float,
    attention: bool,
    attribution: bool,
    label: str | None,
    top_k: int | None,
    by_document: bool,
    only: str | None,
    precision: str,
    timeout: float | None,
    batch_size: int | None,
    **reading: Any,
) -> None:
    """Label texts: a table on a terminal, and JSON Lines anywhere else.

    The model is a run folder, an ONNX export, the URL of an export in TF Serving, or
    pretrained:abstracts, which labels the sections of scientific abstracts with no training.

    \b
    Examples:
      sscls predict runs/darlm-trec --text "Who painted the Night Watch?"
      sscls predict runs/sdla-nicta --text "Falls are common. We enrolled 80 patients."
      sscls predict runs/tickets new.xlsx --min-confidence 0.8 --out labelled.xlsx
      sscls predict runs/tickets inbox.csv --max-novelty 0.95 --out labelled.csv
      sscls predict runs/tickets --text "I was charged twice" --attribution --top-k 3
      sscls predict pretrained:abstracts pubmed.nbib scopus.ris --by-document --out review.xlsx
      cat questions.txt | sscls predict runs/darlm-trec -
      sscls predict http://localhost:8501/v1/models/darlm-trec questions.txt
    """
    if not sources and not texts:
        if sys.stdin.isatty():
            raise click.UsageError("Give a FILE, --text TEXT, or - for standard input.")
        sources = ("-",)
    served = base.is_served(model, precision)
    asking: dict[str, Any] = {"timeout": timeout, "batch_size": batch_size}
    asking = {name: value for name, value in asking.items() if value}
    if asking and not served:
        raise click.UsageError("--timeout and --batch-size go with a URL, not with a run folder.")
    added = {"--attention": attention, "--attribution": attribution, "--top-k": top_k}
    if by_document and (flag := next(filter(added.get, added), None)):
        raise click.UsageError(f"--by-document has no room for {flag}. Drop one.")
    if label is not None and not attribution:
        raise click.UsageError("--label goes with --attribution. --only keeps a label's texts.")

    from keras_sscls.commands import output, prediction_output
    from keras_sscls.core import console, machine
    from keras_sscls.data import datasets, readers
    from keras_sscls.data.literature.translations import is_foreign
    from keras_sscls.data.writers import review
    from keras_sscls.inference import preparation, streaming
    from keras_sscls.inference.abstention import Thresholds
    from keras_sscls.inference.classifier import Client, load_run
    from keras_sscls.inference.predictor import Reasons, Tally
    from keras_sscls.runs.exports import open_model
    from keras_sscls.runs.run import is_ready_made

    if out:
        output.check(out, [*sources, reading["headings"]])
    if attention and out and output.is_table(out):
        raise click.UsageError("A table file has no room for --attention. Write a .jsonl file.")
    opened = click.get_current_context().with_resource
    opened(machine.rare_collections())
    target = opened(Client(model, **asking)) if served else open_model(Path(model))
    description, thresholds = target.description, Thresholds(min_confidence, max_novelty)
    name = target.url if isinstance(target, Client) else target.name
    thresholds.check(description, name)
    reasons = Reasons(attention, attribution, label).checked(description, name)
    top_k = top_k and min(top_k, len(description.labels))
    options = preparation.text_options(description, **reading)
    of_headings = options.heading_table.labels if by_document else ()
    named = [*description.labels, *description.pico]
    wanted = None if only is None else review.find_labels(only, named, of_headings)
    if not by_document and (elements := [x for x in wanted or () if x in description.pico]):
        raise click.UsageError(f"{elements[0]} is a column of --by-document, and no label.")
    streams = [datasets.stream(source, options) for source in sources]
    if texts:
        streams.append(readers.stream(texts, readers.ReadOptions(read_labels=False)))
    inputs = streaming.Inputs(streams, description, options.heading_table)
    predictor = target if isinstance(target, Client) else load_run(target, precision)
    tally = Tally(predictor, reasons, thresholds)
    layouts = [stream.layout for stream in streams]

    def can_read(sentences: Sequence[str]) -> bool:
        is_in_another_language = is_ready_made(model) and is_foreign(sentences)
        return not is_in_another_language and predictor.engine.knows_letters(sentences)

    if by_document:
        columns = review.Review(
            description.labels,
            options.heading_table,
            layouts,
            wanted,
            description.pico,
            min_confidence > 0,
            can_read,
        )
        documents = inputs.label_documents(tally.label)
        prediction_output.write_documents(documents, out, layouts, columns)
    else:
        results = inputs.label(tally.label)
        results = prediction_output.with_labels(results, wanted) if wanted else results
        prediction_output.write_sentences(results, out, layouts, description, reasons, top_k)
    sys.stdout.flush()
    left_out = {"below --min-confidence": tally.unsure, "above --max-novelty": tally.off_topic}
    for reason, count in left_out.items():
        if count:
            console.note(f"{count:,} of {tally.total:,} texts are {reason}: no label")
    tally.warn()
