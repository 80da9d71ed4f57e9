import os
import shlex
import shutil
import sys
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base
from keras_sscls.core import install

_TYPED = f"{__name__}.typed"


class _Repeatable(base.Command):
    """A command that remembers its arguments as they were typed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_TYPED] = list(args)
        return super().parse_args(ctx, args)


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


@click.command(cls=_Repeatable)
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
@base.set_option
@base.code_option
@click.option(
    "--epochs", metavar="N", type=int, help="Default: more for small data than for large."
)
@click.option("--seed", metavar="N", type=int, help="Default: 0.")
@click.option("--resume", is_flag=True, help="Continue a training that was stopped.")
@click.option("--overwrite", is_flag=True, help="Replace the run at --out.")
@click.option("--tensorboard", is_flag=True, default=None, help="Write logs in RUN/tensorboard.")
@base.precision_option(default=None)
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
    if resume and overwrite:
        raise click.UsageError("--resume and --overwrite exclude each other.")
    given = {key: value for key, value in flags.items() if value not in (None, ())}
    if not ("data" in given or recipe or assignments):
        raise click.UsageError("Missing option '--data'.")

    try:
        from keras_sscls.core import machine
        from keras_sscls.runs import recipes
        from keras_sscls.training.train import train_run

        machine.keep_freed_memory()
        settings = recipes.parse_assignments(assignments) | given
        folder = train_run(settings, {}, recipe, out, resume, overwrite)
    except KeyboardInterrupt as stop:
        click.echo(_resume_hint(getattr(stop, "out", None)), err=True)
        sys.exit(130)
    _report(folder)


def _report(folder: Path) -> None:
    from keras_sscls.commands import output, score_output
    from keras_sscls.runs.run import REPORT, open_run

    run = open_run(folder)
    metrics = run.metrics()
    size = run.manifest.sentences or sum(run.manifest.label_counts)
    score_output.print_training_scores(metrics, size)
    if run.manifest.attention_beats_random is False:
        click.echo("Its attention did not do clearly better than random in the report's test.")
    output.say(f"saved epoch {metrics['best_epoch']} of {metrics['epochs']} to {folder}")
    if (folder / REPORT).exists():
        output.say(f"report: {folder / REPORT}")


def _resume_hint(out: Path | None) -> str:
    """The command line that resumes. `out` is the run that was begun, if it came that far."""
    ctx = click.get_current_context()
    words = ctx.meta[_TYPED]
    if out:
        words = [*_without(ctx, {"--out", "--resume", "--overwrite"}), "--out", str(out)]
        words.append("--resume")
    command = shlex.join([*_program(ctx), "train", *words])
    if (backend := os.environ.get("KERAS_BACKEND", "tensorflow")) != "tensorflow":
        command = f"KERAS_BACKEND={shlex.quote(backend)} {command}"
    piped = any(word == "-" or word.endswith("=-") for word in words)
    action = "pipe the same data into" if piped else "run"
    return f"interrupted. To resume, {action}:\n  {command}"


def _without(ctx: click.Context, names: Container[str]) -> Iterator[str]:
    """The typed words, less the options of these names and their values."""
    options = (each for each in ctx.command.params if isinstance(each, click.Option))
    take_values = {name for option in options if not option.is_flag for name in option.opts}
    words = iter(ctx.meta[_TYPED])
    for word in words:
        option = [word, next(words)] if word in take_values else [word]
        if word.partition("=")[0] not in names:
            yield from option


def _program(ctx: click.Context) -> list[str]:
    """How this process was started: `sscls`, `python cli.py` or `python -m keras_sscls`."""
    typed, script = ["train", *ctx.meta[_TYPED]], sys.argv[0]
    if sys.argv[-len(typed) :] != typed or shutil.which("sscls") == script:
        return ["sscls"]
    if script.endswith(".py"):
        return sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]
    return [script]
