"""RIS, as Scopus, Embase, Web of Science, EBSCO, Ovid, Zotero, EndNote and others write it."""

import re
from collections.abc import Iterator

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, tagged
from keras_sscls.data.literature.articles import Record
from keras_sscls.data.literature.tagged import Entry, Syntax
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

START = re.compile(
    r"^\ufeff?TY(  (?=- )| (?=- [A-Z]{3,7}\s*$))- .*\n+[A-Z][A-Z0-9] {1,2}-", re.MULTILINE
)

_LINKS = ("UR", "L1", "L2", "L3", "L4", "LK")
# The tag under which a database writes the PMID. Elsewhere each of these means something else.
_PMID_TAGS = (
    (re.compile(r"(?i)embase"), ("C5",)),
    (re.compile(r"(?i)scopus"), ("C2",)),
    (re.compile(r"(?i)ovid.*medline|medline.*ovid"), ("AN", "UI", "ID")),
    (re.compile(r"(?i)medline|pubmed|\bnlm\b|\b(?:cmedm|mdc|mnh)\b"), ("AN",)),
)
_NAMES_PUBMED = re.compile(r"(?i)medline:|pubmed|pmid|\d+ \[pmid\]")
_CINAHL_PMID = re.compile(r"PMID: NLM(\d+)")
_GLUED = re.compile(r"(?<=\S)TY  - ([A-Z]{3,})\s*$")


def read(source: Source) -> Iterator[Document]:
    start = START.search("".join(source.sample))
    gap = start[1] if start else "  "  # the file's own, so that "CI - 0.5" in a text is no tag
    tag = re.compile(rf"\ufeff?([A-Z][A-Z0-9])(?:{gap} ?-(?: |$)|(?<=ER) *-?\s*$)")
    syntax = Syntax(tag, "TY", once=(), glued=_GLUED)
    return articles.to_documents(source, tagged.ended_records(source, syntax, record))


def record(entry: Entry) -> Record:
    links = entry.values(*_LINKS)
    database = " ".join(entry.values("DB", "DP"))
    own_tags = next((tags for name, tags in _PMID_TAGS if name.search(database)), ())
    # ProQuest writes its own number first.
    pmids = [value.rpartition("; ")[2] for value in entry.values("PM", *own_tags)]
    pmids += filter(_NAMES_PUBMED.match, entry.values("AN", "N1", "U1", "C2", "C3"))
    pmids += _CINAHL_PMID.findall(" ".join(entry.values("N1")))
    article = Article(
        entry.first("TI", "T1", "CT", "BT", "ST"),
        articles.find_year(entry.values("PY", "Y1", "YR", "DA")),
        articles.find_doi(entry.values("DO", "DI", "L3", "M3"), links),
        articles.find_pmid(pmids, links),
    )
    texts = entry.texts("AB") or entry.texts("N2")
    return Record(entry.place, list(map(Part, texts)), article)
