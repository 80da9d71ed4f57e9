"""What a task owns. Its decoding is in its prediction graph, in `models/graph/`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, LabelSet, Truth, is_multi_label, labels_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.kinds import Kind
from keras_sscls.core.predictions import NO_LABEL, Prediction, label_of
from keras_sscls.data.corpus import Corpus
from keras_sscls.tasks.scores import label_scores

# What an engine gives: columns with a row a sentence. All have those of `ANSWER`. An empty
# sentence has `NO_LABEL` and zeros, and one with no known token `NO_LABEL` and equal probabilities.
Outputs = dict[str, Any]
ANSWER = ("label_names", "label_id", "confidence", "probabilities", "truncated")
LABEL_IDS = {"label_id": "label", "label_ids": "labels"}  # the columns of ids, and their fields


class Task(Kind):
    """What a label is. The methods here are those of one label for each sentence.

    Attributes:
        in_context: Whether a model reads whole documents, and not lone sentences.
        multi_label: Whether a sentence has any number of labels.
        max_labels: The most that it takes.
        metrics: The keys of its main scores.
        objective: The class that a training learns it by, as `module:Class`.
        model_arguments: What it adds to those of a model's class.
    """

    in_context: ClassVar[bool] = False
    multi_label: ClassVar[bool] = False
    max_labels: ClassVar[int] = limits.LABELS
    metrics: ClassVar[tuple[str, ...]] = ("accuracy", "macro_f1")
    objective: ClassVar[str] = "keras_sscls.training.objectives:SoftmaxObjective"
    model_arguments: ClassVar[Mapping[str, Any]] = {}

    def check(self, documents: Sequence[Document], corpus: Corpus, or_else: str) -> None:
        """Refuse data to train on that does not suit it. `or_else` ends the way out."""

    def check_labels(self, documents: Sequence[Document], name: str) -> None:
        """Refuse labels that it can neither learn nor score. `name` is that of their source."""
        if is_multi_label(documents):
            raise SsclsError(
                f"{name} is multi-label, and this model takes one label a sentence. "
                "Pass --several-labels first, skip or join; or keep, for each cell as one label."
            )

    def targets(self, truths: Sequence[Truth], labels: Sequence[str]) -> np.ndarray:
        """What a loss takes for each sentence: its label's id."""
        ids: dict[Truth, int] = {label: index for index, label in enumerate(labels)}
        return np.array([ids.get(truth, NO_LABEL) for truth in truths], "int32")

    def given(self, outputs: Outputs, labels: Sequence[str]) -> list[LabelSet]:
        """The labels that each sentence gets."""
        return [() if index == NO_LABEL else (labels[index],) for index in outputs["label_id"]]

    def probabilities(self, outputs: Outputs) -> np.ndarray:
        """Those that are scored [S, K]. An empty sentence has equal ones."""
        given = outputs["probabilities"]
        return np.where(given.any(axis=1, keepdims=True), given, 1 / given.shape[1])

    def mistake_confidence(self, targets: np.ndarray, outputs: Outputs) -> np.ndarray:
        """How sure it is of each sentence's mistake, where it made one."""
        return np.asarray(outputs["confidence"])

    def margins(self, outputs: Outputs) -> np.ndarray:
        """How far each sentence's probabilities are from giving another answer."""
        return np.asarray(np.diff(np.sort(outputs["probabilities"]))[:, -1])

    def scores(
        self, documents: Sequence[Document], outputs: Outputs, labels: Sequence[str]
    ) -> dict[str, Any]:
        """The fields of `evaluate --json`."""
        probabilities = self.probabilities(outputs)
        return label_scores(labels_of(documents), labels, probabilities, outputs["label_id"])

    def records(self, documents: Sequence[Document], outputs: Outputs, explain: bool) -> list[Any]:
        """A `Prediction` for each sentence, or else an explanation."""
        predictions = self.predictions(documents, outputs)
        return self.explanations(predictions, documents, outputs) if explain else predictions

    def predictions(self, documents: Sequence[Document], outputs: Outputs) -> list[Prediction]:
        sentences = [(d, index) for d in documents for index in range(len(d.sentences))]
        novelty = outputs.get("novelty", [None] * len(outputs["label_id"]))
        rows = zip(*[as_list(outputs[name]) for name in ANSWER], as_list(novelty), strict=True)
        return [_prediction(*own, *row) for own, row in zip(sentences, rows, strict=True)]

    def explanations(
        self, predictions: Sequence[Prediction], documents: Sequence[Document], outputs: Outputs
    ) -> list[Any]:
        raise NotImplementedError


def by_document(values: Iterable[Any], documents: Iterable[Document]) -> list[list[Any]]:
    """Group a value for each sentence."""
    left = iter(values)
    return [list(islice(left, len(document.sentences))) for document in documents]


def in_scope(truth: Iterable[LabelSet], labels: Sequence[str]) -> np.ndarray:
    """Whether each sentence is one that these labels are for: not one with only others."""
    known = set(labels)
    return np.array([not own or not known.isdisjoint(own) for own in truth], bool)


def as_list(column: Any) -> list[Any]:
    return column.tolist() if isinstance(column, np.ndarray) else column


def _prediction(
    document: Document,
    index: int,
    labels: Sequence[str],
    label_id: int,
    confidence: float,
    probabilities: Sequence[float],
    truncated: bool,
    novelty: float | None,
) -> Prediction:
    start, end = document.offsets[index] if document.offsets else (None, None)
    heading = document.headings[index] if document.headings else None
    return Prediction(
        document.id,
        index,
        document.sentences[index],
        label=label_of(label_id, labels),
        confidence=confidence,
        probabilities=dict(zip(labels, probabilities, strict=True)),
        status="ok" if label_id != NO_LABEL else "abstained" if any(probabilities) else "empty",
        truncated=truncated,
        novelty=novelty if any(probabilities) else None,
        start=start,
        end=end,
        heading=heading.text if heading else None,
        article=document.article,
    )
