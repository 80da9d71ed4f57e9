"""A cell's value, from a file or from Python, as the type that its column needs."""

import datetime
import math
import numbers
import re
from dataclasses import dataclass
from typing import Any, Self

from keras_sscls.core.printable import encodable

WRITTEN_LIST = re.compile(r"\s*\[['\"].*['\"]\]\s*", re.DOTALL)  # as pandas writes one to CSV
_TIMES = datetime.date | datetime.time | datetime.timedelta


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
        number.text = text.removesuffix(".0")  # pandas' 3, in a column with gaps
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


def as_text(value: Any) -> str:
    if isinstance(value, str):
        if type(value) is str and value.isascii():
            return value
        return encodable(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):  # pandas' gaps
        return ""
    if isinstance(value, JsonFloat):
        return value.text
    if getattr(value, "shape", None) == ():  # NumPy's scalars
        return as_text(value.item())
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return "" if math.isnan(value) else str(int(value))  # Excel's 3, and pandas'
    if isinstance(value, numbers.Number | _TIMES | ArrowTime):
        return str(value)
    raise ValueError(f"found {repr(value)[:40]} where text belongs. Give a string.")


def is_filled(value: Any) -> bool:
    return not isinstance(value, str) or bool(value.strip())


def as_list(value: Any) -> list[Any] | None:
    if isinstance(value, str):
        return None
    is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1  # NumPy's too
    return list(value) if is_list else None


def as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None
