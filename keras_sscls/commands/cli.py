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

SECTIONS: dict[str, list[click.Command]] = {
    "Make a model": [data, train, evaluate],
    "Use it": [predict, plot, beam],
    "Improve it": [audit, suggest],
    "Ship it": [distill, export],
    "Run experiments": [reproduce],
}


class _Program(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                rows = [(f"{each.name:{width}}", each.get_short_help_str()) for each in commands]
                formatter.write_dl(rows)

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        """On Windows click expands wildcards and variables in every argument, even in a text."""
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
    commands=[command for section in SECTIONS.values() for command in section],
    epilog="Each command's --help has examples. For Tab completion in bash (zsh_source in zsh):"
    '\n\n\b\n  eval "$(_SSCLS_COMPLETE=bash_source sscls)"',
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="keras-sscls")
@click.option("--debug", is_flag=True, help="Show a traceback with an error.")
def main(debug: bool) -> None:
    """Train a sentence classifier, see why it gives a label, and ship it.

    \b
    Example:
      sscls train --data example-tickets --out runs/tickets
      sscls predict runs/tickets --text "Where is my parcel?"
    """
