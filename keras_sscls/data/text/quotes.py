"""A message without the earlier ones that it quotes, and without a signature that is marked off."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cache

_LONGEST_HEADER = 200  # characters of a line: the library's patterns are slow on longer ones
_LONGEST_SIGNATURE = 12  # lines

_QUOTED = re.compile(r">(?![\d=:]|>> )")  # and not Python's prompt, or ">5 days"
_MAY_QUOTE = re.compile(r"^(?:>|--)|[:\N{FULLWIDTH COLON}]", re.MULTILINE)
_FIELD = re.compile(r"[* ]*\w[\w ]{0,16}[:\N{FULLWIDTH COLON}]")
_OF_MAIL = re.compile(r"\w@\w|\d:\d\d")  # an address or a time
_RULE = re.compile(r"\s*(?:_{8,}|-{3,}[\w ]*-{3,})?\s*")
_MARKDOWN = re.compile(r"^#+ |`|\]\(|\*\*|https?://")
_REPLIES = re.compile(r"\s*(?:re|aw|sv|antw|res|odp|回复) ?[:\N{FULLWIDTH COLON}]", re.IGNORECASE)
_FORWARDS = re.compile(
    r"\A\s*(?:fwd?|wg|tr|rv|enc|转发) ?:|^[->\s]*(?:begin )?forwarded message",
    re.IGNORECASE | re.MULTILINE,
)


def without_quotes(text: str) -> str:
    """A forwarded message is kept, and so is a quote that has nothing beside it."""
    if "\n" not in text or not _MAY_QUOTE.search(text):
        return text
    lines = text.replace("\r\n", "\n").split("\n")
    own = lines[: _history_start(lines)]
    if _FORWARDS.search("\n".join(line[:_LONGEST_HEADER] for line in lines[: len(own) + 2])):
        return text
    own = _unquoted(own)
    own = own[: _signature_start(own)]
    return text if len(own) == len(lines) else "\n".join(own).strip() or text


def _history_start(lines: Sequence[str]) -> int:
    """The line from which an earlier message follows with no `>`, as Outlook writes it."""
    lines = [line[:_LONGEST_HEADER] for line in lines]
    for number, line in _prose(lines):
        if line[:1] != ">" and _opens_message(header := lines[number : number + 5]):
            while number and _RULE.fullmatch(lines[number - 1]):
                number -= 1
            # With nothing above it but its own subject, it is the message itself.
            is_pasted = number == 1 and any(each.endswith(f": {lines[0]}") for each in header)
            return len(lines) if is_pasted or not number else number
    return len(lines)


def _opens_message(lines: Sequence[str]) -> bool:
    """A form's `From:`, `To:` and `Date:` do not, nor does any sentence that ends in "wrote:"."""
    fields = list(itertools.takewhile(_FIELD.match, lines))
    if len(fields) > 2:
        is_mail = _is_mail(fields) if len(fields) > 3 else "@" in fields[0]
        return is_mail and _has_header(fields[:2]) and _has_header(fields[1:3])
    if lines[0].startswith("-----"):
        return _has_header(lines[:1])
    is_bare = not next(filter(str.strip, lines[1:]), ">").startswith(">")
    return is_bare and _introduces(lines[0]) and _is_mail(lines[:1]) and _has_header(lines[:1])


def _unquoted(lines: Sequence[str]) -> list[str]:
    """In Markdown, or after a colon, a quote is often the writer's own, such as an error message.

    So one goes only if it has an attribution, stands in a reply, or ends a plain text.
    """
    prose, is_reply = dict(_prose(lines)), bool(_REPLIES.match(lines[0]))
    is_plain = not any(_MARKDOWN.search(line) for line in lines if line[:1] != ">")
    last = max((n for n, line in enumerate(lines) if line.strip() and line[0] != ">"), default=0)
    kept: list[str] = []
    for is_quote, run in itertools.groupby(enumerate(lines), lambda pair: pair[1][:1] == ">"):
        numbers, own = zip(*run, strict=True)
        if is_quote and numbers[0] in prose and any(map(_QUOTED.match, own)):
            is_reply |= _take_attribution(kept) or _has_header([own[0][:_LONGEST_HEADER]])
            is_own = _introduces(next(filter(str.strip, reversed(kept)), ""))
            if is_reply or (is_plain and numbers[0] > last and not is_own):
                continue
        kept += own
    return kept


def _take_attribution(before: list[str]) -> bool:
    """Drop it from the end of these lines, and tell whether they had one."""
    end = next((n for n in range(len(before), 0, -1) if before[n - 1].strip()), 0)
    if not (end and _introduces(before[end - 1])):
        return False
    for start in (end - 1, max(end - 2, 0)):  # a long one is wrapped
        if _has_header([" ".join(before[start:end])[:_LONGEST_HEADER]]):
            del before[start:]
            return True
    if is_attribution := _is_mail(before[end - 1 : end]):  # in a language that the library lacks
        del before[end - 1 :]
    return is_attribution


def _signature_start(lines: Sequence[str]) -> int:
    """That of RFC 3676's `-- `, which loses its space in HTML. A log may have such lines too."""
    for number, line in _prose(lines):
        is_mark = line.rstrip() == "--" and 0 < number >= len(lines) - _LONGEST_SIGNATURE - 1
        if is_mark and not any(e[:2] == "--" for e in (lines[number - 1], *lines[number + 1 :])):
            return number
    return len(lines)


def _prose(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Those outside Markdown's code fences, numbered."""
    is_code = False
    for number, line in enumerate(lines):
        is_code ^= line.count("```") % 2 == 1
        if not is_code:
            yield number, line


def _introduces(line: str) -> bool:
    return line.rstrip().endswith((":", "\N{FULLWIDTH COLON}"))


def _is_mail(lines: Sequence[str]) -> bool:
    return any(map(_OF_MAIL.search, lines))


def _has_header(lines: Sequence[str]) -> bool:
    return bool(_headers().match("\n".join(lines).rstrip()))


@cache
def _headers() -> re.Pattern[str]:
    """What mail programs write above a quoted message, in all the library's languages."""
    from mailparser_reply.constants import MAIL_LANGUAGES
    from mailparser_reply.parser import EmailMessage

    return EmailMessage("", [name for name in MAIL_LANGUAGES if len(name) == 2]).HEADER_REGEX
