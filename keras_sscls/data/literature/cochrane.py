"""The Cochrane Library's plain text, of reviews and of CENTRAL's trials."""

import re
from collections.abc import Iterator

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, tagged
from keras_sscls.data.literature.articles import Record
from keras_sscls.data.literature.tagged import Entry, Syntax
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

START = re.compile(r"^\ufeff?Record #\d+ of \d+\s*\n[A-Z]{2}: ", re.MULTILINE)

_SYNTAX = Syntax(
    re.compile(r"\ufeff?(?:(Record) #(?=\d+ of \d)|([A-Z]{2}|DOI):(?: |$))"),
    "Record",
    closing="US",
    glued=re.compile(r"(?<=\S)\ufeff?Record #(\d+ of \d+\s*)$"),
)
_COUNT = re.compile(r"(\d{1,9}) of (\d{1,9})")


def read(source: Source) -> Iterator[Document]:
    return articles.to_documents(source, _records(source))


def _records(source: Source) -> Iterator[Record]:
    entry = None
    for entry in tagged.entries(source, _SYNTAX):
        yield _record(entry)
    count = _COUNT.match(entry.first("Record") or "") if entry else None
    if entry and count and int(count[1]) < int(count[2]):
        raise articles.cut_off(source, entry.place, f"its list of records, at {count[0]}")


def _record(entry: Entry) -> Record:
    article = Article(
        entry.first("TI"),
        articles.find_year(entry.values("YR")),
        articles.find_doi(entry.values("DOI")),
        articles.find_pmid(entry.values("PM")),
    )
    return Record(entry.place, list(map(Part, entry.texts("AB"))), article)
