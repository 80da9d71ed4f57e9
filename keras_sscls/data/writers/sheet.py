"""The rows of `predict --by-document`, laid out for reading."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from keras_sscls.core.documents import Document
from keras_sscls.core.predictions import Prediction
from keras_sscls.data.corpus import Layout
from keras_sscls.data.writers.review import ARTICLE_FIELDS, INPUT_SUFFIX, Review
from keras_sscls.data.writers.table import Column, Table

_WRAPS = {"id": 14, "title": 36, "year": 8, "doi": 18, "duplicate_of": 15}
_SENTENCES, _BRIEF, _OTHER = 70, 14, 18  # characters


def gather(
    path: Path,
    review: Review,
    layouts: Sequence[Layout],
    results: Iterable[tuple[Document, list[Prediction]]],
) -> Table:
    """A document is hidden if any of its rows was, since its row holds them all."""
    table = Table(path)
    for document, predictions in results:
        table.append(review.row(document, predictions), any(row.hidden for row in document.rows))
    of_article = [name for name in ARTICLE_FIELDS if name in table.columns]
    ours = dict.fromkeys(review.columns().values(), _SENTENCES)
    ours |= dict.fromkeys([review.origin, review.truncated], _BRIEF)
    wraps = {name: _WRAPS.get(name, _OTHER) for name in ("id", *of_article)} | ours
    table.columns = {name: Column(name) for name in wraps} | table.columns
    hidden = {name.casefold() for layout in layouts for name in layout.hidden_columns}
    for name, column in table.columns.items():
        column.wrap = wraps.get(str(name), _OTHER)
        column.hidden = (
            name not in ours and str(name).removesuffix(INPUT_SUFFIX).casefold() in hidden
        )
    if joined := [layout for layout in layouts if layout.document]:
        table.columns["id"].hidden = any(each.document in each.hidden_columns for each in joined)
    return table
