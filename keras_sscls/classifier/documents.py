"""The classifier of SDLA, which labels each sentence in its document."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from keras_sscls.classifier.base import Classifier
from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.explanations import ContextExplanation
from keras_sscls.core.predictions import Prediction, prediction_of
from keras_sscls.inference import preparation
from keras_sscls.inference.documents import DocumentResults, SentenceEncoder, run_documents
from keras_sscls.inference.windows import ranges_of


class DocumentClassifier(Classifier):
    """An `sdla` run."""

    @cached_property
    def _encode(self) -> SentenceEncoder:
        return SentenceEncoder(self._quantized or self.model)

    def _read_labelled(self, documents: Sequence[Document]) -> DocumentResults:
        preparation.warn_of_lone_sentences(documents)
        ids = self.tokenizer.encode_labelled(documents, "texts")
        return self._read(ids, [len(d.sentences) for d in documents])

    def _read(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> DocumentResults:
        vectors, window = self._encode(ids), self.config.document_window
        results = run_documents(self.model, vectors, ranges_of(sizes), window, self.temperature)
        return replace(results, unknown=self.tokenizer.all_unknown(ids))

    def _predict(self, documents: Sequence[Document], explain: bool) -> list[Any]:
        if not documents:
            return []
        tokenized = self.tokenizer.encode(sentences_of(documents))
        ranges = ranges_of([len(document.sentences) for document in documents])
        # An empty sentence is left out, so that it changes nothing for its neighbours.
        filled = [[i for i in own if not self._is_empty(tokenized.ids[i])] for own in ranges]
        kept = [index for own in filled for index in own]
        results = self._read([tokenized.ids[i] for i in kept], [len(own) for own in filled])
        row_of = {index: row for row, index in enumerate(kept)}
        tags, probabilities = results.tags.tolist(), results.probabilities.tolist()
        labels = self.labels

        def label(document: Document, own: range, index: int) -> Prediction:
            row = row_of.get(index)
            answer = None if row is None else (tags[row], probabilities[row])
            truncated = tokenized.truncated[index]
            prediction = prediction_of(document, index - own.start, labels, answer, truncated)
            if not explain:
                return prediction
            nearby: dict[int, float] = {}
            window: dict[int, float] = {}
            if row is not None:
                attention = results.attention[row]
                nearby, window = attention.by([kept[r] - own.start for r in attention.sentences])
            return ContextExplanation(
                **vars(prediction), nearby=nearby, nearby_window=window, document_size=len(own)
            )

        return [label(d, own, i) for d, own in zip(documents, ranges, strict=True) for i in own]
