"""A message without the earlier ones that it quotes, and without a signature that is marked off."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cache

_LONGEST_HEADER = 200  # characters of a line: the library's patterns are slow on longer ones
_LONGEST_SIGNATURE = 12  # lines
_COLON = "[:\N{FULLWIDTH COLON}]"

_MAY_QUOTE = re.compile(rf"^(?:>|--)|{_COLON}", re.MULTILINE)
_QUOTED = re.compile(r">(?![\d=:]|>> )")  # and not Python's prompt, or ">5 days"
_MARKDOWN = re.compile(r"^#+ |`|\]\(|\*\*")
_FIELD = re.compile(rf"[* ]*\w[\w ]{{0,16}}{_COLON}")
_OF_MAIL = re.compile(r"\w@\w|(?:\d{4}|\d[./]\d\d?[./]\d\d).*\d:\d\d")  # an address, or a moment
_RULE = re.compile(r"\s*(?:_{8,}|-{3,}[\w ]*-{3,})?\s*")
_TAGS = r"(?i)\s*(?:\[[^\]]*\]\s*)*"  # as [EXTERNAL]
_REPLY = re.compile(rf"{_TAGS}(?:re|r|aw|sv|antw|res|odp|回复|答复) ?{_COLON}")
_FORWARD = re.compile(rf"{_TAGS}(?:fwd?|wg|tr|rv|enc|i|vb|vs|vl|pd|doorst|转发) ?{_COLON}")
_FORWARDED = (
    "forwarded|weitergeleitet|réexpédié|transféré|reenviado|inoltrato|doorgestuurd|encaminhad"
)
_BANNER = re.compile(
    rf"(?i)---.*(?:{_FORWARDED}).*---|>? ?[\w -]{{0,20}}(?:{_FORWARDED})[\w -]{{0,12}}:$"
)


def without_quotes(text: str) -> str:
    """A forwarded message is kept, and so is a quote that has nothing but a subject beside it."""
    if "\n" not in text or not _MAY_QUOTE.search(text):
        return text
    lines = text.replace("\r\n", "\n").split("\n")
    heads = list(map(_head, lines))
    end = _history_start(heads)
    first_quote = next((number for number in range(end) if lines[number][:1] == ">"), end)
    if _FORWARD.match(heads[0]) or any(map(_BANNER.match, heads[: first_quote + 2])):
        return text
    own = _unquoted(lines[:end])
    own = own[: _signature_start(own)]
    rest = own[1:] if _REPLY.match(heads[0]) else own
    return "\n".join(own).strip() if len(own) < len(lines) and any(map(str.strip, rest)) else text


def _history_start(lines: Sequence[str]) -> int:
    """The line from which an earlier message follows with no `>`, as Outlook writes it."""
    for number, line in _prose(lines):
        header = list(filter(None, lines[number : number + 9]))
        is_ruled = number > 0 and lines[number - 1] and _RULE.fullmatch(lines[number - 1])
        if line[:1] not in ">" and _opens_message(header, bool(is_ruled or _REPLY.match(lines[0]))):
            while number and _RULE.fullmatch(lines[number - 1]):
                number -= 1
            # With nothing above it but its own subject, it is the message itself.
            is_pasted = number == 1 and any(each.endswith(f": {lines[0]}") for each in header)
            return len(lines) if is_pasted or not number else number
    return len(lines)


def _opens_message(lines: Sequence[str], is_likely: bool) -> bool:
    """A form may have three of a mail's fields too, and any sentence may end in "wrote:"."""
    fields = list(itertools.takewhile(_FIELD.match, lines))[: 3 if is_likely else 4]
    if len(fields) == (3 if is_likely else 4):
        return _is_mail(fields) and all(map(_has_header, itertools.pairwise(fields)))
    if lines[0].startswith("-----"):
        return _has_header(lines[:1])
    is_bare = len(lines) > 1 and not lines[1].startswith(">")
    return is_bare and _introduces(lines[0]) and _is_mail(lines[:1]) and _has_header(lines[:1])


def _unquoted(lines: Sequence[str]) -> list[str]:
    """In Markdown, or after a colon, a quote is often the writer's own, such as an error message.

    So one goes only if it has an attribution, stands in a reply, or ends a plain text, set apart.
    """
    prose, is_reply = dict(_prose(lines)), bool(_REPLY.match(_head(lines[0])))
    is_plain = not any(map(_MARKDOWN.search, lines))
    last = max((n for n, line in enumerate(lines) if line.strip() and line[0] != ">"), default=0)
    kept: list[str] = []
    for is_quote, run in itertools.groupby(enumerate(lines), lambda pair: pair[1][:1] == ">"):
        (first, *_), own = zip(*run, strict=True)
        if not (is_quote and first in prose and any(map(_QUOTED.match, own))):
            kept += own
            continue
        gap = []
        while kept and not kept[-1].strip():
            gap.append(kept.pop())
        is_reply |= _take_attribution(kept) or _has_header([_head(own[0])])
        is_last = is_plain and first > last and gap and not (kept and _introduces(kept[-1]))
        if not (is_reply or is_last):
            kept += [*gap, *own]
    return kept


def _take_attribution(before: list[str]) -> bool:
    """Drop it from the end of these lines, and tell whether they had one."""
    if not (before and _introduces(before[-1])):
        return False
    heads = list(map(_head, before[-2:]))
    # A long one is wrapped. One in a language that the library lacks is known by its contents.
    count = next(
        (n for n in (1, 2) if _has_header([" ".join(heads[-n:])])), int(_is_mail(heads[-1:]))
    )
    del before[len(before) - count :]
    return bool(count)


def _signature_start(lines: Sequence[str]) -> int:
    """That of RFC 3676's `-- `, which loses its space in HTML. A log or a rule may look so too."""
    for number, line in _prose(lines):
        if line.rstrip() == "--" and 0 < number >= len(lines) - _LONGEST_SIGNATURE - 1:
            below = [*filter(str.strip, lines[number + 1 :]), ""]
            is_rule = line == "--" and below[0].rstrip().endswith((".", "?", "!"))
            if not (is_rule or any(each[:2] == "--" for each in (lines[number - 1], *below))):
                return number
    return len(lines)


def _prose(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Those outside Markdown's code fences, numbered."""
    is_code = False
    for number, line in enumerate(lines):
        is_code ^= line.count("```") % 2 == 1
        if not is_code:
            yield number, line


def _head(line: str) -> str:
    return line[:_LONGEST_HEADER].replace("\N{NO-BREAK SPACE}", " ").rstrip()


def _introduces(line: str) -> bool:
    return line.rstrip().endswith((":", "\N{FULLWIDTH COLON}"))


def _is_mail(lines: Sequence[str]) -> bool:
    return any(map(_OF_MAIL.search, lines))


def _has_header(lines: Sequence[str]) -> bool:
    return bool(_headers().match("\n".join(lines)))


@cache
def _headers() -> re.Pattern[str]:
    """What mail programs write above a quoted message, in all the library's languages."""
    from mailparser_reply.constants import MAIL_LANGUAGES
    from mailparser_reply.parser import EmailMessage

    return EmailMessage("", [name for name in MAIL_LANGUAGES if len(name) == 2]).HEADER_REGEX
