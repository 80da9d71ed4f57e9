"""PubMed's XML: articles and books, from a search, E-utilities or the baseline files.

Each record is parsed alone, so that an error in one spoils no other. No record sees the file's DTD,
so no entity is ever expanded, and nothing is fetched.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from keras_sscls.core import limits
from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, markup
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

Element = etree._Element

BLOCK_CHARACTERS = 250_000
_RECORD, _ROOT = "Pubmed(?:Book)?Article", "Pubmed(?:Book)?ArticleSet"
_START = re.compile(rf"<(?:{_ROOT}|{_RECORD})[\s/>]")
_TAG = re.compile(
    rf"<(?:(?P<closes>/?)(?:(?P<root>{_ROOT})|(?P<record>{_RECORD}))(?:\s[^<>]*)?(?<!/)>"
    r"|!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z))",
    re.DOTALL,
)
_DECLARED = re.compile(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"'](?!(?i:utf))([\w-]+)")
_PREFIX = re.compile(r"xmlns:([A-Za-z][\w.-]*)\s*=")
_POSITION = re.compile(r",? line \d+(, column \d+)?")
_NO_HEADING = ("UNLABELLED", "UNLABELED", "UNASSIGNED")


def _paths(*paths: str) -> Any:
    return etree.XPath("|".join(paths), smart_strings=False)


# No path reaches a reference or a comment on the article, which have ids of their own.
_PMID = _paths("*/PMID/text()")
_DOI = _paths("*/ArticleIdList/ArticleId[@IdType='doi']/text()")
_PUBLISHERS_DOI = _paths("*/Article/ELocationID[@EIdType='doi' and not(@ValidYN='N')]/text()")
_DATES = _paths(
    "*/Article/Journal/JournalIssue/PubDate/*/text()",
    "*/Article/ArticleDate/Year/text()",
    "*/Book/PubDate/*/text()",
)
_TITLES = _paths("*/Article/ArticleTitle", "*/ArticleTitle", "*/Article/VernacularTitle")
_BOOK_TITLE = _paths("*/Book/BookTitle")
_ABSTRACT = _paths("*/Article/Abstract/AbstractText", "*/Abstract/AbstractText")


def read(source: Source) -> Iterator[Document]:
    return articles.to_documents(source, _records(source))


def matches(source: Source) -> bool:
    start = source.first_bytes
    try:
        text = start.decode(_encoding_of(start), "replace")
    except LookupError:
        return False
    return text.lstrip().startswith("<") and bool(_START.search(text))


def _encoding_of(start: bytes) -> str:
    """The one that XML states: by a byte-order mark, or in its declaration, or else UTF-8."""
    declared = _DECLARED.match(start)
    return declared[1].decode() if declared else json.detect_encoding(start)


def _records(source: Source) -> Iterator[Record | Damaged]:
    source.stated_encoding = _encoding_of(source.first_bytes)
    prefixes = {"mml", "xlink", *_PREFIX.findall("".join(source.sample))} - {"xml", "xmlns"}
    outer = "<outer{}>".format("".join(f' xmlns:{name}="urn:{name}"' for name in prefixes))
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    for found in _Scanner(source).records():
        if isinstance(found, Damaged):
            yield found
            continue
        place, text = found
        try:
            yield _record(place, etree.fromstring(f"{outer}{text}</outer>".encode(), parser)[0])
        except etree.XMLSyntaxError as error:
            yield Damaged(place, _POSITION.sub("", error.msg).strip()[:120])


def _record(place: str, element: Element) -> Record:
    article = Article(
        next(filter(None, map(markup.text_of, _TITLES(element) or _BOOK_TITLE(element))), None),
        articles.find_year(_DATES(element)),
        articles.find_doi(_DOI(element) or _PUBLISHERS_DOI(element)),
        articles.find_pmid(_PMID(element)),
    )
    return Record(place, list(map(_part, _ABSTRACT(element))), article)


def _part(element: Element) -> Part:
    heading = element.get("Label", "").strip(" :")
    own = None if heading.upper() in _NO_HEADING else heading
    return Part(markup.text_of(element), own, element.get("NlmCategory", ""))


class _Scanner:
    """Finds each record's text, and holds little more than that."""

    def __init__(self, source: Source) -> None:
        self._source = source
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
                for tag in _TAG.finditer(self._buffer, resume):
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
