"""What a reader is given: bytes, and the user's word on how to read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import chardet

from keras_sscls.errors import SsclsError


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file, for when the reader's own guess won't do.

    Attributes:
        format, encoding, text_column, label_column, id_column: As the flags of those names.
        read_labels: False for a caller that has no use for labels, nor for their faults.
        splits_text: Whether the caller splits running text, so that wrapped lines may be joined.
        remembered_text, remembered_label, remembered_id: A run's own columns, tried before
            the usual names.
    """

    format: str | None = None
    encoding: str | None = None
    text_column: Sequence[str] = ()
    label_column: str | None = None
    id_column: str | None = None
    read_labels: bool = True
    splits_text: bool = False
    remembered_text: Sequence[str] = ()
    remembered_label: str | None = None
    remembered_id: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.text_column, str):
            object.__setattr__(self, "text_column", [self.text_column])


@dataclass
class Source:
    """The bytes of one input. `stated_encoding` is for a kind of input that has one."""

    name: str
    format: str
    content: bytes
    options: ReadOptions
    stated_encoding: str | None = None
    notes: list[str] = field(default_factory=list)

    def text(self, stated_encoding: str | None = None) -> str:
        encoding = (
            self.options.encoding or stated_encoding or self.stated_encoding or self._detected
        )
        try:
            return self.content.decode(encoding).removeprefix("\ufeff")
        except LookupError as error:
            raise SsclsError(
                f"unknown encoding {encoding!r}. Try --encoding utf-8 or cp1252."
            ) from error
        except UnicodeDecodeError as error:
            line = self.content.count(b"\n", 0, error.start) + 1
            raise SsclsError(
                f"{self.name}, line {line}: not {error.encoding} text. "
                "Save it as UTF-8, or name its encoding with --encoding."
            ) from error

    @cached_property
    def _detected(self) -> str:
        encoding = chardet.detect(
            self.content,
            max_bytes=len(self.content) or 1,
            prefer_superset=True,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
        )["encoding"]
        if encoding is None:
            raise SsclsError(f"{self.name} is not text. Save it as CSV, or pass --encoding.")
        if not (encoding.lower().startswith("utf-8") or self.content.isascii()):
            self.notes.append(f"{self.name}: read as {encoding}; --encoding names another")
        return encoding
