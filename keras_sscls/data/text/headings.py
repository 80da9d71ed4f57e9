"""Finding the authors' headings in running text."""

import itertools
import re
from collections.abc import Iterator, Sequence

from keras_sscls.data.text import outline
from keras_sscls.data.text.heading_table import HeadingTable
from keras_sscls.data.text.outline import Found, Sign, names_label

_WORD = r"[^\W\d_]++(?:['\u2019][^\W\d_]*|-[a-z]+|\([sS]\))?+"
_PHRASE = rf"{_WORD}(?:(?:,? | ?[,/&] ?){_WORD}){{0,7}}"
_TAG = r"(?:b|bold|strong|i|em|italic|h\d|(?:jats:)?title)>"
_OPEN, _CLOSE = rf"(?:<{_TAG}\s*)?", rf"(?:\s*</{_TAG})"
_NAME = r"(?P<name>[^\W\d_](?:[^\W\d_]|[ ,/&'\u2019-]|\([sS]\)){1,80}+)"
_FIRST = rf"(?={_OPEN}([^\W\d_a-z][^\W\d_]+))"  # the first word, if it has a capital
_START = re.compile(_FIRST)
_PLACE = re.compile(rf"[.?!\n][\"')\]\u201d]*+[^\S\n]*+{_FIRST}")
_TAGGED = re.compile(rf"(?=<(?:h\d|bold|jats:title)>){_FIRST}")
_BY_COLON = re.compile(rf"{_OPEN}{_NAME}(?:{_CLOSE}?\s?[:\uff1a]{_CLOSE}?|\.?{_CLOSE})\s*")
_BY_STOP = re.compile(
    rf"(?P<name>{_PHRASE})"
    r"(?:\.?[^\S\n]*(?:[\u2013\u2014]|--)|\.-|-(?=\s)(?! (?:and|or|to)\b)| -\s"
    r"|\.(?=\s|[A-Z])|[^\S\n]*\n)\s*"
)
_BARE = re.compile(_PHRASE)
_BARE_END = re.compile(r"(?<=[^\W\d_]{3})(?:\s+(?=[A-Z\d])(?!\d:)|-?(?=[A-Z][a-z]|A\s))")
_COLON = re.compile(r":\s*")
_CAPITAL = re.compile(r"(?<!\S)[A-Z]")
_NO_HEADING = re.compile(
    r"\s*(?:(?:ABSTRACT|Abstract|UNLABELL?ED|SUMMARY|Summary)(?:\s*[:.]\s*|\s+(?=[A-Z])))?"
)
_TERM = re.compile(r"(?:Abstract|Summary) [A-Z][a-z]{3,} [A-Z][a-z]")  # Abstract Syntax Trees
# Text that leads into the next word, so that no heading starts there:
_LEADS_ON = re.compile(r"\b(?:an?|and|or|the|of|in|for|from|with|by|to|as|vs\.?) $")
_IN_NAME = re.compile(r"(?<!\S)[A-Z][\w-]* $")
_IN_CAPITALS = re.compile(r"(?:^|[.;:?!]\s|\n)[^a-z.;:?!\n]*[^\W_] $")
_MARKER = re.compile(r"(?<!\S)(?:\(?\d\)|\d\.|[-*\u2022])\s?$")  # of an item in a list
_LONGEST = 70  # characters
_NEAR = 5000  # characters, the length of a long abstract
_LEAST_UNSURE = 3  # headings in an abstract, before one with no punctuation is believed


