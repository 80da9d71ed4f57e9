"""CSV and TSV files."""

import itertools
import re
from collections.abc import Iterator

from keras_sscls.core.documents import Document
from keras_sscls.data import csv_parser
from keras_sscls.data.literature import articles, table
from keras_sscls.data.readers.cells import SAMPLE_ROWS, unescape_formula
from keras_sscls.data.readers.formats.dialect import Dialect, parse, split_stray_quotes
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import grid, names
from keras_sscls.data.readers.tables.grid import HEADER_SEARCH, CellRow, Header, find_header
from keras_sscls.data.readers.tables.names import Match

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # the unit separator, which no one types
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*\n?', re.IGNORECASE)
_MOSTLY = 0.9


def read(source: Source) -> Iterator[Document]:
    dialect, header = _sniff(source)
    if dialect.delimiter in ("\t", _NO_DELIMITER) and _quotes_are_text(source, dialect, header):
        dialect = dialect._replace(quoted=False)
    columns = _header_cells(source, dialect, header)
    lines = _lines(source, dialect, is_export=bool(table.choose(columns, source.options)))
    if names.is_own_output(columns):
        lines = ((place, list(map(unescape_formula, cells))) for place, cells in lines)
    hint = f"Put text that holds {dialect.delimiter!r} in double quotes."
    return grid.to_documents(source, lines, hint)


def matches(source: Source) -> bool:
    """Whether a text of no stated kind is a table of several columns, one named as text."""
    dialect, header = _sniff(source)
    if header.match > Match.WEAK or dialect.delimiter == _NO_DELIMITER:
        return False
    is_export = table.choose(_header_cells(source, dialect, header), source.options)
    if header.width > 2 and header.match == Match.STRONG and is_export:
        return True
    columns, *body = filter(None, _first_rows(source, dialect, SAMPLE_ROWS)[header.above :])
    fitting = sum(len(cells) == len(columns) for cells in body)
    if header.lacks_label:  # then "Question, anyone?" must not pass for one
        return header.match == Match.STRONG and fitting >= max(2, _MOSTLY * len(body))
    return header.match == Match.STRONG or fitting >= _MOSTLY * len(body)


def _sniff(source: Source) -> tuple[Dialect, Header]:
    delimiters, skip = ("\t" if source.format == "tsv" else "") + _DELIMITERS, 0
    if source.sample and (hint := _EXCEL_HINT.fullmatch(source.sample[0])):
        delimiters, skip = hint[1], 1
    dialects = [Dialect(delimiter, skip, spaced=True) for delimiter in delimiters]
    first_rows = {dialect: _first_rows(source, dialect, HEADER_SEARCH) for dialect in dialects}
    headers = {dialect: find_header(first_rows[dialect], source.options) for dialect in dialects}

    def rank(dialect: Dialect) -> tuple[int, ...]:
        header, widths = headers[dialect], [len(cells) for cells in first_rows[dialect] if cells]
        # The stated delimiter decides if it splits the rows. Text has commas, but seldom tabs.
        is_tab = dialect.delimiter == "\t" and source.format == "tsv"
        if is_tab and min(widths, default=0) > 1:
            return ()
        if source.options.text_by_number or all(each.lacks_text for each in headers.values()):
            splits = is_tab and sum(width > 1 for width in widths) > len(widths) / 2
            is_even = len(set(widths)) == 1 and widths[0] > 1
            if splits or is_even:
                is_stated = dialect.delimiter == "," and source.format == "csv"
                return -1, not splits, not is_stated, -widths[0]
        lone = header.width < 2
        # Under a delimiter that splits nothing, a title such as "Customer feedback" heads a column.
        is_title = lone and header.match != Match.STRONG and any(map(_is_even, first_rows.values()))
        return header.lacks_text or is_title, header.lacks_label, lone, *header[2:5], -header.width

    dialect = min(dialects, key=rank)
    header, plain = headers[dialect], dialect._replace(spaced=False)
    columns, *body = _first_rows(source, plain, SAMPLE_ROWS)[header.above :] or [[]]
    if len(columns) == 1:  # a program that writes semicolons leaves a lone column's commas bare
        return plain._replace(delimiter=_NO_DELIMITER), header
    spaced = all(cell.startswith(" ") for cell in columns[1:]) or any(
        cell.startswith(' "') for cells in body for cell in cells
    )
    return (dialect if spaced else plain), header


def _header_cells(source: Source, dialect: Dialect, header: Header) -> list[str]:
    return (_first_rows(source, dialect, header.above + 1) or [[]])[-1]


def _is_even(rows: list[list[str]]) -> bool:
    """Whether those after the first are several, and all have the same few cells."""
    widths = [len(cells) for cells in rows if cells][1:]
    return len(widths) > 1 and min(widths) == max(widths) > 1


def _first_rows(source: Source, dialect: Dialect, count: int) -> list[list[str]]:
    parsed = parse(source.sample, dialect, strict=False)
    return [cells for _, cells in itertools.islice(parsed, count)]


def _quotes_are_text(source: Source, dialect: Dialect, header: Header) -> bool:
    """Many programs write TSV with no quoting at all. Only the whole file tells.

    Quotes are text if they do not parse, or if each cell of several lines swallows whole rows.
    """
    source.make_seekable()
    if not any('"' in line for line in source.lines()):
        return False
    try:
        rows = ("\t".join(cells) for _, cells in parse(source.lines(), dialect))
        swallows = {
            sum(line.count("\t") >= header.width - 1 for line in row.split("\n")) > 1
            for row in rows
            if "\n" in row
        }
    except csv_parser.Error:
        return True
    if are_text := swallows == {True} and header.width > 1:
        source.note("each line is a whole row, so quotes were read as text")
    return are_text


def _lines(source: Source, dialect: Dialect, is_export: bool) -> Iterator[CellRow]:
    parsed = parse(source.lines(), dialect, recover=is_export)
    sample = _first_rows(source, dialect, SAMPLE_ROWS)
    try:
        for number, cells in split_stray_quotes(source, parsed, sample, dialect):
            yield f"line {number}", cells
    except csv_parser.Error as error:
        place = f"line {error}"
        if "limit" in str(error.__cause__):
            raise source.too_long(place) from error
        if is_export:
            raise articles.cut_off(source, place, "this row, whose quote is not closed") from error
        raise source.error(
            place,
            "a quote is not closed, or text follows it. "
            'Put the whole cell in quotes, and write a quote within it as "".',
        ) from error
