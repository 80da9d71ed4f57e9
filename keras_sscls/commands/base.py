"""What every command shares: its way of failing, the types of values, and common options."""

import errno
import glob
import io
import os
import pkgutil
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from keras_sscls.core import install
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.printable import printable_lines

Function = TypeVar("Function", bound=Callable[..., Any])


class Command(click.Command):
    """A command with `--quiet` and `--debug`, that turns a failure into a line or two."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += [
            click.Option(["--quiet", "-q"], is_flag=True, help="Show no progress, only warnings."),
            click.Option(["--debug"], is_flag=True, help="Show a traceback with an error."),
        ]

    def invoke(self, ctx: click.Context) -> None:
        from keras_sscls.core import code, console, interrupts

        debug = ctx.params.pop("debug") or ctx.find_root().params.get("debug")
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows holds one code page
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            quiet = ctx.params.pop("quiet")
            with console.quietly(quiet), interrupts.on_termination(), interrupts.unwrapped():
                code.load(*ctx.params.pop("code", ()))
                super().invoke(ctx)
            sys.stdout.flush()
        except click.ClickException:
            raise
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(130)
        except Exception as error:
            if _is_closed_pipe(error):  # `| head` has all that it wants
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                return
            if debug:
                raise
            click.echo(f"error: {printable_lines(_describe(error))}", err=True)
            ctx.exit(1)


def _is_closed_pipe(error: Exception) -> bool:
    """Windows reports a write to one as an invalid argument."""
    if install.ON_WINDOWS and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return not error.filename and stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def _describe(error: Exception) -> str:
    if isinstance(error, SsclsError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}. Check the path, its permissions and the free space."
    return f"{type(error).__name__}: {first_line(error)}. Add --debug to see where."


class Value(click.ParamType):
    """A value's `name` in the help, and what the shell offers for it: names in `lists`, or paths.

    A list is a collection or a function, given as `module:name` so that only Tab imports it.
    """

    def __init__(self, name: str, *lists: str, or_path: bool = True, cast: type = str) -> None:
        self.name, self._lists, self._or_path, self._cast = name, lists, or_path, cast

    def get_metavar(self, param: Any, ctx: Any) -> str:
        return self.name

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return self._cast(value)

    def shell_complete(self, ctx: Any, param: Any, typed: str) -> list[CompletionItem]:
        lists = (pkgutil.resolve_name(f"keras_sscls.{each}") for each in self._lists)
        names = (name for each in lists for name in (each() if callable(each) else each))
        found = [name for name in names if name.startswith(typed)]
        if self._or_path and not found:
            return [CompletionItem(typed, type="file")]
        if self._or_path:  # a shell lists either our names or its own files, so list those here
            files = sorted(glob.glob(f"{glob.escape(typed)}*"))
            found += [file + os.sep * os.path.isdir(file) for file in files]
        return [CompletionItem(name) for name in found]


def path_type(name: str) -> Value:
    return Value(name, cast=Path)


FILE = Value("FILE")  # left as typed, since `-` is standard input
DATASET = Value("NAME", "data.datasets:CATALOGUE")
DATA = Value("NAME|FILE", "data.datasets:CATALOGUE")
RECIPE = Value("NAME|FILE", "runs.recipes:recipe_names")
VECTORS = Value("V", "pretrained.checkpoint:ALIASES")
ENCODER = Value("E", "pretrained.checkpoint:ALIASES", "registry.encoders:encoder_names")
EXPERIMENT = Value("EXPERIMENT", "experiments.experiment:choices")
SETTING = Value("KEY=VALUE", "runs.config:setting_names", or_path=False)
FORMAT = Value("NAME", "data.readers:READERS", or_path=False)


def with_options(function: Function, *options: Callable[[Function], Function]) -> Function:
    for option in reversed(options):
        function = option(function)
    return function


def reading_options(function: Function) -> Function:
    """The flags of every command that reads a file. They are `ReadOptions`' fields."""
    return with_options(
        function,
        click.option(
            "--format",
            type=FORMAT,
            help="csv, tsv, excel, json, jsonl, parquet, fasttext, label-tab, lines, paragraphs, "
            "rasa, eml, mbox, pubmed-xml, medline-xml, jats, endnote-xml, openalex, medline, ris, "
            "ovid, cochrane, scopus, wos, endnote or bibtex.",
        ),
        click.option("--sheet", metavar="NAME", help="A workbook's sheet, or its number from 1."),
        click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1252."),
        click.option(
            "--text-column",
            metavar="NAME",
            multiple=True,
            help="The column with the text. Repeat it to join several. With no header, its number.",
        ),
        click.option(
            "--label-column",
            metavar="NAME",
            multiple=True,
            callback=lambda _ctx, _param, own: list(own) if own[1:] else next(iter(own), None),
            help="The column with the label or labels. Repeat it to name a 0/1 column for each.",
        ),
        click.option(
            "--id-column",
            metavar="NAME",
            help="The column with the document's id, by which rows are joined; or none.",
        ),
        click.option(
            "--several-labels",
            type=click.Choice(["all", "first", "join", "keep", "skip"]),
            help="For a text with several labels: read all, take the first, join them as one, "
            "keep its cell as one label, or skip it.",
        ),
        click.option(
            "--headings",
            type=FILE,
            help="Your own table of abstracts' headings and their labels: see `data headings`.",
        ),
    )


run_argument = click.argument("folder", metavar="RUN", type=path_type("RUN"))

min_confidence_option = click.option(
    "--min-confidence",
    metavar="P",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Give no label below this confidence. `evaluate` shows what each P gains.",
)

max_novelty_option = click.option(
    "--max-novelty",
    metavar="P",
    type=click.FloatRange(0, 1),
    default=1.0,
    help="Give off-topic texts no label. 0.95 keeps about 95% of those that are in scope.",
)

sheet_option = click.option(
    "--out",
    type=path_type("FILE"),
    required=True,
    help="An .xlsx, .csv, .tsv, .parquet or .jsonl file, which keeps the input's columns.",
)

label_option = click.option(
    "--label", metavar="NAME", help="The label whose attribution to give. Default: the predicted."
)

code_option = click.option(
    "--code",
    type=Value("FILE.py"),
    multiple=True,
    is_eager=True,
    help="Run this file first: it registers your own model or encoder. May repeat.",
)

set_option = click.option(
    "--set", "assignments", type=SETTING, multiple=True, help="Change a setting."
)


def is_served(model: str, precision: str) -> bool:
    """Whether `RUN|URL` is a URL. Raises a usage error if no engine for it has that precision."""
    from keras_sscls.registry.engines import choose_engine

    served = "://" in model or ("/v1/models/" in model and not Path(model).exists())
    try:
        choose_engine(precision, remote=served)
    except SsclsError as error:
        raise click.UsageError(str(error)) from error
    return served


def precision_option(
    default: str | None = "auto", int8: bool = False
) -> Callable[[Function], Function]:
    return click.option(
        "--precision",
        type=click.Choice(["auto", "float32", "bfloat16", *["int8"] * int8]),
        default=default,
        help="auto: bfloat16 where the hardware has it, else float32."
        + " int8: faster on a recent CPU, and changes a few labels." * int8,
    )
