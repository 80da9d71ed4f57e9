"""From texts to predictions, through any engine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from keras_sscls.core import console
from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.explanations import Explanations
from keras_sscls.core.predictions import Prediction, is_unknown
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.inference import preparation
from keras_sscls.inference.abstention import NOVEL, Thresholds, drift_warnings
from keras_sscls.inference.engines.engine import Engine
from keras_sscls.inference.preparation import Texts
from keras_sscls.registry.tasks import TASKS
from keras_sscls.runs.description import Description
from keras_sscls.tasks.task import by_document
from keras_sscls.tokenizers import coverage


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
        return self._answer(texts, False, Thresholds(min_confidence, max_novelty))

    def explain(
        self, texts: Texts, *, min_confidence: float = 0.0, max_novelty: float = 1.0
    ) -> list[Any]:
        """Like `predict`, with attention: an `Explanation`, or SDLA's `ContextExplanation`."""
        self.description.require_attention(self.engine.name)
        return self._answer(texts, True, Thresholds(min_confidence, max_novelty))

    def label_sentences(self, documents: Sequence[Document], explain: bool = False) -> list[Any]:
        """A prediction for each sentence of documents that are ready, with no warning."""
        if not any(document.sentences for document in documents):
            return []
        outputs = self.engine.predict(documents, explain)
        predictions = TASKS[self.description.task].records(documents, outputs, explain)
        if explain and self.description.attention_beats_random is False:
            predictions = [replace(each, doubted=True) for each in predictions]
        return predictions

    def _answer(self, texts: Texts, explain: bool, thresholds: Thresholds) -> list[Any]:
        documents = preparation.prepare(texts, self.description)
        tally = Tally(self, explain, thresholds)
        predictions = tally.label(documents)
        tally.warn()
        kind = Explanations if explain else list
        if self.description.in_context:
            return kind(map(kind, by_document(predictions, documents)))
        return kind(predictions)


class Tally:
    """Labels an input part by part, and keeps what the user should hear of at its end."""

    def __init__(self, predictor: Predictor, explain: bool, thresholds: Thresholds) -> None:
        thresholds.check(predictor.description, predictor.engine.name)
        self._predictor, self._explain, self._thresholds = predictor, explain, thresholds
        self.total = self.unsure = self.off_topic = self._unknown = self._cut = 0
        self._novel = self._with_novelty = self._html = 0
        self._sample: list[str] = []
        self._stride = 1

    def label(self, documents: Sequence[Document]) -> list[Prediction]:
        predictions = self._predictor.label_sentences(documents, self._explain)
        self._unknown += sum(map(is_unknown, predictions))
        self.unsure += sum(map(self._thresholds.is_unsure, predictions))
        self.off_topic += sum(map(self._thresholds.is_off_topic, predictions))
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
        return self._thresholds.apply(predictions)

    def warn(self) -> None:
        preparation.warn_of_cuts(self._cut, self.total, self._predictor.description)
        preparation.warn_of_html(self._html, self.total)
        preparation.warn_of_unknown(self._unknown, self.total)
        console.warn(*self._predictor.engine.coverage_warnings(self._sample))
        held_out = self._predictor.description.novelty_texts
        console.warn(*drift_warnings(self._novel, self._with_novelty, held_out))
