"""The records of an export in XML.

Each record is parsed alone, so that an error in one spoils no other. No record sees the file's DTD,
so no entity that it declares is ever expanded, and nothing is fetched.
"""

import json
import re
from collections.abc import Callable, Iterator
from html.entities import html5
from typing import NamedTuple

from lxml import etree

from keras_sscls.core import limits
from keras_sscls.core.documents import Document
from keras_sscls.data.literature import articles
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.literature.markup import Element
from keras_sscls.data.readers.opening import Source

ToRecord = Callable[[str, Element], Record | Damaged]  # of a place and the element there

BLOCK_CHARACTERS = 250_000
_DECLARED = re.compile(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"'](?!(?i:utf))([\w-]+)")
_PREFIX = re.compile(r"xmlns:([A-Za-z][\w.-]*)\s*=")
_POSITION = re.compile(r",? line \d+(, column \d+)?")
_NAMED_CHARACTER = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z]\w{1,31};)")


class Schema(NamedTuple):
    """A kind of XML.

    Attributes:
        root, record: Patterns of the names of its list of records, and of a record.
        sign: What shows it near a file's start.
        read_to: The end tag of a record's child, after which nothing is of use.
    """

    root: str
    record: str
    sign: re.Pattern[str]
    read_to: str = ""

    def matches(self, source: Source) -> bool:
        start = source.first_bytes
        try:
            text = start.decode(_encoding_of(start), "replace")
        except LookupError:
            return False
        return text.lstrip().startswith("<") and bool(self.sign.search(text))


def read(source: Source, schema: Schema, to_record: ToRecord) -> Iterator[Document]:
    return articles.to_documents(source, _records(source, schema, to_record))


def _encoding_of(start: bytes) -> str:
    """The one that XML states: by a byte-order mark, or in its declaration, or else UTF-8."""
    declared = _DECLARED.match(start)
    return declared[1].decode() if declared else json.detect_encoding(start)


def _records(source: Source, schema: Schema, to_record: ToRecord) -> Iterator[Record | Damaged]:
    source.stated_encoding = _encoding_of(source.first_bytes)
    prefixes = {"mml", "xlink", *_PREFIX.findall("".join(source.sample))} - {"xml", "xmlns"}
    outer = "<outer{}>".format("".join(f' xmlns:{name}="urn:{name}"' for name in prefixes))
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    for found in _Scanner(source, schema).records():
        if isinstance(found, Damaged):
            yield found
            continue
        place, text = found
        if schema.read_to and (end := text.find(schema.read_to)) >= 0:
            text = text[: end + len(schema.read_to)] + text[text.rindex("</") :]
        text = _NAMED_CHARACTER.sub(_numbered, text)
        try:
            yield to_record(place, etree.fromstring(f"{outer}{text}</outer>".encode(), parser)[0])
        except etree.XMLSyntaxError as error:
            yield Damaged(place, _POSITION.sub("", error.msg).strip()[:120])


def _numbered(name: re.Match[str]) -> str:
    """A standard name such as `&ndash;`, which the DTD would have defined, by its number."""
    return "".join(f"&#{ord(each)};" for each in html5.get(name[1], "")) or name[0]


class _Scanner:
    """Finds each record's text, and holds little more than that."""

    def __init__(self, source: Source, schema: Schema) -> None:
        self._source = source
        self._tag = re.compile(
            rf"<(?:(?P<closes>/?)(?:(?P<root>{schema.root})|(?P<record>{schema.record}))"
            r"(?:\s[^<>]*)?(?<!/)>|!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z))",
            re.DOTALL,
        )
        self._buffer = ""  # it starts with the open record, if there is one
        self._at = 0
        self._line = 1  # that of the buffer's `_at`
        self._open = ""  # the open record's place

    def records(self) -> Iterator[tuple[str, str] | Damaged]:
        number, in_root = 0, False
        for tag in self._tags():
            if tag["root"] and in_root and not tag["closes"]:  # a second file follows a cut one
                self._advance(tag.start())
                raise self._cut_off(number)
            if tag["record"] and tag["closes"] and self._open:
                yield self._open, self._buffer[self._at : tag.end()]
            elif self._open:
                yield Damaged(self._open, "it has no end tag")
            was_open, self._open = self._open, ""
            self._advance(tag.start())
            if tag["root"]:
                in_root = not tag["closes"]
            elif not (tag["closes"] and was_open):
                number += 1
                place = f"line {self._line} (record {number})"
                if tag["closes"]:
                    yield Damaged(place, "it has no start tag")
                else:
                    self._open = place
        if self._open or in_root:
            self._advance(len(self._buffer.rstrip()))
            raise self._cut_off(number)

    def _tags(self) -> Iterator[re.Match[str]]:
        """The tags that open or close a record or the root, outside comments and CDATA."""
        resume = 0
        with self._source.text() as text:
            while block := text.read(BLOCK_CHARACTERS):
                if not self._open:
                    self._advance(resume)
                self._buffer, resume = self._buffer[self._at :] + block, resume - self._at
                self._at = 0
                if len(self._buffer) > limits.RECORD_CHARACTERS + BLOCK_CHARACTERS:
                    raise self._source.too_long(self._open or f"line {self._line}")
                for tag in self._tag.finditer(self._buffer, resume):
                    if tag["closes"] is not None:
                        yield tag
                    elif tag.end() == len(self._buffer):  # a comment that may go on
                        resume = tag.start()
                        break
                    resume = tag.end()
                else:  # the block's last tag may be cut
                    last = self._buffer.rfind("<", resume)
                    resume = last if last >= 0 else len(self._buffer)

    def _advance(self, end: int) -> None:
        self._line += self._buffer.count("\n", self._at, end)
        self._at = max(self._at, end)

    def _cut_off(self, number: int) -> Exception:
        within = f"record {number}" if self._open else f"its list of records, after {number:,}"
        return articles.cut_off(self._source, f"line {self._line}", within)
