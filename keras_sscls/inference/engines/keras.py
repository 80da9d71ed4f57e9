"""The engine that runs the prediction graph in Keras, on any of its devices and backends."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import keras
import numpy as np
from scipy.special import softmax

from keras_sscls.core import console, interrupts
from keras_sscls.inference.batches import Batch, FixedShapes, Shapes, own_shapes
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.models import factory, hardware
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.registry.tokenizers import build_tokenizer
from keras_sscls.runs.run import Run
from keras_sscls.tasks.task import Outputs

NEAR_TIE = 0.1  # between two probabilities: below it, int8's rounding could change the label

_BATCH_SIZE = 64
# Below this many tokens, compiling takes longer than it saves. A transformer gains sooner.
BULK_TOKENS, PACKED_BULK_TOKENS = 30_000, 4_000


class KerasEngine(LocalEngine):
    """Runs the run's saved weights, or else a `model` that is given, in its own precision."""

    def __init__(
        self, run: Run, precision: str = "auto", model: LossTermModel | None = None
    ) -> None:
        if model is None:
            with hardware.detect(precision).building():
                model = factory.load_model(run)
        super().__init__(run, build_tokenizer(run.vocabulary, run.config.max_tokens))
        self.model, self._graph = model, run.parts.task.load()(run, model)
        self._exact = Batched(self._graph.encode, model)
        self._int8 = self._quantized() if precision == "int8" else None

    def encode(
        self, ids: Sequence[np.ndarray], vectors: Sequence[np.ndarray] | None = None
    ) -> Outputs:
        """`vectors` are what a frozen encoder gave for these ids."""
        if self.run.parts.task.in_context:  # documents share many sentences
            distinct = {own.tobytes(): own for own in ids}
            row_of = {key: row for row, key in enumerate(distinct)}
            encoded = (self._int8 or self._exact).gather(list(distinct.values()))
            rows = [row_of[own.tobytes()] for own in ids]
            return {name: values[rows] for name, values in encoded.items()}
        if not self._int8:
            return self._exact.gather(ids, vectors)
        encoded = self._int8.gather(ids)
        ties = np.flatnonzero(margins(encoded, self.run.manifest.temperature) < NEAR_TIE)
        for name, values in self._exact.gather([ids[row] for row in ties.tolist()]).items():
            encoded[name][ties] = values
        return encoded

    def score(self, encoded: Outputs, sizes: np.ndarray) -> Outputs:
        return _on_arrays(self._graph.score, encoded, sizes)

    def decode(self, scores: Outputs, sizes: np.ndarray, temperature: float) -> Outputs:
        return _on_arrays(self._graph.decode, scores, sizes, temperature=temperature)

    def _quantized(self) -> "Batched | None":
        if not hasattr(self.model.encoder, "to_int8"):
            console.warn(f"int8 is for a transformer, and {self.name} has none: it runs in float32")
            return None
        with hardware.detect("int8").building():
            copy = factory.copy_model(self.run, self.model)
            copy.encoder.to_int8()
        return Batched(self.run.parts.task.load()(self.run, copy).encode, copy)


def margins(encoded: Outputs, temperature: float) -> np.ndarray:
    """The gap between the two likeliest labels [N], or between DARLM's subnets if that is less."""
    choices = [encoded["logits"] / temperature]
    choices += [encoded["choice_logits"]] if "choice_logits" in encoded else []
    return np.min([np.diff(np.sort(softmax(each, axis=-1)))[:, -1] for each in choices], axis=0)


class Batched:
    """Runs a `function` of `model`'s inputs over many sentences, compiled where that pays."""

    def __init__(self, function: Callable[[Outputs], Any], model: LossTermModel) -> None:
        self._function, self._packs = function, model.encoder.packs
        self._compiled = _Compiled(function, model)
        self._shapes: dict[bool, dict[int, Shapes]] = {True: {}, False: {}}  # packed or not

    def __call__(
        self, ids: Sequence[np.ndarray], vectors: Sequence[np.ndarray] | None = None
    ) -> Iterator[tuple[Batch, Any]]:
        """Each batch with its outputs."""
        lengths, packs = [len(own) for own in ids], self._packs and vectors is None
        if bulk := sum(lengths) >= (PACKED_BULK_TOKENS if packs else BULK_TOKENS):
            batches = FixedShapes(lengths, _BATCH_SIZE, packs, compiled=self._shapes[packs]).plan()
            forward = self._compiled.predict_on_batch
        else:
            batches, forward = own_shapes(lengths, _BATCH_SIZE), partial(_on_arrays, self._function)
        with console.quietly(not bulk), console.progress("reading", len(ids)) as update:
            for batch in batches:
                interrupts.raise_if_lost()
                yield batch, forward(batch.inputs(ids, vectors))
                update(advance=len(batch.members))

    def gather(
        self, ids: Sequence[np.ndarray], vectors: Sequence[np.ndarray] | None = None
    ) -> Outputs:
        """The outputs in the sentences' order. A row of `attention` is as long as its sentence."""
        gathered: Outputs = {}
        for batch, outputs in self(ids, vectors):
            for member, weights in zip(batch.members, outputs.pop("attention", ()), strict=False):
                if "attention" not in gathered:
                    gathered["attention"] = np.empty(len(ids), object)
                gathered["attention"][member] = weights[:, : len(ids[member])]
            for name, values in outputs.items():
                if name not in gathered:
                    gathered[name] = np.empty((len(ids), *values.shape[1:]), "float32")
                gathered[name][batch.members] = values[: len(batch.members)]
        return gathered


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
