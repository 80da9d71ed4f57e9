"""What the operating system says of the processor, a GPU and memory."""

import ctypes
import ctypes.util
import gc
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8  # from glibc's malloc.h
_OBJECTS_PER_COLLECTION = 300_000
CPU_INFO = Path("/proc/cpuinfo")


class Processor(NamedTuple):
    """`cores` are those that this process may use. `flags` are empty except on Linux."""

    name: str
    cores: int
    flags: frozenset[str]

    @property
    def has_bfloat16(self) -> bool:
        return not self.flags.isdisjoint({"avx512_bf16", "amx_bf16"})


def processor() -> Processor:
    if not (CPU_INFO.exists() and hasattr(os, "sched_getaffinity")):
        return Processor(platform.machine(), os.cpu_count() or 1, frozenset())
    info = CPU_INFO.read_text(encoding="utf-8")
    named = re.search(r"model name\s*: (.*)", info)
    name = named[1] if named else platform.machine()
    return Processor(name, len(os.sched_getaffinity(0)), frozenset(info.split()))


def threads_allowed() -> int:
    """As many as the cores, unless `OMP_NUM_THREADS` says, as it does for NumPy and PyTorch."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return (int(asked) if asked.isdecimal() else 0) or processor().cores


def keep_freed_memory() -> None:
    """Make glibc reuse large blocks. Only a command may: the process is its own.

    XLA asks for its scratch memory anew in each step. By default glibc maps a block of
    that size fresh from the kernel, and each of its pages then costs a fault.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_MMAP_MAX, 0), (_ARENA_MAX, 1), (_TRIM_THRESHOLD, 2**31 - 1)):
            ctypes.CDLL(None).mallopt(option, value)


@contextmanager
def rare_collections() -> Iterator[None]:
    """For a command that holds many records, which have no cycles for the collector to find."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def release_freed_memory() -> None:
    """Give back what compiling has freed. It lies in pieces too small for a copy of the weights."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def wait_for(child_id: int) -> tuple[bool, float]:
    """Whether a child succeeded, and its peak resident size in GB, which counts its parent's."""
    _, status, usage = os.wait4(child_id, 0)
    unit = 1 if sys.platform == "darwin" else 1024
    return status == 0, usage.ru_maxrss * unit / 1e9


PCI_DEVICES = Path("/sys/bus/pci/devices")
_VENDOR, _DISPLAY_CLASS = "0x10de", "0x03"
_HIDDEN = ("", "-1")  # in CUDA_VISIBLE_DEVICES
_TIMEOUT = 10  # seconds
# For each backend: a distribution that comes with its CUDA support, and how to install that.
_CUDA = {
    "tensorflow": ("nvidia-cudnn-cu12", 'pip install ".[gpu]", in a clone'),
    "jax": ("jax-cuda12-plugin", 'pip install "jax[cuda12]"'),
}


def has_gpu() -> bool:
    """Whether Keras would find a card, as far as that shows without importing it."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in _HIDDEN or not _driver_lists_a_card():
        return False
    # Either backend needs cuDNN: from pip, from conda, or from the system.
    places = [*(Path(each, "nvidia") for each in sys.path), Path(sys.prefix)]
    in_python = (any(p.glob(f"{d}lib/libcudnn.so*")) for p in places for d in ("", "*/"))
    return any(in_python) or bool(ctypes.util.find_library("cudnn"))


def why_unused(backend: str) -> str | None:
    """The cause and the way out. `None` if there is no card, or the user has hidden it."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible in _HIDDEN:
        return None
    if not _driver_lists_a_card():
        no_driver = "its driver does not answer (see nvidia-smi; a container needs --gpus all)"
        return no_driver if _is_on_the_bus() else None
    distribution, command = _CUDA[backend]
    if not any(metadata.distributions(name=distribution)):
        return f"the CUDA libraries for {backend} are not installed ({command})"
    causes = f"CUDA_VISIBLE_DEVICES={visible} names no card, or " if visible else ""
    return f"{causes}the driver does not suit its CUDA libraries (TF_CPP_MIN_LOG_LEVEL=0 tells)"


def _driver_lists_a_card() -> bool:
    """This holds under WSL too, where no card is on the bus."""
    if not (program := shutil.which("nvidia-smi")):
        return False
    try:
        listed = subprocess.run([program, "-L"], capture_output=True, timeout=_TIMEOUT, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return b"GPU" in listed.stdout


def _is_on_the_bus() -> bool:
    return any(
        vendor.read_text().strip() == _VENDOR
        and vendor.with_name("class").read_text().startswith(_DISPLAY_CLASS)
        for vendor in PCI_DEVICES.glob("*/vendor")
    )
