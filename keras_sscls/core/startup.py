"""Starting the frameworks quietly and privately, and without taking a whole GPU."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from keras_sscls.core import forks, install, interrupts

_LOG_LEVEL, _SILENT = "TF_CPP_MIN_LOG_LEVEL", "3"
_STDERR = 2


def set_environment() -> None:
    """What the user has set stays. A framework reads these once, so this comes first."""
    os.environ.setdefault(_LOG_LEVEL, _SILENT)
    # Memory growth. Unlike `set_memory_growth`, this holds whichever code first touches the card.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the same, for JAX
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or ONNX Runtime reports to its makers


def has_tensorflow() -> bool:
    """Whether it is installed, as it is not in the light install. This imports nothing."""
    return not install.TENSORFLOW.missing()


def import_tensorflow(purpose: str = "this") -> None:
    """On some CPUs its libraries log as they load, whatever the level: hide that too.

    In the light install, the error says that `purpose` needs the full one.
    """
    install.TENSORFLOW.require(purpose)
    with forks.one_at_a_time():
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
