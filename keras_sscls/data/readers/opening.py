"""From a file, a gzip file or a pipe to a `Source`."""

import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

from keras_sscls.core import limits
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.readers.options import ReadOptions
from keras_sscls.data.readers.source import SAMPLE_BYTES, Source

Opener = Callable[[], IO[bytes]]

_GZIP = b"\x1f\x8b"


def open_file(path: Path, options: ReadOptions) -> Source:
    if not path.exists():
        raise SsclsError(f"{path}: no such file. Check the path.")
    opener: Opener = partial(_binary, path)
    try:
        return open_bytes(str(path), opener if path.is_file() else _saved(opener), options)
    except OSError as error:
        raise SsclsError(f"{path} cannot be read ({error.strerror}). Check the file.") from error


def open_bytes(name: str, opener: Opener, options: ReadOptions) -> Source:
    """`opener` gives the same seekable bytes each time."""
    source = Source(name, options, opener)
    return _unpacked(source) if source.first_bytes.startswith(_GZIP) else source


def open_standard_input(options: ReadOptions) -> Source:
    pipe = sys.stdin.buffer
    start = pipe.read(SAMPLE_BYTES)
    source = Source("standard input", options, stated_encoding="utf-8")
    source.open = partial(io.BytesIO, start)
    if len(start) == SAMPLE_BYTES:
        source.open = lambda: io.BufferedReader(_Resumed(start, pipe))
    if start.startswith(_GZIP):
        make_rereadable(source)
        return _unpacked(source)
    return source


def make_rereadable(source: Source) -> None:
    """For a reader that needs two passes, or the end first."""
    with source.open() as file:
        if file.seekable():
            return
    source.open = _saved(source.open)


def too_large(name: str, packed_bytes: int) -> SsclsError:
    return SsclsError(
        f"{name} unpacks to more than the limit of {limits.unpacked_bytes(packed_bytes):,} bytes "
        "for a file of its size. If that is right, unpack it or save it as plain CSV."
    )


def _binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def _saved(opener: Opener) -> Opener:
    """Copy a pipe to a temporary file, which lasts as long as the result."""
    saved = tempfile.NamedTemporaryFile()  # noqa: SIM115
    with opener() as pipe:
        shutil.copyfileobj(pipe, saved)
    saved.flush()
    return lambda: _binary(Path(saved.name))


def _unpacked(source: Source) -> Source:
    """One pass first, so that a damaged or a boundless file is refused before any work."""
    with source.open() as file:
        packed_bytes = file.seek(0, io.SEEK_END)

    def opener() -> Any:
        file = source.open()
        unpacking = gzip.GzipFile(fileobj=file)
        unpacking.myfileobj = file  # type: ignore[assignment]  # it then closes that too
        return unpacking

    size, line = 0, 1
    try:
        with opener() as file:
            while block := file.read1(1_000_000):
                size, line = size + len(block), line + block.count(b"\n")
                if size > limits.unpacked_bytes(packed_bytes):
                    raise too_large(source.name, packed_bytes)
    except (OSError, EOFError, zlib.error) as error:
        cause = "it is cut off" if isinstance(error, EOFError) else error
        raise source.error(
            f"line {line} (byte {size:,} when unpacked)",
            f"the file cannot be read past here ({cause}). Get it again.",
        ) from error
    return Source(source.name, source.options, opener, stated_encoding=source.stated_encoding)


class _Resumed(io.RawIOBase):
    """The bytes that were read from a pipe, and then the rest of it."""

    def __init__(self, start: bytes, pipe: Any) -> None:
        self._start, self._pipe = io.BytesIO(start), pipe

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._start.readinto(buffer) or self._pipe.readinto1(buffer)
