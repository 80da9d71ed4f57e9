"""Web of Science's plain text, which it also saves as .ciw for EndNote."""

import re
from collections.abc import Iterator

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, tagged
from keras_sscls.data.literature.articles import Record
from keras_sscls.data.literature.tagged import Entry, Syntax
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

START = re.compile(r"^\ufeff?(?:FN .*\n+VR \d|PT [A-Z] *\n+[A-Z][A-Z0-9] \S)", re.MULTILINE)

# FN, VR and EF belong to the file, and to no record.
_TAG = re.compile(r"\ufeff?(?!FN|VR|EF)([A-Z][A-Z0-9])(?: (?! - )|$)")
_SYNTAX = Syntax(_TAG, "PT", once=())


def read(source: Source) -> Iterator[Document]:
    return articles.to_documents(source, tagged.ended_records(source, _SYNTAX, _record))


def _record(entry: Entry) -> Record:
    accessions = (value for value in entry.values("UT") if value.startswith("MEDLINE:"))
    article = Article(
        entry.first("TI"),
        articles.find_year(entry.values("PY", "EY", "EA", "PD")),
        articles.find_doi(entry.values("DI")),
        articles.find_pmid([*entry.values("PM"), *accessions]),
    )
    return Record(entry.place, list(map(Part, entry.texts("AB"))), article)
