"""HTML as the text that it shows. `export/markup.py` does the same in a served graph.

The patterns are for both, so they keep to what Python's `re` and RE2 share.
"""

import html
import re
from collections.abc import Mapping
from html.entities import html5
from typing import NamedTuple

from lxml import etree

UNSHOWN = ("script", "style", "title", "template", "xml")
CELLS = ("td", "th")
BLOCKS = (
    *("address", "article", "aside", "blockquote", "br", "caption", "center", "dd"),
    *("details", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h[1-6]"),
    *("header", "hr", "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary"),
    *("table", "tr", "ul"),
)
_OTHERS = (
    *("a", "abbr", "b", "body", "code", "del", "em", "font", "head", "html", "i", "img", "ins"),
    *("mark", "meta", "o:p", "s", "small", "span", "strong", "sub", "sup", "tbody", "u"),
)
_NAME = f"(?:{'|'.join((*UNSHOWN, *CELLS, *BLOCKS, *_OTHERS))})"
_OPENING = rf"<{_NAME}(?:[ \t\r\n/][^<>]*)?>"
# A subject may stand on the line before.
_START = "\\A(?:[^\n`]*\n)?[ \t\r\n\N{BOM}]*"

OPENING, CLOSING, BREAK = f"(?i){_OPENING}", f"(?i)</{_NAME} ?>", "(?i)<(?:br ?/?|p)>"
STARTS_WITH_TAG = f"(?i){_START}{_OPENING}"
_PROLOGUE = r"(?:<\?xml[^<>]*>[ \t\r\n]*)?"
IS_PAGE = rf"(?i){_START}{_PROLOGUE}(?:<!doctype html|<(?:html|body)(?: [^<>]*)?>[ \t\r\n]*<)"
FENCE = "(?m)^ *```"
CODE = r"""`|(?:return|=>?) ?[("']{0,2} ?<[a-zA-Z]|\(["']<"""
CLOSES_BLOCK = f"(?i)</(?:{'|'.join((*CELLS, *BLOCKS, 'body', 'html'))}) ?>"
_ATTRIBUTE = r"""[ \t\r\n]+[a-z:-]+=(?:"[^"<]*"|'[^'<]*'|[^ \t\r\n<>"']+)"""
INLINE = f"(?i)</?(?:{'|'.join(_OTHERS)})(?:{_ATTRIBUTE})* ?/?>"
TAG_NAME = "[a-zA-Z][a-zA-Z0-9_:-]*"
ENTITY = "&(?:[a-zA-Z][a-zA-Z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"

_BLOCK, _SPACES = re.compile("|".join(BLOCKS)), re.compile("[ \t\r\n\f\xa0]+")
_NO_TAG = re.compile(rf"<(?![!?]|/?{TAG_NAME}[ \t\r\n\f/>])")  # as in <ann@example.com>
_HIDING = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_ATTRIBUTION = re.compile(r"(?:\w@\w|\d:\d\d)[^\n]{0,200}:$")  # "On 4 May, 09:15, Ann wrote:"


def without_markup(text: str) -> str:
    """What a text shows if it is HTML. Any other has its entities read, unless it holds code."""
    if is_html(text):
        if has_layout(text):
            return shown_text(text)
        return without_entities(re.sub(INLINE, "", re.sub(BREAK, "\n", text)))
    return text if "&" not in text or "`" in text else without_entities(text)


def without_entities(text: str) -> str:
    return re.sub(ENTITY, _character, text)


def is_html(text: str) -> bool:
    """It takes more than a lone tag. Markdown is not; and beside code, a tag must come first."""
    if "<" not in text:
        return False
    if re.search(IS_PAGE, text):
        return True
    is_closed = re.search(CLOSING, text) and re.search(OPENING, text)
    if not (is_closed or len(re.findall(BREAK, text)) > 1) or re.search(FENCE, text):
        return False
    return bool(re.search(STARTS_WITH_TAG, text) or not re.search(CODE, text))


def has_layout(page: str) -> bool:
    """Whether HTML is more than prose with some tags in it, whose lines and `<` are its own."""
    has_breaks = len(re.findall(BREAK, page)) > 1
    return bool(has_breaks or re.search(IS_PAGE, page) or re.search(CLOSES_BLOCK, page))


def shown_text(page: str) -> str:
    """A line for each block. Those of a quoted message start with `>`, as in plain mail."""
    page, end, rest = _NO_TAG.sub("&lt;", page.removeprefix("\N{BOM}")).rpartition(">")
    parser = etree.HTMLParser(target=_Shown(), encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(f"<body>{page}{end}{rest.replace('<', '&lt;')}".encode(errors="replace"))
    return str(parser.close())


def settled(shown: str) -> str:
    """What a page shows, escaped if a run's clean-up would take that for markup again."""
    return shown if without_markup(shown) == shown else escaped(shown)


def escaped(text: str) -> str:
    """What `without_markup` reads as this very text."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("`", "&#96;")


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if "#" in entity[0] else html5.get(entity[0][1:], entity[0])


class _Element(NamedTuple):
    is_hidden: bool = False
    is_quoted: bool = False
    keeps_lines: bool = False


class _Shown:
    """Takes the parser's events. A tree would end at its limit of depth, and at `</html>`."""

    def __init__(self) -> None:
        self._open = [_Element()]
        self._lines: list[str] = []
        self._line: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._part(tag)
        hides = (
            tag in UNSHOWN or "hidden" in attributes or _HIDING.search(attributes.get("style", ""))
        )
        cites = tag == "blockquote" and (
            attributes.get("type") == "cite"
            or "gmail_quote" in attributes.get("class", "")
            or _ATTRIBUTION.search("".join(self._lines[-1:])[-300:])
        )
        if cites and self._lines and not self._open[-1].is_quoted:
            self._lines.append("")  # set apart, as a quote in plain text is
        own = zip(self._open[-1], (hides, cites, tag == "pre"), strict=True)
        self._open.append(_Element(*map(any, own)))

    def end(self, tag: str) -> None:
        self._part(tag)
        self._open.pop()

    def data(self, text: str) -> None:
        if not self._open[-1].is_hidden:
            self._line.append(text)

    def close(self) -> str:
        self._part("br")
        return "\n".join(self._lines)

    def _part(self, tag: str) -> None:
        if tag in CELLS:
            self.data(" ")
        elif _BLOCK.fullmatch(tag):
            text, self._line, element = "".join(self._line), [], self._open[-1]
            for each in text.split("\n") if element.keeps_lines else [text]:
                if line := _SPACES.sub(" ", each).strip(" "):
                    self._lines.append(f"> {line}" if element.is_quoted else line)
