"""From an export's records to documents, whichever format held the records."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from keras_sscls.core.documents import Article, Document, Heading, Row
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.literature import markup
from keras_sscls.data.literature.lay_summaries import without_lay_summary
from keras_sscls.data.literature.translations import without_translations
from keras_sscls.data.readers.cells import Values, as_list, cell_text
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text import splitting
from keras_sscls.data.text.splitting import Part

_PMID = re.compile(
    r"(?i)\s*(?:(?:PMID|MEDLINE|PubMed(?: ID)?)[: ]+)?0*([1-9]\d{0,8})(?:\.0)?(?:\s*|[ ,].*)"
)
_LINKED_PMID = re.compile(
    r"(?i)(?:nlm[.-]nih[.-]gov[^/\s]*/(?:(?:pubmed/?)?\?term=|pubmed/|entrez/\S*list_uids=)?|\bid=(?:info:)?pmid[:/]"
    r"|[?&;]D=(?:med|mes[xz]|prem|ppez|pmnm)\w*&(?:[^\s&]*&){0,9}?(?:amp;)?AN="  # Ovid's MEDLINE
    r"|europepmc\.org/(?:abstract|article)/med/|\bPMID:? ?)([1-9]\d{0,8})\b(?![.-]\d)"
)
_DOI = r"10\.\d{4,9}(?:\.\d+)*(?:/|%2[fF])"
_OWN_DOI = re.compile(rf"(?i)\s*(?:doi:? ?|(?:https?://)?\S*?doi[.-]org[^/\s]*/)?({_DOI}\S+)")
_LINKED_DOI = re.compile(rf"(?i)(?:doi[.-]org[^/\s]*/|\bid=(?:info:)?doi[:/])({_DOI}[^\s&]+)")
_YEAR = re.compile(r"(?<!\d)(1[6-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
_PLACEHOLDER = re.compile(
    r"(?i)\W*(?:no abstract(?: is)?(?: available| provided| found)?(?: for this \w+)?"
    r"|abstract (?:is )?(?:not |un)available|not available|n/?a|nan|null|none)?\W*"
)
_MAX_LISTED = 5  # records that a note names
_HINT = (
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


def find_pmid(fields: Iterable[str], links: Iterable[str] = ()) -> str | None:
    """`fields` hold a PMID or nothing of use; `links` may name one among other things."""
    return _first(map(_PMID.fullmatch, fields)) or _first(map(_LINKED_PMID.search, links))


def find_doi(fields: Iterable[str], links: Iterable[str] = ()) -> str | None:
    doi = _first(map(_OWN_DOI.match, fields)) or _first(map(_LINKED_DOI.search, links))
    return doi and unquote(doi).rstrip(".,;")


def find_year(dates: Iterable[str]) -> int | None:
    year = _first(map(_YEAR.search, dates))
    return int(year) if year else None


def is_converted(values: Values) -> bool:
    """Whether a row is an article as `data convert` writes it."""
    return "sentences" in values and "abstract" in values and bool(as_list(values.get("headings")))


def restore(source: Source, document: Document) -> Document:
    """Put back what such a row says of the article. What an edit has outdated is left out."""
    values, meta, table = document.rows[0].values, document.meta, source.options.heading_table
    article = Article(
        cell_text(meta, "title") or None,
        find_year([cell_text(meta, "year")]),
        cell_text(meta, "doi") or None,
        cell_text(meta, "pmid") or None,
        cell_text(meta, "source_file") or source.name,
    )
    names = list(values["headings"])
    headings = [Heading(n, table.look_up(n) or None) if isinstance(n, str) else None for n in names]
    if len(headings) != len(document.sentences):
        headings = [None] * len(document.sentences)
    text, offsets = values["abstract"], _offsets(values, document.sentences)
    used = ("headings", "offsets", "abstract", *Article._fields)
    document = replace(
        document,
        meta={k: v for k, v in meta.items() if k not in used},
        rows=(document.rows[0]._replace(values={}),),
        offsets=offsets,
        text=text if isinstance(text, str) else None,
        headings=splitting.trusted(headings),
        article=article,
    )
    if source.options.read_labels and not document.labels:
        return replace(document, labels=splitting.heading_labels(document))
    return document


def cut_off(source: Source, place: str, within: str = "this record") -> SsclsError:
    return source.error(place, f"the file is cut off within {within}. Download or export it again.")


def _documents(source: Source, records: Iterable[Record | Damaged]) -> Iterator[Document]:
    count = empty = 0
    first_empty: list[str] = []
    first_damaged: list[Damaged] = []
    for count, record in enumerate(records, start=1):
        if isinstance(record, Damaged):
            source.damaged.append(record.place)
            first_damaged += [record][: _MAX_LISTED - len(first_damaged)]
            continue
        document = _document(source, count, record)
        if not document.has_text:
            empty += 1
            first_empty += [record.place][: _MAX_LISTED - len(first_empty)]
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
    if empty == count - len(source.damaged):
        raise NoAbstractsError(
            f"{source.name} has {empty:,} record(s), and none has an abstract.\n{_HINT}"
            + (" To read a table's titles, pass --text-column." if source.layout.columns else "")
        )
    if empty:
        more = f" and {empty - len(first_empty):,} more" if empty > len(first_empty) else ""
        source.note(
            f"{empty:,} of {count:,} records have no abstract ({', '.join(first_empty)}{more})"
        )


def _document(source: Source, number: int, record: Record) -> Document:
    title, year, doi, pmid, *_ = record.article
    title = " ".join(markup.plain_text(title or "").split()) or None
    is_hidden = record.place in source.layout.hidden_rows
    document = Document(
        record.id or pmid or doi or f"{Path(source.name).name}#{number}",
        [""],
        meta=dict(record.meta),
        rows=(Row(number - 1, record.place, record.values, is_hidden),),
        article=Article(title, year, doi, pmid, source.name),
    )
    table = source.options.heading_table
    plain = [each for part in record.parts for each in markup.plain_parts(part, table)]
    parts = [part for part in without_lay_summary(without_translations(plain)) if part.text.strip()]
    if not parts or (len(parts) == 1 and _PLACEHOLDER.fullmatch(parts[0].text[:100])):
        return document
    try:
        document = splitting.split_abstract(document, parts, table)
    except SsclsError as error:
        raise SsclsError(f"{source.name}: {error}") from error
    labels = splitting.heading_labels(document) if source.options.read_labels else None
    return replace(document, labels=labels) if labels else document


def _offsets(values: Values, sentences: list[str]) -> list[tuple[int, int]] | None:
    try:
        offsets = [(start, end) for start, end in values["offsets"]]
        return offsets if [values["abstract"][a:b] for a, b in offsets] == sentences else None
    except (KeyError, TypeError, ValueError):
        return None


def _first(matches: Iterable[re.Match[str] | None]) -> str | None:
    return next((match[1] for match in matches if match), None)
