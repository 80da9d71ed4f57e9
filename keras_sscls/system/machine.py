"""What the operating system says of the processor, and of a child process's memory."""

import os
import platform
import re
import sys
from pathlib import Path
from typing import NamedTuple

_CPU_INFO = Path("/proc/cpuinfo")


class Processor(NamedTuple):
    """`cores` are those that this process may use. `flags` are empty except on Linux."""

    name: str
    cores: int | None
    flags: frozenset[str]


def processor() -> Processor:
    if not _CPU_INFO.exists():
        return Processor(platform.machine(), os.cpu_count(), frozenset())
    info = _CPU_INFO.read_text()
    named = re.search(r"model name\s*: (.*)", info)
    name = named[1] if named else platform.machine()
    return Processor(name, len(os.sched_getaffinity(0)), frozenset(info.split()))


def wait_for(child_id: int) -> tuple[bool, float]:
    """Whether a child succeeded, and its peak resident size in GB, which counts its parent's."""
    _, status, usage = os.wait4(child_id, 0)
    unit = 1 if sys.platform == "darwin" else 1024
    return status == 0, usage.ru_maxrss * unit / 1e9
