from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base, resumable
from keras_sscls.core import install


class _Models(click.Choice[str]):
    """The registered ones. With `--code`, a name is checked only once that has run."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        from keras_sscls.registry.models import MODELS

        return tuple(MODELS)

    def convert(self, value: Any, param: Any, ctx: Any) -> str:
        return value if ctx and ctx.params.get("code") else super().convert(value, param, ctx)

    def get_invalid_choice_message(self, value: Any, ctx: Any) -> str:
        return f"{super().get_invalid_choice_message(value, ctx)} Your own needs --code FILE.py."


@click.command(cls=resumable.Command, short_help="Train a model on a labelled file.")
@click.option(
    "--data",
    type=base.DATA,
    multiple=True,
    help="A labelled file, or a name from `sscls data list`. Repeat it for several files.",
)
@click.option(
    "--model",
    type=_Models(),
    help="Or one that --code registers. Default: sdla for documents, or else darlm.",
)
@click.option("--dev", type=base.FILE, help="Data to choose the epoch. Default: a tenth of --data.")
@click.option("--test", type=base.FILE, help="Data to score at the end.")
@click.option(
    "--folds",
    metavar="K",
    type=click.IntRange(min=2),
    help="Also give a cross-validated score, from K more trainings.",
)
@click.option("--out", type=base.path_type("RUN"), help="Default: runs/MODEL-DATA.")
@click.option(
    "--encoder",
    type=base.ENCODER,
    help="e5-half, minilm, multilingual, words, hf://OWNER/NAME[@REVISION], a folder, or one "
    "that --code registers. Default: chosen by the language, and for English by a quick trial.",
)
@click.option(
    "--vectors", type=base.VECTORS, help="Start `words` from a file of vectors, or minilm's."
)
@click.option("--freeze", is_flag=True, default=None, help="Freeze the pretrained encoder.")
@click.option(
    "--max-tokens", metavar="N", type=int, help="Cut texts here. Default: read them whole."
)
@click.option(
    "--init",
    type=base.Value("RUN"),
    help="A warm start from this run's model, with new data or labels.",
)
@click.option("--config", "recipe", type=base.RECIPE, help="A recipe, or a YAML file.")
@resumable.options
@click.option("--tensorboard", is_flag=True, default=None, help="Write logs in RUN/tensorboard.")
@base.reading_options
def train(
    out: Path | None,
    recipe: str | None,
    assignments: tuple[str, ...],
    resume: bool,
    overwrite: bool,
    **flags: Any,
) -> None:
    """Train a model, score it, and write its run folder.

    \b
    Examples:
      sscls train --data tickets.csv
      sscls train --data tickets.csv --folds 5
      sscls train --model darlm --data trec
      sscls train --model sdla --data nicta
      sscls train --config paper-trec --vectors minilm --set entropy_weight=0.3
    """
    install.TENSORFLOW.require("sscls train")
    with resumable.training(resume, overwrite):
        if not (flags["data"] or recipe or assignments):
            raise click.UsageError("Missing option '--data'.")
        from keras_sscls.training.train import train_run

        settings = resumable.settings_of(assignments, flags)
        folder = train_run(settings, {}, recipe, out, resume, overwrite)
    resumable.report(folder)
