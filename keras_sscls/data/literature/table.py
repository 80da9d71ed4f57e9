"""An export that is a table, with a row an article."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from keras_sscls.core import limits
from keras_sscls.core.documents import Article, Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.literature import articles, identifiers
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.readers import names, predicted
from keras_sscls.data.readers.cells import as_list, as_text, is_filled
from keras_sscls.data.readers.columns import id_in, names_label
from keras_sscls.data.readers.names import find_columns
from keras_sscls.data.readers.options import NO_COLUMN, ReadOptions
from keras_sscls.data.readers.source import Named, Source
from keras_sscls.data.text.splitting import Part

# Each from the likeliest. Those of two letters are Web of Science's and Ovid's.
_TITLE = ("title", "documenttitle", "articletitle", "itemtitle", "primarytitle", "ti")
_YEAR = ("year", "publicationyear", "pubyear", "publishedyear", "py", "yr", "publicationdate")
_DATE = ("dateofpublication", "date", "source", "so")
_DOI = ("doi", "itemdoi", "di", "do", "digitalobjectidentifier")
_PMID = ("pmid", "pubmedid", "medlinepmid", "pubmed", "pm")
_JOURNAL = ("journal", "journalbook", "journaltitle", "sourcetitle", "publicationtitle")
_LINK = re.compile(r".*(url|link)|extra|xl")


@dataclass(frozen=True)
class ArticleColumns:
    """The columns that may hold each thing, from the likeliest."""

    abstract: list[str]
    title: list[str]
    year: list[str]
    doi: list[str]
    pmid: list[str]
    links: list[str]


def choose(columns: Sequence[str], options: ReadOptions) -> ArticleColumns | None:
    """`None` if the table is no export, or if another of its columns is the text to read."""
    abstract, by_name = names.abstracts(columns), {names.plain(c): c for c in reversed(columns)}

    def named(*wanted: str) -> list[str]:
        return [by_name[name] for name in wanted if name in by_name]

    cites = bool(named(*_TITLE) and named(*_DOI, *_PMID, *_JOURNAL))
    if options.text_column:
        abstract = find_columns(abstract, options.text_column)
        is_export = len(abstract) == 1 and not options.label_column
    elif (
        find_columns(columns, options.remembered_text)
        or names.among(columns, names.OWN_TEXT if cites and abstract else names.MAIN_TEXT)
        or _has_a_row_a_sentence(columns)
        or predicted.sentence_columns(columns)
    ):
        is_export = False
    else:
        texts = {*names.among(columns, names.TEXT), *names.ending_in(columns, names.MAIN_TEXT)}
        has_other_use = names_label(columns, options) or texts - {*named(*_TITLE)}
        is_export = bool(abstract) or (cites and not has_other_use)
    if not is_export:
        return None
    links = [column for name, column in by_name.items() if _LINK.fullmatch(name)]
    return ArticleColumns(
        abstract, named(*_TITLE), named(*_YEAR, *_DATE), named(*_DOI), named(*_PMID), links
    )


def _has_a_row_a_sentence(columns: Sequence[str]) -> bool:
    plain = set(map(names.plain, columns))
    is_grouped = any(map(names.ORDER.fullmatch, plain)) or "abstractid" in plain
    return is_grouped and "abstracttext" in plain and plain.isdisjoint(_TITLE)


def to_documents(
    source: Source, columns: ArticleColumns, rows: Iterable[Named | Damaged]
) -> Iterator[Document]:
    options, all_columns = source.options, list(source.layout.columns)
    if options.label_column and options.read_labels:
        raise SsclsError(
            f"{source.name} holds abstracts, whose sentences take their labels from headings, so "
            f"drop --label-column.\nFor a label a whole abstract, give --text-column too."
        )
    own_id = find_columns(all_columns, [options.id_column or NO_COLUMN])
    if options.id_column not in (None, NO_COLUMN) and not own_id:
        raise SsclsError(f"{source.name} has no column {options.id_column!r}. Check --id-column.")
    last_id = find_columns(all_columns, ["id"])
    records = (
        row if isinstance(row, Damaged) else _record(source, row, columns, own_id, last_id)
        for row in rows
        if isinstance(row, Damaged) or any(map(is_filled, row[1].values()))
    )
    return articles.to_documents(source, records)


def _record(
    source: Source, row: Named, columns: ArticleColumns, own_id: list[str], last_id: list[str]
) -> Record | Damaged:
    """The row's id is in the column `own_id`; or else, with no PMID or DOI, in `last_id`."""
    place, values = row

    def cells(among: list[str]) -> Iterator[str]:
        return filter(None, (id_in(values, column) for column in among))

    abstract = values.get(columns.abstract[0]) if columns.abstract else None
    try:
        paragraphs = as_list(abstract)
        parts = [Part(as_text(each)) for each in ([abstract] if paragraphs is None else paragraphs)]
    except ValueError:
        return Damaged(place, "its abstract is no text")
    if sum(len(part.text) for part in parts) > limits.RECORD_CHARACTERS:
        raise source.too_long(place)
    accession = [id_in(values, "UI")] if "MEDLINE" in id_in(values, "DB") else []  # Ovid's
    article = Article(
        next(cells(columns.title), None),
        identifiers.year(cells(columns.year)),
        identifiers.doi(cells(columns.doi), cells(columns.links)),
        identifiers.pmid([*cells(columns.pmid), *accession], cells(columns.links)),
    )
    own = next(cells(own_id if article.pmid or article.doi else own_id + last_id), "")
    used = (*columns.abstract[:1], *columns.title[:1], *columns.doi[:1], *columns.pmid[:1])
    meta = {key: value for key, value in values.items() if key not in used}
    return Record(place, parts, article, own, values, meta)