def find(
    text: str, table: HeadingTable, stated: Sequence[Found] = (), is_abstract: bool = False
) -> list[Found]:
    """The headings in order, with those `stated` among them."""
    lead = _NO_HEADING.match(text).end()  # type: ignore[union-attr]  # it matches anything
    if _TERM.match(text) and not _at_start(text, lead, table):
        lead = 0
    found = sorted([*stated, *_candidates(text, lead, table)], key=lambda f: (f.start, f.sign))
    known = [f for f in found if f.label is not None or f.sign == Sign.STATED]
    is_structured = any(f.sign <= Sign.STOP for f in known) or (is_abstract and len(found) > 1)
    if any(f.name for f in stated) or not is_structured:
        found = known
    headings = outline.in_order(found, lead)
    if len(headings) < _LEAST_UNSURE:
        headings = [f for f in headings if _stands_alone(f)]
    elif sum(f.sign <= Sign.STOP for f in headings) >= _LEAST_UNSURE:
        headings = [f for f in headings if f.sign != Sign.BARE or _is_plain(f)]
    headings = _with_markers(headings, text)
    starts_bare = not headings or headings[0].start >= lead
    if text[:lead].strip() and starts_bare and (is_abstract or headings):
        return [Found(0, lead, "", None), *headings]
    return headings


def _candidates(text: str, lead: int, table: HeadingTable) -> Iterator[Found]:
    """One that no table knows has the label `None`."""
    places = [*filter(None, [_START.match(text, lead)]), *_PLACE.finditer(text, lead)]
    taken = set()
    for place in (*places, *(_TAGGED.finditer(text) if "</" in text else ())):
        word = place[1]
        is_likely = word.isupper() or table.may_start(word)
        if is_likely and (found := _at_start(text, place.end(), table)):
            taken.add(found.end)
            yield found
    for colon in _COLON.finditer(text):
        if colon.end() not in taken and (found := _before(colon, table)):
            yield found


def _at_start(text: str, start: int, table: HeadingTable) -> Found | None:
    for pattern, sign in ((_BY_COLON, Sign.COLON), (_BY_STOP, Sign.STOP)):
        if marked := pattern.match(text, start):
            name = marked["name"].strip()
            label = table.recognize(name)
            if label is not None or (sign == Sign.COLON and _may_be_unlisted(marked)):
                return Found(start, marked.end(), name, label, sign)
    phrase = _BARE.match(text, start)
    for end in reversed(list(_BARE_END.finditer(text, start, phrase.end() + 3 if phrase else 0))):
        if (label := table.recognize(name := text[start : end.start()])) is not None:
            return Found(start, end.end(), name, label, Sign.BARE)
    return None


def _before(colon: re.Match[str], table: HeadingTable) -> Found | None:
    """The longest known heading that ends at this colon."""
    text, end = colon.string, colon.start()
    last = text[max(0, end - _LONGEST) : end].rstrip().rpartition(" ")[2]
    for capital in _CAPITAL.finditer(text, max(0, end - _LONGEST), end if last.isalpha() else 0):
        name = text[capital.start() : end].rstrip()
        if _BARE.fullmatch(name) and (label := table.recognize(name)) is not None:
            if _ends_phrase(text[max(0, capital.start() - _LONGEST) : capital.start()], name):
                return None
            sign = Sign.COLON if name.isupper() else Sign.MIDWAY
            return Found(capital.start(), colon.end(), name, label, sign)
    return None


def _ends_phrase(before: str, name: str) -> bool:
    """Whether the name is the end of a longer one, as in "TYPE 2 PATIENTS" or "Older Patients"."""
    if names_label(name):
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


def _with_markers(headings: list[Found], text: str) -> list[Found]:
    """If the first two are numbered, as "(1) Background:" is, each takes its number with it."""
    markers = (_MARKER.search(text, max(0, f.start - 4), f.start) for f in headings)
    starts = [marker.start() for marker in itertools.takewhile(bool, markers) if marker]
    if len(starts) < 2:
        return headings
    numbered = (f._replace(start=start) for f, start in zip(headings, starts, strict=False))
    return [*numbered, *headings[len(starts) :]]


def _stands_alone(heading: Found) -> bool:
    """Whether it is a heading even where the text has few others."""
    if heading.sign == Sign.BARE:
        return heading.name.isupper() and names_label(heading.name)
    if heading.sign == Sign.COLON:
        return heading.start < heading.end
    return heading.sign == Sign.STATED or (heading.sign == Sign.STOP and _is_plain(heading))


def _is_plain(heading: Found) -> bool:
    return heading.name.isupper() or names_label(heading.name)
