"""The engine that runs the prediction graph in Keras, on any of its devices and backends."""

import itertools
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import keras
import numpy as np

from keras_sscls.core import forks, interrupts
from keras_sscls.core.documents import Document
from keras_sscls.inference.batches import Batch, FixedShapes, Shapes, own_shapes
from keras_sscls.inference.engines import execution
from keras_sscls.inference.engines.engine import Filled, LocalEngine
from keras_sscls.inference.engines.execution import Done
from keras_sscls.models import factory, hardware
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.runs.run import Run
from keras_sscls.tasks.task import Outputs

BATCH_SIZE = 64
# Below this many tokens, compiling takes longer than it saves. A transformer gains sooner.
BULK_TOKENS, PACKED_BULK_TOKENS = 30_000, 4_000
_SHORT, _LONG = 256, 1024  # tokens: texts past each are batched apart, and fewer at a time
_PACKED_TOKENS, _PADDED_TOKENS = 4096, 16_384  # in a batch of those


class KerasEngine(LocalEngine):
    """Runs the run's saved weights, or else a `model` that is given, in its own precision.

    `weights` is the content of their file, where that was read earlier.
    """

    def __init__(
        self,
        run: Run,
        precision: str = "auto",
        model: LossTermModel | None = None,
        weights: bytes | None = None,
    ) -> None:
        forks.claim_keras()
        if model is None:
            with forks.one_at_a_time(), hardware.detect(precision).building():
                model = factory.load_model(run, weights)
        super().__init__(run)
        self.model, self._graph = model, run.parts.task.load()(run, model)
        self._batched = Batched(self._graph.encode, model)
        self._turn = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.run, "auto", self.model)

    def in_keras(self) -> Self:
        forks.claim_keras()
        return self

    def forward(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> Outputs:
        forks.claim_keras()
        with self._turn:  # a Keras layer keeps the state of its call in itself
            return super().forward(ids, sizes)

    def encode(
        self, ids: Sequence[np.ndarray], vectors: Sequence[np.ndarray] | None = None
    ) -> Outputs:
        """`vectors` are what a frozen encoder gave for these ids."""
        if self.description.in_context:  # documents share many sentences
            return execution.gather_distinct(self._batched, ids)
        return execution.gather(self._batched(ids, vectors), ids)

    def label(self, encoded: Outputs, sizes: np.ndarray) -> Outputs:
        return self._decode(self._score(encoded, sizes), sizes, self.run.temperature)

    def decoder(
        self, documents: Sequence[Document], ids: Sequence[np.ndarray], encoded: Outputs
    ) -> Callable[[float], Outputs]:
        """Score these once, and return what gives their outputs at any temperature."""
        filled = Filled(ids, [len(each.sentences) for each in documents], self.tokenizer)
        scores = self._score(filled.select(encoded), filled.sizes)
        return lambda temperature: filled.spread(self._decode(scores, filled.sizes, temperature))

    def _score(self, encoded: Outputs, sizes: np.ndarray) -> Outputs:
        self._graph.run = self.run
        return _on_arrays(self._graph.score, encoded, sizes)

    def _decode(self, scores: Outputs, sizes: np.ndarray, temperature: float) -> Outputs:
        self._graph.run = self.run  # which a training calibrates as it ends
        return scores | _on_arrays(self._graph.decode, scores, sizes, temperature=temperature)


class Batched:
    """Runs a `function` of `model`'s inputs over many sentences, compiled where that pays."""

    def __init__(self, function: Callable[[Outputs], Any], model: LossTermModel) -> None:
        self._function, self._packs = function, model.encoder.packs
        self._compiled, self._windows = _Compiled(function, model), model.encoder.token_windows
        self._shapes: defaultdict[tuple[int, bool], dict[int, Shapes]] = defaultdict(dict)

    def __call__(
        self, ids: Sequence[np.ndarray], vectors: Sequence[np.ndarray] | None = None
    ) -> Iterator[Done]:
        lengths, packs = np.array([len(own) for own in ids]), self._packs and vectors is None
        short = min(self._windows.size, _SHORT) if self._windows else _SHORT
        groups, planned = np.searchsorted([short, _LONG], lengths), []
        for group in np.unique(groups).tolist():
            members = np.flatnonzero(groups == group)
            is_bulk, own = self._plan(lengths[members], group, packs)
            for batch in (replace(each, members=members[each.members]) for each in own):
                if is_bulk:
                    planned.append(batch)
                else:
                    interrupts.raise_if_lost()
                    yield batch, _on_arrays(self._function, batch.inputs(ids, vectors))

        def forward(batch: Batch) -> Any:
            return self._compiled.predict_on_batch(batch.inputs(ids, vectors))

        if planned:
            count = sum(len(batch.members) for batch in planned)
            yield from execution.with_progress(_by_shape(forward, planned), count)

    def _plan(self, lengths: np.ndarray, group: int, packs: bool) -> tuple[bool, list[Batch]]:
        """Whether these are worth compiling for, and their batches."""
        longest = max(int(lengths.max()), 1)
        size = min(BATCH_SIZE, max(_PADDED_TOKENS // longest, 1))
        if lengths.sum() < (PACKED_BULK_TOKENS if packs else BULK_TOKENS):
            return False, own_shapes(lengths.tolist(), size)
        if packs:
            size = min(BATCH_SIZE, round(max(longest, _PACKED_TOKENS) / lengths.mean()))
        compiled = self._shapes[group, packs]
        return True, FixedShapes(lengths.tolist(), size, packs, 1, compiled, self._windows).plan()


def _by_shape(
    forward: Callable[[Batch], Any], planned: Sequence[Batch]
) -> Generator[Done, None, None]:
    """A shape's first batch runs alone, since two threads may not trace a Keras layer."""
    for _, (first, *rest) in itertools.groupby(planned, lambda batch: batch.shape):
        yield first, forward(first)
        yield from execution.in_threads(forward, rest, hardware.calls_at_once())


class _Compiled(keras.Model):
    """Keras compiles only a model, and it must hold the weights that the function reads."""

    def __init__(self, function: Callable[[Outputs], Any], model: LossTermModel) -> None:
        super().__init__(name="compiled")
        self.function, self.model = function, model
        self.built = self.jit_compile = True

    def call(self, inputs: Outputs) -> Any:
        return self.function(inputs)


def _on_arrays(stage: Callable[..., Any], *arrays: Any, **options: Any) -> Any:
    outputs = stage(*keras.tree.map_structure(keras.ops.convert_to_tensor, arrays), **options)
    return keras.tree.map_structure(keras.ops.convert_to_numpy, outputs)
