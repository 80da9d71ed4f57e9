from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base
from keras_sscls.core import install

# Each is a method of `Drawing`.
_OF_TEXTS = ("attention", "attribution", "words")
_OF_TRAINING = ("stability", "history")
_OF_SCORES = ("confusion", "calibration")


@click.command(cls=base.Command, short_help="Draw heatmaps, training curves or scores.")
@base.run_argument
@click.argument("file", metavar="[FILE]", type=base.FILE, required=False)
@click.option("--text", "texts", metavar="TEXT", multiple=True, help="A text to draw. May repeat.")
@click.option("--data", type=base.DATASET, help="Draw from this dataset's test split.")
@click.option(
    "--out", type=base.path_type("FILE"), required=True, help="A .png, .svg, .pdf or .html file."
)
@click.option(
    "--kind",
    type=click.Choice([*_OF_TEXTS, *_OF_TRAINING, *_OF_SCORES]),
    default=_OF_TEXTS[0],
    help=f"{_OF_TEXTS[0]} (the default), {' and '.join(_OF_TEXTS[1:])} draw texts; "
    f"{' and '.join(_OF_TRAINING)}, the training; "
    f"{' and '.join(_OF_SCORES)}, labelled data or else the run's own scores.",
)
@base.label_option
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1),
    help="How many of a file's or dataset's texts or documents to draw. "
    "Default: 8, or 5,000 for words.",
)
@base.code_option
@base.precision_option()
@base.reading_options
def plot(
    folder: Path,
    file: str | None,
    texts: tuple[str, ...],
    data: str | None,
    out: Path,
    kind: str,
    label: str | None,
    limit: int | None,
    precision: str,
    **reading: Any,
) -> None:
    """Draw what a model attends to, why it gives a label, how it trained, or how it scores.

    \b
    Examples:
      sscls plot runs/darlm-trec --text "Who painted the Night Watch?" --out heatmap.png
      sscls plot runs/tickets --kind attribution --text "I was charged twice" --out why.png
      sscls plot runs/sdla-nicta --data nicta --limit 2 --out map.html
      sscls plot runs/darlm-trec --kind words --data trec --out words.pdf
      sscls plot runs/darlm-trec --kind history --out history.svg
      sscls plot runs/tickets held-out.csv --kind confusion --out confusion.png
    """
    install.PLOTS.require("sscls plot")
    given = sum(map(bool, (file, texts, data)))
    if given > 1 or (kind in _OF_TEXTS and not given):
        raise click.UsageError("Give one of FILE, --text TEXT and --data NAME.")
    if kind in _OF_TRAINING and given:
        raise click.UsageError(f"--kind {kind} draws the training, and takes no text or data.")
    if kind in _OF_SCORES and texts:
        raise click.UsageError(f"--kind {kind} needs labels. Give a labelled FILE, or no text.")
    if limit and kind not in _OF_TEXTS:
        raise click.UsageError(f"--limit goes with --kind {', '.join(_OF_TEXTS)}.")
    if label is not None and kind != "attribution":
        raise click.UsageError("--label goes with --kind attribution.")

    from keras_sscls.commands import output
    from keras_sscls.commands.drawing import Drawing
    from keras_sscls.core import files
    from keras_sscls.plots import picture
    from keras_sscls.runs.outputs import check_output
    from keras_sscls.runs.run import open_run

    run, source = open_run(folder), file or data
    picture.check_suffix(out, (*picture.SUFFIXES, *files.PAGES))
    check_output(out, [source, reading["headings"]])
    getattr(Drawing(run, out, source, texts, label, limit, precision, reading), kind)()
    output.say(f"wrote {out}")
