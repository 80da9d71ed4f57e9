"""What a column's values say of it, where its name says too little."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from keras_sscls.data.readers.cells import as_number, as_text
from keras_sscls.data.readers.source import SAMPLE_ROWS

Values = Mapping[str, Any]

_LONG_LABEL = 25  # characters
_PROSE = 3  # words
_FEW_ROWS = 20  # in which no label need repeat
# Two letters of a script with no spaces count as a word.
_WORD = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]{2}|\S*[^\W\d_]\S*")


def texts_in(column: str, rows: Sequence[Values]) -> list[str]:
    """A sample of its values, less the empty ones."""
    spread = rows[:: len(rows) // SAMPLE_ROWS + 1]
    cells = (row[column] for row in spread if row.get(column) is not None)
    return [text for cell in cells if (text := _shown(cell).strip())]


def has_words(column: str, rows: Sequence[Values]) -> bool:
    return any(as_number(text) is None for text in texts_in(column, rows))


def is_dwarfed(column: str, columns: Sequence[str], rows: Sequence[Values]) -> bool:
    """Whether it looks like labels beside a text, as `question` does in a file with no header."""
    lengths = {c: _length(texts_in(c, rows)) for c in columns}
    return lengths[column] < min(_LONG_LABEL, max(lengths.values()) / 2)


def rivals_text(column: str, text: str, rows: Sequence[Values]) -> bool:
    """Whether it holds sentences as `text` does, and not names, dates or a few categories."""
    if not any(isinstance(row.get(column), str) for row in rows):
        return False
    own, other = texts_in(column, rows), texts_in(text, rows)
    if _length(own) < _LONG_LABEL and len(set(own)) < len(set(other)) / 4:
        return False
    words, other_words = (
        fmean([len(_WORD.findall(each[:200])) for each in texts] or [0]) for texts in (own, other)
    )
    return words >= _PROSE or (words > 1 and words > other_words / 2)


def could_be_labels(column: str, rows: Sequence[Values]) -> bool:
    """Whether its values are short, differ, and repeat."""
    texts = texts_in(column, rows)
    repeat = len(texts) < _FEW_ROWS or len(set(texts)) <= len(texts) / 2
    return len(set(texts)) > 1 and repeat and _length(texts) < 2 * _LONG_LABEL


def likeliest(columns: Sequence[str], rows: Sequence[Values]) -> tuple[str, str | None]:
    """The text column and the label column, by their values alone."""
    texts = {column: texts_in(column, rows) for column in columns}

    def prose(column: str) -> tuple[int, int]:
        distinct = set(texts[column])
        return sum(len(_WORD.findall(each[:200])) for each in distinct), sum(map(len, distinct))

    text = max(columns, key=prose)
    labels = [column for column in columns if column != text and could_be_labels(column, rows)]
    fewest = sorted(labels, key=lambda c: (len(set(texts[c])), not has_words(c, rows)))
    return text, next(iter(fewest), None)


def _length(texts: Sequence[str]) -> float:
    return fmean([len(text) for text in texts] or [0])


def _shown(cell: Any) -> str:
    try:
        return as_text(cell)
    except ValueError:  # a list or an object
        return str(cell)
