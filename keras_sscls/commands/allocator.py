"""Tuning the C allocator for training. Only the command does it: the process is its own."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """Make glibc reuse large blocks.

    XLA asks for its scratch memory anew in each step. By default glibc maps a block of
    that size fresh from the kernel, and each of its pages then costs a fault.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_MMAP_MAX, 0), (_ARENA_MAX, 1), (_TRIM_THRESHOLD, 2**31 - 1)):
            ctypes.CDLL(None).mallopt(option, value)
