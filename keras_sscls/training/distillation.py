"""Distillation: training texts, each with augmented samples that a `Teacher` labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from keras_sscls.core import console
from keras_sscls.core.documents import Document
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.training.examples import Feed, SentenceExamples
from keras_sscls.training.job import count_copies
from keras_sscls.training.samples import SampleBatch, Samples
from keras_sscls.training.teacher import Teacher

_MOST_SWAPPED = 0.5  # the share of a sample's tokens
_TABLE_DEVIATION = 0.3
_NOISE = 0.1  # the share of the random table that stays


class DistilledExamples(SentenceExamples):
    """Past an epoch's `Samples`, the members are augmented samples of each text in turn."""

    def __init__(self, engine: KerasEngine, documents: Sequence[Document], kind: str) -> None:
        super().__init__(engine, documents, kind)
        self._copies = count_copies(self._config, documents)
        console.note(
            f"a linear teacher labels {self._copies} augmented samples of each text an epoch"
        )
        self._pieces = engine.run.vocabulary.spellings
        self._all_tokens = np.concatenate(self.ids)
        self._teacher = Teacher(self._pieces, self.ids, self.targets, self.objective)

    def start_embeddings(self) -> None:
        """Add to the encoder's embeddings the teacher's evidence, a direction for each label."""
        encoder, rng = self._model.encoder, np.random.default_rng(self._config.seed)
        pieces, pairs, pair_ids = self._teacher.evidence()
        labels, size = pieces.shape[1], max(pieces.shape[1], encoder.width)
        directions = np.linalg.qr(rng.normal(size=(size, size)))[0][:labels, : encoder.width]
        directions *= _TABLE_DEVIATION / ((pieces @ directions).std() or 1)
        kept = (1 if self._config.init else _NOISE) * encoder.tokens.embeddings.numpy()
        encoder.tokens.embeddings.assign(pieces @ directions + kept)
        if encoder.pair_buckets:
            table = np.zeros(encoder.pairs.embeddings.shape)
            np.add.at(table, encoder.bucket(*pair_ids), pairs @ directions)
            earlier = encoder.pairs.embeddings.numpy() if self._config.init else 0
            encoder.pairs.embeddings.assign(table + earlier)

    @property
    def epoch_size(self) -> int:
        return len(self) * (1 + self._copies)

    def feed(self, batch: SampleBatch, rng: np.random.Generator) -> Feed:
        samples, members = batch.samples, batch.members
        is_real = members < len(samples.ids)
        texts = (members - len(samples.ids)) % len(self)
        texts[is_real] = samples.rows[members[is_real]]
        sequences = [
            samples.ids[text] if real else self._augmented(samples.ids[text], rng)
            for text, real in zip(texts, is_real, strict=True)
        ]
        targets = self._teacher.probabilities(sequences)
        for row in np.flatnonzero(is_real):  # the teacher has not seen a copy's distractors
            sequences[row] = samples.ids[members[row]]
        truth = self.objective.indicators(self.targets[texts[is_real]])
        targets[is_real] = (targets[is_real] + truth) / 2
        targets, weights = self.objective.weighted(targets, self.class_weights)
        own = replace(batch, members=np.arange(len(texts)))
        return (
            self._tokens(own, sequences, rng) | self._distractors_in(batch),
            own.column(targets),
            own.column(weights) * samples.weights(batch),
        )

    def _member_lengths(self, samples: Samples) -> list[int]:
        lengths = super()._member_lengths(samples)
        return lengths + lengths[: len(self)] * self._copies

    def _augmented(self, ids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A stretch of another text replaces one of this, and some tokens are swapped."""
        ids, tokens = ids.copy(), self._all_tokens
        first, last = np.sort(rng.integers(len(ids) + 1, size=2))
        start = rng.integers(len(tokens) - (last - first) + 1)
        ids[first:last] = tokens[start : start + last - first]
        swapped = np.flatnonzero(rng.random(len(ids)) < _MOST_SWAPPED * rng.random())
        # Half are as common as in the data. The others reach pieces that only new text will use.
        common = tokens[rng.integers(len(tokens), size=len(swapped))]
        any_piece = rng.integers(1, len(self._pieces), size=len(swapped))
        ids[swapped] = np.where(rng.random(len(swapped)) < 0.5, common, any_piece)
        return ids
