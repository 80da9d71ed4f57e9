"""Parsing delimited text into rows, and recovering those that a wrong quote would swallow."""

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from keras_sscls.data import csv_parser
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables.grid import BAD_ROW

Parsed = tuple[int, list[str]]  # a row's first line, and its cells


class Dialect(NamedTuple):
    """`skip` counts the `sep=` line, and `spaced` says that a space follows each delimiter."""

    delimiter: str
    skip: int
    spaced: bool = False
    quoted: bool = True


def parse(
    lines: Iterable[str], dialect: Dialect, strict: bool = True, recover: bool = False
) -> Iterator[Parsed]:
    """With `recover`, a wrong quote gives `BAD_ROW`, and parsing resumes on that row's next line.

    The message of an error is the number of its line.
    """
    lines = itertools.islice(lines, dialect.skip, None)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    reader = csv_parser.reader(
        feed(),
        delimiter=dialect.delimiter,
        strict=strict,
        skipinitialspace=dialect.spaced,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
    )
    number = dialect.skip + 1
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv_parser.Error as error:
            if not (recover and "expected after" in str(error)):
                raise csv_parser.Error(number) from error
            again.extendleft(reversed(taken[1:]))
            cells, taken[1:] = BAD_ROW, []
        yield number, cells
        number += len(taken)
        taken.clear()


def split_stray_quotes(
    source: Source, rows: Iterable[Parsed], sample: Sequence[list[str]], dialect: Dialect
) -> Iterator[Parsed]:
    """Split a cell whose lines are whole rows, with labels that other rows have.

    A quote that opens a cell by mistake ends at the next one before a delimiter, as in `15",bug`.
    That is valid CSV, so only the lines within it tell. One that only looks like rows gets a note.
    """
    width = max(Counter(map(len, filter(None, sample))).most_common(1), default=(0, 0))[0]
    categories = _categories([cells for cells in sample if len(cells) == width])
    mark = re.escape(dialect.delimiter)
    # Prose has a space after a comma, but for one within a number.
    cut = re.compile(f"{mark} " if dialect.spaced else rf'(?<!\d){mark}[^\s"]|{mark}[^\s\d"]')
    split, doubtful = [], []
    for number, cells in rows:
        multiline = [i for i, cell in enumerate(cells) if "\n" in cell]
        lines = _as_rows(cells, multiline[0], dialect, width) if len(multiline) == 1 else []
        known = _known_values(lines, multiline[0], categories) if lines else []
        # One number may be a decimal's end.
        if known and len(lines[-1]) == width and (len(known) > 1 or not known[0].isdecimal()):
            split.append(number)
            yield from enumerate(lines, start=number)
            continue
        fits = lines and all(len(line) == width for line in lines if line)
        if known or (fits and cut.search(cells[multiline[0]])):
            doubtful.append(number)
        yield number, cells
    if split:
        source.note(
            f"{len(split):,} stray quote(s) were read as text, since whole rows follow them "
            f"(first: line {split[0]})"
        )
    if doubtful:
        source.note(
            f"{len(doubtful):,} quoted cell(s) hold lines that look like rows (first: line "
            f"{doubtful[0]}); if they are, delete the quote that opens each"
        )


def _as_rows(cells: list[str], column: int, dialect: Dialect, width: int) -> list[list[str]]:
    """That column's lines with the row's other cells, if they then have the shape of rows."""
    delimiter = dialect.delimiter + " " * dialect.spaced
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
