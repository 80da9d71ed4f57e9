"""A file, a gzip file or a pipe as a `Source`: bytes that a reader can ask for as lines."""

import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from keras_sscls.core import limits
from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.corpus import Layout
from keras_sscls.data.readers.options import ReadOptions, checked_encoding

Opener = Callable[[], IO[bytes]]

SAMPLE_BYTES = 128_000
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # the starts of Office's files, new and old
_GZIP = b"\x1f\x8b"


@dataclass
class Source:
    """One input.

    Attributes:
        name: What messages call it.
        options: How to read it.
        open: Gives its bytes from the start. A pipe can be read past the sample once only.
        format: The name of its reader.
        stated_encoding: For a kind of input that has one.
        streams: Whether its columns must be inferred from its first rows, and not from all.
        is_grid: Whether its cells go by position, under a header that it may lack.
        label_separator: What its tool writes between the labels of one cell.
        states_sets: Whether its form shows it to be multi-label, as a row of zeros does.
        note_origin: Of a sheet that has a model's labels, notes whose its documents' labels are.
        notes, layout, damaged, ends_mid_line: What its reader finds out.
    """

    name: str
    options: ReadOptions
    open: Opener = io.BytesIO
    format: str = ""
    stated_encoding: str | None = None
    streams: bool = False
    is_grid: bool = False
    label_separator: re.Pattern[str] | None = None
    states_sets: bool = False
    note_origin: Callable[[list[Document]], None] | None = None
    notes: list[str] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)
    damaged: list[str] = field(default_factory=list)
    ends_mid_line: bool = False

    @cached_property
    def first_bytes(self) -> bytes:
        with self.open() as file:
            return file.read(SAMPLE_BYTES)

    @cached_property
    def sample(self) -> list[str]:
        """Its first lines, less one that the sample's end cuts."""
        text = self.first_bytes.decode(self._encoding, "replace").removeprefix("\ufeff")
        lines = list(io.StringIO(text, newline=None))
        return lines if len(self.first_bytes) < SAMPLE_BYTES else lines[:-1] or lines

    def lines(self) -> Iterator[str]:
        """Every line, with any line end as a line feed."""
        with self.text() as text:
            number = 0
            while line := text.readline(limits.RECORD_CHARACTERS + 1):
                number += 1
                if len(line) > limits.RECORD_CHARACTERS:
                    raise self.too_long(f"line {number}")
                yield line if number > 1 else line.removeprefix("\ufeff")
                self.ends_mid_line = line[-1] != "\n"

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        encoding = self._encoding
        with io.TextIOWrapper(self.open(), encoding) as text:
            try:
                yield text
            except UnicodeError as error:
                if getattr(error, "reason", "") in ("unexpected end of data", "truncated data"):
                    raise SsclsError(
                        f"{self.name}{self._undecodable(text)}: the file is cut off within a "
                        f"character, or is not {encoding}. Get it again, or pass --encoding."
                    ) from error
                raise SsclsError(
                    f"{self.name}{self._undecodable(text)}: not {encoding} text. "
                    "Save it as UTF-8, or name its encoding with --encoding."
                ) from error

    def make_seekable(self) -> None:
        """For a reader that needs two passes, or the end first."""
        with self.open() as file:
            if not file.seekable():
                self.open = _spooled(file)

    def error(self, place: str, message: object) -> SsclsError:
        return SsclsError(f"{self.name}, {place}: {message}")

    def too_long(self, place: str) -> SsclsError:
        return self.error(
            place,
            f"the record is over the limit of {limits.RECORD_CHARACTERS:,} characters. "
            "Split it, or look for a quote that is not closed.",
        )

    def too_large(self, packed_bytes: int) -> SsclsError:
        limit = limits.unpacked_bytes(packed_bytes)
        return SsclsError(
            f"{self.name} unpacks to more than the limit of {limit:,} bytes "
            "for a file of its size. If that is right, unpack it or save it as plain CSV."
        )

    def note(self, message: str) -> None:
        self.notes.append(f"{self.name}: {message}")

    @property
    def _encoding(self) -> str:
        return self.options.encoding or checked_encoding(self.stated_encoding or self._detected)

    @cached_property
    def _detected(self) -> str:
        with self.open() as file:
            content = file.read()
        encoding = detect_encoding(content)
        if encoding is None:
            raise SsclsError(f"{self.name} is not text. Save it as CSV, or pass --encoding.")
        if not (encoding.lower().startswith("utf-8") or content.isascii()):
            self.note(f"read as {encoding}; --encoding names another")
        return encoding

    def _undecodable(self, text: io.TextIOWrapper) -> str:
        """Such as ", line 7", where the bytes can be read again."""
        if text.seekable():
            with io.TextIOWrapper(self.open(), text.encoding, "surrogateescape") as again:
                try:
                    for number, line in enumerate(again, start=1):  # noqa: B007
                        line.encode()
                except UnicodeEncodeError:
                    return f", line {number}"
                except UnicodeError:  # UTF-16 has errors that no escape stands for
                    pass
        return ""


