"""Where a command may write its result, checked before it does the work."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError
from keras_sscls.runs.partial import is_ours
from keras_sscls.runs.run import is_run

_STDIN = 0


def check_output(out: Path, inputs: Iterable[object], flag: str = "--out") -> None:
    """Refuse a file that cannot be written, or whose writing would lose an input or harm a run.

    Of the `inputs`, only paths count, and `-` for standard input.
    """
    if os.path.isdir(out):
        raise SsclsError(f"{out} is a folder. Give {flag} a file's name.")
    files.check_writable(out)
    if not out.exists():
        return
    if any(isinstance(each, str | Path) and _is_same(out, each) for each in inputs):
        raise SsclsError(f"{out} is also the input. Choose another {flag}.")
    if is_ours(real := out.resolve()) and is_run(real.parent):
        raise SsclsError(f"{out} is one of a run's own files. Choose another {flag}.")


def _is_same(out: Path, source: str | Path) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samestat(out.stat(), os.fstat(_STDIN) if source == "-" else os.stat(source))
    return False
