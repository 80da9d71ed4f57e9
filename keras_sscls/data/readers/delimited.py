"""CSV and TSV files."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from keras_sscls.core.documents import Document
from keras_sscls.data import csv_parser
from keras_sscls.data.literature import articles, cell_rows, table
from keras_sscls.data.readers import formulas, grid, opening, predicted, stray_quotes
from keras_sscls.data.readers.columns import Naming
from keras_sscls.data.readers.header import HEADER_SEARCH, Header, find_header
from keras_sscls.data.readers.source import SAMPLE_ROWS, Source

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # the unit separator, which no one types
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*\n?', re.IGNORECASE)
_MOSTLY = 0.9


@dataclass(frozen=True)
class _Dialect:
    """`skip` counts the `sep=` line, and `spaced` says that a space follows each delimiter."""

    delimiter: str
    skip: int
    spaced: bool = False
    quoted: bool = True

    def reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        return csv_parser.reader(
            lines,
            delimiter=self.delimiter,
            strict=strict,
            skipinitialspace=self.spaced,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
        )


def read(source: Source) -> Iterator[Document]:
    dialect, header = _find_dialect(source)
    if dialect.delimiter in ("\t", _NO_DELIMITER) and _quotes_are_text(source, dialect, header):
        dialect = replace(dialect, quoted=False)
    way_out = f"Put text that holds {dialect.delimiter!r} in double quotes."
    lines = _lines(source, dialect, _is_export(source, dialect, header))
    if predicted.is_output(_heading(source, dialect, header)):
        lines = ((place, list(map(formulas.unescape, cells))) for place, cells in lines)
    return grid.to_documents(source, lines, way_out)


def has_header(source: Source) -> bool:
    """Whether a text of no stated kind is a table of several columns, one named as text."""
    dialect, header = _find_dialect(source)
    if header.naming > Naming.LESSER or dialect.delimiter == _NO_DELIMITER:
        return False
    if header.width > 2 and header.naming == Naming.CLEAR and _is_export(source, dialect, header):
        return True
    heading, *body = filter(None, _first_rows(source, dialect, SAMPLE_ROWS)[header.above :])
    fitting = sum(len(cells) == len(heading) for cells in body)
    if header.lacks_label:  # then "Question, anyone?" must not pass for one
        return header.naming == Naming.CLEAR and fitting >= max(2, _MOSTLY * len(body))
    return header.naming == Naming.CLEAR or fitting >= _MOSTLY * len(body)


def _find_dialect(source: Source) -> tuple[_Dialect, Header]:
    delimiters, skip = ("\t" if source.format == "tsv" else "") + _DELIMITERS, 0
    if source.sample and (hint := _EXCEL_HINT.fullmatch(source.sample[0])):
        delimiters, skip = hint[1], 1
    dialects = [_Dialect(delimiter, skip, spaced=True) for delimiter in delimiters]
    first_rows = {dialect: _first_rows(source, dialect, HEADER_SEARCH) for dialect in dialects}
    headers = {dialect: find_header(first_rows[dialect], source.options) for dialect in dialects}
    is_numbered = any(name.isdecimal() for name in source.options.text_column)

    def rank(dialect: _Dialect) -> tuple[int, ...]:
        header, widths = headers[dialect], [len(cells) for cells in first_rows[dialect] if cells]
        # The stated delimiter decides if it cuts the rows. Text has commas, but seldom tabs.
        is_tab = dialect.delimiter == "\t" and source.format == "tsv"
        if is_tab and min(widths, default=0) > 1:
            return ()
        if is_numbered or all(each.lacks_text for each in headers.values()):
            cuts = is_tab and sum(width > 1 for width in widths) > len(widths) / 2
            is_even = len(set(widths)) == 1 and widths[0] > 1
            if cuts or is_even:
                is_stated = dialect.delimiter == "," and source.format == "csv"
                return -1, not cuts, not is_stated, -widths[0]
        lone = header.width < 2
        # Under a delimiter that cuts nothing, a title such as "Customer feedback" heads a column.
        is_title = (
            lone and header.naming != Naming.CLEAR and any(map(_is_even, first_rows.values()))
        )
        return header.lacks_text or is_title, header.lacks_label, lone, *header[2:5], -header.width

    dialect = min(dialects, key=rank)
    header, plain = headers[dialect], replace(dialect, spaced=False)
    heading, *body = _first_rows(source, plain, SAMPLE_ROWS)[header.above :] or [[]]
    if len(heading) == 1:  # a program that writes semicolons leaves a lone column's commas bare
        return replace(plain, delimiter=_NO_DELIMITER), header
    spaced = all(cell.startswith(" ") for cell in heading[1:]) or any(
        cell.startswith(' "') for cells in body for cell in cells
    )
    return (dialect if spaced else plain), header


def _is_export(source: Source, dialect: _Dialect, header: Header) -> bool:
    return bool(table.choose(_heading(source, dialect, header), source.options))


def _heading(source: Source, dialect: _Dialect, header: Header) -> list[str]:
    return (_first_rows(source, dialect, header.above + 1) or [[]])[-1]


def _is_even(rows: list[list[str]]) -> bool:
    """Whether those after the first are several, and all have the same few cells."""
    widths = [len(cells) for cells in rows if cells][1:]
    return len(widths) > 1 and min(widths) == max(widths) > 1


def _first_rows(source: Source, dialect: _Dialect, count: int) -> list[list[str]]:
    parsed = _parse(source.sample, dialect, strict=False)
    return [cells for _, cells in itertools.islice(parsed, count)]


def _quotes_are_text(source: Source, dialect: _Dialect, header: Header) -> bool:
    """Many programs write TSV with no quoting at all. Only the whole file tells.

    Quotes are text if they do not parse, or if each cell of several lines swallows whole rows.
    """
    opening.make_rereadable(source)
    if not any('"' in line for line in source.lines()):
        return False
    try:
        rows = ("\t".join(cells) for _, cells in _parse(source.lines(), dialect))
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


def _lines(source: Source, dialect: _Dialect, is_export: bool) -> Iterator[grid.Line]:
    if is_export:
        lines = itertools.islice(source.lines(), dialect.skip, None)
        parsed = cell_rows.parse(lines, dialect.skip + 1, dialect.reader)
    else:
        parsed = _parse(source.lines(), dialect)
    sample = _first_rows(source, dialect, SAMPLE_ROWS)
    parsed = stray_quotes.release(source, parsed, sample, dialect.delimiter, dialect.spaced)
    try:
        for number, cells in parsed:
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


def _parse(
    lines: Iterable[str], dialect: _Dialect, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on."""
    reader = dialect.reader(itertools.islice(lines, dialect.skip, None), strict)
    number = dialect.skip + 1
    try:
        for cells in reader:
            yield number, cells
            number = dialect.skip + reader.line_num + 1
    except csv_parser.Error as error:
        raise csv_parser.Error(number) from error
