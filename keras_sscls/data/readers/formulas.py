"""The apostrophe that keeps a spreadsheet from running a CSV file's text as a formula."""

import re

_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"  # in East Asian locales, the full-width ones too
_START = re.compile(rf"\s*{_SIGN}|[\t\r]")
_HARMLESS = re.compile(r"\s*[+-][\d.,]*([eE][+-]?\d+)?%?")  # a signed number, or a lone sign
# A file that is opened with another delimiter has other cells, and its quotes hold nothing in.
_BREAKS = {",": r"[;\t\r\n]", "\t": r"[;,\r\n]"}
_WITHIN = {own: re.compile(rf'({marks}[\s"]*)({_SIGN})?') for own, marks in _BREAKS.items()}
_ESCAPED = re.compile(rf"""([;,\t\r\n][\s"]*)(?:'(?={_SIGN}))?""")


def escape(text: str, delimiter: str) -> str:
    inert = _WITHIN[delimiter].sub(lambda m: f"{m[1]}'{m[2]}" if m[2] else m[0], text)
    return f"'{inert}" if _START.match(text) and not _HARMLESS.fullmatch(text) else inert


def unescape(text: str) -> str:
    if "'" not in text:
        return text
    text = _ESCAPED.sub(r"\1", text)
    return text[1:] if text[0] == "'" and _START.match(text, 1) else text
