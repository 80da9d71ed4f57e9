"""The rows of `predict`'s inputs, each with its prediction."""

import itertools
from collections.abc import Collection, Hashable, Iterable, Sequence
from pathlib import Path

from keras_sscls.core import console
from keras_sscls.core.documents import Article, Row
from keras_sscls.core.explanations import Attribution
from keras_sscls.core.predictions import Prediction
from keras_sscls.data.corpus import Layout
from keras_sscls.data.writers.table import Column, Table, as_cell, suffixes

# Our columns, as their name and type: no input's column can have such a key.
_INDEX, _TEXT = ("sentence_index", "int64"), ("sentence_text", "string")
_HEADING = ("heading", "string")
_LABEL, _CONFIDENCE = ("predicted_label", "string"), ("predicted_confidence", "float64")
_LABELS, _SEPARATOR = ("predicted_labels", "string"), ";"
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
    hidden = {name.casefold() for layout in layouts for name in layout.hidden_columns}
    ours = [*[_LABELS] * bool(multi_labels), _LABEL, _CONFIDENCE, *of_label.values(), *ranks]
    _put_ours_last(table, [*ours, *[_ATTRIBUTION] * attribution])
    for key, column in table.columns.items():  # an article's fields may be copies of the input's
        name = key[0] if isinstance(key, tuple) and key in _ARTICLE else str(key)
        column.hidden = name.casefold() in hidden
    return table


def labels_cell(given: Sequence[str], labels: Iterable[str]) -> str:
    """`a; b`, or JSON if any of the model's `labels` has that separator."""
    can_join = not any(_SEPARATOR in label for label in labels)
    return f"{_SEPARATOR} ".join(given) if can_join else as_cell(list(given))


def add_columns(table: Table, layouts: Iterable[Layout]) -> dict[str, str]:
    """Returns the names that an earlier input has in another case, each with that name."""
    aliases: dict[str, str] = {}
    for layout in layouts:
        earlier = {str(key).casefold(): str(key) for key in table.columns.keys() - layout.columns}
        for name, header in layout.columns.items():
            if name not in table.columns and name.casefold() in earlier:
                aliases[name] = earlier.pop(name.casefold())
            own = Column(header, layout.types.get(name), class_names=layout.class_names.get(name))
            column = table.columns.setdefault(aliases.get(name, name), own)
            if column.arrow_type != own.arrow_type:
                column.arrow_type = None
            if column.class_names != own.class_names:
                column.class_names = None
    return aliases


def _put_ours_last(table: Table, answers: Sequence[tuple[str, str]]) -> None:
    """An input that was labelled before keeps its columns, and ours are numbered."""
    of_article = [key for key in _ARTICLE if table.columns.pop(key, None)]
    ours = [key for key in (_INDEX, _TEXT, _HEADING) if key in table.columns]
    ours += answers
    last = [_TRUNCATED, *[_NOVELTY] * (_NOVELTY in table.columns)]
    for key in (*ours, *last):
        table.columns.pop(key, None)
    taken = {str(key).casefold() for key in table.columns}
    suffix = next(s for s in suffixes() if taken.isdisjoint(f"{n}{s}".casefold() for n, _ in ours))
    if suffix:
        console.warn(
            f"the input has columns named as ours, so the new label is {_LABEL[0]}{suffix}"
        )

    def free(name: str) -> str:
        return next(
            name + s for s in itertools.chain([suffix], suffixes()) if name + s not in taken
        )

    for name, kind in of_article:  # an export has a title of its own, but another may lack one
        table.columns[name, kind] = Column(free(f"article_{name}") if name in taken else name, kind)
    table.columns |= {key: Column(key[0] + suffix, key[1]) for key in ours}
    # An input's own column of such a name, as tweets have, must not rename the label's.
    table.columns |= {key: Column(free(key[0]), key[1]) for key in last}
