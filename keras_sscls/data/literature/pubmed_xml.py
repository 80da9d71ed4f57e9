"""PubMed's XML: articles and books, from a search, E-utilities or the baseline files."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, identifiers, xml_records
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.literature.xml_records import Element
from keras_sscls.data.readers.source import Source
from keras_sscls.data.text.splitting import Part

_RECORD, _ROOT = "Pubmed(?:Book)?Article", "Pubmed(?:Book)?ArticleSet"
_START = re.compile(rf"<(?:{_ROOT}|{_RECORD})[\s/>]")
_LAYOUT = re.compile(r"[ \t]*\n\s*")
_EXPONENT = re.compile(r"[-+\u2212\u2013]?\d")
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
    found = xml_records.read(source, _RECORD, _ROOT)
    return articles.to_documents(
        source, (each if isinstance(each, Damaged) else _record(*each) for each in found)
    )


def matches(source: Source) -> bool:
    start = source.first_bytes
    try:
        text = start.decode(xml_records.encoding_of(start), "replace")
    except LookupError:
        return False
    return text.lstrip().startswith("<") and bool(_START.search(text))


def _record(place: str, element: Element) -> Record:
    article = Article(
        next(filter(None, map(_text, _TITLES(element) or _BOOK_TITLE(element))), None),
        identifiers.year(_DATES(element)),
        identifiers.doi(_DOI(element) or _PUBLISHERS_DOI(element)),
        identifiers.pmid(_PMID(element)),
    )
    return Record(place, list(map(_part, _ABSTRACT(element))), article)


def _part(element: Element) -> Part:
    heading = element.get("Label", "").strip(" :")
    own = None if heading.upper() in _NO_HEADING else heading
    return Part(_text(element), own, element.get("NlmCategory", ""))


def _spell_out(element: Element) -> None:
    """Add the signs without which ten to the fifth would read as 105, and a half as 12."""
    etree.strip_elements(element, "{*}annotation", "{*}annotation-xml", with_tail=False)
    for power in element.iter("sup"):
        previous, parent = power.getprevious(), power.getparent()
        base = (parent.text if parent is not None else "") if previous is None else previous.tail
        if (base or "")[-1:].isdigit() and _EXPONENT.match(power.text or ""):
            power.text = f"^{power.text}"
    for pair in element.iter("{*}mfrac", "{*}msup"):
        is_fraction = pair.tag.endswith("mfrac")
        if len(pair) and (is_fraction or pair[0].tag.endswith("mn")):
            pair[0].tail = "/" if is_fraction else "^"


def _text(element: Element) -> str:
    """With that of its inline markup, and less the white space that only lays out the XML."""
    if len(element):
        _spell_out(element)
        for formula in element.iter("{*}math"):
            formula.text = "".join(filter(str.strip, map(str, formula.itertext())))
            del formula[:]
    text = "".join(map(str, element.itertext())).strip()
    return _LAYOUT.sub(" ", text) if "\n" in text else text
