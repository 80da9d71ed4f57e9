"""The command line that goes on with an interrupted training."""

import os
import shlex
import shutil
import sys
from collections.abc import Container, Iterator
from pathlib import Path

import click

from keras_sscls.commands.base import Command

_TYPED = f"{__name__}.typed"


class RepeatableCommand(Command):
    """A command that remembers its arguments as they were typed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_TYPED] = list(args)
        return super().parse_args(ctx, args)


def way_on(ctx: click.Context, out: Path | None) -> str:
    """What to tell the user. `out` is the run that was begun, if it came that far."""
    words = ctx.meta[_TYPED]
    if out:
        words = [
            *_without(ctx, ("--out", "--resume", "--overwrite")),
            "--out",
            str(out),
            "--resume",
        ]
    command = shlex.join([*_program(ctx), "train", *words])
    if (backend := os.environ.get("KERAS_BACKEND", "tensorflow")) != "tensorflow":
        command = f"KERAS_BACKEND={shlex.quote(backend)} {command}"
    piped = any(word == "-" or word.endswith("=-") for word in words)
    action = "pipe the same data into" if piped else "run"
    return f"interrupted. To go on, {action}:\n  {command}"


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
