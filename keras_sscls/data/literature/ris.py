"""RIS, as Scopus, Embase, Web of Science, EBSCO, Ovid, Zotero, EndNote and others write it."""

import itertools
import re
from collections.abc import Iterator

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, tagged
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.literature.tagged import Entry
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
_NAMES_PUBMED = re.compile(r"(?i)medline:|pubmed|pmid")
_CINAHL_PMID = re.compile(r"PMID: NLM(\d+)")
_GLUED = re.compile(r"(?<=\S)TY  - [A-Z]{3,}\s*$")
_OTHER_START = re.compile(r"\ufeff?(?:TY +|PMID ?)- ")
_SHORT_LINE = 40  # characters: a shorter one ends where its writer chose


def read(source: Source) -> Iterator[Document]:
    return articles.to_documents(source, _records(source))


def _records(source: Source) -> Iterator[Record | Damaged]:
    start = START.search("".join(source.sample))
    gap = start[1] if start else "  "  # the file's own, so that "CI - 0.5" in a text is no tag
    tag_pattern = re.compile(rf"\ufeff?([A-Z][A-Z0-9])(?:{gap} ?-(?: |$)|(?<=ER) *-?\s*$)")
    entry = None
    for number, tag, lines in tagged.fields(source, tag_pattern, "ER"):
        if tag == "TY" and entry:
            yield Damaged(entry.place, "it has no ER line")
            entry = None
        if tag != "ER":
            entry = entry or Entry(number)
            entry.add(tag, lines)
            if _GLUED.search(lines[-1][-20:]):  # a file that was cut off, and then another
                yield Damaged(entry.place, "it is cut off")
                entry = Entry(number + len(lines) - 1, {"TY": []})
            continue
        if entry:
            yield _record(entry)
            entry = None
        if other := next((n for n, line in enumerate(lines) if n and _OTHER_START.match(line)), 0):
            cause = "an export of another form starts here. Give each export as a file of its own."
            raise source.error(f"line {number + other}", cause)
    if entry and "TY" in entry.fields:
        raise articles.cut_off(source, entry.place, "this record, which has no ER line")


def _record(entry: Entry) -> Record:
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
    texts = _texts(entry, "AB") or _texts(entry, "N2")
    return Record(entry.place, list(map(Part, texts)), article)


def _texts(entry: Entry, tag: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_unwrapped, entry.fields.get(tag, ())))))


def _unwrapped(lines: list[str]) -> str:
    """A line's end is kept where it ends a paragraph or a heading, and not where text wraps."""
    if len(lines) == 1:
        return lines[0].strip()
    stripped = [line.strip() for line in lines]
    return "".join(
        line + ("\n" if len(line) < _SHORT_LINE or _stands_apart(following) else " ")
        for line, following in itertools.pairwise([*stripped, ""])
        if line
    ).strip()


def _stands_apart(line: str) -> bool:
    """Whether it is blank, or like a heading."""
    return not line or (len(line) < _SHORT_LINE and line[0].isupper() and line[-1] not in ".?!)")