def detect_encoding(content: bytes) -> str | None:
    """`None` for what is no text."""
    import chardet  # slow to import, and a text that is typed has no use for it

    return chardet.detect(
        content,
        max_bytes=len(content) or 1,
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )["encoding"]


def suffix_of(name: str) -> str:
    """A file's ending in lower case, before any `.gz`."""
    return Path(Path(name).name.lower().strip().removesuffix(".gz").strip()).suffix


def open_file(path: Path, options: ReadOptions) -> Source:
    if not path.exists():
        raise SsclsError(f"{path}: no such file. Check the path.")
    try:
        opener = (lambda: path.open("rb")) if path.is_file() else _spooled(path.open("rb"))
        return open_bytes(str(path), opener, options)
    except OSError as error:
        raise SsclsError(f"{path} cannot be read ({error.strerror}). Check the file.") from error


def open_bytes(name: str, opener: Opener, options: ReadOptions) -> Source:
    """`opener` gives the same seekable bytes each time."""
    source = Source(name, options, opener)
    return _decompressed(source) if source.first_bytes.startswith(_GZIP) else source


def open_standard_input(options: ReadOptions) -> Source:
    pipe = sys.stdin.buffer
    start = pipe.read(SAMPLE_BYTES)
    source = Source("standard input", options, lambda: io.BytesIO(start), stated_encoding="utf-8")
    if len(start) == SAMPLE_BYTES:
        source.open = lambda: io.BufferedReader(_Resumed(start, pipe))
    if not start.startswith(_GZIP):
        return source
    source.make_seekable()
    return _decompressed(source)


def _spooled(pipe: IO[bytes]) -> Opener:
    """Copy a pipe to a temporary file, which lasts as long as the result or a reader of it."""
    copy = tempfile.NamedTemporaryFile()  # noqa: SIM115
    with pipe:
        shutil.copyfileobj(pipe, copy)
    return lambda: io.BufferedReader(_View(copy))


def _decompressed(source: Source) -> Source:
    """One pass first, so that a damaged file or a decompression bomb is refused before any work."""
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
                    raise source.too_large(packed_bytes)
    except (OSError, EOFError, zlib.error) as error:
        cause = "it is cut off" if isinstance(error, EOFError) else error
        raise source.error(
            f"line {line} (byte {size:,} when unpacked)",
            f"the file cannot be read past here ({cause}). Get it again.",
        ) from error
    return replace(source, open=opener)


class _View(io.RawIOBase):
    """An open file, with a position of its own. Windows cannot open a temporary file twice."""

    def __init__(self, file: Any) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(self._position)
        self._position = self._file.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        count = self._file.readinto(buffer)
        self._position += count
        return count


class _Resumed(io.RawIOBase):
    """The bytes that were read from a pipe, and then the rest of it."""

    def __init__(self, start: bytes, pipe: Any) -> None:
        self._start, self._pipe = io.BytesIO(start), pipe

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._start.readinto(buffer) or self._pipe.readinto1(buffer)
