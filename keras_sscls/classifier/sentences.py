"""The classifier of the models that label each sentence alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from keras_sscls.classifier.base import Classifier
from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.explanations import Explanation
from keras_sscls.core.predictions import Prediction, prediction_of, subnet_answers
from keras_sscls.inference.near_ties import run_quantized
from keras_sscls.inference.sentences import Results, run_model
from keras_sscls.layers.tokenizer import Tokenized


class SentenceClassifier(Classifier):
    """A `darlm`, `arlm` or `pooled` run."""

    def _predict(self, documents: Sequence[Document], explain: bool) -> list[Any]:
        if not (sentences := sentences_of(documents)):
            return []
        tokenized = self.tokenizer.encode(sentences)
        results = self._read(tokenized.ids)
        predictions = self._predictions(documents, tokenized, results)
        return self._explained(predictions, tokenized, results) if explain else predictions

    def _explained(
        self, predictions: Sequence[Prediction], tokenized: Tokenized, results: Results
    ) -> list[Explanation]:
        assert results.attention is not None
        offsets = self.tokenizer.offsets([prediction.text for prediction in predictions])
        pieces, unframed = self.tokenizer.vocabulary.pieces, self.tokenizer.unframed
        explanations = []
        for row, prediction in enumerate(predictions):
            subnet, answers = (0, []) if prediction.status == "empty" else self._votes(results, row)
            explanations.append(
                Explanation(
                    **vars(prediction),
                    tokens=[pieces[token] for token in unframed(tokenized.ids[row])],
                    offsets=offsets[row],
                    attention=unframed(results.attention[row]).tolist(),
                    subnet=subnet,
                    answers=answers,
                )
            )
        return explanations

    def _read_labelled(self, documents: Sequence[Document]) -> Results:
        return self._read(self.tokenizer.encode_labelled(documents, "texts"))

    def _read(self, ids: Sequence[np.ndarray]) -> Results:
        if self._quantized:
            results = run_quantized(self._quantized, self.model, ids, self.temperature)
        else:
            results = run_model(self.model, ids, temperature=self.temperature)
        return replace(results, unknown=self.tokenizer.all_unknown(ids))

    def _predictions(
        self, documents: Sequence[Document], tokenized: Tokenized, results: Results
    ) -> list[Prediction]:
        labels = self.labels
        places = [(d, index) for d in documents for index in range(len(d.sentences))]
        answers = [
            None if self._is_empty(ids) else (int(tag), row.tolist())
            for ids, tag, row in zip(
                tokenized.ids, results.tags, results.probabilities, strict=True
            )
        ]
        return [
            prediction_of(*place, labels, answer, cut)
            for place, answer, cut in zip(places, answers, tokenized.truncated, strict=True)
        ]

    def _votes(self, results: Results, row: int) -> tuple[int, list[tuple[str, float]]]:
        """The chosen subnet, and each subnet's answer if there are two."""
        if results.subnet is None or results.subnet_probabilities is None:
            return 1, []
        both = results.subnet_probabilities[row].tolist()
        return int(results.subnet[row]), subnet_answers(self.labels, both)
