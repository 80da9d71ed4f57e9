"""Running SDLA in three stages: each sentence once, each window, then each whole document."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import keras
import numpy as np

from keras_sscls.core.predictions import label_of
from keras_sscls.inference import windows as windowing
from keras_sscls.inference.abstention import made_uniform, without_labels
from keras_sscls.inference.sentences import run_batches, token_model
from keras_sscls.inference.windows import Window
from keras_sscls.layers import CRF
from keras_sscls.models import SDLA
from keras_sscls.tasks import scores, segmentation

_WINDOW_SENTENCES = 4096  # padded sentences in a batch of windows
_CRF_SENTENCES = 65_536  # and in a batch of whole documents


class Attention(NamedTuple):
    """The sentences that one was read with, and its weight and its learned window on each."""

    sentences: range
    weights: np.ndarray
    window: np.ndarray

    def by(self, places: Sequence[int]) -> tuple[dict[int, float], dict[int, float]]:
        """The weights and the window, by the `places` of `sentences` in their document."""
        return (
            dict(zip(places, self.weights.tolist(), strict=True)),
            dict(zip(places, self.window.tolist(), strict=True)),
        )


@dataclass(frozen=True)
class DocumentResults:
    """SDLA's outputs for the S sentences of some documents, in their order.

    Attributes:
        documents: The indices of each document's sentences.
        emissions: [S, K], for `crf`, which reads each document whole.
        attention: Each sentence's. Empty for a model with no attention.
        temperature: What divides the emissions and the transitions.
        unknown: Which sentences have no known token [S]. They are context, and get no label.
    """

    documents: Sequence[range]
    emissions: np.ndarray
    crf: CRF
    attention: list[Attention]
    temperature: float
    unknown: np.ndarray | None = None

    @cached_property
    def tags(self) -> np.ndarray:
        """Viterbi's label ids [S]."""
        tags = self._fill(np.zeros(len(self.emissions), int), self.crf.decode)
        return without_labels(tags, self.unknown)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """The marginals [S, K]."""
        marginals = partial(self.crf.marginals, temperature=self.temperature)
        return made_uniform(self._fill(np.zeros_like(self.emissions), marginals), self.unknown)

    def score(self, truth: Sequence[str], labels: Sequence[str]) -> dict[str, Any]:
        result = scores.label_scores(truth, labels, self.probabilities, self.tags)
        true = [[truth[index] for index in document] for document in self.documents]
        predicted = [[label_of(self.tags[index], labels) for index in d] for d in self.documents]
        overall, per_label = segmentation.span_scores(true, predicted)
        for label, own in per_label.items():
            result["per_label"][label] |= own
        return result | overall | {"pk": segmentation.mean_pk(true, predicted)}

    def _fill(self, values: np.ndarray, read: Callable[[Any, Any], Any]) -> np.ndarray:
        wholes = [Window(d, d, d) for d in self.documents if d]
        for group, shape in _like_sizes(wholes, _CRF_SENTENCES):
            mask = windowing.mask_of(group, shape)
            found = read(windowing.spread(group, shape, self.emissions), mask)
            values[windowing.indices_of(group)] = keras.ops.convert_to_numpy(found)[mask]
        return values


class SentenceEncoder:
    """Gives each sentence's vector [S, D]. It keeps what it compiled, for the next call."""

    def __init__(self, model: SDLA) -> None:
        self._encode, self._encoder = model.encode, model.encoder
        self._compiled = token_model(model.encode, model.encoder.packs)

    def __call__(self, sequences: Sequence[np.ndarray]) -> np.ndarray:
        distinct = {ids.tobytes(): ids for ids in sequences}
        vectors = np.zeros((len(distinct), self._encoder.width), "float32")
        once, packs = list(distinct.values()), self._encoder.packs
        for batch, outputs in run_batches(self._encode, self._compiled, once, packs):
            vectors[batch.members] = outputs[: len(batch.members)]
        rows = {key: row for row, key in enumerate(distinct)}
        return vectors[[rows[ids.tobytes()] for ids in sequences]]


def run_documents(
    model: SDLA,
    vectors: np.ndarray,
    documents: Sequence[range],
    window_size: int,
    temperature: float = 1.0,
) -> DocumentResults:
    """Label documents of any length from their sentences' vectors."""
    emissions = np.zeros((len(vectors), model.crf.num_tags), "float32")
    attention: dict[int, Attention] = {}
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
                    maps = (arrays[n][own][: len(window.read)] for n in ("attention", "window"))
                    attention[index] = Attention(window.read, *maps)
    in_order = [attention[index] for index in sorted(attention)]
    return DocumentResults(documents, emissions, model.crf, in_order, temperature)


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
