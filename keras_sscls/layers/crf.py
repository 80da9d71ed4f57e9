import math
from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from keras_sscls.layers.masking import Shape, Tensor, as_mask, zero_padding

_Step = Callable[[Tensor, Tensor], Tensor]


@keras.saving.register_keras_serializable(package="keras_sscls")
class CRF(keras.layers.Layer):
    """A linear-chain conditional random field over the emissions of any tagger.

    A path's score is the sum of its emissions, of `transitions[i, j]` wherever tag j
    follows tag i, of `start` for its first tag and of `end` for its last. Set any of these
    three to -inf to forbid it.

    Masked steps are left out of the chain, wherever they stand. The mask is the one given,
    or else the one that Keras carries with the emissions. The layer computes in float32.
    Its methods take real tensors or those of a Functional graph.

    Args:
        num_tags: The number of tags, K.

    Call arguments:
        emissions: A score for each tag at each step [B, N, K].
        tags: Optional true tags [B, N]. With them, the call adds the batch's mean negative
            log-likelihood to the model's losses.
        mask: Which steps are real [B, N].
        result, temperature: How the three methods ask for theirs, in a Functional graph too.

    Returns:
        The `marginals`.

    Example:

    ```python
    words, tags = keras.Input((None,), dtype="int32"), keras.Input((None,), dtype="int32")
    emissions = keras.layers.Dense(3)(keras.layers.Embedding(50, 8, mask_zero=True)(words))
    crf = sscls.layers.CRF(num_tags=3)

    trainer = keras.Model([words, tags], crf(emissions, tags))
    trainer.compile("adam")
    trainer.fit([np.random.randint(50, size=(8, 5)), np.random.randint(3, size=(8, 5))])

    tagger = keras.Model(words, crf.decode(emissions))
    tagger.predict(np.array([[7, 21, 4, 0, 0]]))
    ```
    """

    def __init__(self, num_tags: int, **kwargs: Any) -> None:
        super().__init__(**(kwargs | {"dtype": "float32"}))
        self.num_tags = num_tags
        self.input_spec = keras.InputSpec(ndim=3, axes={-1: num_tags})
        self.supports_masking = True
        self.build((None, None, num_tags))

    def build(self, emissions_shape: Shape) -> None:
        if self.weights:
            return
        size = self.num_tags
        self.transitions = self.add_weight((size, size), "zeros", name="transitions")
        self.start = self.add_weight((size,), "zeros", name="start")
        self.end = self.add_weight((size,), "zeros", name="end")

    def log_likelihood(self, emissions: Tensor, tags: Tensor, mask: Tensor = None) -> Tensor:
        """log p(tags | emissions) [B]. A real step's tag outside 0 to K - 1 gives NaN."""
        if tags is None:
            raise ValueError("`log_likelihood` needs the true `tags`.")
        return self(emissions, tags, mask=mask, result="log_likelihood")

    def decode(self, emissions: Tensor, mask: Tensor = None) -> Tensor:
        """The best path by Viterbi's algorithm, int32 [B, N]; 0 at masked steps."""
        return self(emissions, mask=mask, result="tags")

    def marginals(self, emissions: Tensor, mask: Tensor = None, temperature: float = 1.0) -> Tensor:
        """Each tag's probability at each step, over all paths [B, N, K]; 0 at masked steps.

        `temperature` divides each path's whole score, so the best path stays the best.
        """
        return self(emissions, mask=mask, temperature=temperature)

    def call(
        self,
        emissions: Tensor,
        tags: Tensor = None,
        mask: Tensor = None,
        emissions_mask: Tensor = None,  # where Keras puts its mask when `tags` is given
        result: str = "marginals",
        temperature: float = 1.0,
    ) -> Tensor:
        if tags is not None and ops.ndim(tags) != 2:
            raise ValueError(f"`tags` must be ids [B, N], not one-hot. Its shape: {tags.shape}")
        mask = as_mask(emissions_mask if mask is None else mask, emissions)
        scores = self._with_ends(ops.cast(emissions, "float32"), mask) / temperature
        transitions = ops.convert_to_tensor(self.transitions) / temperature
        if result == "tags":
            return _viterbi(scores, transitions, mask)
        before = _messages(scores, transitions, mask)
        if tags is not None:
            log_likelihood = _log_likelihood(scores, transitions, mask, before, tags)
            if result == "log_likelihood":
                return log_likelihood
            self.add_loss(-ops.mean(log_likelihood))
        after = _messages(scores, ops.transpose(transitions), mask, backwards=True)
        return zero_padding(ops.exp(ops.log_softmax(before + scores + after)), mask)

    def _with_ends(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The emissions, with `start` added to the first real step and `end` to the last."""
        position = ops.expand_dims(ops.cumsum(ops.cast(mask, "int32"), axis=1), -1)
        start = ops.where(ops.equal(position, 1), ops.convert_to_tensor(self.start), 0.0)
        end = ops.where(ops.equal(position, position[:, -1:]), ops.convert_to_tensor(self.end), 0.0)
        return zero_padding(emissions + start + end, mask)

    def compute_output_spec(
        self, emissions: Tensor, *args: Any, result: str = "marginals", **kwargs: Any
    ) -> Tensor:
        rank = {"log_likelihood": 1, "tags": 2, "marginals": 3}[result]
        return keras.KerasTensor(emissions.shape[:rank], "int32" if rank == 2 else "float32")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "num_tags": self.num_tags}


def _messages(scores: Tensor, transitions: Tensor, mask: Tensor, backwards: bool = False) -> Tensor:
    """The forward or backward messages of the forward-backward algorithm, in log space.

    Each step is normalized, so float32 stays exact over any length.
    """

    def step(message: Tensor, score: Tensor) -> Tensor:
        filtered = ops.log_softmax(message + score)
        return ops.logsumexp(ops.expand_dims(filtered, -1) + transitions, axis=1)

    return _scan(step, scores, mask, backwards)


def _log_likelihood(
    scores: Tensor, transitions: Tensor, mask: Tensor, before: Tensor, tags: Tensor
) -> Tensor:
    chosen = ops.one_hot(ops.cast(tags, "int32"), scores.shape[-1], dtype="float32")
    # Rows are taken, not multiplied out: a forbidden transition is -inf, and 0 * -inf is NaN.
    entering = _scan(
        lambda _, tag: ops.take(transitions, ops.argmax(tag, axis=-1), axis=0), chosen, mask
    )
    path = ops.sum(ops.where(chosen > 0, entering + scores, 0.0), axis=-1)
    path = ops.where(ops.sum(chosen, axis=-1) > 0, path, math.nan)
    normalizers = ops.logsumexp(before + scores, axis=-1)  # they sum to log Z
    return ops.sum(ops.where(mask, path - normalizers, 0.0), axis=1)


def _viterbi(scores: Tensor, transitions: Tensor, mask: Tensor) -> Tensor:
    def extend(message: Tensor, score: Tensor) -> Tensor:
        best = message + score
        best = best - ops.max(best, axis=-1, keepdims=True)
        return ops.max(ops.expand_dims(best, -1) + transitions, axis=1)

    def trace_back(into_next: Tensor, best: Tensor) -> Tensor:
        return ops.take(ops.transpose(transitions), ops.argmax(best + into_next, axis=-1), axis=0)

    best = _scan(extend, scores, mask) + scores
    into_next = _scan(trace_back, best, mask, backwards=True)
    return ops.cast(ops.where(mask, ops.argmax(best + into_next, axis=-1), 0), "int32")


def _scan(step: _Step, scores: Tensor, mask: Tensor, backwards: bool = False) -> Tensor:
    """Run `state = step(state, scores[:, t])` from zeros, and give what each t received.

    The state and the result are shaped like `scores[:, t]` and `scores` [B, N, K]. A masked
    step leaves the state as it was, and its result is 0.

    This is a Keras RNN because no loop of `keras.ops` has a gradient both under
    TensorFlow's XLA and on JAX.
    """
    loop = keras.layers.RNN(
        _Cell(step, scores.shape[-1]),
        return_sequences=True,
        go_backwards=backwards,
        zero_output_for_mask=True,
        dtype="float32",
    )
    states = loop(scores, mask=mask)
    return ops.flip(states, axis=1) if backwards else states


class _Cell(keras.layers.Layer):
    def __init__(self, step: _Step, size: int) -> None:
        super().__init__(dtype="float32")
        self._step = step
        self.state_size = size

    def build(self, scores_shape: Shape) -> None:
        """It has no weights of its own."""

    def call(self, scores: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        return states[0], [self._step(states[0], scores)]
