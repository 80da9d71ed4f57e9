"""A trained run as the teacher."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np
import safetensors
import safetensors.numpy
from sklearn.decomposition import PCA

from keras_sscls.core import console, files
from keras_sscls.core.vectors import unit_length
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs.partial import ANSWERS
from keras_sscls.tasks.task import Outputs, by_document
from keras_sscls.training.distillation.saliency import Saliency
from keras_sscls.training.distillation.source import Distillation
from keras_sscls.training.distillation.teacher import Answers, Teacher

_AT_ONCE = 5000  # sentences
_FITTED = 1000  # sentences, from which the vectors' principal components are taken
_NEIGHBOURS, _ROWS = 12, 1000


class RunTeacher(Teacher):
    """Its answers are kept in the `student`'s folder until that is finished, for `--resume`."""

    def __init__(self, source: Distillation, student: KerasEngine) -> None:
        self._source, self._student = source, student
        self._table = student.model.encoder.embeddings.numpy()[:-1].astype("float32")
        self._own_ids = source.ids_of(student.run.vocabulary)
        texts = (text for document in source.unlabelled for text in document.sentences)
        ids = student.tokenizer.encode(cleaned(texts, student.run.config.clean_up)).ids
        self.unlabelled = by_document(ids, source.unlabelled)

    def answers(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> Answers:
        probabilities, vectors = self._label_once(ids, sizes)
        if self._student.description.in_context:
            return Answers(probabilities, vectors)
        return Answers(probabilities, vectors, Saliency(self._table, ids, probabilities))

    def substitutes(self, tokens: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Near neighbours among the student's embeddings. Punctuation stays."""
        known = np.array(self._student.run.vocabulary.known)
        table = unit_length(self._table)
        distinct, rows = np.unique(tokens, return_inverse=True)
        # The nearest in each of some random groups, which is quicker than sorting them all.
        size = -(-known.sum() // _NEIGHBOURS)
        groups = np.resize(rng.permutation(np.flatnonzero(known)), (_NEIGHBOURS, size))
        if not (len(tokens) and size):
            return tokens
        parts = np.split(distinct, range(_ROWS, len(distinct), _ROWS))
        nearest = np.array(
            [
                np.concatenate([own[(table[p] @ table[own].T).argmax(1)] for p in parts])
                for own in groups
            ]
        )
        return np.where(
            known[tokens], nearest[rng.integers(_NEIGHBOURS, size=len(tokens)), rows], tokens
        )

    def _label_once(
        self, ids: Sequence[np.ndarray], sizes: Sequence[int]
    ) -> tuple[np.ndarray, ...]:
        path = self._student.run.folder / ANSWERS
        asked = np.array([zlib.crc32(np.concatenate(ids).data), len(ids)])
        with suppress(OSError, KeyError, safetensors.SafetensorError):
            if np.array_equal((kept := safetensors.numpy.load_file(path))["asked"], asked):
                return kept["probabilities"], kept["vectors"]
        console.note(f"{self._source.run.name} labels {len(ids):,} sentences")
        probabilities, vectors = self._label(ids, sizes)
        with files.replacing(path) as scratch:
            found = {"asked": asked, "probabilities": probabilities, "vectors": vectors}
            scratch.write_bytes(safetensors.numpy.save(found))
        return probabilities, vectors

    def _label(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> tuple[np.ndarray, ...]:
        labels, width = len(self._student.run.manifest.labels), self._student.model.encoder.width
        probabilities = np.zeros((len(ids), labels), "float16")
        vectors, reduction = np.zeros((len(ids), width), "float16"), self._reduction(ids, width)
        starts = np.r_[0, np.cumsum(sizes)]
        ends = np.unique([*np.searchsorted(starts, range(0, len(ids), _AT_ONCE)), len(sizes)])
        with console.progress("labelling", len(ids)) as show:
            for first, last in pairwise(ends):
                rows = slice(starts[first], starts[last])
                outputs = self._forward(ids[rows], sizes[first:last])
                given, own = outputs["probabilities"], outputs["vectors"]
                probabilities[rows] = np.where(given.any(axis=1, keepdims=True), given, 1 / labels)
                own = unit_length(reduction.transform(own)) if reduction else own
                vectors[rows, : own.shape[1]] = own
                show(advance=len(own))
        return probabilities, vectors

    def _reduction(self, ids: Sequence[np.ndarray], width: int) -> PCA | None:
        """A student with the teacher's context layers must give them the vectors that they know."""
        if self._student.description.in_context:
            return None
        sample = ids[:: len(ids) // _FITTED + 1]
        vectors = self._forward(sample, [1] * len(sample))["vectors"]
        return PCA(min(width, *vectors.shape), svd_solver="covariance_eigh").fit(vectors)

    def _forward(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> Outputs:
        with console.quietly():
            return self._source.engine.forward(
                self._source.inputs(self._own_ids[own] for own in ids), sizes
            )
