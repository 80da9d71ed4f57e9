"""Running SDLA in three stages: each sentence once, each window, then each whole document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np

from keras_sscls import scores, segmentation
from keras_sscls.batches import windows as windowing
from keras_sscls.batches.windows import Window
from keras_sscls.inference.sentences import run_batches, token_model
from keras_sscls.models import SDLA

_WINDOW_SENTENCES = 4096  # padded sentences in a batch of windows
_CRF_SENTENCES = 65_536  # and in a batch of whole documents


@dataclass(frozen=True)
class DocumentResults:
    """SDLA's outputs for the S sentences of some documents, in their order.

    Attributes:
        documents: The indices of each document's sentences.
        tags: Viterbi's label ids [S].
        probabilities: The marginals [S, K].
        attention: For each sentence, the sentences of its window and its weight on each.
            Empty for a model with no attention.
    """

    documents: Sequence[range]
    tags: np.ndarray
    probabilities: np.ndarray
    attention: list[tuple[range, np.ndarray]]

    def score(self, truth: Sequence[str], labels: Sequence[str]) -> dict[str, Any]:
        result = scores.label_scores(truth, labels, self.probabilities, self.tags)
        true = [[truth[index] for index in document] for document in self.documents]
        predicted = [[labels[self.tags[index]] for index in d] for d in self.documents]
        overall, per_label = segmentation.span_scores(true, predicted)
        for label, own in per_label.items():
            result["per_label"][label] |= own
        return result | overall | {"pk": segmentation.mean_pk(true, predicted)}


class SentenceEncoder:
    """Gives each sentence's vector [S, D]. It keeps what it compiled, for the next call."""

    def __init__(self, model: SDLA) -> None:
        self._encode, self._encoder = model.encode, model.encoder
        self._compiled = token_model(model.encode, model.encoder.packs)

    def __call__(self, sequences: Sequence[np.ndarray]) -> np.ndarray:
        vectors = np.zeros((len(sequences), self._encoder.width), "float32")
        packs = self._encoder.packs
        for batch, outputs in run_batches(self._encode, self._compiled, sequences, packs):
            vectors[batch.members] = outputs[: len(batch.members)]
        return vectors


def run_documents(
    model: SDLA, vectors: np.ndarray, documents: Sequence[range], window_size: int
) -> DocumentResults:
    """Label documents of any length from their sentences' vectors."""
    emissions = np.zeros((len(vectors), model.crf.num_tags), "float32")
    attention: dict[int, tuple[range, np.ndarray]] = {}
    places = windowing.places_of(documents)
    windows = [w for d in documents for w in windowing.overlapping_windows(d, window_size)]
    for group, shape in _like_sizes(windows, _WINDOW_SENTENCES):
        _, outputs = model.contextualize(
            windowing.spread(group, shape, vectors),
            windowing.mask_of(group, shape),
            windowing.spread(group, shape, places),
        )
        arrays = keras.tree.map_structure(keras.ops.convert_to_numpy, outputs)
        for row, window in enumerate(group):
            for index in window.kept:
                own = row, index - window.read.start
                emissions[index] = arrays["emissions"][own]
                if "attention" in arrays:
                    attention[index] = window.read, arrays["attention"][own][: len(window.read)]

    tags, probabilities = np.zeros(len(vectors), int), np.zeros_like(emissions)
    for group, shape in _like_sizes([Window(d, d, d) for d in documents if d], _CRF_SENTENCES):
        mask, indices = windowing.mask_of(group, shape), windowing.indices_of(group)
        stitched = windowing.spread(group, shape, emissions)
        tags[indices] = keras.ops.convert_to_numpy(model.crf.decode(stitched, mask))[mask]
        marginals = keras.ops.convert_to_numpy(model.crf.marginals(stitched, mask))
        probabilities[indices] = marginals[mask]
    return DocumentResults(
        documents, tags, probabilities, [attention[i] for i in sorted(attention)]
    )


def _like_sizes(
    windows: Sequence[Window], budget: int
) -> Iterator[tuple[list[Window], tuple[int, int]]]:
    """Groups of windows, longest first, and their padded shapes of about `budget` sentences."""
    ordered = sorted(windows, key=lambda window: -len(window.read))
    start = 0
    while start < len(ordered):
        size = len(ordered[start].read)
        group = ordered[start : start + max(1, budget // size)]
        start += len(group)
        yield group, (len(group), size)
