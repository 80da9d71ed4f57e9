"""Keeping TensorFlow's own log off standard error."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from keras_sscls.system import interrupts

_LOG_LEVEL, _SILENT = "TF_CPP_MIN_LOG_LEVEL", "3"
_STDERR = 2


def hide_log() -> None:
    """Unless the user has set a level. TensorFlow reads it once, so this comes first."""
    os.environ.setdefault(_LOG_LEVEL, _SILENT)


def import_tensorflow() -> None:
    """On some CPUs its libraries log as they load, whatever the level: hide that too."""
    if "tensorflow" not in sys.modules:
        silent = os.environ.get(_LOG_LEVEL) == _SILENT
        with interrupts.held(), _no_stderr() if silent else nullcontext():
            importlib.import_module("tensorflow")


@contextmanager
def _no_stderr() -> Iterator[None]:
    kept = os.dup(_STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(kept, _STDERR)
        os.close(kept)
