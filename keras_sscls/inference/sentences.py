"""Running a model, or its encoder alone, over many sentences."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import keras
import numpy as np
from scipy.special import softmax

from keras_sscls.core import console
from keras_sscls.encoders import Encoder
from keras_sscls.inference.abstention import made_uniform, without_labels
from keras_sscls.inference.batches import Batch, FixedShapes, Shapes, own_shapes
from keras_sscls.tasks import scores

# What a prediction is made from, here and in an export. A model may have only some.
READ_OUTPUTS = {"logits", "attention", "subnet", "subnet_logits"}
OUTPUTS = {*READ_OUTPUTS, "choice_logits"}  # and the fields of `Results` that hold them

_BATCH_SIZE = 64
# Below this many tokens, compiling takes longer than it saves. A transformer gains sooner.
_BULK_TOKENS = 30_000
_PACKED_BULK_TOKENS = 4_000

_COMPILED: WeakKeyDictionary[keras.Model, dict[int, Shapes]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Results:
    """A model's outputs for N sentences, in their order.

    Attributes:
        logits: [N, K].
        attention: For each sentence [subnets or hops, its tokens], if the model attends.
        subnet: DARLM's chosen subnet [N].
        subnet_logits: Those of both of its subnets [N, 2, K].
        choice_logits: Its discriminator's [N, 2].
        temperature: What divides the logits.
        unknown: Which sentences have no known token [N], and so get no label.
    """

    logits: np.ndarray
    attention: list[np.ndarray] | None
    subnet: np.ndarray | None
    subnet_logits: np.ndarray | None
    choice_logits: np.ndarray | None
    temperature: float
    unknown: np.ndarray | None = None

    @cached_property
    def tags(self) -> np.ndarray:
        """The label ids [N]."""
        return without_labels(self.logits.argmax(axis=1), self.unknown)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return made_uniform(softmax(self.logits / self.temperature, axis=-1), self.unknown)

    @cached_property
    def subnet_probabilities(self) -> np.ndarray | None:
        both = self.subnet_logits
        return None if both is None else softmax(both / self.temperature, axis=-1)

    def score(self, truth: Sequence[str], labels: Sequence[str]) -> dict[str, Any]:
        result = scores.label_scores(truth, labels, self.probabilities, self.tags)
        if self.subnet is not None and self.subnet_probabilities is not None:
            result |= scores.subnet_scores(truth, labels, self.subnet_probabilities, self.subnet)
        return result


def run_model(
    model: keras.Model,
    sequences: Sequence[np.ndarray],
    vectors: Sequence[np.ndarray] | None = None,
    temperature: float = 1.0,
) -> Results:
    """Run `model` on token ids, or on what `encode_once` gave for them."""
    names = model.output.keys() & OUTPUTS
    rows: dict[str, list[Any]] = {name: [None] * len(sequences) for name in names}
    packs = model.encoder.packs and vectors is None
    for batch, outputs in run_batches(model, model, sequences, packs, vectors):
        for name in names:
            for member, value in zip(batch.members, outputs[name], strict=False):
                rows[name][member] = value
    found: dict[str, Any] = dict.fromkeys(OUTPUTS)
    found |= {name: np.stack(rows[name]) for name in names - {"attention"}}
    if "attention" in rows:
        pairs = zip(rows["attention"], sequences, strict=True)
        found["attention"] = [weights[:, : len(ids)] for weights, ids in pairs]
    return Results(**found, temperature=temperature)


def encode_once(encoder: Encoder, sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
    """A packing encoder's vectors for each sentence. They live in a temporary file."""
    ends = np.cumsum([len(ids) for ids in sequences])
    with tempfile.TemporaryFile() as file:
        for ids in sequences:  # a full disk is an error here, and a crash once the file is mapped
            file.write(bytes(4 * encoder.width * len(ids)))
        file.flush()
        table = np.memmap(file, "float32", "r+", shape=(int(ends[-1]), encoder.width))
    vectors = np.split(table, ends[:-1])

    def encode(tokens: dict[str, Any]) -> Any:
        return encoder(**tokens)

    for batch, outputs in run_batches(encode, token_model(encode, True), sequences, True):
        for member, values in zip(batch.members, outputs, strict=False):
            vectors[member][:] = values[: len(vectors[member])]
    return vectors


def token_model(function: Callable[[dict[str, Any]], Any], packs: bool) -> keras.Model:
    """A model of `function`, which takes an encoder's arguments, for `run_batches` to compile."""
    names = ["token_ids", "padding_mask", *(["packing"] if packs else [])]
    inputs = {name: keras.Input((None,), dtype="int32", name=name) for name in names}
    return keras.Model(inputs, function(inputs))


def run_batches(
    plain: Any,
    compiled: keras.Model,
    sequences: Sequence[np.ndarray],
    packs: bool,
    vectors: Sequence[np.ndarray] | None = None,
) -> Iterator[tuple[Batch, Any]]:
    """Each batch with its outputs: from `compiled` for bulk work, or else from `plain`."""
    lengths = [len(ids) for ids in sequences]
    bulk = sum(lengths) >= (_PACKED_BULK_TOKENS if packs else _BULK_TOKENS)
    if bulk:
        compiled.jit_compile = True
        shapes = _COMPILED.setdefault(compiled, {})
        batches = FixedShapes(lengths, _BATCH_SIZE, packs, compiled=shapes).plan()
    else:
        batches = own_shapes(lengths, _BATCH_SIZE)
    with console.quietly(not bulk), console.progress("reading", len(sequences)) as update:
        for batch in batches:
            inputs = batch.inputs(sequences, vectors)
            outputs = compiled.predict_on_batch(inputs) if bulk else plain(inputs)
            update(advance=len(batch.members))
            yield batch, keras.tree.map_structure(keras.ops.convert_to_numpy, outputs)
