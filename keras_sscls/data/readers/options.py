"""The options for reading an input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import SeveralLabels
from keras_sscls.data.text.heading_table import HeadingTable, table_of

SEVERAL_LABELS = get_args(SeveralLabels)
NO_COLUMN = "none"  # as `id_column`, it joins no rows


def checked_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise SsclsError(f"unknown encoding {name!r}. Try --encoding utf-8 or cp1252.") from error
    return name


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file, for when the reader's own guess won't do.

    Attributes:
        format, encoding, text_column, label_column, id_column, sheet, several_labels: As the
            flags of those names.
        headings: A label for each heading, in place of the built-in table.
        read_labels: False for a caller that has no use for labels, nor for their errors.
        accepts_predictions: Whether a sheet's row that no one labelled takes the model's label.
        partly_labelled: Whether a document with some labels counts as having none, without error.
        splits_text: Whether the caller splits running text, so that wrapped lines may be joined.
        remembered_text, remembered_label, remembered_id: A run's own columns, tried before
            the usual names.
        known_labels: That run's labels.
        implies_all: Whether `several_labels` is `all` for a multi-label run, and not by a flag.
        learned_numbers: Whether that run, as all of format 1, read no names of numbered classes.
        split: Which to read of a folder of shards that has several: train, dev or test.
    """

    format: str | None = None
    encoding: str | None = None
    text_column: Sequence[str] = ()
    label_column: str | Sequence[str] | None = None
    id_column: str | None = None
    sheet: str | int | None = None
    several_labels: str | None = None
    headings: Mapping[str, str] | None = None
    read_labels: bool = True
    accepts_predictions: bool = False
    partly_labelled: bool = False
    splits_text: bool = False
    remembered_text: Sequence[str] = ()
    remembered_label: str | None = None
    remembered_id: str | None = None
    known_labels: Sequence[str] = ()
    implies_all: bool = False
    learned_numbers: bool = False
    split: str = "train"

    def __post_init__(self) -> None:
        one = isinstance(self.text_column, str | int)
        texts = [self.text_column] if one else self.text_column or ()
        object.__setattr__(self, "text_column", [str(column) for column in texts])
        if isinstance(self.id_column, int):  # a caller may give a column's number
            object.__setattr__(self, "id_column", str(self.id_column))
        labels = self.label_columns
        object.__setattr__(self, "label_column", labels if labels[1:] else next(iter(labels), None))
        if self.encoding:
            checked_encoding(self.encoding)
        if self.several_labels not in (None, *SEVERAL_LABELS):
            raise SsclsError(
                f"several_labels is {self.several_labels!r}. Use {', '.join(SEVERAL_LABELS)}."
            )

    @property
    def label_columns(self) -> list[str]:
        """The label column that is named, or the 0/1 columns."""
        given = self.label_column
        several = [given] if isinstance(given, str | int) else () if given is None else given
        return list(dict.fromkeys(filter(None, map(str, several))))

    @property
    def wanted_labels(self) -> list[str]:
        """Those, or else the run's label column."""
        return self.label_columns or list(filter(None, [self.remembered_label]))

    @property
    def text_by_number(self) -> bool:
        return any(name.isdecimal() for name in self.text_column)

    @cached_property
    def heading_table(self) -> HeadingTable:
        return table_of(self.headings)
