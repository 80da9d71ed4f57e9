"""MEDLINE text, which PubMed calls the "PubMed" format and saves as .txt or .nbib."""

import re
from collections.abc import Iterator

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, tagged
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.literature.tagged import Entry, Syntax
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

START = re.compile(r"^\ufeff?PMID ?- .*\n+[A-Z]{2,4} {0,2}- ", re.MULTILINE)

_SYNTAX = Syntax(
    re.compile(r"\ufeff?([A-Z][A-Z0-9]{1,3}) {0,2}-(?: |$)"),
    "PMID",
    closing="SO",
    unclosed="BTI",
    ends_at=lambda tag, lines: len(lines) if tag == "SO" and not lines[-1].strip() else None,
    glued=re.compile(r"(?<=\S)\ufeff?PMID- (\d+\s*)$"),
)


def read(source: Source) -> Iterator[Document]:
    return articles.to_documents(source, map(_record, tagged.entries(source, _SYNTAX)))


def _record(entry: Entry) -> Record | Damaged:
    pmid = articles.find_pmid(entry.values("PMID"))
    if not pmid and entry.fields.keys().isdisjoint(("TI", "BTI", "AB")):
        return Damaged(entry.place, "it has no PMID, title or abstract")
    dois = (value for value in entry.values("AID", "LID") if "[pii]" not in value)
    article = Article(
        entry.first("TI", "BTI", "TT"),
        articles.find_year(entry.values("DP", "DEP")),
        articles.find_doi(value.removesuffix("[doi]").replace(" ", "") for value in dois),
        pmid,
    )
    return Record(entry.place, list(map(Part, entry.values("AB"))), article)
