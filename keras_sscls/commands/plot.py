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
    help="How many of a file's or dataset's texts to draw. Default: 8.",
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
    """Draw a heatmap of the words that the model attends to.

    \b
    Example:
      sscls plot runs/darlm-trec --text "Who painted the Night Watch?" --out heatmap.png
    """
    if sum(map(bool, (file, texts, data))) != 1:
        raise click.UsageError("Give one of FILE, --text TEXT and --data NAME.")

    from keras_sscls import api, console
    from keras_sscls.commands import inputs, output
    from keras_sscls.documents import sentences_of
    from keras_sscls.plots import attention, saving
    from keras_sscls.storage.run import open_run

    run = open_run(folder)
    run.require_attention()
    sources = [source for source in (file, data) if source]
    saving.check_picture_name(out)
    output.check_not_input(out, sources)
    documents = inputs.read_documents(sources, texts, run.read_options(**reading))
    sentences = [sentence for sentence in sentences_of(documents) if sentence.strip()]
    if sources and len(sentences) > limit:
        console.note(f"drawing the first {limit} of {len(sentences):,} texts; see --limit")
        sentences = sentences[:limit]
    attention.check_count(len(sentences))
    explanations = api.load(folder, precision=precision).explain(sentences)
    saving.save_figure(attention.attention_figure(explanations), out)
    click.echo(f"wrote {out}")
