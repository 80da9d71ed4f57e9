from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from keras_sscls.layers.masking import Shape, Tensor, as_mask, masked_softmax, zero_padding
from keras_sscls.layers.sublayers import KernelLayer


@keras.saving.register_keras_serializable(package="keras_sscls")
class AttentionSubnet(KernelLayer):
    """DARLM's attention subnet (equations 4 to 7, and 9): attend, then take an LSTM step.

    With no `state` it starts from equation 9's context and an LSTM state of zeros. It makes
    only the weights that its first call uses, so call it always with a state or never.

    Args:
        units: The size of the LSTM and of the attention's hidden layer.
        hops: How many times to attend, with the same weights. Several make ARLM-Multi.
        hop_pooling: Whether the representation is the `last` hop's output or their `avg`.
        kernel_initializer: The initializer of the weight matrices.

    Call arguments:
        memory: The slots to attend to [B, T, D]. Or a whole batch's slots [T, D], with no
            padding; `mask` then says which belong to each sentence.
        state: The state that another subnet returned.
        mask: Which slots are real [B, T].
        memory_mask: The name under which Keras itself passes the mask beside a `state`.

    Returns:
        The representation [B, units]; the attention [B, hops, T], in float32; and the state:
        the context s [B, D], and the LSTM's output h and cell c [B, units].

    Example:

    ```python
    token_ids = keras.Input((None,), dtype="int32")
    memory = keras.layers.Embedding(1000, 32, mask_zero=True)(token_ids)
    first, attention, state = sscls.layers.AttentionSubnet(16)(memory)
    second, attention, state = sscls.layers.AttentionSubnet(16)(memory, state)
    ```
    """

    def __init__(
        self,
        units: int = 300,
        hops: int = 1,
        hop_pooling: str = "last",
        kernel_initializer: Any = "glorot_uniform",
        **kwargs: Any,
    ) -> None:
        super().__init__(kernel_initializer, **kwargs)
        if hops < 1 or hop_pooling not in ("last", "avg"):
            raise ValueError(
                "`hops` must be 1 or more, and `hop_pooling` 'last' or 'avg'. "
                f"Received: hops={hops}, hop_pooling={hop_pooling!r}"
            )
        self.units = units
        self.hops = hops
        self.hop_pooling = hop_pooling

    def build(self, memory_shape: Shape, state_shape: Sequence[Shape] | None = None) -> None:
        width, units = memory_shape[-1], self.units
        self._takes_state = state_shape is not None
        self.from_memory = self._dense("from_memory", width, units, use_bias=False)  # W^m
        self.from_context = self._dense("from_context", width, units, use_bias=False)  # W^s
        self.score = self._dense("score", units, 1, use_bias=False)  # w
        self.gates = self._dense("gates", width, 4 * units)
        if not self._takes_state:
            self.first_context = self._dense("first_context", width, width, activation="tanh")
        if self._takes_state or self.hops > 1:  # else h is always 0, and these would never train
            self.from_hidden = self._dense("from_hidden", units, units, use_bias=False)  # W^h
            self.recurrent_gates = self._dense("recurrent_gates", units, 4 * units, use_bias=False)

    def call(
        self,
        memory: Tensor,
        state: Sequence[Tensor] | None = None,
        mask: Tensor = None,
        memory_mask: Tensor = None,
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        if self._takes_state != (state is not None):
            raise ValueError(f"Call {self.name} always with a `state` or never, as it was built.")
        mask = as_mask(memory_mask if mask is None else mask, memory)
        if len(memory.shape) == 3:
            memory = zero_padding(memory, mask)
        if state is None:  # equation 9
            mean = _weighted_sum(masked_softmax(ops.zeros_like(mask, "float32"), mask), memory)
            state = [self.first_context(mean), None, None]
        context, hidden, cell = state
        keys = self.from_memory(memory)
        outputs, attentions = [], []
        for _ in range(self.hops):
            attention = self._attend(keys, context, hidden, mask)
            context = _weighted_sum(attention, memory)  # equation 6
            hidden, cell = self._lstm_step(context, hidden, cell)
            outputs.append(hidden)
            attentions.append(attention)
        representation = hidden if self.hop_pooling == "last" else sum(outputs) / self.hops
        return representation, ops.stack(attentions, axis=1), [context, hidden, cell]

    def _attend(self, keys: Tensor, context: Tensor, hidden: Tensor, mask: Tensor) -> Tensor:
        """Equations 4 and 5."""
        query = self.from_context(context)
        if hidden is not None:
            query = query + self.from_hidden(hidden)
        if len(keys.shape) == 2:  # each slot meets its own sentence's query
            query = ops.matmul(ops.transpose(ops.cast(mask, query.dtype)), query)
        else:
            query = ops.expand_dims(query, 1)
        scores = self.score(ops.tanh(keys + query))
        return masked_softmax(ops.squeeze(scores, -1), mask)

    def _lstm_step(self, context: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """Equation 7, with the gates in Keras's order."""
        gates = self.gates(context)
        if hidden is not None:
            gates = gates + self.recurrent_gates(hidden)
        input_gate, forget_gate, candidate, output_gate = ops.split(gates, 4, axis=-1)
        new_cell = ops.sigmoid(input_gate) * ops.tanh(candidate)
        if cell is not None:
            new_cell = new_cell + ops.sigmoid(forget_gate) * cell
        return ops.sigmoid(output_gate) * ops.tanh(new_cell), new_cell

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> None:
        """The mask ends here: the representation has no time axis."""

    def compute_output_spec(self, memory: Tensor, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        *_, steps, width = memory.shape
        batch = memory.shape[0] if len(memory.shape) == 3 else None
        representation, *state = (
            keras.KerasTensor((batch, size), self.compute_dtype)
            for size in (self.units, width, self.units, self.units)
        )
        return representation, keras.KerasTensor((batch, self.hops, steps), "float32"), state

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "units": self.units,
            "hops": self.hops,
            "hop_pooling": self.hop_pooling,
        }


def _weighted_sum(weights: Tensor, memory: Tensor) -> Tensor:
    """[B, D], from weights [B, T] and either form of the memory."""
    weights = ops.cast(weights, memory.dtype)
    if len(memory.shape) == 2:
        return ops.matmul(weights, memory)
    return ops.sum(ops.expand_dims(weights, -1) * memory, axis=1)
