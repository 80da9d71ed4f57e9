"""Threads and forks. A fork inherits its libraries' locks and thread pools, but not the threads."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from keras_sscls.core.errors import SsclsError

_FIRST_PROCESS = os.getpid()
_NATIVE_THREADS = Path("/proc/self/task")
_keras_process: int | None = None  # the one in which Keras's backend was first seen to run
_turn = threading.RLock()


def after_fork(function: Callable[[], object]) -> None:
    """Call it in each child, on a system that has any."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=function)


def is_forked() -> bool:
    return os.getpid() != _FIRST_PROCESS


def can_run_keras() -> bool:
    return _keras_process in (None, os.getpid())


def claim_keras() -> None:
    """Call this before Keras or TensorFlow computes, which after a fork would hang."""
    global _keras_process
    if not can_run_keras():
        raise SsclsError(
            "this needs Keras, which cannot run in a fork of a process that has used it. Leave "
            "Keras alone until after the fork (gunicorn: drop --preload), or start with `spawn`."
        )
    _keras_process = os.getpid()


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """For importing Keras and for building a model, which two threads cannot do at once."""
    with _turn:
        yield


def _has_tensorflow_run() -> bool:
    """The program itself may have started it. Its threads can be set only until then."""
    if not (config := getattr(sys.modules.get("tensorflow"), "config", None)):
        return False
    count = config.threading.get_inter_op_parallelism_threads()
    try:
        config.threading.set_inter_op_parallelism_threads(count + 1)
        config.threading.set_inter_op_parallelism_threads(count)
    except RuntimeError:
        return True
    return False


def _take_stock() -> None:
    """In a child. JAX does not tell whether it has run, so as Keras's backend it counts as run."""
    global _keras_process, _turn
    was_starting, _turn = not _turn.acquire(blocking=False), threading.RLock()
    config = getattr(sys.modules.get("keras"), "config", None)
    if was_starting or (config and config.backend() == "jax") or _has_tensorflow_run():
        _keras_process = os.getppid()


after_fork(_take_stock)
# This may be imported only after the fork. A TensorFlow that runs has threads of its own.
if _has_tensorflow_run() and len(list(_NATIVE_THREADS.glob("*"))) == threading.active_count():
    _keras_process = os.getppid()
