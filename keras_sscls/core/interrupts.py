"""Ctrl-C and its kin, so that a stopped command always unwinds and removes its scratch files."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

# Windows has no SIGHUP.
_ENDINGS = [getattr(signal, s) for s in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, s)]
_raised: list[int] = []  # the signals that have raised `KeyboardInterrupt` within `unwrapped`


@contextmanager
def on_termination() -> Iterator[None]:
    """SIGTERM and SIGHUP act as Ctrl-C does, unless they are ignored or handled already."""
    unhandled = [number for number in _ENDINGS if signal.getsignal(number) == signal.SIG_DFL]
    with _handled(unhandled, signal.default_int_handler):
        yield


@contextmanager
def held() -> Iterator[None]:
    """Put Ctrl-C off to the block's end. Within TensorFlow's import it is lost, or a crash."""
    came: list[int] = []
    with _handled(_python_handlers(), lambda number, _: came.append(number)):
        yield
    if came:
        signal.raise_signal(came[0])


@contextmanager
def unwrapped() -> Iterator[None]:
    """An error that follows Ctrl-C is a `KeyboardInterrupt` again.

    Compiled libraries turn it into errors of their own, some of which keep no cause: pybind11 into
    an `ImportError`, and TensorFlow into a `RuntimeError`.
    """
    before = len(_raised)
    usual = _python_handlers()

    def note(number: int, frame: Any) -> None:
        try:
            usual[number](number, frame)
        except KeyboardInterrupt:
            _raised.append(number)
            raise

    try:
        with _handled(usual, note):
            yield
    except Exception as error:
        if _raised:
            raise KeyboardInterrupt from error
        raise
    finally:
        del _raised[before:]


def raise_if_lost() -> None:
    """For long loops. Python drops a Ctrl-C that lands in a finalizer or in JAX's `gc` callback."""
    if _raised:
        raise KeyboardInterrupt


def _python_handlers() -> dict[int, Callable[[int, Any], object]]:
    return {number: own for number in _ENDINGS if callable(own := signal.getsignal(number))}


@contextmanager
def _handled(numbers: Iterable[int], handler: Callable[[int, Any], object]) -> Iterator[None]:
    """Only the main thread may set a handler, and only it is interrupted."""
    in_main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.signal(number, handler) for number in numbers if in_main}
    try:
        yield
    finally:
        for number, own in usual.items():
            signal.signal(number, own)
