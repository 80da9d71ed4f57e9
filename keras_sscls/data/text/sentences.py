"""Where the sentences of English prose end.

Rules for scientific prose settle the full stops that they are sure of, and nupunkt all the rest.
Its model was learned from legal text: alone it runs on after "cancer." and stops after "b.i.d.".
"""

import re
from functools import cache
from typing import Any

Span = tuple[int, int]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEVER_LAST = _words(
    "vs Vs VS v e.g E.g eg i.e I.e ie cf Cf viz approx Approx ca incl excl Fig Figs fig figs FIG "
    "Eq Eqs eq eqs Ref Refs Suppl suppl Tab Dr Drs Prof Mr Mrs Ms St Mt"
)
_BEFORE_NUMBERS = _words(
    "no nos vol ref refs exp expt p pp jan feb mar apr jun jul aug sep sept oct nov dec"
)
_UNITS = _words(
    "s sec secs ms min mins h hr hrs d wk wks mo mos y yr yrs g mg kg ng mcg µg l ml dl m cm mm "
    "nm mmol mol gy lb lbs oz ft wt pt pts"
)
_ABBREVIATIONS = _words(
    "al etc tel sp spp ssp subsp var cv bv pv sv nov gen aff str resp temp conc ave avg max "
    "inc ltd co corp dept univ jr"
)
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2}")  # b.i.d, U.S, Ph.D
_LETTERED = _words(
    "group groups arm vitamin vitamins hepatitis type grade phase stage class factor protein "
    "chromosome influenza troponin cystatin cyclosporine cyclosporin amphotericin degrees"
)
_STARTERS = _words(
    "A An The This These That Those There It Its We Our They Their He She In On At Of For From "
    "To By With Within Without After Before During Among Between As If When While Although "
    "However Thus Therefore Moreover Furthermore Finally Overall Here All Both Each Most Many "
    "Some No None One Two Three Compared Patients Participants Subjects Data Results Further"
)
# Names that keep their lower case at the start of a sentence: mRNA, p53, c-Myc, β-blockers.
_SYMBOL = re.compile(
    r"[a-z]{1,5}[A-Z]|[a-z]{1,4}-?\d|[a-z]{1,3}-[A-Z]|[\u03b1-\u03c9]|(?:alpha|beta|gamma)[-(\d]"
)
_POWER = re.compile(r"[a-zA-Z]{1,4}(?:\(-?\d\)|[-\u2212]\d\b)|[cm]?m[23]\b")  # kg(-1), min-1, m2
_DECIMALS = re.compile(r"0\d")  # the rest of "P<0. 05"
_NUMERAL = re.compile(r"(?:[IVX]+|[B-Z])\b")
_STOP = re.compile(r"\.([\"')\]\u201d\u2019]*)(?:\s+(?=(\S{1,30}))|(?=[A-Z][a-z]+,?\s))")
_GLUED_AFTER = re.compile(r"[a-z-]{3,}|\S*[)%]")
_BREAK = re.compile(r"\n[^\S\n]*\n")
_OTHER_END = re.compile(r"[?!\u2026\n]")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_FIRST_WORD = re.compile(r"[^\W\d_]*")
_OPENING = "([{\"'\u201c\u2018"
_CONTEXT = 40  # characters before a full stop


def spans(text: str) -> list[Span]:
    """Each sentence's start and end. Only white space lies outside them."""
    found: list[Span] = []
    start = 0
    for end in sorted({*_ends(text), len(text)}):
        piece = text[start:end]
        first, last = end - len(piece.lstrip()), start + len(piece.rstrip())
        if first < last and found and not _ALPHANUMERIC.search(piece):  # a stray stop or bracket
            found[-1] = found[-1][0], last
        elif first < last:
            found.append((first, last))
        start = end
    return found


def _ends(text: str) -> set[int]:
    stops = [(stop, _ends_sentence(text, stop)) for stop in _STOP.finditer(text)]
    ends = {stop.end(1) for stop, verdict in stops if verdict}
    if any(verdict is None for _, verdict in stops) or _OTHER_END.search(text.rstrip()):
        inner = [s for s, verdict in stops if verdict is False and not _BREAK.search(s[0])]
        proposed = {end for _, end in _tokenizer().spans(text)}
        ends |= proposed.difference(*(stop.span(1) for stop in inner))
    return ends


@cache
def _tokenizer() -> Any:
    import nupunkt

    return nupunkt.load("default")


def _ends_sentence(text: str, stop: re.Match[str]) -> bool | None:
    """`None` leaves it to nupunkt."""
    before = text[max(0, stop.start() - _CONTEXT) : stop.start()].rsplit(None, 2)
    if not before or before[-1].endswith("."):
        return None
    word, following = before[-1].lstrip(_OPENING), stop[2]
    if following is None:  # no space follows, as where an export has joined paragraphs
        return bool(_GLUED_AFTER.fullmatch(word)) and word not in _NEVER_LAST
    if word in _NEVER_LAST and not stop[1]:
        return False
    if len(word) > 5 and not word[0].isupper() and "." not in word and following[:2].istitle():
        return following[0].isupper() or None  # a fast path for the usual case
    is_first = len(before) == 1 or before[-2].endswith((".", ":", ";"))
    if is_first and before[1:] and before[-2][:-1].lstrip(_OPENING) in _NEVER_LAST:  # "Fig. 2."
        is_first = following[0].isdigit()
    if is_first and word.isdigit() and len(word) < 3:  # the number of a list's item
        return False
    is_unit = word.rpartition("/")[2].lstrip("0123456789").lower() in _UNITS
    is_initial = len(word) == 1 and word.isupper()
    if is_initial and len(before) > 1 and before[-2].lower() in _LETTERED:
        return not following[0].islower() or bool(_SYMBOL.match(following))
    is_abbreviation = is_initial or word.lower() in _ABBREVIATIONS or bool(_DOTTED.fullmatch(word))
    if following[0].islower():
        if is_abbreviation or is_unit or _POWER.match(following):
            return False
        return bool(_SYMBOL.match(following)) or None
    if not following[0].isupper():
        numbered = following[0].isdigit() and word.lower() in _BEFORE_NUMBERS
        is_decimal = word.endswith(("<", ">", "=")) or bool(_DECIMALS.match(following))
        return False if numbered or is_abbreviation or is_decimal else None
    next_word = _FIRST_WORD.findall(following)[0]
    is_starter = next_word in _STARTERS and not following.startswith("A.")
    if is_initial:
        return is_starter
    if is_abbreviation:
        return is_starter or (word.islower() and next_word.istitle() and len(next_word) > 2)
    if word.istitle():  # "Fed. Reg."
        is_alone = len(word) > 3 and not is_first and "." not in following
        return is_starter or is_alone or None
    return None if _NUMERAL.match(following) else True
