"""A training split with a teacher: its texts, then any unlabelled ones, then augmented samples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from keras_sscls.core.documents import Document
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.training.distillation.augmentation import augmented
from keras_sscls.training.distillation.teacher import Answers, Teacher
from keras_sscls.training.inputs import windows
from keras_sscls.training.inputs.examples import DocumentExamples, Examples, Feed, SentenceExamples
from keras_sscls.training.inputs.samples import SampleBatch, Samples, excerpt

TeacherOf = Callable[[Examples], Teacher]

_AUGMENTED_WEIGHT = 0.5  # in the loss, beside a real text's


class DistilledSentences(SentenceExamples):
    """An epoch adds `copies` augmented samples for each text, after its `Samples`."""

    def __init__(
        self, engine: KerasEngine, documents: Sequence[Document], teacher: TeacherOf, copies: int
    ) -> None:
        super().__init__(engine, documents, "training texts")
        self.teacher, self._count = teacher(self), copies * len(self)
        self._unlabelled = [own for document in self.teacher.unlabelled for own in document]
        self._added: dict[int, list[np.ndarray]] = {}  # by the `draw` of an epoch's `Samples`
        self._answers = lru_cache(maxsize=1)(self._ask)

    @property
    def epoch_size(self) -> int:
        return len(self) + len(self._unlabelled) + self._count

    def feed(self, batch: SampleBatch, rng: np.random.Generator) -> Feed:
        samples, answers = batch.samples, self._answers(batch.samples.draw)
        rows = samples.rows[batch.members]
        probabilities = answers.probabilities[rows].astype("float32")
        targets, weights = self.objective.weighted(probabilities, self.class_weights)
        weights[rows >= len(self) + len(self._unlabelled)] *= _AUGMENTED_WEIGHT
        inputs = self._tokens(batch, samples.ids, rng) | self._distractors_in(batch)
        if answers.vectors is not None:
            is_plain = [member not in samples.distractors for member in batch.members.tolist()]
            vectors = answers.vectors[rows] * np.array(is_plain, "float32")[:, None]
            inputs["teacher_vectors"] = batch.column(vectors)
        if answers.saliency:
            mask = inputs["padding_mask"] - inputs.get("distractor_mask", 0)
            given = inputs["token_ids"], mask, batch.column(probabilities)
            # Its loss must keep pace with that of the labels, which grows with their number.
            inputs["saliency"] = answers.saliency(*given) * math.log(len(self.labels))
        return inputs, batch.column(targets), batch.column(weights) * samples.weights(batch)

    def _draw(self, epochs: int) -> list[Samples]:
        drawn = super()._draw(epochs)
        if self.teacher.is_cheap:
            drawn *= epochs // len(drawn)
        for number, samples in enumerate(drawn):
            draw = number if self.teacher.is_cheap else 0
            if draw not in self._added:
                self._added[draw] = self._augment(samples, draw)
            added = self._added[draw]
            rows = np.r_[samples.rows, len(self) : len(self) + len(added)]
            drawn[number] = replace(samples, ids=[*samples.ids, *added], rows=rows, draw=draw)
        self._answers(0)  # before the steps, which are timed
        return drawn

    def _augment(self, samples: Samples, draw: int) -> list[np.ndarray]:
        rng, size = np.random.default_rng([self._config.seed, draw, 3]), self._sampler.size
        others = [
            own[excerpt(len(own), size, self._engine.tokenizer, rng)] for own in self._unlabelled
        ]
        sources = [*samples.ids[: len(self)], *others]
        rows = np.resize(rng.permutation(len(sources)), self._count)
        return [*others, *augmented(sources, rows, self.teacher, rng)]

    def _ask(self, draw: int) -> Answers:
        ids = [*self.ids, *self._added[draw]]
        return _with_truth(self.teacher.answers(ids, [1] * len(ids)), self)


class DistilledDocuments(DocumentExamples):
    """Each training document has `copies`, in which every sentence is an augmented sample."""

    def __init__(
        self, engine: KerasEngine, documents: Sequence[Document], teacher: TeacherOf, copies: int
    ) -> None:
        super().__init__(engine, documents, "training texts")
        self.teacher, rng = teacher(self), np.random.default_rng([self._config.seed, 0, 3])
        own, others = [len(each.sentences) for each in documents], self.teacher.unlabelled
        ids = [*self.ids, *(sentence for document in others for sentence in document)]
        ids += augmented(ids, np.tile(np.arange(len(self)), copies), self.teacher, rng)
        sizes = [*own, *map(len, others), *own * copies]
        self._lay_out(ids, sizes)
        self._answers = _with_truth(self.teacher.answers(ids, sizes), self)

    def feed(self, batch: windows.DocumentBatch, rng: np.random.Generator) -> Feed:
        inputs, weights = self._inputs(batch, rng)
        probabilities, vectors, _ = self._answers
        if vectors is not None:
            own = vectors[batch.sentences.members].astype("float32")
            inputs["teacher_vectors"] = batch.sentences.column(own)
        targets = windows.spread(batch.members, batch.shape, probabilities)
        return inputs, targets.astype("float32"), weights


def _with_truth(answers: Answers, examples: Examples) -> Answers:
    """A training text's target is halfway between the teacher's probabilities and its label."""
    own = answers.probabilities[: len(examples)]
    own[:] = (own + examples.objective.indicators(examples.targets)) / 2
    return answers
