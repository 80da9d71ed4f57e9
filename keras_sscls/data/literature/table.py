"""An export that is a table, with a row an article."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from keras_sscls.core import limits
from keras_sscls.core.documents import Article, Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.literature import articles
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.readers.cells import NamedRow, as_list, as_text, cell_text, is_filled
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.options import NO_COLUMN, ReadOptions
from keras_sscls.data.readers.tables import names
from keras_sscls.data.text.splitting import Part

# Each from the likeliest. Those of two letters are Web of Science's and Ovid's.
_TITLE = ("title", "documenttitle", "articletitle", "itemtitle", "primarytitle", "ti")
_YEAR = ("year", "publicationyear", "pubyear", "publishedyear", "py", "yr", "publicationdate")
_DATE = ("dateofpublication", "date", "source", "so")
_DOI = ("doi", "itemdoi", "di", "do", "digitalobjectidentifier")
_PMID = ("pmid", "pubmedid", "medlinepmid", "pubmed", "pm")
_JOURNAL = ("journal", "journalbook", "journaltitle", "sourcetitle", "publicationtitle")
_LINK = re.compile(r".*(url|link)|extra|xl")


class ArticleColumns(NamedTuple):
    """The columns that may hold each thing, from the likeliest."""

    abstract: list[str]
    title: list[str]
    year: list[str]
    doi: list[str]
    pmid: list[str]
    links: list[str]


def choose(columns: Sequence[str], options: ReadOptions) -> ArticleColumns | None:
    """`None` if the table is no export, or if another of its columns is the text to read."""
    abstract, title = names.abstracts(columns), names.ranked(columns, _TITLE)
    cites = bool(title and names.ranked(columns, (*_DOI, *_PMID, *_JOURNAL)))
    if options.text_column:
        abstract = names.find_all(abstract, options.text_column)
        is_export = len(abstract) == 1 and not options.label_column
    elif (
        names.find_all(columns, options.remembered_text)
        or names.among(columns, names.OWN_TEXT if cites and abstract else names.MAIN_TEXT)
        or _has_a_row_a_sentence(columns)
        or names.sentence_columns(columns)
    ):
        is_export = False
    else:
        texts = {*names.among(columns, names.TEXT), *names.ending_in(columns, names.MAIN_TEXT)}
        has_other_use = names.has_label(columns, options) or texts - {*title}
        is_export = bool(abstract) or (cites and not has_other_use)
    if not is_export:
        return None
    links = filter(_LINK.fullmatch, dict.fromkeys(map(names.normalize, reversed(columns))))
    others = (names.ranked(columns, each) for each in (_YEAR + _DATE, _DOI, _PMID, links))
    return ArticleColumns(abstract, title, *others)


def _has_a_row_a_sentence(columns: Sequence[str]) -> bool:
    normalized = set(map(names.normalize, columns))
    is_grouped = any(map(names.ORDER.fullmatch, normalized)) or "abstractid" in normalized
    return is_grouped and "abstracttext" in normalized and normalized.isdisjoint(_TITLE)


def to_documents(
    source: Source, columns: ArticleColumns, rows: Iterable[NamedRow | Damaged]
) -> Iterator[Document]:
    options, all_columns = source.options, list(source.layout.columns)
    if options.label_column and options.read_labels:
        raise SsclsError(
            f"{source.name} holds abstracts, whose sentences take their labels from headings, so "
            f"drop --label-column.\nFor a label a whole abstract, give --text-column too."
        )
    own_id = names.find_all(all_columns, [options.id_column or NO_COLUMN])
    if options.id_column not in (None, NO_COLUMN) and not own_id:
        raise SsclsError(f"{source.name} has no column {options.id_column!r}. Check --id-column.")
    last_id = names.find_all(all_columns, ["id"])
    records = (
        row if isinstance(row, Damaged) else _record(source, row, columns, own_id, last_id)
        for row in rows
        if isinstance(row, Damaged) or any(map(is_filled, row[1].values()))
    )
    return articles.to_documents(source, records)


def _record(
    source: Source, row: NamedRow, columns: ArticleColumns, own_id: list[str], last_id: list[str]
) -> Record | Damaged:
    """The row's id is in the column `own_id`; or else, with no PMID or DOI, in `last_id`."""
    place, values = row

    def cells(among: list[str]) -> Iterator[str]:
        return filter(None, (cell_text(values, column) for column in among))

    abstract = values.get(columns.abstract[0]) if columns.abstract else None
    try:
        paragraphs = as_list(abstract)
        parts = [Part(as_text(each)) for each in ([abstract] if paragraphs is None else paragraphs)]
    except ValueError:
        return Damaged(place, "its abstract is no text")
    if sum(len(part.text) for part in parts) > limits.RECORD_CHARACTERS:
        raise source.too_long(place)
    accession = [cell_text(values, "UI")] if "MEDLINE" in cell_text(values, "DB") else []  # Ovid's
    article = Article(
        next(cells(columns.title), None),
        articles.find_year(cells(columns.year)),
        articles.find_doi(cells(columns.doi), cells(columns.links)),
        articles.find_pmid([*cells(columns.pmid), *accession], cells(columns.links)),
    )
    own = next(cells(own_id if article.pmid or article.doi else own_id + last_id), "")
    used = (*columns.abstract[:1], *columns.title[:1], *columns.doi[:1], *columns.pmid[:1])
    meta = {key: value for key, value in values.items() if key not in used}
    return Record(place, parts, article, own, values, meta)
