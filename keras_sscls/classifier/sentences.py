"""The classifier of the models that label each sentence alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from keras_sscls import formats
from keras_sscls.classifier.base import Classifier, Texts, items_of
from keras_sscls.documents import Document, labels_of, sentences_of
from keras_sscls.errors import SsclsError
from keras_sscls.inference.sentences import Results, run_model
from keras_sscls.predictions import Explanation, Prediction
from keras_sscls.tokenizer import Tokenized


class SentenceClassifier(Classifier):
    """A `darlm`, `arlm` or `pooled` run."""

    def predict(self, texts: Texts) -> list[Prediction]:
        """Label each text, or each sentence of each `Document`, in order."""
        documents = _documents(texts)
        if not sentences_of(documents):
            return []
        return self._predictions(documents, *self._read(documents))

    def explain(self, texts: Texts) -> list[Explanation]:
        """Like `predict`, with the attention over each text's tokens."""
        self._run.require_attention()
        documents = _documents(texts)
        sentences = sentences_of(documents)
        if not sentences:
            return []
        tokenized, results = self._read(documents)
        assert results.attention is not None
        offsets = self.tokenizer.offsets(sentences)
        pieces, unframed = self.tokenizer.vocabulary.pieces, self.tokenizer.unframed
        explanations = []
        for row, prediction in enumerate(self._predictions(documents, tokenized, results)):
            subnet, answers = (0, []) if prediction.status == "empty" else self._votes(results, row)
            explanations.append(
                Explanation(
                    **prediction.to_dict(),
                    tokens=[pieces[token] for token in unframed(tokenized.ids[row])],
                    offsets=offsets[row],
                    attention=unframed(results.attention[row]).tolist(),
                    subnet=subnet,
                    answers=answers,
                )
            )
        return explanations

    def _score(self, documents: Sequence[Document]) -> dict[str, Any]:
        return self._read(documents)[1].score(labels_of(documents), self.labels)

    def _read(self, documents: Sequence[Document]) -> tuple[Tokenized, Results]:
        tokenized = self.tokenize(documents)
        return tokenized, run_model(self.model, tokenized.ids)

    def _predictions(
        self, documents: Sequence[Document], tokenized: Tokenized, results: Results
    ) -> list[Prediction]:
        places = [(d, index) for d in documents for index in range(len(d.sentences))]
        return [
            self._prediction(*place, cut, None if self._is_empty(ids) else (int(p.argmax()), p))
            for place, ids, cut, p in zip(
                places, tokenized.ids, tokenized.truncated, results.probabilities, strict=True
            )
        ]

    def _votes(self, results: Results, row: int) -> tuple[int, list[tuple[str, float]]]:
        """The chosen subnet, and each subnet's answer if there are two."""
        if results.subnet is None or results.subnet_probabilities is None:
            return 1, []
        return int(results.subnet[row]), [self._best(p) for p in results.subnet_probabilities[row]]

    def _best(self, probabilities: np.ndarray) -> tuple[str, float]:
        return self.labels[int(probabilities.argmax())], float(probabilities.max())


def _documents(texts: Texts) -> list[Document]:
    items = items_of(texts)
    if any(isinstance(item, list | tuple) for item in items):
        raise SsclsError("this model labels lone sentences. Give a flat list of texts.")
    return formats.read(items, formats.ReadOptions(read_labels=False)).records
