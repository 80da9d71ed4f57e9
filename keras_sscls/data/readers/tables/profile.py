"""What a column's values say of it: whether they look like texts, or like labels."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from keras_sscls.data.readers.cells import SAMPLE_ROWS, Values, as_number, as_text

_LONG_LABEL = 25  # characters
_PROSE = 3  # words
_FEW_ROWS = 20  # in which no label need repeat
# Two letters of a script with no spaces count as a word.
_WORD = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]{2}|\S*[^\W\d_]\S*")


def sample(column: str, rows: Sequence[Values]) -> list[str]:
    """A sample of its values, less the empty ones."""
    spread = rows[:: len(rows) // SAMPLE_ROWS + 1]
    cells = (row[column] for row in spread if row.get(column) is not None)
    return [text for cell in cells if (text := _as_str(cell).strip())]


def has_words(column: str, rows: Sequence[Values]) -> bool:
    return any(as_number(text) is None for text in sample(column, rows))


def is_short(column: str, columns: Sequence[str], rows: Sequence[Values]) -> bool:
    """Whether it looks like labels beside a text, as `question` does in a file with no header."""
    lengths = {c: _mean_length(sample(c, rows)) for c in columns}
    return lengths[column] < min(_LONG_LABEL, max(lengths.values()) / 2)


def could_be_text(column: str, text: str, rows: Sequence[Values]) -> bool:
    """Whether it holds sentences as `text` does, and not names, dates or a few categories."""
    if not any(isinstance(row.get(column), str) for row in rows):
        return False
    own, other = sample(column, rows), sample(text, rows)
    if _mean_length(own) < _LONG_LABEL and len(set(own)) < len(set(other)) / 4:
        return False
    words, other_words = (fmean([*map(count_words, texts)] or [0]) for texts in (own, other))
    return words >= _PROSE or (words > 1 and words > other_words / 2)


def prose(columns: Sequence[str], rows: Sequence[Values]) -> list[str]:
    """Those that could hold the text beside the one with the most words."""
    words = {c: fmean([*map(count_words, sample(c, rows))] or [0]) for c in columns}
    most = max(columns, key=words.__getitem__)
    return [
        c
        for c in columns
        if c == most or (words[c] > words[most] / 2 and could_be_text(c, most, rows))
    ]


def could_be_labels(column: str, rows: Sequence[Values]) -> bool:
    """Whether its values are short, differ, and repeat."""
    texts = sample(column, rows)
    repeat = len(texts) < _FEW_ROWS or len(set(texts)) <= len(texts) / 2
    return len(set(texts)) > 1 and repeat and _mean_length(texts) < 2 * _LONG_LABEL


def count_words(text: str) -> int:
    return len(_WORD.findall(text[:200]))


def _mean_length(texts: Sequence[str]) -> float:
    return fmean([len(text) for text in texts] or [0])


def _as_str(cell: Any) -> str:
    try:
        return as_text(cell)
    except ValueError:  # a list or an object
        return str(cell)
