"""Progress and warnings, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich import progress as bars
from rich.console import Console

from keras_sscls.core import forks
from keras_sscls.core.printable import printable_lines

_console: Console
_quiet = ContextVar("quiet", default=False)
_unwarned = ContextVar("unwarned", default=False)
_record: ContextVar[list[str] | None] = ContextVar("record", default=None)


def _open_console() -> None:
    global _console
    _console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


_open_console()
forks.after_fork(_open_console)  # a thread that is now gone may have held the old one's lock


@contextmanager
def quietly(quiet: bool = True) -> Iterator[None]:
    """Hold back notes and progress bars. Warnings still show."""
    token = _quiet.set(quiet or _quiet.get())
    try:
        yield
    finally:
        _quiet.reset(token)


@contextmanager
def unwarned() -> Iterator[None]:
    """Hold back warnings, for work on text that is not the user's."""
    token = _unwarned.set(True)
    try:
        yield
    finally:
        _unwarned.reset(token)


@contextmanager
def recorded() -> Iterator[list[str]]:
    """Yield a list that gathers the warnings. Within another such block, it is that one's."""
    outer = _record.get()
    warnings = [] if outer is None else outer
    token = _record.set(warnings)
    try:
        yield warnings
    finally:
        _record.reset(token)


def is_quiet() -> bool:
    return _quiet.get()


def note(message: str) -> None:
    if not _quiet.get():
        _console.print(printable_lines(message))


def warn(*messages: str) -> None:
    for message in () if _unwarned.get() else messages:
        _console.print(f"warning: {printable_lines(message)}", style="yellow")
        if (warnings := _record.get()) is not None:
            warnings.append(message)


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[..., None]]:
    """Show a bar with the time left, and yield its `update(advance=, description=)`."""
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left" if total else ""),
    )
    hidden = _quiet.get() or not (_console.is_terminal or _console.is_jupyter)
    with bars.Progress(
        *columns,
        console=_console,
        transient=True,
        disable=hidden,
        redirect_stdout=False,
        refresh_per_second=2,
        speed_estimate_period=120,
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda **changes: bar.update(task, **changes)
