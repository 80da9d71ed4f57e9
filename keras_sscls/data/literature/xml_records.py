"""The records of an XML file, each parsed alone, so that a fault in one spoils no other.

No record sees the file's DTD. So no entity is ever expanded, and nothing is fetched.
"""

import json
import re
from collections.abc import Iterator

from lxml import etree

from keras_sscls.core import limits
from keras_sscls.data.literature.articles import Damaged, cut_off
from keras_sscls.data.readers.source import Source

Element = etree._Element

_BLOCK = 250_000  # characters
_DECLARED = re.compile(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"'](?!(?i:utf))([\w-]+)")
_PREFIX = re.compile(r"xmlns:([A-Za-z][\w.-]*)\s*=")
_POSITION = re.compile(r",? line \d+(, column \d+)?")


def encoding_of(start: bytes) -> str:
    """The one that XML states: by a byte-order mark, or in its declaration, or else UTF-8."""
    declared = _DECLARED.match(start)
    return declared[1].decode() if declared else json.detect_encoding(start)


def read(source: Source, record: str, root: str) -> Iterator[tuple[str, Element] | Damaged]:
    """Each record with its place. `record` and `root` are patterns for the elements' names."""
    source.stated_encoding = encoding_of(source.first_bytes)
    prefixes = {"mml", "xlink", *_PREFIX.findall("".join(source.sample))} - {"xml", "xmlns"}
    outer = "<outer{}>".format("".join(f' xmlns:{name}="urn:{name}"' for name in prefixes))
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    for found in _Scanner(source, record, root).records():
        if isinstance(found, Damaged):
            yield found
            continue
        place, text = found
        try:
            yield place, etree.fromstring(f"{outer}{text}</outer>".encode(), parser)[0]
        except etree.XMLSyntaxError as error:
            yield Damaged(place, _POSITION.sub("", error.msg).strip()[:120])


class _Scanner:
    """Finds each record's text, and holds little more than that."""

    def __init__(self, source: Source, record: str, root: str) -> None:
        self._source = source
        self._mark = re.compile(
            rf"<(?:(?P<closes>/?)(?:(?P<root>{root})|(?P<record>{record}))(?:\s[^<>]*)?(?<!/)>"
            r"|!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z))",
            re.DOTALL,
        )
        self._buffer = ""  # it starts with the open record, if there is one
        self._at = 0
        self._line = 1  # that of the buffer's `_at`
        self._open = ""  # the open record's place

    def records(self) -> Iterator[tuple[str, str] | Damaged]:
        number, in_root = 0, False
        for mark in self._marks():
            if mark["root"] and in_root and not mark["closes"]:  # a second file follows a cut one
                self._advance(mark.start())
                raise self._cut_off(number)
            if mark["record"] and mark["closes"] and self._open:
                yield self._open, self._buffer[self._at : mark.end()]
            elif self._open:
                yield Damaged(self._open, "it has no end tag")
            was_open, self._open = self._open, ""
            self._advance(mark.start())
            if mark["root"]:
                in_root = not mark["closes"]
            elif not (mark["closes"] and was_open):
                number += 1
                place = f"line {self._line} (record {number})"
                if mark["closes"]:
                    yield Damaged(place, "it has no start tag")
                else:
                    self._open = place
        if self._open or in_root:
            self._advance(len(self._buffer.rstrip()))
            raise self._cut_off(number)

    def _marks(self) -> Iterator[re.Match[str]]:
        """The tags that open or close a record or the root, outside comments and CDATA."""
        resume = 0
        with self._source.text() as text:
            while block := text.read(_BLOCK):
                if not self._open:
                    self._advance(resume)
                self._buffer, resume = self._buffer[self._at :] + block, resume - self._at
                self._at = 0
                if len(self._buffer) > limits.RECORD_CHARACTERS + _BLOCK:
                    raise self._source.too_long(self._open or f"line {self._line}")
                for mark in self._mark.finditer(self._buffer, resume):
                    if mark["closes"] is not None:
                        yield mark
                    elif mark.end() == len(self._buffer):  # a comment that may go on
                        resume = mark.start()
                        break
                    resume = mark.end()
                else:  # the block's last tag may be cut
                    last = self._buffer.rfind("<", resume)
                    resume = last if last >= 0 else len(self._buffer)

    def _advance(self, end: int) -> None:
        self._line += self._buffer.count("\n", self._at, end)
        self._at = max(self._at, end)

    def _cut_off(self, number: int) -> Exception:
        within = f"record {number}" if self._open else f"its list of records, after {number:,}"
        return cut_off(self._source, f"line {self._line}", within)
