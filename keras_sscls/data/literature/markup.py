"""An abstract's HTML, JATS or MathML as plain text, whose tagged sections become parts."""

import re
from collections.abc import Iterator

from lxml import etree

from keras_sscls.data.text.heading_table import HeadingTable
from keras_sscls.data.text.markup import ENTITY, without_entities
from keras_sscls.data.text.splitting import Part

Element = etree._Element

_TITLES = ("title", "h1", "h2", "h3", "h4", "h5", "h6", "st")
_BLOCKS = (
    *("abstract", "abstracttext", "blockquote", "body", "br", "dd", "def-item", "div", "dt", "hr"),
    *("html", "li", "list", "list-item", "ol", "p", "para", "sec", "section", "simple-para"),
    *("table", "td", "th", "tr", "ul"),
)
_EMPHASIS = ("b", "bold", "strong", "i", "italic", "em", "u", "underline")
_OTHERS = (
    *("a", "alternatives", "annotation", "code", "email", "ext-link", "font", "formula", "img"),
    *("inf", "inline-formula", "inline-graphic", "it", "label", "math", "mfrac", "mi", "mn", "mo"),
    *("monospace", "mrow", "msub", "msup", "mtext", "named-content", "sc", "scp", "semantics"),
    *("small", "span", "styled-content", "sub", "sup", "tbody", "tex", "tex-math", "tt", "uri"),
    "xref",
)
_VOID = ("br", "hr", "img")
_UNSHOWN = ("annotation", "annotation-xml", "fig", "table-wrap", "object-id", "kwd-group")
_NAMES = "|".join((*_TITLES, *_BLOCKS, *_EMPHASIS, *_OTHERS))
# Any other word in angle brackets is text, unless it has a namespace's prefix.
_TAG = re.compile(
    rf"<(?P<closes>/?)(?:[a-z]\w{{0,9}}:(?P<prefixed>[a-z][\w-]*)|(?P<name>{_NAMES}))"
    r"""(?P<attributes>(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))*+)\s*(?P<empty>/?)>"""
    r"|<!--[^<>]*-->",
    re.IGNORECASE | re.ASCII,
)
_ESCAPED_TAG = re.compile(rf"(?i)&(?:amp;)?lt;/(?:\w+:)?(?:{_NAMES})&(?:amp;)?gt;")
_ESCAPED_TWICE = re.compile(f"&amp;(?={ENTITY[1:]})")
_LABEL = re.compile(r"""(?i)\blabel=["']([^"']+)""")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LAYOUT = re.compile(r"(?<![ \t])[ \t]*\n\s*")
_EXPONENT = re.compile(r"[-+\u2212\u2013]?\d")
_NO_HEADING = re.compile(r"(?i)\s*(?:structured )?(?:abstract|summary)\W*")
_MAX_DEPTH = 100  # of tags within tags


def plain_parts(part: Part, table: HeadingTable) -> list[Part]:
    """A part whose text may hold tags and entities, as parts that hold none."""
    if (tree := _tree(part.text)) is None:
        return [part._replace(text=_unescaped(part.text))]
    first, *rest = parts_of(tree, table) or [Part("")]
    return [first if first.heading else part._replace(text=first.text), *rest]


def plain_text(text: str) -> str:
    return _unescaped(text) if (tree := _tree(text)) is None else text_of(tree)


def text_of(element: Element) -> str:
    """With that of its inline markup, and less the white space that only lays out the XML."""
    if len(element):
        _spell_out(element)
    text = "".join(map(str, element.itertext())).strip()
    return _LAYOUT.sub(" ", text) if "\n" in text else text


def parts_of(element: Element, table: HeadingTable) -> list[Part]:
    """A part a paragraph. The first below a title has it as its heading."""
    _spell_out(element)
    parts: list[Part] = []
    heading = outer = text = ""
    for piece in (*_pieces(element), element):
        if isinstance(piece, str):
            text += piece
        elif _name(piece) in _EMPHASIS and piece is not element:
            text += _emphasized(piece, text, table)
        else:
            if text.strip():
                parts.append(Part(text.strip(), heading, outer if heading else ""))
                heading = ""
            text = ""
            if _name(piece) in _TITLES:
                title = text_of(piece).strip(" :.")
                heading = "" if not parts and _NO_HEADING.fullmatch(title) else title
                outer = _outer_title(piece)
    return parts


