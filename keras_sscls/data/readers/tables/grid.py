"""From the cells of a CSV file or a sheet to its header and rows of named values."""

import itertools
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.literature import table
from keras_sscls.data.literature.articles import Damaged, cut_off
from keras_sscls.data.readers.cells import SAMPLE_ROWS, NamedRow
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.options import ReadOptions
from keras_sscls.data.readers.tables import names, rows
from keras_sscls.data.readers.tables.names import Match

CellRow = tuple[str, list[str]]  # its place, and its cells: none for a blank line

BAD_ROW = ["\ufffd"]  # stands for the cells of a row whose quotes are wrong
HEADER_SEARCH = 50  # rows
_TITLE_ROWS = 3  # above a lone column


class Header(NamedTuple):
    """A row that may be the header. The likeliest sorts first."""

    lacks_text: bool
    lacks_label: bool
    too_narrow: bool
    match: Match
    above: int
    width: int


def to_documents(
    source: Source, lines: Iterable[CellRow], overflow: str = "", hidden: Container[int] = ()
) -> Iterator[Document]:
    """`overflow` is the hint if a row has more cells than the header. `hidden` has columns."""
    source.is_grid = True
    lines = _without_blank_end(lines)
    first = list(itertools.islice(lines, SAMPLE_ROWS))
    if not first:
        return iter(())
    cells = [cells for _, cells in first[:HEADER_SEARCH]]
    if numbered := _is_numbered(source.options, cells):
        source.note("the columns were given by number, so the first row is read as data")
        headers = [str(number + 1) for number in range(max(len(row) for _, row in first))]
    else:
        above = find_header(cells, source.options).above
        (place, headers), first = first[above], first[above + 1 :]
        if any(map(_width, cells[:above])):
            source.note(f"skipped what is above the header, {place}")
        if _has_row_names(headers, [cells for _, cells in first if cells]):
            headers = ["", *headers]
    lines = _body(source, headers, itertools.chain(first, lines))
    first = list(itertools.islice(lines, SAMPLE_ROWS))
    columns = _name_columns(headers)
    used = {i for _, row in [("", headers), *first] for i, cell in enumerate(row) if cell.strip()}
    within = range(min(used), min(max(used) + 1, len(columns)))
    source.layout.columns = {columns[i]: headers[i] for i in within}
    source.layout.margin = within.start
    source.layout.hidden_columns = {column for i, column in enumerate(columns) if i in hidden}
    if export := table.choose(list(source.layout.columns), source.options):
        found = _export_rows(source, columns, itertools.chain(first, lines))
        return table.to_documents(source, export, found)
    unused = [column for i, column in enumerate(columns) if i not in used]

    def named(line: CellRow) -> NamedRow:
        place, cells = line
        values = dict(zip(columns, cells, strict=False))
        if len(cells) > len(columns) and _width(cells) > len(columns):
            rows.to_documents(source, [(place, values)])  # a missing column is the likelier cause
            counts = f"{len(cells)} cells under {len(columns)} column(s)."
            raise source.error(place, f"{counts} {overflow}")
        for column in unused:
            if not values.get(column, " ").strip():
                values.pop(column, None)
        return place, values

    documents = rows.to_documents(source, map(named, itertools.chain(first, lines)))
    _check_unique(source)
    if numbered:  # nothing for a run to remember: in another file, a cell "1" is no header
        source.layout.text, source.layout.label = [], None
    return documents


def find_header(first_rows: Sequence[list[str]], options: ReadOptions) -> Header:
    """The row that names a text column best; failing that, the first that is as wide as most.

    A row no wider than one above it needs more than a name, which could be a cell of data.
    """
    widths = [_width(cells) for cells in first_rows]
    usual = Counter(filter(None, widths)).most_common(1)
    candidates: list[Header] = []
    for above, (cells, width) in enumerate(zip(first_rows, widths, strict=True)):
        if not width:
            continue
        match, narrow = names.text_match(cells, options), width < usual[0][0]
        has_text = match < (Match.WEAK if narrow else Match.NONE)
        has_label = has_text and width > 1 and names.has_label(cells, options)
        follows_title = not widths[above - 1] or (width == 1 and above <= _TITLE_ROWS)
        stands_out = has_label or (match == Match.STRONG and (options.text_column or follows_title))
        outranks = all(c.lacks_text or c.too_narrow or c.match > match for c in candidates)
        if width > max(widths[:above], default=0) or (stands_out and outranks):
            match = match if has_text else Match.NONE
            candidates.append(Header(not has_text, not has_label, narrow, match, above, width))
    return min(candidates, default=Header(True, True, True, Match.NONE, 0, 0))


