"""Rows that a stray quote swallows, told from a real cell of several lines.

A quote that opens a cell by mistake ends at the next one before a delimiter, as in `15",bug`.
That is valid CSV, so only the lines within it tell.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from keras_sscls.formats.source import Source

Parsed = tuple[int, list[str]]  # a row's first line, and its cells


def release(
    source: Source,
    rows: Iterable[Parsed],
    sample: Sequence[list[str]],
    delimiter: str,
    spaced: bool,
) -> Iterator[Parsed]:
    """Split a cell whose lines are whole rows, with values that other rows have in those columns.

    One that only has the shape of rows stays a cell, with a note.
    """
    width = max(Counter(map(len, filter(None, sample))).most_common(1), default=(0, 0))[0]
    known = {value for cells in sample if len(cells) == width for value in _values(cells)}
    mark = re.escape(delimiter)
    # Prose has a space after a comma, but for one within a number.
    cut = re.compile(f"{mark} " if spaced else rf'(?<!\d){mark}[^\s"]|{mark}[^\s\d"]')
    released, doubted = [], []
    for number, cells in rows:
        broken = [i for i, cell in enumerate(cells) if "\n" in cell]
        lines = []
        if len(broken) == 1:
            pieces = ('"' + cells[broken[0]].replace('"', '""') + '"').split("\n")
            if _mostly([bool(cut.search(piece)) for piece in pieces if delimiter in piece]):
                within = [
                    piece.split(delimiter + " " * spaced) if piece else [] for piece in pieces
                ]
                lines = _as_rows(cells, broken[0], within, width)
        if lines and len(lines[-1]) == width and known & _swallowed(lines, broken[0]):
            released.append(number)
            yield from enumerate(lines, start=number)
        else:
            doubted += [number] * bool(lines)
            yield number, cells
    if released:
        source.note(
            f"{len(released):,} stray quote(s) were read as text, since whole rows follow them "
            f"(first: line {released[0]})"
        )
    if doubted:
        source.note(
            f"{len(doubted):,} quoted cell(s) hold lines that look like rows (first: line "
            f"{doubted[0]}); if they are, delete the quote that opens each"
        )


def _as_rows(cells: list[str], column: int, lines: list[list[str]], width: int) -> list[list[str]]:
    """That column's `lines` with the row's other cells, if they then have the shape of rows."""
    lines[0], lines[-1] = cells[:column] + lines[0], lines[-1] + cells[column + 1 :]
    whole = [len(line) >= width for line in lines if line]
    return lines if whole[0] and whole[-1] and _mostly(whole) else []


def _swallowed(lines: list[list[str]], column: int) -> set[tuple[int, str]]:
    """The values that stood within the quotes."""
    first, *between, last = lines
    return {
        *(value for value in _values(first) if value[0] > column),
        *(value for line in between for value in _values(line) if value[0] != column),
        *(value for value in _values(last) if value[0] < column),
    }


def _values(cells: list[str]) -> set[tuple[int, str]]:
    """Each with its column. All numbers are alike, as ids and dates are."""
    return {(i, re.sub(r"\d+", "0", cell.strip())) for i, cell in enumerate(cells) if cell.strip()}


def _mostly(flags: Sequence[bool]) -> bool:
    return sum(flags) > len(flags) / 2
