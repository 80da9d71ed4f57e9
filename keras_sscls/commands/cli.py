import glob
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from keras_sscls.commands.audit import audit
from keras_sscls.commands.beam import beam
from keras_sscls.commands.data import data
from keras_sscls.commands.distill import distill
from keras_sscls.commands.evaluate import evaluate
from keras_sscls.commands.export import export
from keras_sscls.commands.plot import plot
from keras_sscls.commands.predict import predict
from keras_sscls.commands.reproduce import reproduce
from keras_sscls.commands.suggest import suggest
from keras_sscls.commands.train import train
from keras_sscls.core import install
from keras_sscls.core.version import __version__


class _Program(click.Group):
    """On Windows click expands wildcards and variables in every argument, even in a text."""

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        if args is None and install.ON_WINDOWS:
            args = list(_expanded(sys.argv[1:]))
        return super().main(args, *more, **options)


def _expanded(words: Sequence[str]) -> Iterator[str]:
    """With `~` and wildcards as a POSIX shell gives them, except in a text."""
    for before, word in zip(["", *words], words, strict=False):
        if before == "--text":
            yield word
        else:
            path = os.path.expanduser(word)
            yield from [path] if os.path.exists(path) else sorted(glob.glob(path)) or [path]


@click.group(
    "sscls",
    cls=_Program,
    commands=[
        train,
        distill,
        evaluate,
        predict,
        plot,
        audit,
        suggest,
        export,
        data,
        reproduce,
        beam,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="keras-sscls")
@click.option("--debug", is_flag=True, help="Show a traceback with an error.")
def main(debug: bool) -> None:
    """Train sentence classifiers, see what they attend to, and export them for TF Serving.

    \b
    Example:
      sscls train --data example-tickets --out runs/tickets
      sscls predict runs/tickets --text "Where is my parcel?"

    \b
    For Tab completion in bash (or zsh_source in zsh):
      eval "$(_SSCLS_COMPLETE=bash_source sscls)"
    """
