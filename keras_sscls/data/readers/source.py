"""What a reader is given: bytes, which it can ask for as lines of text."""

import codecs
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any

import chardet

from keras_sscls.core import limits
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.corpus import Layout
from keras_sscls.data.readers.options import ReadOptions

Named = tuple[str, Mapping[str, Any]]  # where a row stands ("line 7"), and its values

SAMPLE_BYTES = 128_000
SAMPLE_ROWS = 1000


@dataclass
class Source:
    """One input.

    Attributes:
        name: What messages call it.
        options: How to read it.
        open: Gives its bytes from the start. A pipe can be read past the sample once only.
        format: The name of its reader.
        stated_encoding: For a kind of input that has one.
        streams: Whether its columns must be told from its first rows, and not from all.
        notes, layout, damaged, ends_mid_line: What its reader finds out.
    """

    name: str
    options: ReadOptions
    open: Callable[[], IO[bytes]] = io.BytesIO
    format: str = ""
    stated_encoding: str | None = None
    streams: bool = False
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

    def error(self, place: str, message: object) -> SsclsError:
        return SsclsError(f"{self.name}, {place}: {message}")

    def too_long(self, place: str) -> SsclsError:
        return self.error(
            place,
            f"the record is over the limit of {limits.RECORD_CHARACTERS:,} characters. "
            "Split it, or look for a quote that is not closed.",
        )

    def note(self, message: str) -> None:
        self.notes.append(f"{self.name}: {message}")

    @property
    def _encoding(self) -> str:
        encoding = self.options.encoding or self.stated_encoding or self._detected
        try:
            "".encode(encoding)
            codecs.lookup(encoding)
        except LookupError as error:
            raise SsclsError(
                f"unknown encoding {encoding!r}. Try --encoding utf-8 or cp1252."
            ) from error
        return encoding

    @cached_property
    def _detected(self) -> str:
        with self.open() as file:
            content = file.read()
        encoding = chardet.detect(
            content,
            max_bytes=len(content) or 1,
            prefer_superset=True,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
        )["encoding"]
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
                except UnicodeError:  # UTF-16 has faults that no escape stands for
                    pass
        return ""
