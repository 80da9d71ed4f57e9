"""JATS, the XML of PubMed Central and of publishers: one article, or a `pmc-articleset`."""

import re
from collections.abc import Iterator
from functools import partial

from lxml import etree

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, markup, xml_records
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.literature.markup import Element
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.heading_table import HeadingTable

SCHEMA = xml_records.Schema(
    "pmc-articleset",
    "article",
    re.compile(r"<(?:pmc-articleset|journal-meta|article-meta)[\s/>]"),
    read_to="</front>",
)

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# The values of `abstract-type` for what stands beside an abstract, and is none.
_ASIDE = re.compile(
    r"(?i)graphic|teaser|toc|highlight|key-?points|video|lay|plain|editor|precis|synopsis"
)


def read(source: Source) -> Iterator[Document]:
    return xml_records.read(source, SCHEMA, partial(_record, source.options.heading_table))


def _record(table: HeadingTable, place: str, element: Element) -> Record | Damaged:
    meta = element.find("{*}front/{*}article-meta")
    if meta is None:
        return Damaged(place, "it has no article-meta")

    def texts(path: str) -> list[str]:
        return [markup.text_of(each) for each in meta.iterfind(path)]

    for titles in meta.iterfind("{*}title-group"):
        etree.strip_elements(titles, "{*}xref", "{*}fn", with_tail=False)  # footnotes
    article = Article(
        next(iter(texts("{*}title-group/{*}article-title")), None),
        articles.find_year(texts("{*}pub-date/{*}year")),
        articles.find_doi(texts("{*}article-id[@pub-id-type='doi']")),
        articles.find_pmid(texts("{*}article-id[@pub-id-type='pmid']")),
    )
    abstracts = [
        each
        for each in meta.iterchildren("{*}abstract", "{*}trans-abstract")
        if not _ASIDE.search(each.get("abstract-type", ""))
    ]
    main = min(abstracts, key=partial(_rank, element.get(_LANGUAGE, "en")), default=None)
    return Record(place, [] if main is None else markup.parts_of(main, table), article)


def _rank(language: str, abstract: Element) -> tuple[bool, bool]:
    """English comes first, and then an abstract of no special type."""
    is_english = abstract.get(_LANGUAGE, language).lower().startswith("en")
    return not is_english, "abstract-type" in abstract.attrib
