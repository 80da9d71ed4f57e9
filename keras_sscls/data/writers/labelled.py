"""The rows of `predict`'s inputs, each with its prediction."""

import itertools
from collections.abc import Collection, Hashable, Iterable, Sequence
from pathlib import Path

from keras_sscls.core import console
from keras_sscls.core.documents import Article, Row
from keras_sscls.core.explanations import Attribution
from keras_sscls.core.predictions import Prediction
from keras_sscls.data.corpus import Layout
from keras_sscls.data.writers.columns import FreeNames, add_columns, hidden_names
from keras_sscls.data.writers.table import Column, Table, labels_cell

# Our columns, as their name and type: no input's column can have such a key.
_INDEX, _TEXT = ("sentence_index", "int64"), ("sentence_text", "string")
_HEADING = ("heading", "string")
_LABEL, _CONFIDENCE = ("predicted_label", "string"), ("predicted_confidence", "float64")
_LABELS = ("predicted_labels", "string")
_ATTRIBUTION, _STRONGEST = ("predicted_attribution", "string"), 5  # words
_TRUNCATED, _NOVELTY = ("truncated", "bool"), ("novelty", "float64")
_ARTICLE = [(name, "int64" if name == "year" else "string") for name in ("id", *Article._fields)]


def gather(
    path: Path,
    layouts: Sequence[Layout],
    results: Iterable[tuple[Row, list[Prediction]]],
    multi_labels: Collection[str] = (),
    top_k: int | None = None,
    attribution: bool = False,
) -> Table:
    """A row that gave several sentences is repeated for each.

    `multi_labels` are a multi-label model's, each of which gets a column of its probability,
    unless the `top_k` get theirs. `attribution` adds a column of the words of most effect.
    """
    of_label = {x: (f"probability_{x}", "float64") for x in (() if top_k else multi_labels)}
    ranks = [
        key
        for rank in range(1, (top_k or 0) + 1)
        for key in ((f"predicted_top_{rank}", "string"), (f"probability_top_{rank}", "float64"))
    ]
    table = Table(path)
    aliases = add_columns(table, layouts)
    for row, predictions in results:
        own = {aliases.get(k, k): v for k, v in row.values.items()} if aliases else row.values
        if not predictions:
            table.append(own, row.hidden)
        for prediction in predictions:
            values: dict[Hashable, object] = {_LABEL: prediction.label}
            values[_TRUNCATED] = prediction.truncated
            if prediction.status != "empty":
                values[_CONFIDENCE] = prediction.confidence
                values |= {key: prediction.probabilities.get(x) for x, key in of_label.items()}
            if (given := prediction.labels) is not None and prediction.label:
                values[_LABELS] = labels_cell(given, multi_labels)
            if top_k and prediction.has_answer:
                values |= zip(ranks, itertools.chain(*prediction.top(top_k).items()), strict=False)
            if isinstance(prediction, Attribution):
                values[_ATTRIBUTION] = prediction.strongest(_STRONGEST)
            if prediction.novelty is not None:
                values[_NOVELTY] = prediction.novelty
            if len(predictions) > 1 or prediction.start is not None or prediction.article:
                values |= {_INDEX: prediction.index, _TEXT: prediction.text}
            if prediction.heading or prediction.article:
                values[_HEADING] = prediction.heading
            if prediction.article:
                values |= zip(_ARTICLE, (prediction.id, *prediction.article), strict=True)
            values.update(own)
            table.append(values, row.hidden)
    hidden = hidden_names(layouts)
    ours = [*[_LABELS] * bool(multi_labels), _LABEL, _CONFIDENCE, *of_label.values(), *ranks]
    _put_ours_last(table, [*ours, *[_ATTRIBUTION] * attribution])
    for key, column in table.columns.items():  # an article's fields may be copies of the input's
        name = key[0] if isinstance(key, tuple) and key in _ARTICLE else str(key)
        column.hidden = name.casefold() in hidden
    return table


def _put_ours_last(table: Table, answers: Sequence[tuple[str, str]]) -> None:
    """An input that was labelled before keeps its columns, and ours are numbered."""
    of_article = [key for key in _ARTICLE if table.columns.pop(key, None)]
    ours = [key for key in (_INDEX, _TEXT, _HEADING) if key in table.columns]
    ours += answers
    last = [_TRUNCATED, *[_NOVELTY] * (_NOVELTY in table.columns)]
    for key in (*ours, *last):
        table.columns.pop(key, None)
    # An input's own `truncated`, as tweets have, must not rename the label's column.
    free = FreeNames(table, [name for name, _ in ours])
    if free.suffix:
        label = free.of(_LABEL[0])
        console.warn(f"the input has columns named as ours, so the new label is {label}")
    for name, kind in of_article:  # an export has a title of its own, but another may lack one
        header = free.of(f"article_{name}") if name in free.taken else name
        table.columns[name, kind] = Column(header, kind)
    table.columns |= {key: Column(free.of(key[0]), key[1]) for key in (*ours, *last)}
