"""What a process inherits through `fork`: its libraries' thread pools, without their threads."""

import os
import sys
from collections.abc import Callable

from keras_sscls.core.errors import SsclsError

_FIRST_PROCESS = os.getpid()
_keras_process: int | None = None  # the one in which Keras's backend was first seen to run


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


def _see_if_tensorflow_ran() -> None:
    """The program itself may have started it. Its threads can be set only until then."""
    global _keras_process
    if _keras_process is None and (tf := sys.modules.get("tensorflow")):
        threads = tf.config.threading
        count = threads.get_inter_op_parallelism_threads()
        try:
            threads.set_inter_op_parallelism_threads(count + 1)
            threads.set_inter_op_parallelism_threads(count)
        except RuntimeError:
            _keras_process = os.getppid()


after_fork(_see_if_tensorflow_ran)
