"""From an export's records to documents, whichever format held the records."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from keras_sscls.core.documents import Article, Document, Row
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.readers.source import Source
from keras_sscls.data.text import splitting
from keras_sscls.data.text.splitting import Part

_PLACEHOLDER = re.compile(
    r"(?i)\W*(?:no abstract(?: is)?(?: available| provided| found)?(?: for this \w+)?"
    r"|abstract (?:is )?(?:not |un)available|not available|n/?a|nan|null|none)?\W*"
)
_MOST_TOLD = 5  # records that a note names
_WAY_AGAIN = (
    'Export again with abstracts: from PubMed in the format "PubMed" (Save, or Send to: Citation '
    "manager) or as XML, since its CSV has none; from another database as RIS, with the abstract "
    "among the fields."
)


class Record(NamedTuple):
    """An article as its reader found it.

    Attributes:
        place: Where a user finds it.
        parts: Its abstract.
        article: Its title, year and ids.
        id: The id that its table gives it, which takes the place of the usual one.
        values, meta: Its table's row, and the cells of it that are read for nothing else.
    """

    place: str
    parts: Sequence[Part]
    article: Article
    id: str = ""
    values: Mapping[str, Any] = {}
    meta: Mapping[str, Any] = {}


class Damaged(NamedTuple):
    """A record that cannot be read."""

    place: str
    cause: str


class NoAbstractsError(SsclsError):
    """An export in which no record has an abstract."""


def to_documents(source: Source, records: Iterable[Record | Damaged]) -> Iterator[Document]:
    """A record with no abstract gives a document with no text."""
    source.layout.is_export = True
    return _documents(source, records)


def cut_off(source: Source, place: str, within: str = "this record") -> SsclsError:
    return source.error(place, f"the file is cut off within {within}. Download or export it again.")


def _documents(source: Source, records: Iterable[Record | Damaged]) -> Iterator[Document]:
    count = bare = 0
    first_bare: list[str] = []
    first_damaged: list[Damaged] = []
    for count, record in enumerate(records, start=1):
        if isinstance(record, Damaged):
            source.damaged.append(record.place)
            first_damaged += [record][: _MOST_TOLD - len(first_damaged)]
            continue
        document = _document(source, count, record)
        if not document.has_text:
            bare += 1
            first_bare += [record.place][: _MOST_TOLD - len(first_bare)]
        yield document
    if not count:
        raise NoAbstractsError(f"{source.name} has no records. Export it again.")
    if count == len(source.damaged):
        place, cause = first_damaged[0]
        raise source.error(place, f"no record can be read ({cause}). Export it again.")
    for place, cause in first_damaged:
        source.notes.append(f"{source.name}, {place}: skipped a damaged record ({cause})")
    if len(source.damaged) > len(first_damaged):
        source.note(f"skipped {len(source.damaged):,} damaged records in all")
    if bare == count - len(source.damaged):
        raise NoAbstractsError(
            f"{source.name} has {bare:,} record(s), and none has an abstract.\n{_WAY_AGAIN}"
            + (" To read a table's titles, pass --text-column." if source.layout.columns else "")
        )
    if bare:
        more = f" and {bare - len(first_bare):,} more" if bare > len(first_bare) else ""
        source.note(
            f"{bare:,} of {count:,} records have no abstract ({', '.join(first_bare)}{more})"
        )


def _document(source: Source, number: int, record: Record) -> Document:
    title, year, doi, pmid, *_ = record.article
    title = " ".join((title or "").split()) or None
    is_hidden = record.place in source.layout.hidden_rows
    document = Document(
        record.id or pmid or doi or f"{Path(source.name).name}#{number}",
        [""],
        meta=dict(record.meta),
        rows=(Row(number - 1, record.place, record.values, is_hidden),),
        article=Article(title, year, doi, pmid, source.name),
    )
    parts = [part for part in record.parts if part.text.strip()]
    if not parts or (len(parts) == 1 and _PLACEHOLDER.fullmatch(parts[0].text[:100])):
        return document
    try:
        document = splitting.split_abstract(document, parts, source.options.heading_table)
    except SsclsError as error:
        raise SsclsError(f"{source.name}: {error}") from error
    labels = splitting.heading_labels(document) if source.options.read_labels else None
    return replace(document, labels=labels) if labels else document
