from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base
from keras_sscls.core import install

_PAIRS = 10  # that are printed


@click.command(cls=base.Command, short_help="Find wrong labels, and labels that overlap.")
@click.option(
    "--data",
    type=base.DATA,
    required=True,
    multiple=True,
    help="A labelled file, or a dataset's training split. May repeat.",
)
@base.sheet_option
@click.option(
    "--encoder",
    type=base.ENCODER,
    help="A checkpoint, or words for none. Default: those that `train` would try.",
)
@click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="That of the folds.")
@base.reading_options
def audit(data: tuple[str, ...], out: Path, encoder: str | None, seed: int, **reading: Any) -> None:
    """Find the rows whose labels are likeliest to be wrong, and the labels that overlap.

    It writes every row, worst first, with a suggested label and similar rows that disagree.
    Correct the label column there, and train on that file.

    \b
    Examples:
      sscls audit --data tickets.xlsx --out audit.xlsx
      sscls audit --data may.csv --data june.csv --out audit.csv
    """
    install.TENSORFLOW.require("sscls audit")

    from keras_sscls.commands import output
    from keras_sscls.core import console
    from keras_sscls.data import datasets, readers, writers
    from keras_sscls.data.writers import candidates
    from keras_sscls.labelling import audit as auditing

    output.check(out, [*data, reading["headings"]])
    options = readers.read_options(**reading)
    corpora = [datasets.read(source, options, "train") for source in data]
    labelled, others = datasets.labelled_and_others(corpora)
    console.warn(*(note for corpus in corpora for note in corpus.notes))
    layouts = [corpus.layout for corpus in corpora]
    if writers.Table(out).is_sheet:  # what a sheet cannot hold is refused before the work
        with console.unwarned():
            candidates.gather(out, layouts, candidates.of([*labelled, *others]), (), None)
    found = auditing.audit(labelled, encoder, seed)
    rows = [*found.candidates, *candidates.of(others)]
    output.write_table(candidates.gather(out, layouts, rows, found.labels, layouts[0].label))
    doubtful = sum((each.score or 0) > auditing.DOUBTFUL for each in found.candidates)
    click.echo(
        f"{doubtful:,} of {len(found.candidates):,} rows score above {auditing.DOUBTFUL}, so "
        "another label is likelier. Read from the top, until the labels are mostly right."
    )
    if not found.overlaps:
        click.echo("No two labels overlap.")
        return
    click.echo("\nThe labels that overlap most. Merge them, or set down a rule between them:")
    headers = ("label", "other label", "look like the other", "the reverse", "share of both")
    pairs = ((*o.labels, *o.counts, f"{o.share:.1%}") for o in found.overlaps[:_PAIRS])
    output.print_table(headers, pairs, range(2, 5))
