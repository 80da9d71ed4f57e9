"""The results of `predict`: in a table file, on a terminal, or as JSON Lines."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from keras_sscls.commands import output
from keras_sscls.core.documents import Document
from keras_sscls.core.explanations import Attribution, ContextExplanation, Explanation
from keras_sscls.core.predictions import Prediction
from keras_sscls.data.corpus import Layout
from keras_sscls.data.writers import labelled, review
from keras_sscls.data.writers.review import Review
from keras_sscls.inference.predictor import Reasons
from keras_sscls.inference.streaming import Labelled
from keras_sscls.plots import wording
from keras_sscls.plots.heatmap import heatmap_of, without_attention
from keras_sscls.runs.description import Description

_TOP = 3  # the words or sentences that a table shows of an explanation
_PAGE = 1000  # rows of a table


def write_documents(
    documents: Iterable[tuple[Document, list[Prediction]]],
    out: Path | None,
    layouts: Sequence[Layout],
    columns: Review,
) -> None:
    rows = itertools.starmap(columns.row, documents)
    if out and output.is_table(out):
        output.write_table(review.gather(out, columns, layouts, documents))
    elif not out and sys.stdout.isatty():
        _print_documents(rows, columns)
    else:
        output.write_json_lines(rows, out, "documents")


def write_sentences(
    results: Iterable[Labelled],
    out: Path | None,
    layouts: Sequence[Layout],
    description: Description,
    reasons: Reasons,
    top_k: int | None,
) -> None:
    predictions = (prediction for _, own in results for prediction in own)
    if out and output.is_table(out):
        multi_labels = description.thresholds_by_label or ()
        table = labelled.gather(out, layouts, results, multi_labels, top_k, reasons.attribution)
        output.write_table(table)
    elif not out and sys.stdout.isatty():
        _print_sentences(predictions, description, reasons, top_k)
    else:
        lines = (
            each.to_dict() | {"probabilities": each.top(top_k)} if top_k else each.to_dict()
            for each in predictions
        )
        output.write_predictions(lines, out)


def with_labels(results: Iterable[Labelled], wanted: Sequence[str]) -> Iterator[Labelled]:
    for row, own in results:
        if kept := [each for each in own if any(label in wanted for label in each.given)]:
            yield row, kept


def _print_documents(rows: Iterable[Mapping[str, Any]], review: Review) -> None:
    lines = (
        (
            f"{row['id']}{' (unsure)' * (row.get(review.unsure) is True)}",
            label or f"({column})",
            row[column],
        )
        for row in rows
        for label, column in review.columns().items()
        if row.get(column)
    )
    _print_pages(("document", "label", "text"), lines)


def _print_sentences(
    predictions: Iterable[Prediction], description: Description, reasons: Reasons, top_k: int | None
) -> None:
    in_context = description.in_context
    columns: dict[str, Callable[[Any], object]] = {}
    if in_context:
        columns = {"document": lambda p: p.id, "sentence": lambda p: p.index + 1}
    if description.multi_label:
        columns["labels"] = lambda p: without_attention(p).title if p.label else f"({p.status})"
    else:
        columns["label"] = lambda p: p.label or f"({p.status})"
        columns["confidence"] = lambda p: f"{p.confidence:.1%}"
    if top_k:
        columns["likeliest"] = lambda p: _likeliest(p, top_k)
    if description.novelty_texts:
        columns["novelty"] = lambda p: "" if p.novelty is None else f"{p.novelty:.2f}"
    columns["text"] = lambda p: p.text
    if reasons.attention:
        attended: Any = _top_sentences if in_context else _top_words
        columns["most attended"] = lambda p: attended(p.explanation if reasons.attribution else p)
    if reasons.attribution:
        columns[f"effect on {reasons.label or 'the label'}"] = _strongest
    rows = ([cell(prediction) for cell in columns.values()] for prediction in predictions)
    numbers = [i for i, name in enumerate(columns) if name in ("sentence", "confidence", "novelty")]
    _print_pages(list(columns), rows, numbers)


def _print_pages(
    headers: Sequence[str], rows: Iterator[Sequence[object]], numbers: Sequence[int] = ()
) -> None:
    while page := list(itertools.islice(rows, _PAGE)):
        output.print_table(headers, page, numbers)


def _likeliest(prediction: Prediction, count: int) -> str:
    top = prediction.top(count).items() if prediction.has_answer else ()
    return ", ".join(itertools.starmap(wording.answer, top))


def _strongest(found: Attribution) -> str:
    """For SDLA, with the other sentence of most effect."""
    others = sorted((found.context or {}).items(), key=lambda pair: -abs(pair[1]))
    sentence = [f"sentence {index + 1} {effect:+.2f}" for index, effect in others[:1] if effect]
    return "; ".join(filter(None, [found.strongest(_TOP), *sentence]))


def _top_words(explanation: Explanation) -> str:
    heatmap = heatmap_of(explanation)
    return _top(zip(heatmap.deciding_row.weights, heatmap.words, strict=True))


def _top_sentences(explanation: ContextExplanation) -> str:
    return _top((weight, f"#{index + 1}") for index, weight in explanation.nearby.items())


def _top(weighted: Iterable[tuple[float, str]]) -> str:
    top = sorted(weighted, reverse=True)[:_TOP]
    return ", ".join(f"{name} {weight:.0%}" for weight, name in top)
