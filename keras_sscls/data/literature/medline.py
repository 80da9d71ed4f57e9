"""MEDLINE text, which PubMed calls the "PubMed" format and saves as .txt or .nbib."""

import re
from collections.abc import Iterator

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, tagged
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.literature.tagged import Entry
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

START = re.compile(r"^\ufeff?PMID ?- .*\n+[A-Z]{2,4} {0,2}- ", re.MULTILINE)

_TAG = re.compile(r"\ufeff?([A-Z][A-Z0-9]{1,3}) {0,2}-(?: |$)")
_GLUED = re.compile(r"(?<=\S)\ufeff?PMID- (\d+\s*)$")


def read(source: Source) -> Iterator[Document]:
    entries = tagged.check_last(source, _entries(source), closing="SO", unless="BTI")
    return articles.to_documents(source, map(_record, entries))


def _entries(source: Source) -> Iterator[Entry]:
    entry, is_closed = None, False
    for number, tag, lines in tagged.fields(source, _TAG, "PMID"):
        if entry is None or tag == "PMID" or is_closed or (tag == "TI" and "TI" in entry.fields):
            if entry:
                yield entry
            entry = Entry(number)
        entry.add(tag, lines)
        is_closed = tag == "SO" and len(lines) > 1 and not lines[-1].strip()
        if "PMID- " in lines[-1] and (glued := _GLUED.search(lines[-1])):  # two files were joined
            lines[-1] = lines[-1][: glued.start()]
            yield entry
            entry = Entry(number + len(lines) - 1, {"PMID": [[glued[1]]]}, "PMID")
    if entry:
        yield entry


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
