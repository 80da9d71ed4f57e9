from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base, resumable
from keras_sscls.core import install


@click.command(cls=resumable.Command, short_help="Train a small, fast student of a model.")
@base.run_argument
@click.option(
    "--data",
    "sources",
    type=base.DATA,
    multiple=True,
    help="More texts, with or without labels; or RUN's training data, if it has moved. May repeat.",
)
@click.option("--out", type=base.path_type("RUN2"), required=True, help="The student's run folder.")
@click.option("--dev", type=base.FILE, help="Data to choose the epoch. Default: RUN's.")
@click.option("--test", type=base.FILE, help="Data to score both on. Default: RUN's.")
@resumable.options
@base.reading_options
def distill(
    folder: Path,
    sources: tuple[str, ...],
    out: Path,
    assignments: tuple[str, ...],
    resume: bool,
    overwrite: bool,
    **flags: Any,
) -> None:
    """Train a small, fast student of a run, and compare the two.

    The student learns RUN's probabilities on its training data, on any other texts, and on
    augmented samples of both. It is a run like any other, of a few megabytes.

    \b
    Examples:
      sscls distill runs/tickets --out runs/tickets-small
      sscls distill runs/tickets --data inbox.csv --out runs/tickets-small
    """
    install.TENSORFLOW.require("sscls distill")
    with resumable.training(resume, overwrite):
        from keras_sscls.training.distillation.distill import distill_run

        settings = resumable.settings_of(assignments, flags)
        student = distill_run(folder, sources, settings, {}, out, resume, overwrite)
    resumable.report(student)