def _export_rows(
    source: Source, columns: Sequence[str], lines: Iterable[CellRow]
) -> Iterator[NamedRow | Damaged]:
    """In a literature export, a bad row spoils no other."""
    short, in_bad_row, last = 0, False, None
    for place, cells in lines:
        is_short = len(cells) < len(columns)
        if in_bad_row and (is_short or any(cell.endswith('"') for cell in cells)):
            continue  # a further line of the row that could not be read
        in_bad_row = cells is BAD_ROW
        short, last = short + (is_short and not in_bad_row), None if in_bad_row else (place, cells)
        if in_bad_row:
            yield Damaged(place, "a quote is not closed, or text follows it")
        elif len(cells) > len(columns) and _width(cells) > len(columns):
            yield Damaged(place, f"{len(cells)} cells under {len(columns)} columns")
        else:
            values = zip(columns, cells, strict=False)
            yield place, {name: cell for name, cell in values if name in source.layout.columns}
    if last and source.ends_mid_line:
        place, cells = last
        if len(cells) < len(columns) and short == 1:
            raise cut_off(source, place, "this row")
        if columns[-1] in names.abstracts(columns) and cells[-1][-1:].isalnum():
            source.note(f"its last abstract has no end, so the file may be cut off ({place})")


def _is_numbered(options: ReadOptions, first_rows: Sequence[list[str]]) -> bool:
    """Whether the flags give the columns' positions. pandas' own header of numbers gives names."""
    given = [*options.text_column, *options.label_columns]
    width, first = max(map(len, first_rows)), next(filter(_width, first_rows), [""])
    return (
        bool(options.text_column)
        and all(name.isdecimal() and 1 <= int(name) <= width for name in given)
        and not all(cell.strip().isdecimal() for cell in first if cell.strip())
    )


def _has_row_names(headers: Sequence[str], body: Sequence[list[str]]) -> bool:
    """R's `write.table` numbers each row, and gives that column no cell in the header."""
    numbered = (len(row) == len(headers) + 1 and row[0].isdecimal() and row[-1] for row in body)
    return bool(body) and all(numbered)


def _name_columns(headers: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    columns = []
    for number, header in enumerate(headers, start=1):
        name = header.strip() or f"column {number}"
        seen[name.casefold()] += 1
        columns.append(name if seen[name.casefold()] == 1 else f"{name} ({seen[name.casefold()]})")
    return columns


def _check_unique(source: Source) -> None:
    layout, options = source.layout, source.options
    counts = Counter(header.strip().casefold() for header in layout.columns.values())
    given = (*options.text_column, *options.label_columns)
    for column in filter(None, (*layout.text, layout.label)):
        if counts[column.casefold()] > 1 and column not in given:
            raise SsclsError(
                f"{source.name} has {counts[column.casefold()]} columns named {column!r}. Choose "
                f"with --text-column or --label-column, where the second is '{column} (2)'."
            )


def _body(source: Source, headers: list[str], lines: Iterable[CellRow]) -> Iterator[CellRow]:
    """A blank line is a row only in a lone column. Files joined end to end repeat their header."""
    if len(headers) == 1:
        yield from lines
        return
    header, repeats = list(map(_key, headers)), []
    for place, cells in lines:
        if cells and _key(cells[-1]) == header[-1] and list(map(_key, cells)) == header:
            repeats.append(place)
        elif cells:
            yield place, cells
    if repeats:
        source.note(f"skipped {len(repeats):,} repeat(s) of the header (first: {repeats[0]})")


def _width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)


def _key(header: str) -> str:
    return header.strip('\ufeff" ').casefold()


def _without_blank_end(lines: Iterable[CellRow]) -> Iterator[CellRow]:
    blanks: list[CellRow] = []
    for line in lines:
        if not "".join(line[1]).strip():
            blanks.append(line)
            continue
        if blanks:
            yield from blanks
            blanks.clear()
        yield line
