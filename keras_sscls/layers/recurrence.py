"""A loop over the real steps of a sequence."""

from collections.abc import Callable

import keras
from keras import ops

from keras_sscls.layers.masking import Shape, Tensor

Step = Callable[[Tensor, Tensor], Tensor]


def states_before(step: Step, scores: Tensor, mask: Tensor, backwards: bool = False) -> Tensor:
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
    def __init__(self, step: Step, size: int) -> None:
        super().__init__(dtype="float32")
        self._step = step
        self.state_size = size

    def build(self, scores_shape: Shape) -> None:
        """It has no weights of its own."""

    def call(self, scores: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        return states[0], [self._step(states[0], scores)]
