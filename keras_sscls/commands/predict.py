import itertools
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from keras_sscls.commands.base import Command, precision_option, reading_options

if TYPE_CHECKING:
    from keras_sscls.predictions import ContextExplanation, Explanation, Prediction

_TOP = 3  # the most attended words or sentences that a table shows
_PAGE = 1000  # rows of a table on a terminal


@click.command(cls=Command)
@click.argument("model", metavar="RUN|URL")
@click.argument("sources", metavar="[FILE|-]...", nargs=-1)
@click.option("--text", "texts", metavar="TEXT", multiple=True, help="A text to label. May repeat.")
@click.option(
    "--out",
    metavar="FILE",
    type=Path,
    help="A .jsonl file; or .csv, .tsv, .xlsx or .parquet, which keep the input's columns.",
)
@click.option(
    "--attention",
    is_flag=True,
    help="Add the attention over each text's tokens; for sdla, over its document.",
)
@precision_option()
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
@reading_options
def predict(
    model: str,
    sources: tuple[str, ...],
    texts: tuple[str, ...],
    out: Path | None,
    attention: bool,
    precision: str,
    timeout: float | None,
    batch_size: int | None,
    **reading: Any,
) -> None:
    """Label texts: a table on a terminal, and JSON Lines anywhere else.

    The model is a run folder, or the URL of its export in TF Serving.

    \b
    Examples:
      sscls predict runs/darlm-trec --text "Who painted the Night Watch?"
      sscls predict runs/sdla-nicta --text "Falls are common. We enrolled 80 patients."
      sscls predict runs/tickets new.xlsx --out labelled.xlsx
      cat questions.txt | sscls predict runs/darlm-trec -
      sscls predict http://localhost:8501/v1/models/darlm-trec questions.txt
    """
    if not sources and not texts:
        if sys.stdin.isatty():
            raise click.UsageError("Give a FILE, --text TEXT, or - for standard input.")
        sources = ("-",)
    served = "://" in model or ("/v1/models/" in model and not Path(model).exists())
    asking: dict[str, Any] = {"timeout": timeout, "batch_size": batch_size}
    asking = {name: value for name, value in asking.items() if value}
    if asking and not served:
        raise click.UsageError("--timeout and --batch-size go with a URL, not with a run folder.")
    if served and precision == "bfloat16":
        raise click.UsageError("A served model computes in float32. Drop --precision.")

    from keras_sscls import api, console, datasets, formats, streaming, tables
    from keras_sscls.commands import output
    from keras_sscls.storage.run import open_run
    from keras_sscls.tables import labelled

    output.check_out(out, sources, tables.SUFFIXES)
    as_table = out and out.suffix.lower() in tables.SUFFIXES
    if as_table and attention:
        raise click.UsageError("A table file has no room for --attention. Write a .jsonl file.")
    client = None
    if served:
        from keras_sscls.client import Client

        client = click.get_current_context().with_resource(Client(model, **asking))
    description = (client or open_run(Path(model))).description
    if attention:
        description.require_attention(client.url if client else model)
    options = description.read_options(read_labels=False, **reading)
    streams = [datasets.stream(source, options) for source in sources]
    if texts:
        streams.append(formats.stream(texts, formats.ReadOptions(read_labels=False)))
    inputs = streaming.Inputs(streams, description)
    classifier = client or api.load(model, precision=precision)
    results = inputs.label(classifier.explain if attention else classifier.predict)

    predictions = (prediction for _, own in results for prediction in own)
    if out and as_table:
        table = labelled.gather(out, [stream.layout for stream in streams], results)
        tables.write(table)
        console.note(f"wrote {len(table):,} rows to {out}")
    elif out or not sys.stdout.isatty():
        count = output.write_json_lines((prediction.to_dict() for prediction in predictions), out)
        if out:
            console.note(f"wrote {count:,} predictions to {out}")
    else:
        while page := list(itertools.islice(predictions, _PAGE)):
            _print_table(page, description.in_context, attention)


def _print_table(predictions: Iterable["Prediction"], in_context: bool, attention: bool) -> None:
    from keras_sscls.commands import output

    columns: dict[str, Callable[[Any], object]] = {}
    if in_context:
        columns = {"document": lambda p: p.id, "sentence": lambda p: p.index + 1}
    columns |= {
        "label": lambda p: p.label or f"({p.status})",
        "confidence": lambda p: f"{p.confidence:.1%}",
        "text": lambda p: p.text,
    }
    if attention:
        columns["most attended"] = _top_sentences if in_context else _top_words
    rows = ([cell(prediction) for cell in columns.values()] for prediction in predictions)
    output.print_table(list(columns), rows, numbers=[1, 3] if in_context else [1])


def _top_words(explanation: "Explanation") -> str:
    """Those of the chosen subnet, or of ARLM's last hop."""
    words, rows = explanation.words()
    return _top(
        zip(rows[explanation.subnet - 1 if explanation.answers else -1], words, strict=True)
    )


def _top_sentences(explanation: "ContextExplanation") -> str:
    return _top((weight, f"#{index + 1}") for index, weight in explanation.nearby.items())


def _top(weighted: Iterable[tuple[float, str]]) -> str:
    top = sorted(weighted, reverse=True)[:_TOP]
    return ", ".join(f"{name} {weight:.0%}" for weight, name in top)
