"""Finding publishers' copyright notices in an abstract."""

import re
from collections.abc import Iterator

from keras_sscls.text.sentences import Span

_YEAR = r"(?:19|20)\d\d\b"
_SIGN = r"(?:\(?[AÂ]?[©ⓒ]\)?|\([cC]\))"
_CLUES = (
    *("©", "ⓒ", "opyright", "COPYRIGHT", "(c)", "(C)", "Database Record", "[ABSTRACT FROM"),
    *("ights reserved", "ights Reserved", "Published ", "This is an "),
)
_START = re.compile(
    # At the start of a sentence:
    r"(?:^|(?<=[.?!])|(?<=[.?!][)\]\"\u201d]))\s*(?P<first>"
    rf"(?:Crown )?(?i:copyright):? ?(?:{_SIGN}|{_YEAR}|Published |\(?[Bb]y (?:the )?[A-Z]"
    r"|of .{3,150} property)"
    rf"|\(?[AÂ]?[©ⓒ]|\([cC]\) ?(?:{_YEAR}|The Author)|Published (?:by|on behalf of|{_YEAR}\.) "
    r"|This article is protected by copyright|All [Rr]ights [Rr]eserved"
    r"|This is an [Oo]pen[- ][Aa]ccess article)"
    # Or anywhere:
    rf"|(?<![^\s)\]])(?:(?:Crown )?Copyright {_SIGN}|[©ⓒ] ?{_YEAR})(?![^()]*\))"
    r"|\((?i:Psyc)\w+ Database Record|\[ABSTRACT FROM [A-Z]+\]"
)
_PIECE = re.compile(r".+?(?:(?<!\b[A-Z])\.[)\]]?(?=\s*[A-Z(©])|(?=\n)|$)\s*")
_LEGAL = re.compile(
    r"(?i)copyright|rights? reserved|published (?:by|on behalf|under)|no commercial re-?use"
    r"|(?:for|rights and) permissions?\b|permission (?:to use|of the)|re-?use (?:permitted|and dis)"
    r"|creative ?commons|under .{0,30}licen[cs]e|licensee|trading as|journal compilation"
    r"|public domain|government work|(?:may|can) (?:use|print)|abstract may be abridged"
    r"|no warranty|original published version|unless otherwise stated|their employer"
    r"|provided the original|database record|abstract from|^see:? http"
)
_IN_NAMES = "the|and|for|und|der|des|del|von|van|its|behalf|part|plc|ltd|inc"
_LOWER_WORD = re.compile(rf"(?<![\w./@(-])(?!(?:{_IN_NAMES})\b)[a-z]{{3,}}\b(?![./@]\w)")
_LONGEST_LAST = 200  # characters, of a last sentence that only its sign shows to be a notice


def find(text: str) -> Iterator[Span]:
    """Each notice, from its sign to the last sentence that is legal wording or names."""
    if not any(clue in text for clue in _CLUES):
        return
    at = 0
    while sign := _START.search(text, at):
        start = end = sign.start("first") if sign["first"] else sign.start()
        while (piece := _PIECE.match(text, end)) and _is_notice(piece, end == start):
            end = piece.end()
        if end > start:
            yield start, end
        at = max(end, sign.end())


def _is_notice(piece: re.Match[str], is_first: bool) -> bool:
    words, is_last = piece[0], piece.end() == len(piece.string)
    if is_first and is_last and len(words) < _LONGEST_LAST and re.match("©|Copyright", words):
        return True
    is_legal = _LEGAL.search(words.removeprefix("Published by") if is_first else words)
    return bool(is_legal) or not _LOWER_WORD.search(words)
