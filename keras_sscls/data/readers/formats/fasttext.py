"""fastText's lines: a text with `__label__NAME` among its words, as a rule the first.

A CSV writer often makes them, and puts a delimiter after the labels and quotes around the text.
"""

import re
from collections.abc import Iterable, Iterator

from keras_sscls.core import limits
from keras_sscls.core.documents import Document
from keras_sscls.data.readers.cells import NamedRow
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import rows

_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]*")
_START = re.compile(r'\s*"?__label__')
_NEXT_LABEL = re.compile(r"[,;](?=__label__)")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_OPEN_QUOTE = re.compile(r'"__label__|(?:__label__[^\s"]+\s*)++"')
# The cell of the labels, and that of the text, for each delimiter.
_CELLS = {
    d: re.compile(
        rf'\s*(?:"(__label__[^"]*)"|((?:[ ,;]?__label__[^\s{d}]+)++)){space}{d}(.*)', re.DOTALL
    )
    for d, space in (("\t", ""), (",", " ?"), (";", " ?"))
}
_MOSTLY = 0.8


def read(source: Source) -> Iterator[Document]:
    return rows.to_documents(source, _rows(source))


def starts(source: Source) -> bool:
    """Whether a label opens the file, as it does no table with a header."""
    return bool(_START.match("".join(source.sample[:20])))


def matches(source: Source) -> bool:
    labelled = [bool(_LABEL.search(line)) for line in source.sample if line.strip()]
    return starts(source) or (any(labelled) and (labelled[0] or sum(labelled) > len(labelled) / 2))


def _rows(source: Source) -> Iterator[NamedRow]:
    # A label may have a comma in it, so a comma delimits only if it does so on most lines.
    sample = [line.strip() for line in source.sample if _START.match(line)]
    counts = {d: sum(bool(cells.match(line)) for line in sample) for d, cells in _CELLS.items()}
    delimiter = next((d for d in counts if counts[d] >= _MOSTLY * len(sample)), "\t")
    # A spreadsheet saves its empty columns and rows too.
    padding = delimiter if all(line.endswith(delimiter) for line in sample) else ""
    for number, record in _records(source, source.lines()):
        if not record.strip(delimiter):
            continue
        if split := _CELLS[delimiter].match(record):
            record = f"{split[1] or split[2]} {_unquoted(split[3].rstrip(padding))}"
        elif _START.match(record):
            head, quote, rest = record.partition('"')
            record = head + _unquoted(quote + rest) if not head or "\n" in record else record
        labels = [
            label.removeprefix("__label__")
            for found in _LABEL.findall(record)
            for label in _NEXT_LABEL.split(found)
        ]
        label = labels[0] if len(labels) == 1 else labels or ""
        yield f"line {number}", {"label": label, "text": _LABEL.sub("", record).strip()}


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def _records(source: Source, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each line with its number, or the lines of a quoted text that ends before the next label."""
    held: list[tuple[int, str]] = []
    size = 0
    for number, line in enumerate(lines, start=1):
        is_odd = line.count('"') % 2
        if held and not _START.match(line):
            held.append((number, line))
            if (size := size + len(line)) > limits.RECORD_CHARACTERS:
                raise source.too_long(f"line {held[0][0]}")
            if is_odd and line.rstrip().endswith('"'):
                yield held[0][0], "".join(each for _, each in held).strip()
                held = []
            continue
        yield from _filled(held)
        held, size = [(number, line)], len(line)
        if not (is_odd and _OPEN_QUOTE.match(line)):
            yield from _filled(held)
            held = []
    yield from _filled(held)


def _filled(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    return ((number, line.strip()) for number, line in lines if line.strip())
