"""CSV and TSV files."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from keras_sscls.documents import Corpus
from keras_sscls.errors import SsclsError
from keras_sscls.formats import rows
from keras_sscls.formats.columns import text_columns
from keras_sscls.formats.source import Source

_DELIMITERS = ",;\t|"
_HEADER_SEARCH = 20  # rows: a title may stand above the header
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)

csv.field_size_limit(2**31 - 1)

_Table = list[tuple[int, list[str]]]  # each row, with the line that it starts on


def read(source: Source) -> Corpus:
    text = source.text()
    delimiters = "\t" + _DELIMITERS if source.format == "tsv" else _DELIMITERS
    if hint := _EXCEL_HINT.match(text):
        text, delimiters = text[hint.end() :], hint[1]
    delimiter, above = _find_header(source, text, delimiters)
    table = _parse(source, text, delimiter)
    while table and not _filled(table[-1][1]):
        table.pop()
    if len(table) <= above:
        return rows.to_corpus(source, [], [])
    header_line, header_cells = table[above]
    if any(_filled(cells) for _, cells in table[:above]):
        source.notes.append(f"{source.name}: skipped what is above the header, line {header_line}")
    header = _column_names(source, header_cells)
    used = {index for _, cells in table[above:] for index in _filled(cells)}
    body: list[rows.Row] = []
    for line, cells in table[above + 1 :]:
        if _filled(cells[len(header) :]):
            rows.to_corpus(source, header, [])  # a missing column is the likelier cause
            raise SsclsError(
                f"{source.name}, line {line}: {len(cells)} cells under {len(header)} column(s). "
                f"Put text that holds {delimiter!r} in double quotes."
            )
        values = {header[i]: cell for i, cell in enumerate(cells[: len(header)]) if i in used}
        body.append((f"line {line}", values))
    return rows.to_corpus(source, header, body)


def _filled(cells: list[str]) -> list[int]:
    return [index for index, cell in enumerate(cells) if cell.strip()]


def _rows(
    text: str, delimiter: str, *, strict: bool = False, quoted: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. A row of empty cells is a row, and a bare line is not."""
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=delimiter,
        strict=strict,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for cells in reader:
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(line) from error


def _find_header(source: Source, text: str, delimiters: str) -> tuple[str, int]:
    """The delimiter, and how many rows stand above the header.

    The header is the first row that names a text column and is wider than any title above
    it, or else the first row.
    """
    candidates = []
    for order, delimiter in enumerate(delimiters):
        widest = 0
        first_rows = itertools.islice(_rows(text[:100_000], delimiter), _HEADER_SEARCH)
        for above, (_, cells) in enumerate(first_rows):
            if (width := len(_filled(cells))) > widest:
                names_text = bool(text_columns(cells, source.options))
                candidates.append((not names_text, above, -width, order))
                widest = width
    _, above, _, order = min(candidates, default=(True, 0, 0, 0))
    return delimiters[order], above


def _parse(source: Source, text: str, delimiter: str) -> _Table:
    """Many programs write TSV with no quoting at all: there a quote is only text."""
    unquoted = list(_rows(text, delimiter, quoted=False)) if delimiter == "\t" else []
    try:
        table = list(_rows(text, delimiter, strict=True))
    except csv.Error as error:
        if unquoted:
            return unquoted
        raise SsclsError(
            f"{source.name}, line {error}: a quote is not closed, or text follows it. "
            'Put the whole cell in quotes, and write a quote within it as "".'
        ) from error
    widths = {len(cells) for _, cells in unquoted}
    if len(unquoted) > len(table) and len(widths) == 1 and widths != {1}:
        source.notes.append(f"{source.name}: each line is a whole row, so quotes were read as text")
        return unquoted
    return table


def _column_names(source: Source, cells: list[str]) -> list[str]:
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(cells, start=1)]
    name, count = Counter(name.casefold() for name in names).most_common(1)[0]
    if count > 1:
        raise SsclsError(f"{source.name} has {count} columns named {name!r}. Rename all but one.")
    return names
