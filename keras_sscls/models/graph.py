"""The prediction graph: from token ids to final numbers, in `keras.ops`.

An engine runs it, and an export is a trace of it. So whatever decides an answer is written here.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from keras import ops

from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.data.text import pico
from keras_sscls.layers.masking import Tensor
from keras_sscls.models.novelty import distances, novelty_of
from keras_sscls.models.train_step import LossTermModel, Outputs
from keras_sscls.runs.run import Run
from keras_sscls.runs.scope import Scope

Shapes = Mapping[str, Sequence[Any]]

# The padded size of a group: of sentences in tokens, and of windows and of documents in sentences.
_GROUP_TOKENS, _GROUP_WINDOWS, _GROUP_DOCUMENTS = 1024, 4096, 65_536
_READ = ("logits", "attention", "subnet", "subnet_logits", "choice_logits")  # a model may have some


def _python_loop(condition: Callable[..., Any], body: Callable[..., Any], state: Any) -> Any:
    while condition(*state):
        state = body(*state)
    return state


class Graph:
    """Three stages, each of which gives outputs with a row for each of S sentences.

    `encode` reads padded sentences, in batches of any shape. `score` and `decode` take the
    sentences of B documents in order, and `sizes` [B] counts those of each.

    Args:
        run, model: The run, and its Keras model.
        loop: The `while_loop` of a framework that traces this.
    """

    def __init__(self, run: Run, model: LossTermModel, loop: Any = _python_loop) -> None:
        self.run, self.model, self._loop = run, model, loop
        self._known = ops.convert_to_tensor(run.vocabulary.known, "int32")
        self._num_labels = len(run.manifest.labels)

    def __call__(
        self, token_ids: Tensor, lengths: Tensor, sizes: Tensor, temperature: float
    ) -> Outputs:
        """All three stages, from the sentences' ids end to end and the `lengths` [S] of each."""

        def encode(sentences: Tensor, indices: Tensor, mask: Tensor) -> tuple[Tensor, Outputs]:
            ids = ops.where(mask, ops.take(token_ids, indices), 0)
            tokens = {"token_ids": ids, "padding_mask": ops.cast(mask, "int32")}
            return sentences, self.encode(tokens)

        shapes = {"known": [], **self._encoded_shapes(ops.max(lengths, initial=1))}
        spans = _starts(lengths), lengths
        encoded = self._map(encode, spans, ops.shape(lengths)[0], shapes, _GROUP_TOKENS, tight=True)
        scores = self.score(encoded, sizes)
        return encoded | scores | self.decode(scores, sizes, temperature)

    def encode(self, tokens: Outputs) -> Outputs:
        """What the model makes of each sentence alone, and how many of its tokens are `known`."""
        known = ops.take(self._known, tokens["token_ids"]) * tokens["padding_mask"]
        return self._encode(tokens) | {"known": ops.sum(known, axis=1)}

    def score(self, encoded: Outputs, sizes: Tensor) -> Outputs:
        """The scores of the labels, in context if the task has any."""
        return encoded

    def decode(self, scores: Outputs, sizes: Tensor, temperature: float) -> Outputs:
        """`label_id`, `confidence` and `probabilities`. With no known token, it abstains."""
        outputs, known = self._decode(scores, sizes, temperature), scores["known"] > 0
        label_ids = ops.cast(outputs["label_id"], "int32")
        probabilities = ops.where(known[:, None], outputs["probabilities"], 1 / self._num_labels)
        return outputs | {
            "label_id": ops.where(known, label_ids, NO_LABEL),
            "confidence": ops.sum(probabilities * ops.one_hot(label_ids, self._num_labels), axis=1),
            "probabilities": probabilities,
        }

    def _encode(self, tokens: Outputs) -> Outputs:
        raise NotImplementedError

    def _encoded_shapes(self, longest: Tensor) -> Shapes:
        """That of one row of each output of `_encode`, for sentences of up to `longest` tokens."""
        raise NotImplementedError

    def _decode(self, scores: Outputs, sizes: Tensor, temperature: float) -> Outputs:
        raise NotImplementedError

    def _map(
        self,
        function: Callable[[Tensor, Tensor, Tensor], tuple[Tensor, Outputs]],
        spans: tuple[Tensor, Tensor],
        count: Tensor,
        shapes: Shapes,
        budget: int,
        tight: bool = False,
    ) -> Outputs:
        """Run `function` on groups of spans of like length, so that memory stays bounded.

        Args:
            function: Takes a group's spans [G], their members' indices [G, W] and a mask of the
                real ones. It gives row numbers, [G] or [G, W], and outputs for those rows.
            spans: The start and the length of each. An empty one is skipped.
            count: The rows of the result. What is given for row `count` is dropped.
            shapes: The outputs to keep, each with the shape of a row. The last axis is padded.
            budget: The padded size of a group, unless one span is longer.
            tight: Whether to pad no span to twice its length.

        Returns:
            Float32 outputs [count, *shape], which are 0 where nothing was given.
        """
        starts, lengths = spans
        order, filled = ops.argsort(-lengths), ops.count_nonzero(lengths)

        def step(first: Tensor, results: Outputs) -> tuple[Tensor, Outputs]:
            width = lengths[order[first]]
            last = ops.count_nonzero(2 * lengths > width) if tight else filled
            end = ops.minimum(first + ops.maximum(budget // width, 1), last)
            group, steps = order[first:end], ops.arange(width, dtype="int32")
            mask = steps < ops.take(lengths, group)[:, None]
            indices = ops.where(mask, ops.take(starts, group)[:, None] + steps, 0)
            rows, outputs = function(group, indices, mask)
            return end, {name: _put(results[name], rows, outputs[name]) for name in results}

        zeros = {name: ops.zeros((count + 1, *shape), "float32") for name, shape in shapes.items()}
        _, results = self._loop(lambda first, _: first < filled, step, (0, zeros))
        return {name: values[:-1] for name, values in results.items()}


class SentenceGraph(Graph):
    """One label for a lone sentence. It passes on `attention` [S, subnets or hops, T]."""

    def score(self, encoded: Outputs, sizes: Tensor) -> Outputs:
        """With `novelty`, if the run has a summary of its texts."""
        if self.run.scope is None:
            return encoded
        scope = Scope(*map(ops.convert_to_tensor, self.run.scope))
        novelty = novelty_of(distances(encoded["vectors"], scope), scope)
        return encoded | {"novelty": ops.where(encoded["known"] > 0, novelty, 1.0)}

    def _encode(self, tokens: Outputs) -> Outputs:
        outputs = self.model(tokens)
        read = {name: values for name, values in outputs.items() if name in _READ}
        return read | {"vectors": outputs["sentence_vector"]}

    def _encoded_shapes(self, longest: Tensor) -> Shapes:
        return {"vectors": [self.model.encoder.width]} | {
            name: [longest if size is None else size for size in output.shape[1:]]
            for name, output in self.model.output.items()
            if name in _READ
        }

    def _decode(self, scores: Outputs, sizes: Tensor, temperature: float) -> Outputs:
        label_ids = ops.argmax(scores["logits"], axis=-1)
        outputs = {
            "label_id": label_ids,
            "probabilities": ops.softmax(scores["logits"] / temperature),
            "subnet": ops.cast(scores.get("subnet", ops.ones_like(label_ids)), "int32"),
        }
        if "subnet_logits" in scores:
            outputs["subnet_probabilities"] = ops.softmax(scores["subnet_logits"] / temperature)
        return outputs


class DocumentGraph(Graph):
    """A label for each sentence of a document: each sentence once, each window, then the CRF."""

    def score(self, encoded: Outputs, sizes: Tensor) -> Outputs:
        """Read windows that overlap by half, so that the cost is linear in a document's length.

        Each window keeps its middle half, and the first and the last their outer quarters too.
        A sentence's `attention` and `window` [S, L] start at the first of its window's `bounds`.
        """
        size, count = self.run.config.document_window, ops.shape(encoded["known"])[0]
        stride = size // 2
        windows = (ops.maximum(sizes - size, 0) + stride - 1) // stride + 1  # of each document
        document, index = _members(sizes)
        positions = ops.cast(index, "float32") + 0.5
        positions /= ops.cast(ops.take(sizes, document), "float32")
        number = ops.maximum(index - (size - stride) // 2, 0) // stride
        number = ops.minimum(number, ops.take(windows, document) - 1)
        keeper = ops.take(_starts(windows), document) + number  # each sentence's

        owner, rank = _members(windows)
        starts = ops.take(_starts(sizes), owner) + rank * stride
        lengths = ops.minimum(ops.take(sizes, owner) - rank * stride, size)

        def read(group: Tensor, indices: Tensor, mask: Tensor) -> tuple[Tensor, Outputs]:
            vectors = ops.take(encoded["vectors"], indices, axis=0)
            _, outputs = self.model.contextualize(vectors, mask, ops.take(positions, indices))
            kept = mask & ops.equal(ops.take(keeper, indices), group[:, None])
            return ops.where(kept, indices, count), outputs

        shapes = {"emissions": [self._num_labels]}
        if self.model.attention:
            shapes["attention"] = shapes["window"] = [ops.max(lengths, initial=1)]
        if self.model.pico:
            shapes["pico_logits"] = [len(pico.ELEMENTS)]
        bounds = ops.stack([number * stride, number * stride + ops.take(lengths, keeper)], axis=1)
        scores = self._map(read, (starts, lengths), count, shapes, _GROUP_WINDOWS)
        return scores | {"known": encoded["known"], "bounds": bounds}

    def _encode(self, tokens: Outputs) -> Outputs:
        return {"vectors": self.model.encode(tokens)}

    def _encoded_shapes(self, longest: Tensor) -> Shapes:
        return {"vectors": [self.model.encoder.width]}

    def _decode(self, scores: Outputs, sizes: Tensor, temperature: float) -> Outputs:
        """Viterbi's path and the marginals, over each document whole."""
        crf, count = self.model.crf, ops.shape(scores["known"])[0]

        def read(group: Tensor, indices: Tensor, mask: Tensor) -> tuple[Tensor, Outputs]:
            emissions = ops.take(scores["emissions"], indices, axis=0)
            return ops.where(mask, indices, count), {
                "label_id": crf.decode(emissions, mask),
                "probabilities": crf.marginals(emissions, mask, temperature),
            }

        shapes = {"label_id": [], "probabilities": [self._num_labels]}
        outputs = self._map(read, (_starts(sizes), sizes), count, shapes, _GROUP_DOCUMENTS)
        if "pico_logits" in scores:  # these are of a sentence that is known to be of the methods
            section = outputs["probabilities"][:, self.run.manifest.labels.index(pico.SECTION)]
            section = ops.where(scores["known"] > 0, section, 0.0)
            outputs["pico"] = section[:, None] * ops.sigmoid(scores["pico_logits"])
        return outputs


def _starts(sizes: Tensor) -> Tensor:
    return ops.cumsum(sizes) - sizes


def _members(sizes: Tensor) -> tuple[Tensor, Tensor]:
    """For each member of some groups of these sizes: its group, and its index within that."""
    group = ops.repeat(ops.arange(ops.shape(sizes)[0], dtype="int32"), sizes)
    index = ops.arange(ops.shape(group)[0], dtype="int32")
    return group, index - ops.take(_starts(sizes), group)


def _put(results: Tensor, rows: Tensor, values: Tensor) -> Tensor:
    values = ops.reshape(ops.cast(values, "float32"), (-1, *ops.shape(values)[ops.ndim(rows) :]))
    if (rank := ops.ndim(results)) > 1:
        missing = ops.shape(results)[-1] - ops.shape(values)[-1]
        values = ops.pad(values, [[0, 0]] * (rank - 1) + [[0, missing]])
    return ops.scatter_update(results, ops.reshape(rows, (-1, 1)), values)
