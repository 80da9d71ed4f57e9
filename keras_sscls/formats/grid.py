"""From the cells of a CSV file or a sheet to rows of named values: where the header is."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from keras_sscls.documents import Document
from keras_sscls.errors import SsclsError
from keras_sscls.formats import rows
from keras_sscls.formats.columns import names_label, names_text
from keras_sscls.formats.options import ReadOptions
from keras_sscls.formats.source import SAMPLE_ROWS, Source

Line = tuple[str, list[str]]  # where it stands ("line 7"), and its cells

HEADER_SEARCH = 50  # rows: a title may stand above the header


class Header(NamedTuple):
    """A row that may be the header. The likeliest sorts first."""

    lacks_text: bool
    lacks_label: bool
    too_narrow: bool
    above: int
    minus_width: int


def find_header(first_rows: Sequence[list[str]], options: ReadOptions) -> Header:
    """The row that names a text column, and is wider than any title above it or names a label.

    Failing that, the first row that is as wide as most.
    """
    extents = [_extent(cells) for cells in first_rows]
    usual = Counter(filter(None, extents)).most_common(1)
    candidates: list[Header] = []
    widest = 0
    for above, (cells, extent) in enumerate(zip(first_rows, extents, strict=True)):
        has_text = names_text(cells, options)
        has_label = has_text and extent > 1 and names_label(cells, options)
        if extent > widest or (has_label and all(c.lacks_text or c.too_narrow for c in candidates)):
            narrow = extent < usual[0][0]
            candidates.append(Header(not has_text, not has_label, narrow, above, -extent))
            widest = max(widest, extent)
    return min(candidates, default=Header(True, True, True, 0, 0))


def to_documents(source: Source, lines: Iterable[Line], overflow: str = "") -> Iterator[Document]:
    """`overflow` is the way out if a row has more cells than the header."""
    lines = _without_blank_end(lines)
    first = list(itertools.islice(lines, SAMPLE_ROWS))
    if not first:
        return iter(())
    cells = [cells for _, cells in first[:HEADER_SEARCH]]
    if numbered := _is_numbered(source.options, cells):
        source.note(f"the columns were given by number, so {first[0][0]} is read as data")
        headings = [str(number + 1) for number in range(max(len(row) for _, row in first))]
    else:
        above = find_header(cells, source.options).above
        (place, headings), first = first[above], first[above + 1 :]
        if any(map(_extent, cells[:above])):
            source.note(f"skipped what is above the header, {place}")
        lines = _without_repeats(source, headings, itertools.chain(first, lines))
        first = list(itertools.islice(lines, SAMPLE_ROWS))
    columns = _name_columns(headings)
    used = {i for _, row in [("", headings), *first] for i, cell in enumerate(row) if cell.strip()}
    source.layout.columns = {c: headings[i] for i, c in enumerate(columns) if i in used}
    unused = [column for column in columns if column not in source.layout.columns]

    def named(line: Line) -> rows.Named:
        place, cells = line
        values = dict(zip(columns, cells, strict=False))
        if len(cells) > len(columns) and _extent(cells) > len(columns):
            rows.to_documents(source, [(place, values)])  # a missing column is the likelier cause
            counts = f"{len(cells)} cells under {len(columns)} column(s)."
            raise source.error(place, f"{counts} {overflow}")
        for column in unused:
            if not values.get(column, " ").strip():
                values.pop(column, None)
        return place, values

    documents = rows.to_documents(source, map(named, itertools.chain(first, lines)))
    _check_unique(source)
    if numbered:  # nothing for a run to remember: in another file, a cell "1" is no heading
        source.layout.text, source.layout.label = [], None
    return documents


def _is_numbered(options: ReadOptions, first_rows: Sequence[list[str]]) -> bool:
    """Whether the flags give the columns' places. pandas' own header of numbers gives names."""
    given = [*options.text_column, *filter(None, [options.label_column])]
    width = max(map(len, first_rows))
    return (
        bool(options.text_column)
        and all(name.isdecimal() and 1 <= int(name) <= width for name in given)
        and not all(cell.strip().isdecimal() for cell in first_rows[0] if cell.strip())
    )


def _name_columns(headings: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    columns = []
    for number, heading in enumerate(headings, start=1):
        name = heading.strip() or f"column {number}"
        seen[name.casefold()] += 1
        columns.append(name if seen[name.casefold()] == 1 else f"{name} ({seen[name.casefold()]})")
    return columns


def _check_unique(source: Source) -> None:
    layout, options = source.layout, source.options
    counts = Counter(heading.strip().casefold() for heading in layout.columns.values())
    for column in filter(None, (*layout.text, layout.label)):
        if counts[column.casefold()] > 1 and column not in (
            *options.text_column,
            options.label_column,
        ):
            raise SsclsError(
                f"{source.name} has {counts[column.casefold()]} columns named {column!r}. Choose "
                f"with --text-column or --label-column, where the second is '{column} (2)'."
            )


def _without_repeats(source: Source, headings: list[str], lines: Iterable[Line]) -> Iterator[Line]:
    """Files that were joined end to end repeat their header."""
    repeats = []
    for line in lines:
        if len(headings) > 1 and line[1] == headings:
            repeats.append(line[0])
        else:
            yield line
    if repeats:
        source.note(f"skipped {len(repeats):,} repeat(s) of the header (first: {repeats[0]})")


def _without_blank_end(lines: Iterable[Line]) -> Iterator[Line]:
    blanks: list[Line] = []
    for line in lines:
        if not "".join(line[1]).strip():
            blanks.append(line)
            continue
        if blanks:
            yield from blanks
            blanks.clear()
        yield line


def _extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)
