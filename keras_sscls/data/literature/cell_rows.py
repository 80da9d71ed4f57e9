"""The rows of an export in CSV or a sheet, of which a bad one spoils no other."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from keras_sscls.data import csv_parser
from keras_sscls.data.literature.articles import Damaged, cut_off
from keras_sscls.data.readers import names
from keras_sscls.data.readers.header import extent
from keras_sscls.data.readers.source import Named, Source

_UNREADABLE = ["\ufffd"]  # stands for the cells of a row whose quotes are wrong


def parse(
    lines: Iterator[str], first: int, reader_of: Callable[[Iterable[str]], Iterator[list[str]]]
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line, counted from `first`. After a wrong quote, the next line is tried."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    number, reader = first, reader_of(feed())
    while True:
        try:
            cells = next(reader, None)
        except csv_parser.Error as error:
            if "expected after" not in str(error):
                raise csv_parser.Error(number) from error
            again.extendleft(reversed(taken[1:]))
            cells, taken[1:] = _UNREADABLE, []
        if cells is None:
            return
        yield number, cells
        number += len(taken)
        taken.clear()


def named(
    source: Source, columns: Sequence[str], lines: Iterable[tuple[str, list[str]]]
) -> Iterator[Named | Damaged]:
    short, in_fault, last = 0, False, None
    for place, cells in lines:
        is_short = len(cells) < len(columns)
        if in_fault and (is_short or any(cell.endswith('"') for cell in cells)):
            continue  # a further line of the row that could not be read
        in_fault = cells is _UNREADABLE
        short, last = short + (is_short and not in_fault), None if in_fault else (place, cells)
        if in_fault:
            yield Damaged(place, "a quote is not closed, or text follows it")
        elif len(cells) > len(columns) and extent(cells) > len(columns):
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
