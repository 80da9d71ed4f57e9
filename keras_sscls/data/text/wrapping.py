"""Text whose lines end at a margin, as a PDF's do: detecting it, and joining its lines again."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from keras_sscls.data.text.heading_table import built_in

_SENTENCE_END = re.compile(r"[.?!][\"')\]\u201d\u2019]{0,3}$")
_INNER_END = re.compile(r"[^\W_][)\]]?[.?!] [A-Z]")
_UNFINISHED = re.compile(  # no text ends so
    r"(?:\b(?:an?|the|and|or|of|by|as|than|from|which|whose|its|their|our|were)"
    r"|,|[a-z][-\xad\u2010])$"
)
_WORD = re.compile(r"\w+(?:-\w+)*")
_HEAD = re.compile(r"([\w-]+)[-\u2010]$")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PAGE_NUMBER = re.compile(r"(?i)(?:page |- )?\d{1,4}(?: ?(?:of|/) ?\d{1,4}| -)?")
_BULLET = "\u2022"
_DIGITS = re.compile(r"\d+")
_COMPOUND_HEADS = "all cross double first high ill long low non self short single three two well"
_COMPOUND_TAILS = "art based blind controlled dependent driven free level old related specific up"

_SHORTEST_WRAPPED = 25  # characters: a shorter line ends where its writer chose
_RUN_ON = 1 / 3  # of the letters, in lines that run on; tables and references hold the rest
_UNFINISHED_SHARE = 0.1  # of those lines; in English prose it is about a quarter
_MIN_ENDINGS = 3  # different ones, since many a question ends in "from" or "of"
_MOSTLY = 0.8
_LONGEST_SENTENCE = 8  # lines, on average
_FULL, _SHORT = 0.75, 0.6  # of a line's usual width
_END = 60  # characters that tell how a line ends
_EDGE = 2  # lines at the top and at the foot of a page, which may be its header or number


def is_wrapped(lines: Sequence[str]) -> bool:
    """Whether sentences run on from line to line.

    Messages in lower case seem to as well. But they seldom end in "the" or "of", and neither
    reach one margin nor start their sentences with capitals.
    """
    lines = [line.strip() for line in lines]
    wrapped = _wrapped(lines)
    inner = [line for line, following in itertools.pairwise(lines) if following]
    share = _letters(wrapped) / (_letters(inner) or 1)
    endings = [found[0] for line in wrapped if (found := _UNFINISHED.search(line[-_END:]))]
    if len(set(endings)) >= _MIN_ENDINGS and len(endings) >= _UNFINISHED_SHARE * len(wrapped):
        return share >= _RUN_ON
    if not (wrapped and _is_filled(lines, wrapped) and _has_whole_sentences(lines, wrapped)):
        return False
    return share > 1 / 2 or (share > _RUN_ON / 2 and _is_paragraph(lines))


class Unwrapper:
    """Joins the lines of a text, by the width, spelling and page headers of a sample of it."""

    def __init__(self, sample: Sequence[str]) -> None:
        text = "".join(sample).translate(_LIGATURES)
        self._width = median(map(len, _wrapped([line.strip() for line in sample]) or [""]))
        self._words = set(_WORD.findall(re.sub(r"[-\xad\u2010]\s*\n\s*", "_", text.lower())))
        pages = text.split("\f")
        edges = Counter(header for page in pages for header in set(map(_header, _edges(page))))
        anywhere = Counter(map(_header, re.split(r"[\n\f]", text)))
        self._headers = {  # the title is often one, and stands once more
            header
            for header, count in edges.items()
            if count >= max(2, len(pages) / 4, anywhere[header] - 1)
        }

    def body(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Numbered lines, less headers, footers and blank lines that fall within a sentence."""
        last, gap = "", False
        for number, line in self._without_page_edges(lines):
            if line and gap and not (_runs_on(last, line) and line[0].islower()):
                yield number - 1, ""
            if line:
                yield number, line
            last, gap = line or last, not line

    def join(self, lines: Sequence[str]) -> str:
        """A blank line follows a short one that is no part of the next sentence, as a heading."""
        kept = [line for at, line in enumerate(lines) if not self._is_page_number(lines, at)]
        joined = itertools.starmap(self._joined, itertools.pairwise(kept))
        return "".join([*joined, kept[-1]]).replace("\xad", "")

    def _without_page_edges(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Less the numbers, headers and blank lines about each form feed."""
        held: list[tuple[int, str]] = []  # the last few, which may prove to be a page's footer
        top = _EDGE * bool(self._headers)  # how many lines may yet be a page's header
        for number, line in lines:
            *footers, own = map(str.strip, line.translate(_LIGATURES).split("\f"))
            if footers:
                held += [(number, footer) for footer in footers]
                while held and self._is_page_edge(held[-1][1]):
                    held.pop()
                yield from held
                held, top = [], _EDGE
            if top and self._is_page_edge(own) and (own or not footers):
                top -= bool(own)
            elif own or not held or held[-1][1]:
                held.append((number, own))
                top = 0 if own else top
            while sum(bool(text) for _, text in held) > _EDGE:
                yield held.pop(0)
        yield from held

    def _is_page_edge(self, line: str) -> bool:
        return not line or bool(_PAGE_NUMBER.fullmatch(line)) or _header(line) in self._headers

    def _is_page_number(self, lines: Sequence[str], at: int) -> bool:
        """Where no form feed shows it: between two lines of prose, as a table's cell is not."""
        if not (0 < at < len(lines) - 1 and _PAGE_NUMBER.fullmatch(lines[at])):
            return False
        before, after = lines[at - 1], lines[at + 1]
        is_prose = _ends_sentence(before) or not self._is_short(before)
        return is_prose and (len(after) >= _SHORTEST_WRAPPED or after[0].islower())

    def _joined(self, line: str, following: str) -> str:
        """The line, with what stands between it and the next."""
        if line.endswith("\xad"):
            return line
        head, tail = _HEAD.search(line[-_END:]), _WORD.match(following)
        if head and tail and tail[0] not in ("and", "or", "to"):  # "pre- and post-test"
            return line if self._is_compound(head[1], tail[0]) else line[:-1]
        return line + ("\n\n" if self._stands_apart(line, following) else " ")

    def _stands_apart(self, line: str, following: str) -> bool:
        if line == _BULLET or following.startswith(_BULLET):
            return line != _BULLET
        if _is_unfinished(line):
            return False
        if _ends_sentence(line):  # it may be an abbreviation, which the splitter tells
            return self._is_short(following) and following[0].isdigit() and following[-1].isalpha()
        is_short = self._is_short(line) and not following[0].islower()
        return is_short or _is_heading(line) or _is_heading(following)

    def _is_short(self, line: str) -> bool:
        return len(line) < _SHORT * self._width

    def _is_compound(self, head: str, tail: str) -> bool:
        """Whether a hyphen at a line's end is the word's own."""
        if not (head.isalpha() and tail.isalpha() and tail.islower()) or head.isupper():
            return True
        head = head.lower()
        if (is_spelt_so := f"{head}-{tail}" in self._words) or head + tail in self._words:
            return is_spelt_so
        are_words = all(len(part) > 3 and part in self._words for part in (head, tail))
        return are_words or head in _COMPOUND_HEADS.split() or tail in _COMPOUND_TAILS.split()


def _is_filled(lines: Sequence[str], wrapped: Sequence[str]) -> bool:
    """Whether the lines that run on reach a margin, which few others pass."""
    margin = sorted(map(len, lines))[len(lines) * 9 // 10]
    return sum(len(line) >= _FULL * margin for line in wrapped) >= _MOSTLY * len(wrapped)


def _is_paragraph(lines: Sequence[str]) -> bool:
    """Whether all but the last line are full, and sentences end within them and with the last."""
    *inner, last = filter(None, lines)
    is_full = min(map(len, inner)) >= _FULL * max(map(len, lines))
    return is_full and _ends_sentence(last) and any(map(_INNER_END.search, inner))


def _has_whole_sentences(lines: Sequence[str], wrapped: Sequence[str]) -> bool:
    """Whether the text starts as a sentence does, and those that run on come to an end."""
    rests = (rest for line, rest in itertools.pairwise(lines) if _runs_on(line, rest))
    ends = sum(_ends_sentence(rest) or bool(_INNER_END.search(rest)) for rest in rests)
    return not next(filter(None, lines))[0].islower() and ends >= len(wrapped) / _LONGEST_SENTENCE


def _runs_on(line: str, following: str) -> bool:
    """Whether a sentence goes on from one stripped line to the next."""
    if len(line) < _SHORTEST_WRAPPED or not following or _ends_sentence(line):
        return False
    return following[0].islower() or _is_unfinished(line)


def _wrapped(lines: Sequence[str]) -> list[str]:
    return [line for line, following in itertools.pairwise(lines) if _runs_on(line, following)]


def _letters(lines: Sequence[str]) -> int:
    return sum(map(str.isalpha, "".join(lines)))


def _ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-_END:]))


def _is_unfinished(line: str) -> bool:
    return bool(_UNFINISHED.search(line[-_END:]))


def _is_heading(line: str) -> bool:
    is_like_one = len(line) < _SHORTEST_WRAPPED and line[0].isupper() and line[-1].isalpha()
    return is_like_one and built_in().look_up(line) is not None


def _edges(page: str) -> list[str]:
    lines = [line for line in page.split("\n") if line.strip()]
    return lines[:_EDGE] + lines[-_EDGE:]


def _header(line: str) -> str:
    """What a page's header has in common with the next page's."""
    return _DIGITS.sub("0", line.strip())
