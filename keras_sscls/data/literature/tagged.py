"""The parser of tagged exports: lines that start with a tag, and other lines that continue them."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from keras_sscls.core import limits
from keras_sscls.data.literature.articles import Damaged, Record, cut_off
from keras_sscls.data.readers.opening import Source

Field = tuple[int, str, list[str]]  # the number of its first line, its tag, and its lines

_AS_TYPED = str.maketrans("\xa0\u2013\u2014", " --")  # as a word processor changes them
_OTHER_START = re.compile(r"\ufeff?(?:(?:TY +|PMID ?)- |PT [A-Z]$|%0 |@\w+\{)")
_END = "ER"
_MOSTLY = 0.9
_MIN_RECORDS = 10  # records that must end with one tag, before the next is expected to
_SHORT_LINE = 40  # characters: a shorter one ends where its writer chose


class Syntax(NamedTuple):
    """How a format writes its records.

    Attributes:
        tag: Matches a line up to its value. Its last group is the tag.
        first: The tag that starts a record.
        title, abstract: The tags of those.
        closing: The tag that the database writes last, if it has one.
        unclosed: A tag of the records that lack that one.
        once: A record has each of these tags once at most.
        ends_at: Of a field's tag and lines, how many lie in its record, if it ends the record.
        glued: Finds a record's first line at the end of another, where two files were joined.
    """

    tag: re.Pattern[str]
    first: str
    title: str = "TI"
    abstract: str = "AB"
    closing: str = ""
    unclosed: str = ""
    once: tuple[str, ...] = ("TI",)
    ends_at: Callable[[str, list[str]], int | None] = lambda tag, lines: None
    glued: re.Pattern[str] | None = None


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

    def texts(self, tag: str) -> list[str]:
        """Its different values, which keep the ends of their paragraphs."""
        return list(dict.fromkeys(filter(None, map(_unwrapped, self.fields.get(tag, ())))))


def ended_records(
    source: Source, syntax: Syntax, to_record: Callable[[Entry], Record]
) -> Iterator[Record | Damaged]:
    """Of a format whose records end with `ER`. Other fields may stand before the first tag."""
    entry = None
    for number, tag, lines, is_glued in _unglued(_fields(source, syntax, source.lines()), syntax):
        if entry and tag == syntax.first and (is_glued or tag in entry.fields):
            yield Damaged(entry.place, "it is cut off" if is_glued else f"it has no {_END} line")
            entry = None
        if tag != _END:
            entry = entry or Entry(number)
            entry.add(tag, lines)
            continue
        if entry:
            yield to_record(entry)
            entry = None
        if other := next((n for n, line in enumerate(lines) if n and _OTHER_START.match(line)), 0):
            cause = "an export of another form starts here. Give each export as a file of its own."
            raise source.error(f"line {number + other}", cause)
    if entry and not entry.fields.keys().isdisjoint((syntax.first, syntax.title, syntax.abstract)):
        raise cut_off(source, entry.place, f"this record, which has no {_END} line")


def entries(source: Source, syntax: Syntax, lines: Iterable[str] | None = None) -> Iterator[Entry]:
    """Of a format with no end mark. `lines` take the place of the source's own."""
    fields = _fields(source, syntax, source.lines() if lines is None else lines)
    return _check_last(source, syntax, _grouped(fields, syntax))


def _fields(source: Source, syntax: Syntax, lines: Iterable[str]) -> Iterator[Field]:
    current: Field | None = None
    start = size = 0
    match, bounds = syntax.tag.match, (syntax.first, _END, *syntax.once)
    for number, line in enumerate(lines, start=1):
        if tagged := match(line if line.isascii() else line[:40].translate(_AS_TYPED)):
            if current:
                yield current
            current = number, tagged[tagged.lastindex or 0], [line[tagged.end() :]]
            if current[1] in bounds or not start:
                start, size = number, 0
        elif current:
            current[2].append(line)
        if (size := size + len(line)) > limits.RECORD_CHARACTERS:
            raise source.too_long(f"line {start or 1}")
    if current:
        yield current


def _unglued(fields: Iterable[Field], syntax: Syntax) -> Iterator[tuple[int, str, list[str], bool]]:
    """Each field, and whether it started within a line."""
    for number, tag, lines in fields:
        glued = syntax.glued and syntax.first in lines[-1] and syntax.glued.search(lines[-1])
        if not glued:
            yield number, tag, lines, False
            continue
        yield number, tag, [*lines[:-1], lines[-1][: glued.start()]], False
        yield number + len(lines) - 1, syntax.first, [glued[1]], True


def _grouped(fields: Iterable[Field], syntax: Syntax) -> Iterator[Entry]:
    entry, end = None, None
    for number, tag, lines, _ in _unglued(fields, syntax):
        if not entry or end or tag == syntax.first or (tag in syntax.once and tag in entry.fields):
            if entry:
                yield entry
            entry = Entry(number)
        end = syntax.ends_at(tag, lines) if len(lines) > 1 else None
        entry.add(tag, lines[:end])
    if entry:
        yield entry


def _check_last(source: Source, syntax: Syntax, every: Iterable[Entry]) -> Iterator[Entry]:
    """The last record must end as the others do."""
    closing, prose = syntax.closing, (syntax.title, syntax.abstract)
    endings: Counter[str] = Counter()
    previous = None
    for entry in every:
        if previous:
            yield previous
            if closing and syntax.unclosed not in previous.fields:
                endings[closing if closing in previous.fields else previous.last] += 1
        previous = entry
    if not previous:
        return
    for tag, count in endings.most_common(1):
        is_usual = tag == closing or (count >= _MIN_RECORDS and tag not in prose)
        is_expected = is_usual and count >= _MOSTLY * endings.total()
        if is_expected and previous.fields.keys().isdisjoint((tag, syntax.unclosed)):
            raise cut_off(source, previous.place)
    *above, last_line = previous.fields[previous.last][-1]
    if (last_line.strip() or not above) and not last_line.endswith(("\n", ".")):
        if not endings and previous.last in prose:
            raise cut_off(source, previous.place)
        source.note(f"its last line has no end, so it may be cut off (record at {previous.place})")
    yield previous


def _unwrapped(lines: list[str]) -> str:
    """A line's end is kept where it ends a paragraph or a heading, and not where text wraps."""
    if len(lines) == 1:
        return lines[0].strip()
    stripped = [line.strip() for line in lines]
    return "".join(
        line + ("\n" if len(line) < _SHORT_LINE or _stands_apart(following) else " ")
        for line, following in itertools.pairwise([*stripped, ""])
        if line
    ).strip()


def _stands_apart(line: str) -> bool:
    """Whether it is blank, or like a heading."""
    return not line or (len(line) < _SHORT_LINE and line[0].isupper() and line[-1] not in ".?!)")
