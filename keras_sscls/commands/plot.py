from pathlib import Path
from typing import Any

import click

from keras_sscls.commands.base import Command, precision_option, reading_options


@click.command(cls=Command)
@click.argument("folder", metavar="RUN", type=Path)
@click.argument("file", metavar="[FILE]", required=False)
@click.option("--text", "texts", metavar="TEXT", multiple=True, help="A text to draw. May repeat.")
@click.option("--data", metavar="NAME", help="Draw from this dataset's test split.")
@click.option("--out", metavar="FILE", type=Path, required=True, help="A .png, .svg or .pdf file.")
@click.option(
    "--kind",
    type=click.Choice(["attention"]),
    default="attention",
    expose_value=False,
    help="What to draw.",
)
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1, 50),
    default=8,
    help="How many of a file's or dataset's texts or documents to draw. Default: 8.",
)
@precision_option()
@reading_options
def plot(
    folder: Path,
    file: str | None,
    texts: tuple[str, ...],
    data: str | None,
    out: Path,
    limit: int,
    precision: str,
    **reading: Any,
) -> None:
    """Draw a heatmap of the words, or for sdla the sentences, that the model attends to.

    \b
    Examples:
      sscls plot runs/darlm-trec --text "Who painted the Night Watch?" --out heatmap.png
      sscls plot runs/sdla-nicta --data nicta --limit 2 --out map.png
    """
    if sum(map(bool, (file, texts, data))) != 1:
        raise click.UsageError("Give one of FILE, --text TEXT and --data NAME.")

    from keras_sscls import api, console, datasets, formats
    from keras_sscls.commands import output
    from keras_sscls.documents import sentences_of
    from keras_sscls.plots import attention, document_map, saving
    from keras_sscls.storage.run import open_run
    from keras_sscls.text import splitting

    description = open_run(folder).description
    description.require_attention(folder)
    sources = [source for source in (file, data) if source]
    saving.check_picture_name(out)
    output.check_not_input(out, sources)
    in_context = description.in_context
    options = description.read_options(read_labels=in_context, **reading)
    corpus = (
        datasets.read(sources[0], options, "test")
        if sources
        else formats.read(texts, formats.ReadOptions())
    )
    console.warn(*corpus.notes)
    documents = corpus.documents
    most = limit if sources else None
    if in_context:
        first = _first(documents, most, "documents")
        documents = [splitting.split(document, options.heading_table) for document in first]
        document_map.check_sizes([len(document.sentences) for document in documents])
        explanations = api.load(folder, precision=precision).explain(documents)
        figure = document_map.document_figure(explanations, [d.labels for d in documents])
    else:
        sentences = _first([s for s in sentences_of(documents) if s.strip()], most, "texts")
        attention.check_count(len(sentences))
        explanations = api.load(folder, precision=precision).explain(sentences)
        figure = attention.attention_figure(explanations)
    saving.save_figure(figure, out)
    click.echo(f"wrote {out}")


def _first(items: list[Any], limit: int | None, kind: str) -> list[Any]:
    from keras_sscls import console

    if limit and len(items) > limit:
        console.note(f"drawing the first {limit} of {len(items):,} {kind}; see --limit")
    return items[:limit]
