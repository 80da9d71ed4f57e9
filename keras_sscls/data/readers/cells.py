"""A table's rows and cells, from a file or from Python, and a cell as text, a list or a number."""

import ast
import datetime
import json
import math
import numbers
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from keras_sscls.core.printable import encodable

Values = Mapping[str, Any]  # a row's, by column
NamedRow = tuple[str, Values]  # with its place, such as "line 7"

SAMPLE_ROWS = 1000
BLANK = ""  # the label of an empty cell, until the whole column tells what that means
LIST_LITERAL = re.compile(r"\s*\[['\"].*['\"]\]\s*", re.DOTALL)  # as pandas writes one to CSV
_WRITTEN = re.compile(r"""\s*(\[\s*)?\{\s*["'}]|\s*\[\s*(["'\]]|\d+\s*[,\]])""")
_LONGEST_LITERAL = 10_000  # characters: Python's own parser can run out of memory
_TIMES = datetime.date | datetime.time | datetime.timedelta
_NA_VALUES = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None")

_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"  # in East Asian locales, the full-width ones too
_FORMULA = re.compile(rf"\s*{_SIGN}|[\t\r]")
_HARMLESS = re.compile(r"\s*[+-][\d.,]*([eE][+-]?\d+)?%?")  # a signed number, or a lone sign
# A file that is opened with another delimiter has other cells, and its quotes hold nothing in.
_BREAKS = {",": r"[;\t\r\n]", "\t": r"[;,\r\n]"}
_WITHIN = {own: re.compile(rf'({marks}[\s"]*)({_SIGN})?') for own, marks in _BREAKS.items()}
_ESCAPED = re.compile(rf"""([;,\t\r\n][\s"]*)(?:'(?={_SIGN}))?""")


class SheetValue(str):
    """A spreadsheet's number or date as text, with the `value` to write back."""

    value: Any

    @classmethod
    def of(cls, value: Any) -> Self:
        cell = cls(as_text(value))
        cell.value = value
        return cell


class JsonFloat(float):
    """A JSON number with its `text`, since 1.1 and 1.10 are two labels."""

    text: str

    @classmethod
    def of(cls, text: str) -> Self:
        number = cls(text)
        number.text = text.removesuffix(".0")  # pandas' 3, in a column with NaNs
        return number


@dataclass(frozen=True)
class ArrowTime:
    """A date, time or duration that Python's types cannot hold, such as one with nanoseconds.

    Arrow takes it back as the `count` of its column's unit.
    """

    count: int
    text: str

    def __index__(self) -> int:
        return self.count

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class NamedClass:
    """The class of this `number` among a source's `names`. As text, it is its name."""

    number: int
    names: tuple[str, ...]

    def __str__(self) -> str:
        return self.names[self.number]


def as_text(value: Any) -> str:
    if isinstance(value, str):
        if type(value) is str and value.isascii():
            return value
        return encodable(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return ""
    if isinstance(value, JsonFloat):
        return value.text
    if getattr(value, "shape", None) == ():  # NumPy's scalars
        return as_text(value.item())
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return "" if math.isnan(value) else str(int(value))  # Excel's 3, and pandas'
    if isinstance(value, numbers.Number | _TIMES | ArrowTime | NamedClass):
        return str(value)
    hint = ", or name one within it, as in COLUMN.KEY" if isinstance(value, Mapping) else ""
    raise ValueError(f"found {repr(value)[:40]} where text belongs. Give a string{hint}.")


def cell_text(row: Values, column: str | None) -> str:
    return value_text(row.get(column)) if column else ""


def value_text(value: Any) -> str:
    """Stripped, and empty if the value is missing."""
    try:
        text = as_text(value).strip()
    except ValueError:  # a list or an object
        return ""
    return "" if text in _NA_VALUES else text


def is_filled(value: Any) -> bool:
    return not isinstance(value, str) or bool(value.strip())


def is_blank(row: Values, column: str, is_grid: bool) -> bool:
    """Whether a cell was left empty. A null or a missing key is a missing value instead."""
    if column not in row:
        return is_grid  # a short row
    value = row[column]
    return not value.strip() if isinstance(value, str) else _is_nan(value)


def _is_nan(value: Any) -> bool:
    return type(value).__name__ == "NAType" or (isinstance(value, float) and math.isnan(value))


def as_labels(value: Any) -> list[Any] | None:
    """Like `as_list`, but a set will do."""
    return sorted(value, key=str) if isinstance(value, set | frozenset) else as_list(value)


def as_list(value: Any) -> list[Any] | None:
    if isinstance(value, str):
        return None
    is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1  # NumPy's too
    return list(value) if is_list else None


def decoded(value: Any) -> Any:
    """The object or list that a cell spells, in JSON or as Python prints it; or else the cell."""
    if isinstance(value, str) and _WRITTEN.match(value):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            literal = ast.literal_eval(value.strip()) if len(value) < _LONGEST_LITERAL else None
            return literal if isinstance(literal, dict | list) else value
    return value


def as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def escape_formula(text: str, delimiter: str) -> str:
    """Add the apostrophes that keep a spreadsheet from running text (CSV injection)."""
    inert = _WITHIN[delimiter].sub(lambda m: f"{m[1]}'{m[2]}" if m[2] else m[0], text)
    return f"'{inert}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else inert


def unescape_formula(text: str) -> str:
    if "'" not in text:
        return text
    text = _ESCAPED.sub(r"\1", text)
    return text[1:] if text[0] == "'" and _FORMULA.match(text, 1) else text
