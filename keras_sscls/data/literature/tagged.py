"""What MEDLINE, RIS and Ovid's text share: lines of `TAG - value`, which other lines continue."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from keras_sscls.core import limits
from keras_sscls.data.literature.articles import cut_off
from keras_sscls.data.readers.opening import Source

Field = tuple[int, str, list[str]]  # the number of its first line, its tag, and its lines

_AS_TYPED = str.maketrans("\xa0\u2013\u2014", " --")  # as a word processor changes them
_MOSTLY = 0.9
_MIN_RECORDS = 10  # records that must end with one tag, before the next is expected to


@dataclass
class Entry:
    """A record's fields by tag, from its first `line` to the one with its `last` tag."""

    line: int
    fields: dict[str, list[list[str]]] = field(default_factory=dict)
    last: str = ""

    @property
    def place(self) -> str:
        return f"line {self.line}"

    def add(self, tag: str, lines: list[str]) -> None:
        self.fields.setdefault(tag, []).append(lines)
        self.last = tag

    def values(self, *tags: str) -> list[str]:
        """Those of these tags in turn, each with its lines joined."""
        return [
            text
            for tag in tags
            for lines in self.fields.get(tag, ())
            if (text := " ".join(filter(None, map(str.strip, lines))))
        ]

    def first(self, *tags: str) -> str | None:
        return next(iter(self.values(*tags)), None)


def fields(source: Source, tag: re.Pattern[str], starts: str) -> Iterator[Field]:
    """`tag` matches a line up to its value. A record's size is counted from the tag `starts`."""
    current: Field | None = None
    start = size = 0
    for number, line in enumerate(source.lines(), start=1):
        if tagged := tag.match(line if line.isascii() else line[:40].translate(_AS_TYPED)):
            if current:
                yield current
            current = number, tagged[1], [line[tagged.end() :]]
            if tagged[1] == starts or not start:
                start, size = number, 0
        elif current:
            current[2].append(line)
        if (size := size + len(line)) > limits.RECORD_CHARACTERS:
            raise source.too_long(f"line {start or 1}")
    if current:
        yield current


def check_last(
    source: Source, entries: Iterable[Entry], closing: str, unless: str = ""
) -> Iterator[Entry]:
    """For a format with no end mark: the last record must end as the others do.

    `closing` is the tag that the database writes last, but for records with the tag `unless`.
    """
    endings: Counter[str] = Counter()
    previous = None
    for entry in entries:
        if previous:
            yield previous
            if unless not in previous.fields:
                endings[closing if closing in previous.fields else previous.last] += 1
        previous = entry
    if not previous:
        return
    for tag, count in endings.most_common(1):
        is_usual = tag == closing or (count >= _MIN_RECORDS and tag not in ("AB", "TI"))
        is_expected = is_usual and count >= _MOSTLY * endings.total()
        if is_expected and previous.fields.keys().isdisjoint((tag, unless)):
            raise cut_off(source, previous.place)
    last_line = previous.fields[previous.last][-1][-1]
    if last_line.strip() and not last_line.endswith(("\n", ".")):
        if not endings and previous.last in ("AB", "TI"):
            raise cut_off(source, previous.place)
        source.note(f"its last line has no end, so it may be cut off (record at {previous.place})")
    yield previous
