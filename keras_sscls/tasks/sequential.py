"""Sequential sentence classification: a label for each sentence of a document, in context."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, labels_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import ContextExplanation
from keras_sscls.core.predictions import Prediction, label_of
from keras_sscls.data.corpus import Corpus
from keras_sscls.data.text.pico import ELEMENTS
from keras_sscls.tasks.task import Outputs, Task, as_list, by_document

Labels = Sequence[Sequence[str | None]]  # for each document, each sentence's, if it has one


class Sequential(Task):
    """An explanation takes the columns `nearby` and `nearby_window`."""

    in_context = True
    max_labels = limits.SDLA_LABELS

    def check(self, documents: Sequence[Document], corpus: Corpus, or_else: str) -> None:
        if any(len(document.sentences) > 1 for document in documents):
            return
        found = f" (no two rows share a {column})" if (column := corpus.layout.document) else ""
        if len({document.id for document in documents}) < len(documents):
            found = " (rows that share an `id` are joined only with --id-column id)"
        raise SsclsError(
            f"{corpus.name} has lone sentences{found}, and this model labels documents.\n"
            "Give each row its document's id in a `doc_id` column (or name yours with "
            f"--id-column), or {or_else}."
        )

    def scores(
        self, documents: Sequence[Document], outputs: Outputs, labels: Sequence[str]
    ) -> dict[str, Any]:
        scores = super().scores(documents, outputs, labels)
        predicted = by_document((label_of(i, labels) for i in outputs["label_id"]), documents)
        true = [labels_of([document]) for document in documents]
        overall, per_label = span_scores(true, predicted)
        for label, own in per_label.items():
            scores["per_label"][label] |= own
        return scores | overall | {"pk": mean_pk(true, predicted)}

    def predictions(self, documents: Sequence[Document], outputs: Outputs) -> list[Prediction]:
        found = super().predictions(documents, outputs)
        if "pico" not in outputs:
            return found
        return [
            replace(each, pico=dict(zip(ELEMENTS, own, strict=True)))
            for each, own in zip(found, as_list(outputs["pico"]), strict=True)
        ]

    def explanations(
        self, predictions: Sequence[Prediction], documents: Sequence[Document], outputs: Outputs
    ) -> list[ContextExplanation]:
        sizes = [len(document.sentences) for document in documents for _ in document.sentences]
        return [
            ContextExplanation(
                **vars(prediction),
                nearby=outputs["nearby"][row],
                nearby_window=outputs["nearby_window"][row],
                document_size=sizes[row],
                read_text=outputs["read_text"][row],
            )
            for row, prediction in enumerate(predictions)
        ]


def segments(labels: Sequence[str | None]) -> list[tuple[int, int, str | None]]:
    """The start, the exclusive end and the label of each longest run of one label."""
    runs = [(label, len(list(run))) for label, run in itertools.groupby(labels)]
    ends = itertools.accumulate(size for _, size in runs)
    return [(end - size, end, label) for end, (label, size) in zip(ends, runs, strict=True)]


def span_scores(
    truth: Labels, predicted: Labels
) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
    """The scores of all segments, and of each label's. Both ends and the label must match."""
    true, found = (
        {(number, *span) for number, labels in enumerate(side) for span in segments(labels)}
        for side in (truth, predicted)
    )
    hits, predictions, support = (
        Counter(label for _, _, _, label in spans if label is not None)
        for spans in (true & found, found, true)
    )
    per_label = {
        label: _rates(hits[label], predictions[label], support[label])
        | {"span_support": support[label]}
        for label in support | predictions
    }
    return _rates(hits.total(), predictions.total(), support.total()), per_label


def mean_pk(truth: Labels, predicted: Labels) -> float:
    return float(np.mean([_pk(*pair) for pair in zip(truth, predicted, strict=True)]))


def _pk(truth: Sequence[str | None], predicted: Sequence[str | None]) -> float:
    """Beeferman et al.'s (1999) error: how often only one side has a boundary in k sentences.

    k is half of the mean true segment, and the document's end counts as a boundary.
    """
    size = len(truth)
    k = round(size / (2 * len(segments(truth))))

    def has_boundary(labels: Sequence[str | None]) -> np.ndarray:
        ends = [end for _, end, _ in segments(labels)]
        passed = np.bincount(ends, minlength=size + 1).cumsum()
        return passed[k:] > passed[: size + 1 - k]

    return float((has_boundary(truth) != has_boundary(predicted)).mean())


def _rates(hits: int, predictions: int, support: int) -> dict[str, float]:
    return {
        "span_precision": hits / max(predictions, 1),
        "span_recall": hits / max(support, 1),
        "span_f1": 2 * hits / (predictions + support),
    }
