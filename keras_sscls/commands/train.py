import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import completion
from keras_sscls.commands.base import code_option, precision_option, reading_options, set_option
from keras_sscls.commands.resume_hint import RepeatableCommand, way_on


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


@click.command(cls=RepeatableCommand)
@click.option(
    "--data",
    metavar="NAME|FILE",
    shell_complete=completion.data,
    multiple=True,
    help="A labelled file, or a name from `sscls data list`. Repeat it for several files.",
)
@click.option(
    "--model",
    type=_Models(),
    help="Or one that --code registers. Default: sdla for documents, or else darlm.",
)
@click.option(
    "--dev",
    metavar="FILE",
    shell_complete=completion.paths,
    help="Data to choose the epoch. Default: a tenth of --data.",
)
@click.option(
    "--test", metavar="FILE", shell_complete=completion.paths, help="Data to score at the end."
)
@click.option(
    "--out",
    metavar="RUN",
    shell_complete=completion.paths,
    type=Path,
    help="Default: runs/MODEL-DATA.",
)
@click.option(
    "--encoder",
    metavar="E",
    shell_complete=completion.encoders,
    help="e5-half (default), minilm (default for sdla), words, hf://OWNER/NAME, a folder, "
    "or one that --code registers.",
)
@click.option(
    "--vectors",
    metavar="V",
    shell_complete=completion.vectors,
    help="Start `words` from a file of vectors, or minilm's.",
)
@click.option("--freeze", is_flag=True, default=None, help="Freeze the pretrained encoder.")
@click.option("--max-tokens", metavar="N", type=int, help="Cut texts here. Default: 128.")
@click.option(
    "--init",
    metavar="RUN",
    shell_complete=completion.paths,
    help="A warm start from this run's model, with new data or labels.",
)
@click.option(
    "--config",
    "recipe",
    metavar="NAME|FILE",
    shell_complete=completion.recipes,
    help="A recipe, or a YAML file.",
)
@set_option
@code_option
@click.option(
    "--epochs", metavar="N", type=int, help="Default: more for small data than for large."
)
@click.option("--seed", metavar="N", type=int, help="Default: 0.")
@click.option("--resume", is_flag=True, help="Continue a training that was stopped.")
@click.option("--overwrite", is_flag=True, help="Replace the run at --out.")
@click.option("--tensorboard", is_flag=True, default=None, help="Write logs in RUN/tensorboard.")
@precision_option(default=None)
@reading_options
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
      sscls train --model darlm --data trec
      sscls train --model sdla --data nicta
      sscls train --config paper-trec --vectors minilm --set entropy_weight=0.3
    """
    if resume and overwrite:
        raise click.UsageError("--resume and --overwrite exclude each other.")
    given = {key: value for key, value in flags.items() if value not in (None, ())}
    if not ("data" in given or recipe or assignments):
        raise click.UsageError("Missing option '--data'.")

    try:
        folder = _train(given, assignments, recipe, out, resume, overwrite)
    except KeyboardInterrupt as stop:
        click.echo(way_on(click.get_current_context(), getattr(stop, "out", None)), err=True)
        sys.exit(130)
    _report(folder)


def _train(
    given: dict[str, Any],
    assignments: tuple[str, ...],
    recipe: str | None,
    out: Path | None,
    resume: bool,
    overwrite: bool,
) -> Path:
    from keras_sscls.core import machine
    from keras_sscls.runs import recipes
    from keras_sscls.training.train import train_run

    machine.keep_freed_memory()
    settings = recipes.parse_assignments(assignments) | given
    return train_run(settings, {}, recipe, out, resume, overwrite)


def _report(folder: Path) -> None:
    from keras_sscls.commands import output, scoring
    from keras_sscls.runs.run import REPORT, open_run

    run = open_run(folder)
    metrics = run.metrics()
    click.echo(f"dev:  {scoring.score_line(metrics['dev'])}, on the data used for tuning")
    if metrics["test"]:
        click.echo(f"test: {scoring.score_line(metrics['test'])}")
    if line := scoring.model_line(metrics["test"] or metrics["dev"]):
        click.echo(f"      {line}")
    if not metrics["test"]:
        click.echo("There is no test data, so these scores run high. --test FILE gives a fair one.")
    if run.manifest.attention_beats_random is False:
        click.echo("Its attention did not do clearly better than random in the report's test.")
    output.say(f"saved epoch {metrics['best_epoch']} of {metrics['epochs']} to {folder}")
    if (folder / REPORT).exists():
        output.say(f"report: {folder / REPORT}")
