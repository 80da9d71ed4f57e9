"""A split as each task's model reads it: its batches, and its scores."""

import tempfile
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from itertools import cycle
from typing import Any

import numpy as np

from keras_sscls.core.documents import Document, labels_of, sentences_of, truths_of
from keras_sscls.data.text import pico
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.inference import preparation
from keras_sscls.inference.batches import Batch, FixedShapes, Shapes
from keras_sscls.inference.engines.keras import Batched, KerasEngine
from keras_sscls.tasks.task import Outputs
from keras_sscls.training.class_weights import weigh
from keras_sscls.training.inputs import windows
from keras_sscls.training.inputs.samples import SampleBatch, Sampler, Samples, excerpt
from keras_sscls.training.loop.optimizer import fit_batch_size
from keras_sscls.training.objectives import objective_of

Feed = tuple[dict[str, Any], np.ndarray, np.ndarray]  # a step's inputs, targets and weights


class Examples:
    """A split's token ids and labels. A frozen pretrained encoder reads them once.

    `kind` is what a warning calls its sentences.
    """

    def __init__(self, engine: KerasEngine, documents: Sequence[Document], kind: str) -> None:
        run, model = engine.run, engine.model
        self.documents, self._engine = documents, engine
        self._model, self._config, self.labels = model, run.config, run.manifest.labels
        self.texts = cleaned(sentences_of(documents), run.config.clean_up)
        tokenized = engine.tokenizer.encode(self.texts)
        self.ids = tokenized.ids
        preparation.warn_of_cuts(tokenized.truncated.sum(), len(self), run.description, kind)
        self._mask_token_id = run.vocabulary.mask_token_id
        self.task = run.parts.task
        self.targets = self.task.targets(truths_of(documents), self.labels)
        self.objective = objective_of(self.task, len(self.labels))
        self._lengths = np.array([len(sentence) for sentence in self.ids])
        self._frozen = run.parts.encoder.pretrained and not model.encoder.trainable
        self._packed = model.encoder.packs and not self._frozen
        self._windows = model.encoder.token_windows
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
    def label_count(self) -> int:
        """How many of the labels it has."""
        return len(set(labels_of(self.documents)))

    @cached_property
    def strata(self) -> np.ndarray:
        return self.objective.strata(self.targets)

    @cached_property
    def class_weights(self) -> np.ndarray:
        return weigh(self._config.class_weight, self.labels, labels_of(self.documents))

    def leave_room_for(self, others: "Examples", epochs: int) -> None:
        """Fix `shapes` that hold these too, so that a training on both need not compile anew."""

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
        return self.task.scores(self.documents, outputs, self.labels)

    def epoch_scores(self) -> dict[str, Any]:
        """Of the model as it now is, under any thresholds that suit it best."""
        engine, run, outputs_at = self._engine, self._engine.run, self.decoder()
        fitted = self.objective.epoch_calibration(outputs_at, self.documents, run)
        try:
            engine.run = run.noting(**fitted)
            return self.scores(outputs_at(fitted.get("temperature", 1.0)))
        finally:
            engine.run = run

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
        self._vectors = self._encode_once(self.ids) if self._frozen else None
        cues = cache(partial(self.objective.cues, self.texts, self.targets))
        self._sampler = Sampler(
            self.texts, self.ids, engine.tokenizer, self._config.batch_size, cues
        )

    @property
    def batch_size(self) -> int:
        return fit_batch_size(self._config, self._lengths.clip(max=self._sampler.size).mean())

    @property
    def epoch_size(self) -> int:
        return len(self)

    def leave_room_for(self, others: Examples, epochs: int) -> None:
        if self._packed:
            [first], self.shapes = self._draw(epochs)[:1], {}
            lengths = [min(len(own), self._sampler.size) for own in (*first.ids, *others.ids)]
            lengths += [self._sampler.room] * bool(self._config.distractors)
            FixedShapes(lengths, self.batch_size, True, 1, self.shapes, self._windows)

    def plan(self, epochs: int) -> list[list[SampleBatch]]:
        drawn = [(samples, list(map(len, samples.ids))) for samples in self._draw(epochs)]
        every, passes = [size for _, own in drawn for size in own], epochs // len(drawn)
        shapes = FixedShapes(
            every, self.batch_size, self._packed, passes, self.shapes, self._windows
        )
        return [
            [SampleBatch(**vars(batch), samples=samples) for batch in shapes.plan(rng, lengths)]
            for rng, (samples, lengths) in zip(self._generators(epochs), cycle(drawn))
        ]

    def feed(self, batch: SampleBatch, rng: np.random.Generator) -> Feed:
        samples = batch.samples
        rows = samples.rows[batch.members]
        targets, weights = self.objective.weighted(self.targets[rows], self.class_weights)
        inputs = (
            batch.inputs(samples.ids, samples.vectors)
            if self._frozen
            else self._tokens(batch, samples.ids, rng)
        )
        weights = batch.column(weights) * samples.weights(batch)
        return inputs | self._distractors_in(batch), batch.column(targets), weights

    def _encoded_rows(self, rows: np.ndarray) -> Outputs:
        cached = self._vectors and [self._vectors[row] for row in rows]
        return self._engine.encode([self.ids[row] for row in rows], cached)

    def _draw(self, epochs: int) -> list[Samples]:
        frozen = (self._vectors, self._encode_once) if self._vectors else None
        return self._sampler.draw(epochs, self._config.distractors, self._config.seed, frozen)

    def _distractors_in(self, batch: SampleBatch) -> dict[str, np.ndarray]:
        if not self._config.distractors:
            return {}
        return {"distractor_mask": batch.samples.distractor_mask(batch)}

    def _encode_once(self, sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The encoder's vectors for each sentence. They live in a temporary file."""
        encoder, ends = self._model.encoder, np.cumsum([len(ids) for ids in sequences])
        try:
            with tempfile.TemporaryFile() as file:
                # A full disk is an error here, and a crash once the file is mapped.
                file.writelines(bytes(4 * encoder.width * len(ids)) for ids in sequences)
                file.flush()
                table = np.memmap(file, "float32", "r+", shape=(int(ends[-1]), encoder.width))
        except OSError as error:
            size, folder = 4 * encoder.width * ends[-1], tempfile.gettempdir()
            what = f"--freeze's {size / 1e6:,.1f} MB of vectors in {folder} (TMPDIR)"
            raise OSError(error.errno, error.strerror, what) from error
        vectors = np.split(table, ends[:-1])
        for batch, outputs in Batched(lambda tokens: encoder(**tokens), self._model)(sequences):
            for member, values in zip(batch.members, outputs, strict=False):
                vectors[member][:] = values[: len(vectors[member])]
        return vectors


class DocumentExamples(Examples):
    def __init__(self, engine: KerasEngine, documents: Sequence[Document], kind: str) -> None:
        super().__init__(engine, documents, kind)
        self._once = engine.encode(self.ids) if self._frozen else None
        self._pico = pico.targets_of(documents) if engine.description.pico else None
        self._lay_out(self.ids, [len(each.sentences) for each in documents])

    @property
    def epoch_size(self) -> int:
        return sum(-(-len(each) // self._config.document_window) for each in self._documents)

    def plan(self, epochs: int) -> list[list[windows.DocumentBatch]]:
        size, shuffled = self._config.document_window, []
        for rng in self._generators(epochs):
            read = [self._as_read(document, rng) for document in self._documents]
            cut = [window for each in read for window in windows.cut_windows(each, size, rng)]
            shuffled.append([cut[index] for index in rng.permutation(len(cut))])
        lengths = np.array([len(own) for own in self._excerpts])
        return windows.plan_epochs(shuffled, lengths, self.batch_size, self._packed)

    def feed(self, batch: windows.DocumentBatch, rng: np.random.Generator) -> Feed:
        inputs, weights = self._inputs(batch, rng)
        if self._pico is not None:
            inputs["pico_targets"] = windows.spread(batch.members, batch.shape, self._pico)
        return inputs, windows.spread(batch.members, batch.shape, self.targets), weights

    def _as_read(self, document: range, rng: np.random.Generator) -> Sequence[int]:
        share = self._config.shorten
        if share and document.stop <= len(self) and rng.random() < share:  # it has labels
            return windows.shortened(document, self.targets, rng)
        return document

    def _lay_out(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> None:
        """What an epoch reads: these sentences, in documents of these `sizes`."""
        self._documents = windows.ranges_of(sizes)
        most, rng = self._config.window_tokens, np.random.default_rng(self._config.seed)
        self._excerpts = [own[excerpt(len(own), most, self._engine.tokenizer, rng)] for own in ids]

    def _inputs(
        self, batch: windows.DocumentBatch, rng: np.random.Generator
    ) -> tuple[dict[str, Any], np.ndarray]:
        """With each row's weight."""
        sentences, layout = batch.sentences, batch.layout()
        inputs = {
            "sentences": self._tokens(sentences, self._excerpts, rng)
            if self._once is None
            else sentences.column(self._once["vectors"][sentences.members]),
            "layout": layout,
            "positions": batch.positions(),
        }
        if self._config.class_weight:
            inputs["emission_offsets"] = -np.log(self.class_weights)
        return inputs, (layout[:, 0] >= 0).astype("float32")

    def _encoded_rows(self, rows: np.ndarray) -> Outputs:
        if self._once:
            return {name: values[rows] for name, values in self._once.items()}
        return self._engine.encode([self.ids[row] for row in rows])
