"""Rows that a stray quote swallows, told from a real cell of several lines.

A quote that opens a cell by mistake ends at the next one before a delimiter, as in `15",bug`.
That is valid CSV, so only the lines within it tell.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from keras_sscls.data.readers.source import Source

Parsed = tuple[int, list[str]]  # a row's first line, and its cells


def release(
    source: Source,
    rows: Iterable[Parsed],
    sample: Sequence[list[str]],
    delimiter: str,
    spaced: bool,
) -> Iterator[Parsed]:
    """Split a cell whose lines are whole rows, with labels that other rows have.

    One that only looks like rows stays a cell, with a note.
    """
    width = max(Counter(map(len, filter(None, sample))).most_common(1), default=(0, 0))[0]
    categories = _categories([cells for cells in sample if len(cells) == width])
    mark = re.escape(delimiter)
    # Prose has a space after a comma, but for one within a number.
    cut = re.compile(f"{mark} " if spaced else rf'(?<!\d){mark}[^\s"]|{mark}[^\s\d"]')
    released, doubted = [], []
    for number, cells in rows:
        broken = [i for i, cell in enumerate(cells) if "\n" in cell]
        lines = (
            _as_rows(cells, broken[0], delimiter + " " * spaced, width) if len(broken) == 1 else []
        )
        known = _known_values(lines, broken[0], categories) if lines else []
        # One number may be a decimal's end.
        if known and len(lines[-1]) == width and (len(known) > 1 or not known[0].isdecimal()):
            released.append(number)
            yield from enumerate(lines, start=number)
            continue
        fits = lines and all(len(line) == width for line in lines if line)
        if known or (fits and cut.search(cells[broken[0]])):
            doubted.append(number)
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


def _as_rows(cells: list[str], column: int, delimiter: str, width: int) -> list[list[str]]:
    """That column's lines with the row's other cells, if they then have the shape of rows."""
    typed = '"' + cells[column].replace('"', '""') + '"'
    lines = [line.split(delimiter) if line else [] for line in typed.split("\n")]
    lines[0], lines[-1] = cells[:column] + lines[0], lines[-1] + cells[column + 1 :]
    whole = [len(line) >= width for line in lines if line]
    return lines if width > 1 and whole[0] and whole[-1] and sum(whole) > len(whole) / 2 else []


def _categories(sample: Sequence[list[str]]) -> list[set[str]]:
    """Each column's values, but for numbers that do not repeat, as ids do not."""
    counted = [Counter(filter(str.strip, column)) for column in zip(*sample, strict=True)]
    return [
        set(counts) if counts.total() > len(counts) else {c for c in counts if not c.isdecimal()}
        for counts in counted
    ]


def _known_values(lines: list[list[str]], quoted: int, categories: list[set[str]]) -> list[str]:
    """Those of the first column in which other rows have half or more of what the quotes held."""
    for column, known in enumerate(categories):
        within = lines[:-1] if column > quoted else lines[1:]
        values = [line[column] for line in within if len(line) > column != quoted]
        found = [value for value in values if value in known]
        if found and 2 * len(found) >= len(values):
            return found
    return []
