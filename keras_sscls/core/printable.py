"""Users' text, made fit to be shown."""

import re

# Controls, line separators, what reorders the text after it, and what UTF-8 or XML cannot hold.
_HIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object, longest: int | None = None) -> str:
    """One line, with control characters as escapes (`\\x1b`), cut to `longest` characters."""
    shown = _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], str(text))
    return shown if longest is None or len(shown) <= longest else shown[: longest - 1] + "…"


def printable_lines(message: str) -> str:
    return "\n".join(map(printable, message.split("\n")))


def printable_json(text: str) -> str:
    """The same JSON, with what its encoder leaves raw as `\\u` escapes. Its own lines stay."""
    return _HIDDEN.sub(lambda found: "\n" if found[0] == "\n" else f"\\u{ord(found[0]):04x}", text)


def encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair (a cut emoji), which no UTF-8 output can."""
    return text.encode(errors="replace").decode()
