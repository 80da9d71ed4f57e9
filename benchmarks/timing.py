"""Measuring a whole command."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from keras_sscls.core import machine

SSCLS = str(Path(sys.executable).with_name("sscls"))


class Measured(NamedTuple):
    seconds: float
    memory: float  # the peak resident size, in GB
    output: str


def measure(*command: object, env: Mapping[str, str] | None = None) -> Measured:
    """The peak counts this process's own size too, so measure from a small one."""
    words = [str(part) for part in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            words, stdout=output, stderr=log, env={**os.environ, **(env or {})}
        )
        succeeded, memory = machine.wait_for(process.pid)
        seconds = time.perf_counter() - started
        output.seek(0)
        log.seek(0)
        if not succeeded:
            sys.exit(f"{log.read()}\n{' '.join(words)} failed")
        return Measured(seconds, memory, output.read())


def spread(values: Sequence[float], form: str = ".2f") -> str:
    """The median, and the range if there is one."""
    low, middle, high = (format(f(values), form) for f in (min, statistics.median, max))
    return middle if low == high else f"{middle} ({low} to {high})"
