"""An article as `data convert` writes it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from keras_sscls.core.documents import Article, Document, Heading
from keras_sscls.data.literature import identifiers
from keras_sscls.data.readers.cells import as_list
from keras_sscls.data.readers.columns import id_in
from keras_sscls.data.readers.source import Source
from keras_sscls.data.text import splitting

_FIELDS = ("headings", "offsets", "abstract")


def is_article(values: Mapping[str, Any]) -> bool:
    return "sentences" in values and "abstract" in values and bool(as_list(values.get("headings")))


def restore(source: Source, document: Document) -> Document:
    """Put back what its row says of the article. What an edit has outdated is left out."""
    values, meta, table = document.rows[0].values, document.meta, source.options.heading_table
    article = Article(
        id_in(meta, "title") or None,
        identifiers.year([id_in(meta, "year")]),
        id_in(meta, "doi") or None,
        id_in(meta, "pmid") or None,
        id_in(meta, "source_file") or source.name,
    )
    names = list(values["headings"])
    headings = [Heading(n, table.look_up(n) or None) if isinstance(n, str) else None for n in names]
    if len(headings) != len(document.sentences):
        headings = [None] * len(document.sentences)
    text, offsets = values["abstract"], _offsets(values, document.sentences)
    document = replace(
        document,
        meta={k: v for k, v in meta.items() if k not in (*_FIELDS, *Article._fields)},
        rows=(document.rows[0]._replace(values={}),),
        offsets=offsets,
        text=text if isinstance(text, str) else None,
        headings=splitting.trusted(headings),
        article=article,
    )
    if source.options.read_labels and not document.labels:
        return replace(document, labels=splitting.heading_labels(document))
    return document


def _offsets(values: Mapping[str, Any], sentences: list[str]) -> list[tuple[int, int]] | None:
    try:
        offsets = [(start, end) for start, end in values["offsets"]]
        return offsets if [values["abstract"][a:b] for a, b in offsets] == sentences else None
    except (KeyError, TypeError, ValueError):
        return None
