"""Scopus's plain text: a citation with no tags, and then fields such as `ABSTRACT: text`."""

import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator

from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, tagged
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.literature.tagged import Entry, Syntax
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

_CITATION = r"\(\d{4}\) "
_LINK = r"https?://[^/\s]*scopus[^/\s]*/\S+\s*$"
START = re.compile(
    rf"^(?:AUTHOR FULL NAMES: |{_CITATION}.*\n+(?:DOI: .*\n+)?{_LINK})", re.MULTILINE
)

_IS_CITATION, _IS_LINK = re.compile(_CITATION).match, re.compile(_LINK).match
_SYNTAX = Syntax(
    # Those that stand before a title would otherwise count in the record above.
    re.compile(r"(?!AUTHOR FULL NAMES|EXPORT DATE)([A-Z][A-Z0-9 /&-]{2,36}):(?: |$)"),
    "TITLE",
    title="TITLE",
    abstract="ABSTRACT",
    closing="SOURCE",
    once=("ABSTRACT", "SOURCE"),
)
_HELD = 8  # lines, which reach from a link back to its title


def read(source: Source) -> Iterator[Document]:
    return articles.to_documents(source, _records(source))


def _records(source: Source) -> Iterator[Record | Damaged]:
    entry = None
    for entry in tagged.entries(source, _SYNTAX, _with_tags(source.lines())):
        yield _record(entry)
    if entry and any(map(str.strip, entry.fields.get("SOURCE", [[]])[-1][1:])):
        raise articles.cut_off(source, entry.place, "the record after this one")


def _with_tags(lines: Iterable[str]) -> Iterator[str]:
    """A title has no mark of its own: it stands above the citation, the DOI and Scopus's link."""
    held: deque[str] = deque()
    for line in lines:
        if _IS_LINK(line):
            line, is_cited = f"LINK: {line}", False
            for at in reversed(range(len(held))):
                if not is_cited and (is_cited := bool(_IS_CITATION(held[at]))):
                    held[at] = f"CITATION: {held[at]}"
                elif held[at].strip() and not held[at].startswith("DOI: "):
                    held[at] = f"TITLE: {held[at]}"
                    break
        held.append(line)
        if len(held) > _HELD:
            yield held.popleft()
    yield from held


def _record(entry: Entry) -> Record | Damaged:
    if "TITLE" not in entry.fields:
        return Damaged(entry.place, "it has no title and link")
    article = Article(
        entry.first("TITLE"),
        articles.find_year(entry.values("CITATION")),
        articles.find_doi(entry.values("DOI")),
        articles.find_pmid(entry.values("PUBMED ID")),
    )
    # The next record's authors may follow, after a blank line.
    lines = itertools.takewhile(str.strip, entry.fields.get("ABSTRACT", [[]])[0])
    return Record(entry.place, [Part(" ".join(map(str.strip, lines)))], article)
