"""What a model in this process and one in a server share."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from numbers import Real
from typing import Any

from keras_sscls.documents import Document
from keras_sscls.errors import SsclsError
from keras_sscls.explanations import Explanations
from keras_sscls.labelling import preparation
from keras_sscls.labelling.description import Description
from keras_sscls.labelling.preparation import Texts


class Predictor:
    """Labels text. A subclass describes its model, and says what that makes of documents."""

    _name: object  # what a message calls it

    @property
    def description(self) -> Description:
        raise NotImplementedError

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of the probabilities."""
        return list(self.description.labels)

    def predict(self, texts: Texts, *, min_confidence: float = 0.0) -> list[Any]:
        """Label texts, in order.

        For `sdla` an item is a document (running text, a list of sentences or a `Document`)
        and gives a list of `Prediction`. For the other models each text, or each sentence of
        a `Document`, gives one `Prediction`. A DataFrame is read as a table file is.

        Below `min_confidence` a prediction has no label, and keeps its probabilities.
        """
        return self._answer(texts, False, min_confidence)

    def explain(self, texts: Texts, *, min_confidence: float = 0.0) -> list[Any]:
        """Like `predict`, with attention: an `Explanation`, or SDLA's `ContextExplanation`."""
        self.description.require_attention(self._name)
        return self._answer(texts, True, min_confidence)

    def label_sentences(
        self, documents: Sequence[Document], explain: bool = False, min_confidence: float = 0.0
    ) -> list[Any]:
        """A prediction for each sentence of documents that are ready, with no warning."""
        check_min_confidence(min_confidence)
        predictions = self._predict(documents, explain)
        if explain and self.description.attention_beats_random is False:
            predictions = [replace(each, doubted=True) for each in predictions]
        return [
            replace(each, label=None, status="abstained")
            if each.status == "ok" and each.confidence < min_confidence
            else each
            for each in predictions
        ]

    def _predict(self, documents: Sequence[Document], explain: bool) -> list[Any]:
        """The model's own answer for each sentence."""
        raise NotImplementedError

    def _answer(self, texts: Texts, explain: bool, min_confidence: float) -> list[Any]:
        documents = preparation.prepare(texts, self.description)
        predictions = self.label_sentences(documents, explain, min_confidence)
        cut = sum(prediction.truncated for prediction in predictions)
        preparation.warn_of_cuts(cut, len(predictions), self.description.max_tokens)
        kind, left = Explanations if explain else list, iter(predictions)
        if not self.description.in_context:
            return kind(predictions)
        return kind(kind(islice(left, len(document.sentences))) for document in documents)


def check_min_confidence(value: float) -> None:
    if not (isinstance(value, Real) and 0 <= value <= 1):
        raise SsclsError(f"the least confidence is {value!r}. Give one from 0 to 1, such as 0.8.")
