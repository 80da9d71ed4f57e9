"""A table's rows, spooled to disk, since its last row may still add a column."""

import datetime
import decimal
import json
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.printable import encodable
from keras_sscls.core.spool import Spool
from keras_sscls.data.readers.cells import ArrowTime, JsonFloat

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767


@dataclass
class Column:
    """Its `header`, the `arrow_type` that its source stated, and the `types` of its values.

    `largest` is the size of its largest integer. With a `wrap`, a sheet wraps its text at so many
    characters. A sheet can keep it `hidden`, and Parquet the `class_names` of its numbers.
    If it `marks_rows`, a sheet shades each row in which it is true.
    """

    header: str
    arrow_type: Any = None
    types: set[type] = field(default_factory=set)
    largest: int = 0
    wrap: int | None = None
    hidden: bool = False
    marks_rows: bool = False
    class_names: Sequence[str] | None = None


class Table:
    """Rows for the file at `path`. It refuses at once a row that such a file cannot hold."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.columns: dict[Hashable, Column] = {}
        self.is_ascii = True
        self.hidden_rows: set[int] = set()  # from 1
        self.is_sheet = path.suffix.lower() == ".xlsx"
        self._rows: Spool[Mapping[Any, Any]] = Spool()
        self._count = 0

    def append(self, row: Mapping[Any, Any], hidden: bool = False) -> None:
        """A key that is no column yet becomes one, with itself as the header."""
        self._count += 1
        if hidden:
            self.hidden_rows.add(self._count)
        for key, value in row.items():
            column = self.columns.get(key) or self.columns.setdefault(key, Column(str(key)))
            if value is not None:
                column.types.add(type(value))
            if isinstance(value, int):
                column.largest = max(column.largest, abs(value))
            elif isinstance(value, str | list | dict):
                text = as_cell(value)
                self.is_ascii = self.is_ascii and text.isascii()
                if self.is_sheet and len(text) > _CELL_CHARACTERS:
                    where = f"row {self._count:,} has {len(text):,} in {column.header!r}"
                    raise self._too_large(f"{_CELL_CHARACTERS:,} characters a cell, and {where}")
        if self.is_sheet and (self._count > _SHEET_ROWS or len(self.columns) > _SHEET_COLUMNS):
            raise self._too_large(f"{_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} columns")
        self._rows.append(row)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[list[Any]]:
        """Each row's values, once."""
        return ([row.get(key) for key in self.columns] for row in self._rows)

    def _too_large(self, limit: str) -> SsclsError:
        return SsclsError(
            f"cannot write {self.path}: a sheet holds {limit}. Write .csv or .parquet instead."
        )


def as_cell(value: Any) -> str:
    """Any value as text. Lists and objects are JSON."""
    if isinstance(value, list | tuple | dict | bool):
        value = json.dumps(value, ensure_ascii=False, default=str)
    elif isinstance(value, datetime.date | datetime.time):
        value = value.isoformat()
    elif isinstance(value, ArrowTime):
        value = re.sub(r"(?<=-\d\d) ", "T", value.text)
    elif isinstance(value, decimal.Decimal):
        value = f"{value:f}"
    elif isinstance(value, JsonFloat) and value.text != repr(value).removesuffix(".0"):
        value = value.text
    text = "" if value is None else str(value)
    return text if text.isascii() else encodable(text)


def labels_cell(given: Sequence[str], labels: Iterable[str]) -> str:
    """`a; b`, or JSON if any of the model's `labels` has that separator."""
    can_join = not any(";" in label for label in labels)
    return "; ".join(given) if can_join else as_cell(list(given))