def _pieces(element: Element) -> Iterator[str | Element]:
    """Its text; its titles and emphases; and each block, where it starts and where it ends."""
    yield _LAYOUT.sub(" ", element.text or "")
    for child in element:
        name = _name(child)
        if name in _BLOCKS:
            yield from (child, *_pieces(child), child)
        elif name in _TITLES or (name in _EMPHASIS and not len(child)):
            yield child
        elif name != "label":  # the number of a section or of a list's item
            yield from _pieces(child)
        yield _LAYOUT.sub(" ", child.tail or "")


def _emphasized(element: Element, before: str, table: HeadingTable) -> str:
    """A heading that only its type sets apart gets a colon."""
    text, after = _LAYOUT.sub(" ", element.text or ""), (element.tail or "").lstrip()[:1]
    stands_apart = before.rstrip()[-1:] in ".?!)" and (not after or after.isalnum())
    name = text.strip(" .:")
    if stands_apart and not after.islower() and name and table.recognize(name) is not None:
        return f"{' ' if before[-1:].strip() else ''}{name}: "
    return text


def _outer_title(title: Element) -> str:
    """That of the section in which this title's section lies."""
    sections = list(title.iterancestors("{*}sec"))
    outer = sections[-1].find("{*}title") if sections[1:] else None
    return "" if outer is None else text_of(outer)


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _spell_out(element: Element) -> None:
    """Add the signs without which ten to the fifth would read as 105, and a half as 12."""
    etree.strip_elements(element, *(f"{{*}}{name}" for name in _UNSHOWN), with_tail=False)
    for power in element.iter("{*}sup"):
        previous, parent = power.getprevious(), power.getparent()
        if previous is None:
            base = "" if parent is None else parent.text
        else:
            base = previous.tail or previous.text
        if (base or "")[-1:].isdigit() and _EXPONENT.match(power.text or ""):
            power.text = f"^{power.text}"
    for pair in element.iter("{*}mfrac", "{*}msup"):
        is_fraction = _name(pair) == "mfrac"
        if len(pair) and (is_fraction or _name(pair[0]) == "mn"):
            pair[0].tail = "/" if is_fraction else "^"
    for formula in list(element.iter("{*}math")):
        formula.text = "".join(filter(str.strip, map(str, formula.itertext())))
        del formula[:]
        if (parent := formula.getparent()) is not None and _name(parent) == "alternatives":
            parent.text, parent[:] = formula.text, []


def _unescaped(text: str) -> str:
    return without_entities(_ESCAPED_TWICE.sub("&", text)) if "&" in text else text


def _tree(text: str) -> Element | None:
    """`None` for a text with no markup. A tag that nothing closes may be what the text is about."""
    if "&" in text and _ESCAPED_TAG.search(text):
        text = _unescaped(text)
    tags = list(_TAG.finditer(text)) if "<" in text else []
    if not any(_is_markup(tag) for tag in tags):
        return None
    builder, at = etree.TreeBuilder(), 0
    opened = [""]
    builder.start("div", {})
    for tag in tags:
        builder.data(_NOT_XML.sub(" ", _unescaped(text[at : tag.start()])))
        name, at = (tag["prefixed"] or tag["name"] or "span").lower(), tag.end()
        if not tag["closes"] and len(opened) < _MAX_DEPTH:
            builder.start(name, {})
            opened.append(name)
            if name == "abstracttext" and (label := _LABEL.search(tag["attributes"])):
                builder.start("title", {})
                builder.data(_NOT_XML.sub(" ", _unescaped(label[1])))
                builder.end("title")
        is_over = tag["closes"] is None or tag["closes"] or tag["empty"] or name in _VOID
        while is_over and name in opened:
            builder.end(last := opened.pop())
            is_over = last != name
    builder.data(_NOT_XML.sub(" ", _unescaped(text[at:])))
    for name in reversed(opened):
        builder.end(name or "div")
    return builder.close()


def _is_markup(tag: re.Match[str]) -> bool:
    starts_text = tag.start() == 0 and (tag["name"] or tag["prefixed"] or "").lower() in _BLOCKS
    return bool(tag["closes"] or tag["empty"] or starts_text or (tag["name"] or "").lower() == "br")
