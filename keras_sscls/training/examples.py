"""A split as each task's model reads it: its batches, and its scores."""

import tempfile
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from keras_sscls.core.documents import Document, labels_of, sentences_of
from keras_sscls.inference import preparation
from keras_sscls.inference.batches import Batch, FixedShapes, Shapes
from keras_sscls.inference.engines.keras import Batched, KerasEngine
from keras_sscls.tasks.task import Outputs
from keras_sscls.training import windows
from keras_sscls.training.class_weights import weigh
from keras_sscls.training.optimizer import fit_batch_size

Feed = tuple[dict[str, Any], np.ndarray, np.ndarray]  # a step's inputs, label ids and weights


class Examples:
    """A split's token ids and labels. A frozen pretrained encoder reads them once.

    `kind` is what a warning calls its sentences.
    """

    def __init__(self, engine: KerasEngine, documents: Sequence[Document], kind: str) -> None:
        run, model = engine.run, engine.model
        self.documents, self._engine = documents, engine
        self._model, self._config, self._labels = model, run.config, run.manifest.labels
        tokenized = engine.tokenizer.encode(sentences_of(documents))
        self.ids = tokenized.ids
        preparation.warn_of_cuts(tokenized.truncated.sum(), len(self), run.config.max_tokens, kind)
        self._mask_token_id = run.vocabulary.mask_token_id
        self.targets = run.parts.task.targets(documents, self._labels)
        self._lengths = np.array([len(sentence) for sentence in self.ids])
        self._frozen = run.parts.encoder.pretrained and not model.encoder.trainable
        self._packed = model.encoder.packs and not self._frozen
        self.shapes: dict[int, Shapes] | None = None  # of its packed batches, if they are shared

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def batch_size(self) -> int:
        return self._config.batch_size

    @property
    def epoch_size(self) -> int:
        """How many an epoch has of what `batch_size` counts."""
        raise NotImplementedError

    @cached_property
    def class_weights(self) -> np.ndarray:
        return weigh(self._config.class_weight, self._labels, labels_of(self.documents))

    def leave_room_for(self, others: "Examples") -> None:
        """Fix `shapes` that hold these too, so that a training on both need not compile anew."""
        if self._packed:
            self.shapes = {}
            lengths = [len(own) for own in (*self.ids, *others.ids)]
            FixedShapes(lengths, self.batch_size, True, compiled=self.shapes)

    def plan(self, epochs: int) -> Sequence[Sequence[Any]]:
        """Each epoch's batches. A batch's `members` are what `batch_size` counts."""
        raise NotImplementedError

    def feed(self, batch: Any, rng: np.random.Generator) -> Feed:
        """What a training step takes. `rng` chooses the tokens to mask."""
        raise NotImplementedError

    def decoder(self) -> Callable[[float], Outputs]:
        """Gives the outputs of the model as it now is, at any temperature."""
        encoded = self._encoded_rows(np.arange(len(self)))
        return self._engine.decoder(self.documents, self.ids, encoded)

    def sentence_vectors(self, rows: np.ndarray | None = None) -> np.ndarray:
        """The encoder's as it now is [N, D], of all the sentences or of some."""
        rows = np.arange(len(self)) if rows is None else rows
        return np.asarray(self._encoded_rows(rows)["vectors"])

    def scores(self, outputs: Outputs) -> dict[str, Any]:
        return self._engine.run.parts.task.scores(self.documents, outputs, self._labels)

    def _encoded_rows(self, rows: np.ndarray) -> Outputs:
        raise NotImplementedError

    def _tokens(
        self, batch: Batch, sequences: Sequence[np.ndarray], rng: np.random.Generator
    ) -> dict[str, np.ndarray]:
        """The encoder's arguments, with `token_dropout` of the text's tokens masked."""
        inputs = batch.inputs(sequences)
        ids = inputs["token_ids"]
        is_text = (inputs["padding_mask"] > 0) & ~np.isin(ids, self._model.encoder.special_ids)
        ids[is_text & (rng.random(ids.shape) < self._config.token_dropout)] = self._mask_token_id
        return inputs

    def _generators(self, epochs: int) -> list[np.random.Generator]:
        return [np.random.default_rng([self._config.seed, epoch]) for epoch in range(epochs)]


