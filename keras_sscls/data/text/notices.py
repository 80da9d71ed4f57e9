"""Finding publishers' copyright notices in an abstract."""

import re
from collections.abc import Iterator

from keras_sscls.data.text.sentences import Span

_YEAR = r"(?:19|20)\d\d\b"
_SIGN = r"(?:\(?[AÂ]?[©ⓒ]\)?|\([cC]\))"
_CLUES = (
    *("©", "ⓒ", "opyright", "COPYRIGHT", "(c)", "(C)", "Database Record", "[ABSTRACT FROM"),
    *("ights reserved", "ights Reserved", "Published ", "This is an "),
)
_START = re.compile(
    # At the start of a sentence:
    r"(?:^|(?<=[.?!])|(?<=[.?!][)\]\"\u201d]))\s*+(?P<first>"
    rf"(?:Crown )?(?i:copyright):? ?(?:{_SIGN}|{_YEAR}|Published |\(?[Bb]y (?:the )?[A-Z]"
    r"|of .{3,150} property of)"
    rf"|\(?[AÂ]?[©ⓒ](?!\)?[.,;])|\([cC]\) ?(?:{_YEAR}|The Author)"
    rf"|Published (?:by|on behalf of|{_YEAR}\.) "
    r"|This article is protected by copyright|All [Rr]ights [Rr]eserved(?!:)"
    r"|This is an [Oo]pen[- ][Aa]ccess article)"
    # Or anywhere:
    rf"|(?<![^\s)\]])(?P<midway>(?:Crown )?Copyright {_SIGN}|[©ⓒ] ?{_YEAR})"
    r"|\((?i:Psyc)\w{1,9} Database Record\b|\[ABSTRACT FROM [A-Z]+\]"
)
_SIGNED = re.compile(rf"(?:Crown )?(?:(?i:copyright):? ?{_SIGN}|[AÂ]?[©ⓒ]) ?(?:{_YEAR}|[A-Z])")
_SENTENCE = re.compile(r".{1,1000}?(?:(?<!\b[A-Z])\.[)\]]?(?=\s*[A-Z(©])|(?=\n)|$)\s*")
_LEGAL = re.compile(
    r"(?i)[©ⓒ]|copyright|rights? reserved|published (?:by|on behalf|under)|no commercial re-?use"
    r"|(?:for|rights and) permissions?\b|permission (?:to use|of the)|re-?use (?:permitted|and dis)"
    r"|creative ?commons|under .{0,30}licen[cs]e|licensee|trading as|journal compilation"
    r"|public domain|government work|unless otherwise stated|their employer"
    r"|provided the original|database record|abstract from|^see:? http"
)
# Wording that only a notice has, whatever else its sentence says.
_BOILERPLATE = re.compile(
    r"(?i)(?:content|abstract) may (?:not be copied|be abridged)|users may print, download"
    r"|no warranty is given|refer to the original published version|readers may use this article"
    r"|this is an open[- ]access article,? (?:distributed|under|licensed|published|free of)"
    r"|provided (?:that )?the original (?:work|author)|for permission to use \(where"
    r"|otherwise stated in the text of the article|no commercial (?:re-?)?use is permitted"
    r"|this (?:article|work) (?:is a|has been contributed to by) u\.?s\.? government"
    r"|copyright applies to all abstracts|including those for text and data mining"
)
_IN_NAMES = "the|and|for|und|der|des|del|von|van|its|behalf|part|plc|ltd|inc"
_LOWER_WORD = re.compile(rf"(?<![\w./@(-])(?!(?:{_IN_NAMES})\b)[a-z]{{3,}}\b(?![./@]\w)")
_LEGAL_WORD = re.compile(
    r"(?:access|all|article|author|available|commercial|compilation|contact|copyright|distributed"
    r"|distribution|domain|e?mail|employer|exclusive|government|https?|journal|licen[cs]e[de]?|open"
    r"|otherwise|permission|permitted|please|property|protected|public|published|reprint"
    r"|reserved|reuse|right|see|stated|term|their|this|trading|under|unless|use|with|work)s?"
)
_NARRATES = re.compile(r"\b(?:[Ww]e|[Oo]ur|was|were|had)\b")
_PUBLISHER = re.compile(
    r"(?i)copyright|rights reserved|publi[sc]|author|society|association|press\b"
    r"|elsevier|wiley|springer|informa\b|francis|karger|ieee"
)
_RESERVED = re.compile(r"All [Rr]ights [Rr]eserved\.|Published by ")
_AFTER_NAME = re.compile(r"(?<!\S)\S*[A-Z]\S*(?: v?[\d.]+)? $")  # SPSS 25
_IN_BRACKETS = re.compile(r"\([^()]*$")
_LIST_ITEM = re.compile(r"(?i)\([a-z]\)")
_OTHER_SHARE = 1 / 3  # of the words of a signed notice, since a name may be in lower case
_CONTEXT = 80  # characters before a sign
_LONGEST_ITEM = 1000  # characters


def find(text: str) -> Iterator[Span]:
    """Each notice, from its sign to the last sentence that is legal wording or names."""
    if not any(clue in text for clue in _CLUES):
        return
    at = 0
    while sign := _START.search(text, at):
        start = end = sign.start("first") if sign["first"] else sign.start()
        is_signed = bool(sign["first"] and _SIGNED.match(text, start))
        at = sign.end()
        if _is_in_sentence(sign, start):
            continue
        # The abstract itself follows a notice at the start, and may be about copyright.
        while (piece := _SENTENCE.match(text, end)) and _is_notice(
            piece[0], is_likely=is_signed if end == start else start > 0
        ):
            end = piece.end()
        if end > start:
            yield start, end
        at = max(at, end)


def _is_notice(words: str, is_likely: bool) -> bool:
    """Whether a sentence says nothing but legal wording and names."""
    lower = _LOWER_WORD.findall(words)
    if _NARRATES.search(words):
        return False
    if not lower or _BOILERPLATE.search(words):
        return True
    others = sum(not _LEGAL_WORD.fullmatch(word) for word in lower)
    return bool(_LEGAL.search(words)) and others <= is_likely * _OTHER_SHARE * len(words.split())


def _is_in_sentence(sign: re.Match[str], start: int) -> bool:
    """Whether the sign is a list's third item, or a product's mark."""
    text = sign.string
    before, piece = text[max(0, start - _CONTEXT) : start], _SENTENCE.match(text, start)
    if not piece or _RESERVED.match(text, piece.end()):
        return False
    words = piece[0]
    if words.startswith(("(c)", "(C)")):
        items = _LIST_ITEM.findall(text, max(0, start - _LONGEST_ITEM), start)
        return items[-1:] in (["(b)"], ["(B)"]) and not _PUBLISHER.search(words)
    if _IN_BRACKETS.search(before) and words.count(")") > words.count("("):
        return True
    has_holder = any(map(str.isalpha, words))
    is_mark = _AFTER_NAME.search(before) or not has_holder
    return bool(sign["midway"] and is_mark and not _PUBLISHER.search(words))
