"""From the cells of a CSV file or a sheet to rows of named values."""

import itertools
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.literature import cell_rows, table
from keras_sscls.data.readers import rows
from keras_sscls.data.readers.header import HEADER_SEARCH, extent, find_header
from keras_sscls.data.readers.options import ReadOptions
from keras_sscls.data.readers.source import SAMPLE_ROWS, Named, Source

Line = tuple[str, list[str]]  # where it stands ("line 7"), and its cells: none for a bare line


def to_documents(
    source: Source, lines: Iterable[Line], overflow: str = "", hidden: Container[int] = ()
) -> Iterator[Document]:
    """`overflow` is the way out if a row has more cells than the header. `hidden` has columns."""
    lines = _without_blank_end(lines)
    first = list(itertools.islice(lines, SAMPLE_ROWS))
    if not first:
        return iter(())
    cells = [cells for _, cells in first[:HEADER_SEARCH]]
    if numbered := _is_numbered(source.options, cells):
        source.note("the columns were given by number, so the first row is read as data")
        headings = [str(number + 1) for number in range(max(len(row) for _, row in first))]
    else:
        above = find_header(cells, source.options).above
        (place, headings), first = first[above], first[above + 1 :]
        if any(map(extent, cells[:above])):
            source.note(f"skipped what is above the header, {place}")
        if _has_row_names(headings, [cells for _, cells in first if cells]):
            headings = ["", *headings]
    lines = _body(source, headings, itertools.chain(first, lines))
    first = list(itertools.islice(lines, SAMPLE_ROWS))
    columns = _name_columns(headings)
    used = {i for _, row in [("", headings), *first] for i, cell in enumerate(row) if cell.strip()}
    within = range(min(used), min(max(used) + 1, len(columns)))
    source.layout.columns = {columns[i]: headings[i] for i in within}
    source.layout.margin = within.start
    source.layout.hidden_columns = {column for i, column in enumerate(columns) if i in hidden}
    if export := table.choose(list(source.layout.columns), source.options):
        found = cell_rows.named(source, columns, itertools.chain(first, lines))
        return table.to_documents(source, export, found)
    unused = [column for i, column in enumerate(columns) if i not in used]

    def named(line: Line) -> Named:
        place, cells = line
        values = dict(zip(columns, cells, strict=False))
        if len(cells) > len(columns) and extent(cells) > len(columns):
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
    width, first = max(map(len, first_rows)), next(filter(extent, first_rows), [""])
    return (
        bool(options.text_column)
        and all(name.isdecimal() and 1 <= int(name) <= width for name in given)
        and not all(cell.strip().isdecimal() for cell in first if cell.strip())
    )


def _has_row_names(headings: Sequence[str], body: Sequence[list[str]]) -> bool:
    """R's `write.table` numbers each row, and gives that column no cell in the header."""
    numbered = (len(row) == len(headings) + 1 and row[0].isdecimal() and row[-1] for row in body)
    return bool(body) and all(numbered)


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


def _body(source: Source, headings: list[str], lines: Iterable[Line]) -> Iterator[Line]:
    """A bare line is a row only in a lone column. Files joined end to end repeat their header."""
    if len(headings) == 1:
        yield from lines
        return
    header, repeats = list(map(_loosely, headings)), []
    for place, cells in lines:
        if cells and _loosely(cells[-1]) == header[-1] and list(map(_loosely, cells)) == header:
            repeats.append(place)
        elif cells:
            yield place, cells
    if repeats:
        source.note(f"skipped {len(repeats):,} repeat(s) of the header (first: {repeats[0]})")


def _loosely(heading: str) -> str:
    return heading.strip('\ufeff" ').casefold()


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
