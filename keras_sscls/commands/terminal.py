"""What `predict` shows on a terminal."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from keras_sscls.commands import output
from keras_sscls.core.explanations import ContextExplanation, Explanation
from keras_sscls.core.predictions import Prediction
from keras_sscls.data.writers.review import Review
from keras_sscls.plots.heatmap import heatmap_of

_TOP = 3  # the most attended words or sentences that a table shows
_PAGE = 1000  # rows of a table


def print_documents(rows: Iterable[Mapping[str, Any]], review: Review) -> None:
    lines = (
        (row["id"], label or f"({column})", row[column])
        for row in rows
        for label, column in review.columns().items()
        if row.get(column)
    )
    _print_pages(("document", "label", "text"), lines)


def _print_pages(
    headers: Sequence[str], rows: Iterator[Sequence[object]], numbers: Sequence[int] = ()
) -> None:
    while page := list(itertools.islice(rows, _PAGE)):
        output.print_table(headers, page, numbers)


def print_predictions(predictions: Iterable[Prediction], in_context: bool, attention: bool) -> None:
    columns: dict[str, Callable[[Any], object]] = {}
    if in_context:
        columns = {"document": lambda p: p.id, "sentence": lambda p: p.index + 1}
    columns |= {
        "label": lambda p: p.label or f"({p.status})",
        "confidence": lambda p: f"{p.confidence:.1%}",
        "text": lambda p: p.text,
    }
    if attention:
        columns["most attended"] = _top_sentences if in_context else _top_words
    rows = ([cell(prediction) for cell in columns.values()] for prediction in predictions)
    _print_pages(list(columns), rows, numbers=[1, 3] if in_context else [1])


def _top_words(explanation: Explanation) -> str:
    heatmap = heatmap_of(explanation)
    return _top(zip(heatmap.deciding_row.weights, heatmap.words, strict=True))


def _top_sentences(explanation: ContextExplanation) -> str:
    return _top((weight, f"#{index + 1}") for index, weight in explanation.nearby.items())


def _top(weighted: Iterable[tuple[float, str]]) -> str:
    top = sorted(weighted, reverse=True)[:_TOP]
    return ", ".join(f"{name} {weight:.0%}" for weight, name in top)
