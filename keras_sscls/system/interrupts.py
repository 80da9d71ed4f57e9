"""Ctrl-C while a library imports. Its native code may lose it, or make another error of it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def held() -> Iterator[None]:
    """Put Ctrl-C off to the block's end. Within TensorFlow's import it is lost, or a crash."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    came: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: came.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if came:
        usual(signal.SIGINT, None)


@contextmanager
def unwrapped() -> Iterator[None]:
    """An error that Ctrl-C caused is a `KeyboardInterrupt` again.

    Libraries import late too, and pybind11 reports an interrupted import as an `ImportError`.
    """
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while isinstance(cause, Exception):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        raise
