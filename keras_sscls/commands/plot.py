from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import completion
from keras_sscls.commands.base import Command, code_option, precision_option, reading_options

_OF_TEXTS, _OF_TRAINING = ("attention", "words"), ("stability", "history")
_OF_SCORES = ("confusion", "calibration")


@click.command(cls=Command)
@click.argument("folder", metavar="RUN", shell_complete=completion.paths, type=Path)
@click.argument("file", metavar="[FILE]", shell_complete=completion.paths, required=False)
@click.option("--text", "texts", metavar="TEXT", multiple=True, help="A text to draw. May repeat.")
@click.option(
    "--data",
    metavar="NAME",
    shell_complete=completion.data,
    help="Draw from this dataset's test split.",
)
@click.option(
    "--out",
    metavar="FILE",
    shell_complete=completion.paths,
    type=Path,
    required=True,
    help="A .png, .svg, .pdf or .html file.",
)
@click.option(
    "--kind",
    type=click.Choice([*_OF_TEXTS, *_OF_TRAINING, *_OF_SCORES]),
    default="attention",
    help="attention (the default) and words draw texts; stability and history, the training; "
    "confusion and calibration, labelled data or else the run's own scores.",
)
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1),
    help="How many of a file's or dataset's texts or documents to draw. "
    "Default: 8, or 5,000 for words.",
)
@code_option
@precision_option()
@reading_options
def plot(
    folder: Path,
    file: str | None,
    texts: tuple[str, ...],
    data: str | None,
    out: Path,
    kind: str,
    limit: int | None,
    precision: str,
    **reading: Any,
) -> None:
    """Draw what a model attends to, how it trained, or how it scores.

    \b
    Examples:
      sscls plot runs/darlm-trec --text "Who painted the Night Watch?" --out heatmap.png
      sscls plot runs/sdla-nicta --data nicta --limit 2 --out map.html
      sscls plot runs/darlm-trec --kind words --data trec --out words.pdf
      sscls plot runs/darlm-trec --kind history --out history.svg
      sscls plot runs/tickets held-out.csv --kind confusion --out confusion.png
    """
    given = sum(map(bool, (file, texts, data)))
    if given > 1 or (kind in _OF_TEXTS and not given):
        raise click.UsageError("Give one of FILE, --text TEXT and --data NAME.")
    if kind in _OF_TRAINING and given:
        raise click.UsageError(f"--kind {kind} draws the training, and takes no text or data.")
    if kind in _OF_SCORES and texts:
        raise click.UsageError(f"--kind {kind} needs labels. Give a labelled FILE, or no text.")
    if limit and kind not in _OF_TEXTS:
        raise click.UsageError("--limit goes with --kind attention or words.")

    from keras_sscls.commands import output
    from keras_sscls.commands.drawing import Drawing
    from keras_sscls.core import files
    from keras_sscls.plots import picture
    from keras_sscls.runs.outputs import check_output
    from keras_sscls.runs.run import open_run

    run, source = open_run(folder), file or data
    picture.check_suffix(out, (*picture.SUFFIXES, *files.PAGES))
    check_output(out, [source, reading["headings"]])
    getattr(Drawing(run, out, source, texts, limit, precision, reading), kind)()
    output.say(f"wrote {out}")
