"""Finding the authors' headings in running text."""

import itertools
import re
from collections.abc import Iterator, Sequence

from keras_sscls.data.text.heading_table import HeadingTable
from keras_sscls.data.text.outline import Candidate, Cue, Outline, is_label_name

_WORD = r"[^\W\d_]++(?:['\u2019][^\W\d_]*|-[a-z]+|\([sS]\))?+"
_PHRASE = rf"{_WORD}(?:(?:,? | ?[,/&] ?){_WORD}){{0,7}}"
_TAG = r"(?:b|bold|strong|i|em|italic|h\d|(?:jats:)?title)>"
_OPEN, _CLOSE = rf"(?:<{_TAG}\s*)?", rf"(?:\s*</{_TAG})"
_NAME = r"(?P<name>[^\W\d_](?:[^\W\d_]|[ ,/&'\u2019-]|\([sS]\)){1,80}+)"
_FIRST = rf"(?={_OPEN}([^\W\d_a-z][^\W\d_]+))"  # the first word, if it has a capital
_START = re.compile(_FIRST)
_AFTER_STOP = re.compile(rf"[.?!\n][\"')\]\u201d]*+[^\S\n]*+{_FIRST}")
_TAGGED = re.compile(rf"(?=<(?:h\d|bold|jats:title)>){_FIRST}")
_BY_COLON = re.compile(rf"{_OPEN}{_NAME}(?:{_CLOSE}?\s?[:\uff1a]{_CLOSE}?|\.?{_CLOSE})\s*")
_BY_STOP = re.compile(
    rf"(?P<name>{_PHRASE})"
    r"(?:\.?[^\S\n]*(?:[\u2013\u2014]|--)|\.-|-(?=\s)(?! (?:and|or|to)\b)| -\s"
    r"|\.(?=\s|[A-Z])|[^\S\n]*\n)\s*"
)
_BARE = re.compile(_PHRASE)
_BARE_END = re.compile(
    r"(?<=[^\W\d_]{3})(?:\s+(?=[A-Z\d])(?!\d:)|-?(?=[A-Z][a-z]|A\s)|(?<=[a-z]{4})(?=[A-Z\d]))"
)
_GLUED = re.compile(r"(?<=[a-z\d)%])(?=(?:Method|Result|Conclusion|Objective)s?[A-Z\d])")
_COLON = re.compile(r":\s*")
_CAPITAL = re.compile(r"(?<!\S)[A-Z]")
_NO_HEADING = re.compile(
    r"\s*(?:(?:(?:STRUCTURED |Structured )?(?:ABSTRACT|Abstract)|UNLABELL?ED|SUMMARY|Summary)"
    r"(?:\s*[:.\u2014]\s*|\s*[-\u2010\u2013]+(?:\s+|(?=[A-Z]))|\s+(?=[A-Z])"
    r"|(?=[A-Z][a-z]|A\s|(?<=[a-z])[A-Z]{3})))?"
)
# Abstract Syntax Trees, or Summary-Based Analysis:
_TERM = re.compile(r"(?:Abstract|Summary)(?: [A-Z][a-z]{3,} [A-Z][a-z]|-[A-Z][a-z]+ed )")
# Text that leads into the next word, so that no heading starts there:
_LEADS_ON = re.compile(r"\b(?:an?|and|or|the|of|in|for|from|with|by|to|as|vs\.?) $")
_IN_NAME = re.compile(r"(?<!\S)[A-Z][\w-]* $")
_IN_CAPITALS = re.compile(r"(?:^|[.;:?!]\s|\n)[^a-z.;:?!\n]*[^\W_] $")
_MARKER = re.compile(r"(?<!\S)(?:\(?\d\)|\d\.|[-*\u2022])\s?$")  # of an item in a list
_MAX_LENGTH = 70  # characters
_NEAR = 5000  # characters, the length of a long abstract
_MIN_FOR_WEAK_CUE = 3  # headings in an abstract, before one with no punctuation is believed


def find(
    text: str, table: HeadingTable, stated: Sequence[Candidate] = (), is_abstract: bool = False
) -> list[Candidate]:
    """The headings in order, with those `stated` among them."""
    lead = _NO_HEADING.match(text).end()  # type: ignore[union-attr]  # it matches anything
    if _TERM.match(text) and not _at_start(text, lead, table):
        lead = 0
    found = sorted([*stated, *_candidates(text, lead, table)], key=lambda c: (c.start, c.cue))
    known = [c for c in found if c.label is not None or c.cue == Cue.STATED]
    is_structured = any(c.cue <= Cue.STOP for c in known) or (is_abstract and len(found) > 1)
    if any(c.name for c in stated) or not is_structured:
        found = known
    headings = Outline(found, lead).kept
    if len(headings) < _MIN_FOR_WEAK_CUE:
        headings = [c for c in headings if _stands_alone(c)]
    elif sum(c.cue <= Cue.STOP for c in headings) >= _MIN_FOR_WEAK_CUE:
        headings = [c for c in headings if c.cue != Cue.BARE or _is_plain(c)]
    headings = _with_markers(headings, text)
    starts_bare = not headings or headings[0].start >= lead
    if text[:lead].strip() and starts_bare and (is_abstract or headings):
        return [Candidate(0, lead), *headings]
    return headings


