"""CSV and TSV files."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from keras_sscls import limits
from keras_sscls.documents import Document
from keras_sscls.formats import grid, opening
from keras_sscls.formats.source import SAMPLE_ROWS, Source

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # the unit separator, which no one types
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*\n?', re.IGNORECASE)
_MOSTLY = 0.9

csv.field_size_limit(limits.RECORD_CHARACTERS)


@dataclass(frozen=True)
class _Dialect:
    """`skip` counts the `sep=` line, and `spaced` says that a space follows each delimiter."""

    delimiter: str
    skip: int
    spaced: bool = False
    quoted: bool = True


def read(source: Source) -> Iterator[Document]:
    dialect, _ = _find_dialect(source)
    if dialect.delimiter in ("\t", _NO_DELIMITER) and _quotes_are_text(source, dialect):
        dialect = replace(dialect, quoted=False)
    way_out = f"Put text that holds {dialect.delimiter!r} in double quotes."
    return grid.to_documents(source, _lines(source, dialect), way_out)


def has_header(source: Source) -> bool:
    """Whether a text of no stated kind is a table of several columns, one named as text."""
    dialect, header = _find_dialect(source)
    if header.lacks_text or dialect.delimiter == _NO_DELIMITER:
        return False
    heading, *body = _first_rows(source, dialect, SAMPLE_ROWS)[header.above :]
    fitting = sum(len(cells) == len(heading) for cells in body)
    return not header.lacks_label or fitting >= max(2, _MOSTLY * len(body))


def _find_dialect(source: Source) -> tuple[_Dialect, grid.Header]:
    delimiters, skip = ("\t" if source.format == "tsv" else "") + _DELIMITERS, 0
    if source.sample and (hint := _EXCEL_HINT.fullmatch(source.sample[0])):
        delimiters, skip = hint[1], 1
    headers = {}
    for dialect in (_Dialect(delimiter, skip, spaced=True) for delimiter in delimiters):
        first_rows = _first_rows(source, dialect, grid.HEADER_SEARCH)
        header = grid.find_header(first_rows, source.options)
        # A header that is narrow under one delimiter is not so under one that cuts nothing.
        wide = header.minus_width < -1
        headers[dialect] = (header.lacks_text, header.lacks_label, not wide, *header[2:]), header
    dialect = min(headers, key=lambda dialect: headers[dialect][0])
    header = headers[dialect][1]
    plain = replace(dialect, spaced=False)
    heading, *body = _first_rows(source, plain, SAMPLE_ROWS)[header.above :] or [[]]
    if len(heading) == 1:  # a program that writes semicolons leaves a lone column's commas bare
        return replace(plain, delimiter=_NO_DELIMITER), header
    spaced = all(cell.startswith(" ") for cell in heading[1:]) or any(
        cell.startswith(' "') for cells in body for cell in cells
    )
    return (dialect if spaced else plain), header


def _first_rows(source: Source, dialect: _Dialect, count: int) -> list[list[str]]:
    parsed = _parse(source.sample, dialect, strict=False)
    return [cells for _, cells in itertools.islice(parsed, count)]


def _quotes_are_text(source: Source, dialect: _Dialect) -> bool:
    """Many programs write TSV with no quoting at all. Only the whole file tells."""
    opening.make_rereadable(source)
    if not any('"' in line for line in source.lines()):
        return False
    try:
        quoted_rows = sum(1 for _ in _parse(source.lines(), dialect))
    except csv.Error:
        return True
    lines = itertools.islice(source.lines(), dialect.skip, None)
    tabs = [line.count("\t") for line in lines if line.strip("\n")]
    if len(tabs) > quoted_rows and len(set(tabs)) == 1 and tabs[0]:
        source.note("each line is a whole row, so quotes were read as text")
        return True
    return False


def _lines(source: Source, dialect: _Dialect) -> Iterator[grid.Line]:
    try:
        for number, cells in _parse(source.lines(), dialect):
            yield f"line {number}", cells
    except csv.Error as error:
        place = f"line {error}"
        if "limit" in str(error.__cause__):
            raise source.too_long(place) from error
        raise source.error(
            place,
            "a quote is not closed, or text follows it. "
            'Put the whole cell in quotes, and write a quote within it as "".',
        ) from error


def _parse(
    lines: Iterable[str], dialect: _Dialect, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on. A bare line is a row only in a lone column."""
    reader = csv.reader(
        itertools.islice(lines, dialect.skip, None),
        delimiter=dialect.delimiter,
        strict=strict,
        skipinitialspace=dialect.spaced,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
    )
    number, started = dialect.skip + 1, False
    try:
        for cells in reader:
            if cells or (started and dialect.delimiter == _NO_DELIMITER):
                yield number, cells
                started = True
            number = dialect.skip + reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(number) from error
