"""PubMed's XML of articles and books, and MEDLINE's of citations, which it replaced in 2017."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, markup, xml_records
from keras_sscls.data.literature.articles import Record
from keras_sscls.data.literature.markup import Element
from keras_sscls.data.literature.xml_records import Schema
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

_ARTICLE, _CITATION = "Pubmed(?:Book)?Article", "MedlineCitation"
SCHEMA = Schema(f"{_ARTICLE}Set", _ARTICLE, re.compile(rf"<{_ARTICLE}(?:Set)?[\s/>]"))
CITATIONS = Schema(f"{_CITATION}Set", _CITATION, re.compile(rf"<{_CITATION}(?:Set)?[\s/>]"))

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
    return xml_records.read(source, SCHEMA, _record)


def read_citations(source: Source) -> Iterator[Document]:
    """A citation lies in its parent as it does in a `PubmedArticle`."""
    return xml_records.read(source, CITATIONS, lambda place, own: _record(place, own.getparent()))


def _record(place: str, element: Any) -> Record:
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