class SentenceExamples(Examples):
    def __init__(self, engine: KerasEngine, documents: Sequence[Document], kind: str) -> None:
        super().__init__(engine, documents, kind)
        self._vectors = self._encode_once() if self._frozen else None

    @property
    def batch_size(self) -> int:
        return fit_batch_size(self._config, float(self._lengths.mean()))

    @property
    def epoch_size(self) -> int:
        return len(self._member_lengths())

    def plan(self, epochs: int) -> list[list[Batch]]:
        shapes = FixedShapes(
            self._member_lengths(), self.batch_size, self._packed, epochs, self.shapes
        )
        return [shapes.plan(rng) for rng in self._generators(epochs)]

    def feed(self, batch: Batch, rng: np.random.Generator) -> Feed:
        targets = self.targets[batch.members]
        return (
            batch.inputs(self.ids, self._vectors)
            if self._frozen
            else self._tokens(batch, self.ids, rng),
            batch.column(targets),
            batch.column(self.class_weights[targets]),
        )

    def _encoded_rows(self, rows: np.ndarray) -> Outputs:
        cached = self._vectors and [self._vectors[row] for row in rows]
        return self._engine.encode([self.ids[row] for row in rows], cached)

    def _member_lengths(self) -> list[int]:
        """In tokens, of all that an epoch has."""
        return list(self._lengths.tolist())

    def _encode_once(self) -> list[np.ndarray]:
        """The encoder's vectors for each sentence. They live in a temporary file."""
        encoder, ends = self._model.encoder, np.cumsum(self._lengths)
        try:
            with tempfile.TemporaryFile() as file:
                # A full disk is an error here, and a crash once the file is mapped.
                file.writelines(bytes(4 * encoder.width * len(ids)) for ids in self.ids)
                file.flush()
                table = np.memmap(file, "float32", "r+", shape=(int(ends[-1]), encoder.width))
        except OSError as error:
            size, folder = 4 * encoder.width * ends[-1], tempfile.gettempdir()
            what = f"--freeze's {size / 1e6:,.1f} MB of vectors in {folder} (TMPDIR)"
            raise OSError(error.errno, error.strerror, what) from error
        vectors = np.split(table, ends[:-1])
        for batch, outputs in Batched(lambda tokens: encoder(**tokens), self._model)(self.ids):
            for member, values in zip(batch.members, outputs, strict=False):
                vectors[member][:] = values[: len(vectors[member])]
        return vectors


class DocumentExamples(Examples):
    def __init__(self, engine: KerasEngine, documents: Sequence[Document], kind: str) -> None:
        super().__init__(engine, documents, kind)
        self._documents = windows.ranges_of([len(d.sentences) for d in documents])
        self._positions = windows.positions_of(self._documents)
        self._once = engine.encode(self.ids) if self._frozen else None

    @property
    def epoch_size(self) -> int:
        return sum(-(-len(each) // self._config.document_window) for each in self._documents)

    def plan(self, epochs: int) -> list[list[windows.DocumentBatch]]:
        size, shuffled = self._config.document_window, []
        for rng in self._generators(epochs):
            cut = [w for d in self._documents for w in windows.cut_windows(d, size, rng)]
            shuffled.append([cut[index] for index in rng.permutation(len(cut))])
        return windows.plan_epochs(shuffled, self._lengths, self.batch_size, self._packed)

    def feed(self, batch: windows.DocumentBatch, rng: np.random.Generator) -> Feed:
        sentences, layout = batch.sentences, batch.layout()
        inputs = {
            "sentences": self._tokens(sentences, self.ids, rng)
            if self._once is None
            else sentences.column(self._once["vectors"][sentences.members]),
            "layout": layout,
            "positions": windows.spread(batch.members, batch.shape, self._positions),
        }
        if self._config.class_weight:
            inputs["emission_offsets"] = -np.log(self.class_weights)
        targets = windows.spread(batch.members, batch.shape, self.targets)
        return inputs, targets, (layout[:, 0] >= 0).astype("float32")

    def _encoded_rows(self, rows: np.ndarray) -> Outputs:
        if self._once:
            return {name: values[rows] for name, values in self._once.items()}
        return self._engine.encode([self.ids[row] for row in rows])
