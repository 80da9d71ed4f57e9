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
from keras_sscls.formats.source import Source

_DELIMITERS = ",;\t|"
_HEADER_SEARCH = 20  # rows: a title may stand above the header
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)

csv.field_size_limit(2**31 - 1)


def read(source: Source) -> Corpus:
    text = source.text()
    delimiters = "\t" + _DELIMITERS if source.format == "tsv" else _DELIMITERS
    if hint := _EXCEL_HINT.match(text):
        text, delimiters = text[hint.end() :], hint[1]
    delimiter, above = _find_header(source, text, delimiters)
    table = _parse(source, text, delimiter)[above:]
    if not table:
        return rows.to_corpus(source, [], [])
    header = _column_names(source, table[0][1])
    filled = {index for _, cells in table for index, cell in enumerate(cells) if cell.strip()}
    idle = {name for index, name in enumerate(header) if index not in filled}  # a trailing comma
    body: list[rows.Row] = []
    for line, cells in table[1:]:
        if any(cell.strip() for cell in cells[len(header) :]):
            rows.to_corpus(source, header, [])  # a missing column is the likelier cause
            raise SsclsError(
                f"{source.name}, line {line}: {len(cells)} cells under {len(header)} column(s). "
                f"Put text that holds {delimiter!r} in double quotes."
            )
        values = {name: cell for name, cell in zip(header, cells, strict=False) if name not in idle}
        body.append((f"line {line}", values))
    return rows.to_corpus(source, header, body)


def _filled_rows(
    text: str, delimiter: str, *, strict: bool = False, quoted: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line that it starts on."""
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
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(line) from error


def _find_header(source: Source, text: str, delimiters: str) -> tuple[str, int]:
    """The delimiter, and how many rows stand above the header.

    The header is the first row that names a text column, or else the first row.
    """
    start = text[:100_000]
    candidates = [
        (not rows.text_columns(cells, source.options), above, -len(cells), order)
        for order, delimiter in enumerate(delimiters)
        for above, (_, cells) in enumerate(
            itertools.islice(_filled_rows(start, delimiter), _HEADER_SEARCH)
        )
    ]
    _, above, _, order = min(candidates, default=(True, 0, 0, 0))
    return delimiters[order], above


def _parse(source: Source, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    try:
        table = list(_filled_rows(text, delimiter, strict=True))
    except csv.Error as error:
        if delimiter != "\t":
            raise SsclsError(
                f"{source.name}, line {error}: a quote is not closed, or text follows it. "
                'Put the whole cell in quotes, and write a quote within it as "".'
            ) from error
    else:
        swallowed = any("\t" in cell and "\n" in cell for _, cells in table for cell in cells)
        if delimiter != "\t" or not swallowed:
            return table
    # Many programs write TSV with no quoting at all: there a quote is only text.
    return list(_filled_rows(text, delimiter, quoted=False))


def _column_names(source: Source, cells: list[str]) -> list[str]:
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(cells, start=1)]
    name, count = Counter(name.casefold() for name in names).most_common(1)[0]
    if count > 1:
        raise SsclsError(f"{source.name} has {count} columns named {name!r}. Rename all but one.")
    return names
