"""A split as each kind of model reads it: its batches, and its scores."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from keras_sscls.config import Config
from keras_sscls.core.documents import Document, labels_of, sentences_of
from keras_sscls.inference import windows as windowing
from keras_sscls.inference.batches import Batch, FixedShapes
from keras_sscls.inference.documents import DocumentResults, SentenceEncoder, run_documents
from keras_sscls.inference.sentences import Results, encode_once, run_model
from keras_sscls.layers.tokenizer import Tokenizer
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.runs.run import Run
from keras_sscls.training.class_weights import weigh
from keras_sscls.training.optimizer import fit_batch_size
from keras_sscls.training.windows import DocumentBatch, plan_epochs

Feed = tuple[dict[str, Any], np.ndarray, np.ndarray]  # a step's inputs, label ids and weights


class Learner(NamedTuple):
    """A model in training, with its run and its tokenizer."""

    run: Run
    model: EncoderModel
    tokenizer: Tokenizer


def count_examples(config: Config, documents: Sequence[Document]) -> int:
    """How many there are of what `batch_size` counts: sentences, or SDLA's windows."""
    if config.model != "sdla":
        return len(sentences_of(documents))
    return sum(-(-len(document.sentences) // config.document_window) for document in documents)


class Examples:
    """A split's token ids and labels. A frozen transformer encodes them once, here.

    `kind` is what a warning calls its sentences.
    """

    def __init__(self, learner: Learner, documents: Sequence[Document], kind: str) -> None:
        model, labels = learner.model, learner.run.manifest.labels
        self.documents = documents
        self._model, self._config, self._labels = model, learner.run.config, labels
        self._ids = learner.tokenizer.encode_labelled(documents, kind)
        self._tokenizer = learner.tokenizer
        self._hiding_id = learner.run.vocabulary.hiding_id
        self._truth = labels_of(documents)
        label_ids = {label: index for index, label in enumerate(labels)}
        self._targets = np.array([label_ids.get(label, -1) for label in self._truth], "int32")
        self._lengths = np.array([len(sentence) for sentence in self._ids])
        self._frozen = model.encoder.packs and not model.encoder.trainable
        self._packed = model.encoder.packs and not self._frozen

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def batch_size(self) -> int:
        return self._config.batch_size

    @cached_property
    def _unknown(self) -> np.ndarray:
        return self._tokenizer.all_unknown(self._ids)

    @cached_property
    def _class_weights(self) -> np.ndarray:
        return weigh(self._config.class_weight, self._labels, self._truth)

    def plan(self, epochs: int) -> Sequence[Sequence[Any]]:
        """Each epoch's batches. A batch's `members` are what `batch_size` counts."""
        raise NotImplementedError

    def feed(self, batch: Any, rng: np.random.Generator) -> Feed:
        """What a training step takes. `rng` chooses the tokens to hide."""
        raise NotImplementedError

    def read(self) -> Results | DocumentResults:
        """What the model says of them, as it now is and with no temperature."""
        raise NotImplementedError

    def score(self) -> dict[str, Any]:
        return self.read().score(self._truth, self._labels)

    def _tokens(
        self, batch: Batch, sequences: Sequence[np.ndarray], rng: np.random.Generator
    ) -> dict[str, np.ndarray]:
        """The encoder's arguments, with `token_dropout` of the text's tokens hidden."""
        inputs = batch.inputs(sequences)
        ids = inputs["token_ids"]
        is_text = (inputs["padding_mask"] > 0) & ~np.isin(ids, self._model.encoder.frame_ids)
        ids[is_text & (rng.random(ids.shape) < self._config.token_dropout)] = self._hiding_id
        return inputs

    def _generators(self, epochs: int) -> list[np.random.Generator]:
        return [np.random.default_rng([self._config.seed, epoch]) for epoch in range(epochs)]


class SentenceExamples(Examples):
    def __init__(self, learner: Learner, documents: Sequence[Document], kind: str) -> None:
        super().__init__(learner, documents, kind)
        self._vectors = self._encode_once() if self._frozen else None

    @property
    def batch_size(self) -> int:
        return fit_batch_size(self._config, float(self._lengths.mean()))

    def plan(self, epochs: int) -> list[list[Batch]]:
        shapes = FixedShapes(self._member_lengths(), self.batch_size, self._packed, epochs)
        return [shapes.plan(rng) for rng in self._generators(epochs)]

    def feed(self, batch: Batch, rng: np.random.Generator) -> Feed:
        targets = self._targets[batch.members]
        return (
            batch.inputs(self._ids, self._vectors)
            if self._frozen
            else self._tokens(batch, self._ids, rng),
            batch.column(targets),
            batch.column(self._class_weights[targets]),
        )

    def read(self) -> Results:
        return replace(run_model(self._model, self._ids, self._vectors), unknown=self._unknown)

    def _member_lengths(self) -> list[int]:
        """In tokens, of all that an epoch has."""
        return list(self._lengths.tolist())

    def _encode_once(self) -> list[np.ndarray]:
        folder, encoder = tempfile.gettempdir(), self._model.encoder
        try:
            return encode_once(encoder, self._ids)
        except OSError as error:
            size = 4 * encoder.width * int(self._lengths.sum())
            what = f"--freeze's {size / 1e6:,.1f} MB of vectors in {folder} (TMPDIR)"
            raise OSError(error.errno, error.strerror, what) from error


class DocumentExamples(Examples):
    def __init__(self, learner: Learner, documents: Sequence[Document], kind: str) -> None:
        super().__init__(learner, documents, kind)
        self._documents = windowing.ranges_of([len(d.sentences) for d in documents])
        self._places = windowing.places_of(self._documents)
        self._encode = SentenceEncoder(self._model)
        self._vectors = self._encode(self._ids) if self._frozen else None

    def plan(self, epochs: int) -> list[list[DocumentBatch]]:
        size, shuffled = self._config.document_window, []
        for rng in self._generators(epochs):
            windows = [w for d in self._documents for w in windowing.cut_windows(d, size, rng)]
            shuffled.append([windows[index] for index in rng.permutation(len(windows))])
        return plan_epochs(shuffled, self._lengths, self.batch_size, self._packed)

    def feed(self, batch: DocumentBatch, rng: np.random.Generator) -> Feed:
        sentences, layout = batch.sentences, batch.layout()
        inputs = {
            "sentences": self._tokens(sentences, self._ids, rng)
            if self._vectors is None
            else sentences.column(self._vectors[sentences.members]),
            "layout": layout,
            "places": windowing.spread(batch.members, batch.shape, self._places),
        }
        if self._config.class_weight:
            inputs["emission_offsets"] = -np.log(self._class_weights)
        targets = windowing.spread(batch.members, batch.shape, self._targets)
        return inputs, targets, (layout[:, 0] >= 0).astype("float32")

    def read(self) -> DocumentResults:
        vectors = self._encode(self._ids) if self._vectors is None else self._vectors
        results = run_documents(self._model, vectors, self._documents, self._config.document_window)
        return replace(results, unknown=self._unknown)
