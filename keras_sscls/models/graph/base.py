"""What the graphs of all tasks share: their three stages, and a loop over groups of spans."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from keras import ops

from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.layers.masking import Tensor
from keras_sscls.models.train_step import LossTermModel, Outputs
from keras_sscls.runs.run import Run

Shapes = Mapping[str, Sequence[Any]]

_GROUP_TOKENS = 1024  # the padded size of a group of sentences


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
        spans = starts_of(lengths), lengths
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


def starts_of(sizes: Tensor) -> Tensor:
    return ops.cumsum(sizes) - sizes


def _put(results: Tensor, rows: Tensor, values: Tensor) -> Tensor:
    values = ops.reshape(ops.cast(values, "float32"), (-1, *ops.shape(values)[ops.ndim(rows) :]))
    if (rank := ops.ndim(results)) > 1:
        missing = ops.shape(results)[-1] - ops.shape(values)[-1]
        values = ops.pad(values, [[0, 0]] * (rank - 1) + [[0, missing]])
    return ops.scatter_update(results, ops.reshape(rows, (-1, 1)), values)
