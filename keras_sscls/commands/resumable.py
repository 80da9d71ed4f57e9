"""What the commands that train share: options, the hint on how to resume, and the summary."""

import os
import shlex
import shutil
import sys
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base

_TYPED = f"{__name__}.typed"


class Command(base.Command):
    """A command that remembers its arguments as they were typed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_TYPED] = list(args)
        return super().parse_args(ctx, args)


def options(function: base.Function) -> base.Function:
    return base.with_options(
        function,
        base.set_option,
        base.code_option,
        click.option(
            "--epochs", metavar="N", type=int, help="Default: more for small data than for large."
        ),
        click.option("--seed", metavar="N", type=int, help="Default: 0."),
        click.option("--resume", is_flag=True, help="Continue a training that was stopped."),
        click.option("--overwrite", is_flag=True, help="Replace the run at --out."),
        base.precision_option(default=None),
    )


def settings_of(assignments: Iterable[str], flags: Mapping[str, Any]) -> dict[str, Any]:
    """Those of --set, under the flags that were given."""
    from keras_sscls.runs import recipes

    given = {key: value for key, value in flags.items() if value not in (None, ())}
    return recipes.parse_assignments(assignments) | given


@contextmanager
def training(resume: bool, overwrite: bool) -> Iterator[None]:
    if resume and overwrite:
        raise click.UsageError("--resume and --overwrite exclude each other.")
    try:
        from keras_sscls.core import machine

        machine.keep_freed_memory()
        yield
    except KeyboardInterrupt as stop:
        click.echo(_resume_hint(getattr(stop, "out", None)), err=True)
        sys.exit(130)


def report(folder: Path) -> None:
    from keras_sscls.commands import output, score_output
    from keras_sscls.runs.run import REPORT, open_run
    from keras_sscls.training.distillation import comparison

    run = open_run(folder)
    metrics = run.metrics()
    size = run.manifest.sentences or sum(run.manifest.label_counts)
    score_output.print_training_scores(metrics, size)
    if run.manifest.attention_beats_random is False:
        click.echo("Its attention did not do clearly better than random in the report's test.")
    if comparison.KEY in metrics:
        click.echo("\n".join(["", *comparison.table(metrics[comparison.KEY]), ""]))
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
    command = shlex.join([*_program(ctx), str(ctx.command.name), *words])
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
    typed, script = [ctx.command.name, *ctx.meta[_TYPED]], sys.argv[0]
    if sys.argv[-len(typed) :] != typed or shutil.which("sscls") == script:
        return ["sscls"]
    if script.endswith(".py"):
        return sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]
    return [script]
