"""From texts to predictions, through any engine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from keras_sscls.core import console
from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.errors import SsclsError, listing, suggestion
from keras_sscls.core.explanations import Explanations
from keras_sscls.core.predictions import Prediction, is_unknown
from keras_sscls.data.readers.labels import key_of
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.inference import preparation
from keras_sscls.inference.abstention import NOVEL, Thresholds, drift_warnings
from keras_sscls.inference.attribution import attribute, labels_to_explain
from keras_sscls.inference.engines.engine import Engine
from keras_sscls.inference.preparation import Texts
from keras_sscls.inference.streaming import in_parts
from keras_sscls.registry.tasks import TASKS
from keras_sscls.runs.description import Description
from keras_sscls.tasks.task import by_document
from keras_sscls.tokenizers import coverage


class Reasons(NamedTuple):
    """What to give beside each prediction. `label` is the one whose attribution is wanted."""

    attention: bool = False
    attribution: bool = False
    label: str | None = None

    def checked(self, description: Description, name: object) -> Self:
        """With its label as the model spells it. `name` is what a message calls that model."""
        if self.attention:
            description.require_attention(name)
        if self.label is None or self.label in description.labels:
            return self
        typed, labels = str(self.label), description.labels
        if alike := [label for label in labels if key_of(label) == key_of(typed)]:
            return self._replace(label=alike[0])
        raise SsclsError(
            f"{name} has no label {typed!r}.{suggestion(typed, labels)} "
            f"Its labels are {listing(labels, 20)}."
        )


PLAIN = Reasons()


class Predictor:
    """What a `Classifier` and a `Client` share."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @property
    def description(self) -> Description:
        return self.engine.description

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of the probabilities."""
        return list(self.description.labels)

    @property
    def thresholds(self) -> dict[str, float] | None:
        """The probability from which a multi-label model gives each label."""
        return self.description.thresholds_by_label

    def predict(
        self, texts: Texts, *, min_confidence: float = 0.0, max_novelty: float = 1.0
    ) -> list[Any]:
        """Label texts, in order.

        For `sdla` an item is a document (running text, a list of sentences or a `Document`)
        and gives a list of `Prediction`. For the other models each text, or each sentence of
        a `Document`, gives one `Prediction`. A DataFrame is read as a table file is.

        Below `min_confidence` or above `max_novelty` a prediction has no label, and keeps its
        probabilities. Nor has one of a text with no known token. A multi-label model's `labels`
        lose each that is below `min_confidence`.
        """
        return self._answer(texts, PLAIN, Thresholds(min_confidence, max_novelty))

    def explain(
        self,
        texts: Texts,
        *,
        min_confidence: float = 0.0,
        max_novelty: float = 1.0,
        attribution: bool = False,
        label: str | None = None,
    ) -> list[Any]:
        """Like `predict`, with attention: an `Explanation`, or SDLA's `ContextExplanation`.

        With `attribution`, a `label`, or a model that has no attention, each is an `Attribution`
        instead: every word's effect on that label, or else on the predicted one.
        """
        attribution = attribution or label is not None or not self.description.attends
        reasons = Reasons(not attribution, attribution, label)
        return self._answer(texts, reasons, Thresholds(min_confidence, max_novelty))

    def embed(self, texts: Texts) -> np.ndarray:
        """The trained encoder's vector of each text, as a float32 array with a row a text.

        Rows have length 1, so their products are cosines; that of an empty text is 0. `sdla` too
        reads each text as one sentence, with no context.
        """
        parts = map(sentences_of, in_parts(preparation.lone_texts(texts, self.description)))
        found = [self.engine.embed(part) for part in parts if part]
        return np.concatenate(found) if found else self.engine.embed([""])[:0]

    def label_sentences(self, documents: Sequence[Document], reasons: Reasons = PLAIN) -> list[Any]:
        """A prediction for each sentence of documents that are ready, with no warning."""
        if not any(document.sentences for document in documents):
            return []
        outputs = self.engine.predict(documents, reasons.attention)
        predictions = TASKS[self.description.task].records(documents, outputs, reasons.attention)
        if reasons.attention and self.description.attention_beats_random is False:
            predictions = [replace(each, doubted=True) for each in predictions]
        if not reasons.attribution:
            return predictions
        labels = [labels_to_explain(each, reasons.label) for each in predictions]
        return attribute(self.engine, documents, predictions, labels)

    def _answer(self, texts: Texts, reasons: Reasons, thresholds: Thresholds) -> list[Any]:
        documents = preparation.prepare(texts, self.description)
        tally = Tally(self, reasons, thresholds)
        predictions = tally.label(documents)
        tally.warn()
        kind = list if reasons is PLAIN else Explanations
        if self.description.in_context:
            return kind(map(kind, by_document(predictions, documents)))
        return kind(predictions)


class Tally:
    """Labels an input part by part, and keeps what the user should hear of at its end."""

    def __init__(self, predictor: Predictor, reasons: Reasons, thresholds: Thresholds) -> None:
        thresholds.check(predictor.description, predictor.engine.name)
        self._reasons = reasons.checked(predictor.description, predictor.engine.name)
        self._predictor, self._thresholds = predictor, thresholds
        self.total = self.unsure = self.off_topic = self._unknown = self._cut = 0
        self._novel = self._with_novelty = self._html = 0
        self._sample: list[str] = []
        self._stride = 1

    def label(self, documents: Sequence[Document]) -> list[Prediction]:
        predictions = self._predictor.label_sentences(documents, self._reasons)
        self._unknown += sum(map(is_unknown, predictions))
        novel = [each.novelty > NOVEL for each in predictions if each.novelty is not None]
        self._novel, self._with_novelty = self._novel + sum(novel), self._with_novelty + len(novel)
        self._cut += sum(each.truncated for each in predictions)
        description = self._predictor.description
        self._html += preparation.count_html(sentences_of(documents), description)
        # Every so many texts of the whole input, whose length is not known yet.
        sampled = predictions[-self.total % self._stride :: self._stride]
        read = cleaned((each.text for each in sampled), description.clean_up)
        self._sample += [text[: coverage.CHARACTERS] for text in read]
        while len(self._sample) > coverage.SAMPLE:
            self._sample, self._stride = self._sample[::2], 2 * self._stride
        self.total += len(predictions)
        if self._thresholds.keep_all:
            return predictions
        self.unsure += sum(map(self._thresholds.is_unsure, predictions))
        self.off_topic += sum(map(self._thresholds.is_off_topic, predictions))
        return self._thresholds.apply(predictions)

    def warn(self) -> None:
        preparation.warn_of_cuts(self._cut, self.total, self._predictor.description)
        preparation.warn_of_html(self._html, self.total)
        preparation.warn_of_unknown(self._unknown, self.total)
        console.warn(*self._predictor.engine.coverage_warnings(self._sample))
        held_out = self._predictor.description.novelty_texts
        console.warn(*drift_warnings(self._novel, self._with_novelty, held_out))
