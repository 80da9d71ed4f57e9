"""Ovid's tagged text, which it calls Reprint/Medlars."""

import re
from collections.abc import Iterator

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, tagged
from keras_sscls.data.literature.articles import Record
from keras_sscls.data.literature.tagged import Entry, Syntax
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

START = re.compile(r"^\ufeff?(?:(VN) {1,2}- Ovid|<\d+\.? ?>\s*\n([A-Z]{2}) {1,2}- )", re.MULTILINE)

# Screening tools add tags of their own, in lower case.
_TAG = re.compile(r"\ufeff?([A-Z][A-Z0-9](?= {1,2}-)|[A-Za-z]\w{1,30}(?=  -)) +-(?: |$)")
_NUMBER = re.compile(r"\ufeff?<\d+\.? ?>\s*")
_ACCESSION = re.compile(r"[?&]AN=(\d+)")
_DATE = re.compile(r"[?&]date=(\d{4})")


def read(source: Source) -> Iterator[Document]:
    start = START.search("".join(source.sample))
    syntax = Syntax(
        _TAG, (start[1] or start[2]) if start else "VN", closing="XL", ends_at=_number_at
    )
    return articles.to_documents(source, map(_record, tagged.entries(source, syntax)))


def _number_at(_tag: str, lines: list[str]) -> int | None:
    return next((at for at, line in enumerate(lines) if at and _NUMBER.fullmatch(line)), None)


def _record(entry: Entry) -> Record:
    links = entry.values("XL")
    joined = " ".join(links)
    is_medline = "medline" in " ".join(entry.values("DB")).lower()
    accessions = [*entry.values("UI", "AN"), *_ACCESSION.findall(joined)] if is_medline else []
    article = Article(
        entry.first("TI"),
        articles.find_year(
            [*entry.values("YR", "DP"), *_DATE.findall(joined), *entry.values("SO")]
        ),
        articles.find_doi(entry.values("DO"), links),
        articles.find_pmid([*entry.values("PM"), *accessions], links),
    )
    return Record(entry.place, list(map(Part, entry.values("AB"))), article)