def _candidates(text: str, lead: int, table: HeadingTable) -> Iterator[Candidate]:
    """One that no table knows has the label `None`."""
    starts = [*filter(None, [_START.match(text, lead)]), *_AFTER_STOP.finditer(text, lead)]
    taken, is_glued = set(), False
    for start in (*starts, *(_TAGGED.finditer(text) if "</" in text else ())):
        word = start[1]
        is_likely = word.isupper() or table.may_start(word)
        if is_likely and (found := _at_start(text, start.end(), table)):
            taken.add(found.end)
            is_glued = is_glued or _is_glued(found)
            yield found
    if is_glued:  # then a section that has no full stop runs into the next heading
        yield from filter(None, (_at_start(text, at.end(), table) for at in _GLUED.finditer(text)))
    for colon in _COLON.finditer(text):
        if colon.end() not in taken and (found := _before(colon, table)):
            yield found


def _at_start(text: str, start: int, table: HeadingTable) -> Candidate | None:
    for pattern, cue in ((_BY_COLON, Cue.COLON), (_BY_STOP, Cue.STOP)):
        if marked := pattern.match(text, start):
            name = marked["name"].strip()
            label = table.recognize(name)
            if label is not None or (cue == Cue.COLON and _may_be_unlisted(marked)):
                return Candidate(start, marked.end(), name, label, cue)
    phrase = _BARE.match(text, start)
    for end in reversed(list(_BARE_END.finditer(text, start, phrase.end() + 3 if phrase else 0))):
        if (label := table.recognize(name := text[start : end.start()])) is not None:
            return Candidate(start, end.end(), name, label, Cue.BARE)
    return None


def _before(colon: re.Match[str], table: HeadingTable) -> Candidate | None:
    """The longest known heading that ends at this colon."""
    text, end = colon.string, colon.start()
    last = text[max(0, end - _MAX_LENGTH) : end].rstrip().rpartition(" ")[2]
    for capital in _CAPITAL.finditer(text, max(0, end - _MAX_LENGTH), end if last.isalpha() else 0):
        name = text[capital.start() : end].rstrip()
        if _BARE.fullmatch(name) and (label := table.recognize(name)) is not None:
            if _ends_phrase(text[max(0, capital.start() - _MAX_LENGTH) : capital.start()], name):
                return None
            cue = Cue.COLON if name.isupper() else Cue.MIDWAY
            return Candidate(capital.start(), colon.end(), name, label, cue)
    return None


def _ends_phrase(before: str, name: str) -> bool:
    """Whether the name is the end of a longer one, as in "TYPE 2 PATIENTS" or "Older Patients"."""
    if is_label_name(name):
        return not name.isupper() and bool(_LEADS_ON.search(before))
    if name.isupper():
        return bool(_LEADS_ON.search(before) or (name.isalpha() and _IN_CAPITALS.search(before)))
    return bool(_LEADS_ON.search(before) or _IN_NAME.search(before))


def _may_be_unlisted(marked: re.Match[str]) -> bool:
    """In capitals, and no "GROUP A" or acronym, which is short or stands elsewhere too."""
    name, text = marked["name"].strip(), marked.string
    words = name.split()
    if not name.isupper() or len(words[-1]) == 1:
        return False
    if words[1:]:
        return max(map(len, words)) > 3
    near = text[max(0, marked.start() - _NEAR) : marked.end() + _NEAR]
    return len(name) > 6 and near.count(name) == 1


def _with_markers(headings: list[Candidate], text: str) -> list[Candidate]:
    """If the first two are numbered, as "(1) Background:" is, each takes its number with it."""
    markers = (_MARKER.search(text, max(0, c.start - 4), c.start) for c in headings)
    starts = [marker.start() for marker in itertools.takewhile(bool, markers) if marker]
    if len(starts) < 2:
        return headings
    numbered = (c._replace(start=start) for c, start in zip(headings, starts, strict=False))
    return [*numbered, *headings[len(starts) :]]


def _stands_alone(heading: Candidate) -> bool:
    """Whether it is a heading even where the text has few others."""
    if heading.cue == Cue.BARE:
        return (heading.name.isupper() or _is_glued(heading)) and is_label_name(heading.name)
    if heading.cue == Cue.COLON:
        return heading.start < heading.end
    return heading.cue == Cue.STATED or (heading.cue == Cue.STOP and _is_plain(heading))


def _is_glued(heading: Candidate) -> bool:
    """As in "MethodsWe", where an export has dropped the tags between them."""
    return heading.end == heading.start + len(heading.name)


def _is_plain(heading: Candidate) -> bool:
    return heading.name.isupper() or is_label_name(heading.name)
