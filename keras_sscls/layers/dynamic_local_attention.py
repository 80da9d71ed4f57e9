import math
from typing import Any

import keras
from keras import ops

from keras_sscls.layers import segments
from keras_sscls.layers.masking import Shape, Tensor, as_mask, masked_softmax, zero_padding
from keras_sscls.layers.sublayers import KernelLayer

_CLOSED = 1e-9  # added to the window before its log, which would be -inf at 0


@keras.saving.register_keras_serializable(package="keras_sscls")
class DynamicLocalAttention(KernelLayer):
    """SDLA's self-attention within a soft window that each sentence chooses (equations 2 to 9).

    Args:
        window_form: How the window M_a meets the scores. `product` is equation 6, where a
            sentence outside the window scores 0 and can still take attention. `log` adds
            log M_a, which shuts it out.
        project_values: Whether to use W^H of equation 7.
        kernel_initializer: The initializer of the weight matrices.

    Call arguments:
        inputs: The sentences in context, H^c [B, N, D].
        mask: Which sentences are real [B, N], padded on the right.

    Returns:
        A dict, with zeros at the padding. `attended` is H^att [B, N, D]. The rest are
        float32 [B, N, N], a row for each attending sentence: `left_boundary` and
        `right_boundary`, the `window` M_a, the windowed `scores` A, and their softmax,
        the `attention`.

    Example:

    ```python
    layer = sscls.layers.DynamicLocalAttention()
    outputs = layer(np.random.rand(1, 5, 16))
    loss = layer.supervision_loss(outputs["scores"], np.array([[0, 0, 1, 1, 1]]))
    ```
    """

    def __init__(
        self,
        window_form: str = "log",
        project_values: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        **kwargs: Any,
    ) -> None:
        if window_form not in ("log", "product"):
            raise ValueError(f"`window_form` must be 'log' or 'product'. Received: {window_form!r}")
        super().__init__(kernel_initializer, **kwargs)
        self.window_form = window_form
        self.project_values = project_values
        self.supports_masking = True

    def build(self, inputs_shape: Shape) -> None:
        def square(name: str) -> keras.layers.Dense:
            return self._dense(name, inputs_shape[-1], inputs_shape[-1], use_bias=False)

        self.left_query, self.left_key = square("left_query"), square("left_key")
        self.right_query, self.right_key = square("right_query"), square("right_key")
        self.query, self.key = square("query"), square("key")
        if self.project_values:
            self.value = square("value")

    def call(self, inputs: Tensor, mask: Tensor = None) -> dict[str, Tensor]:
        mask = as_mask(mask, inputs)
        inputs = zero_padding(inputs, mask)
        pairs, distance = segments.real_pairs(mask), segments.distances(mask)

        def scores_of(query: keras.Layer, key: keras.Layer) -> Tensor:
            products = ops.matmul(query(inputs), ops.swapaxes(key(inputs), 1, 2))
            return ops.cast(products, "float32") / math.sqrt(inputs.shape[-1])

        left = masked_softmax(  # equation 2
            scores_of(self.left_query, self.left_key), ops.logical_and(pairs, distance <= 0)
        )
        right = masked_softmax(  # equation 3
            scores_of(self.right_query, self.right_key), ops.logical_and(pairs, distance >= 0)
        )
        # Equation 5: P(left boundary <= j) P(right boundary >= j).
        window = ops.cumsum(left, axis=2) * ops.flip(ops.cumsum(ops.flip(right, 2), axis=2), 2)

        scores = scores_of(self.query, self.key)
        if self.window_form == "product":
            scores = scores * window  # equation 6
        else:
            scores = ops.where(pairs, scores + ops.log(window + _CLOSED), 0.0)
        attention = masked_softmax(scores, pairs)
        values = self.value(inputs) if self.project_values else inputs
        return {
            "attended": ops.matmul(ops.cast(attention, values.dtype), values),  # equation 7
            "left_boundary": left,
            "right_boundary": right,
            "window": window,
            "scores": scores,
            "attention": attention,
        }

    @staticmethod
    def supervision_loss(
        scores: Tensor, labels: Tensor, mask: Tensor = None, sample_weight: Tensor = None
    ) -> Tensor:
        """Equation 8, from labels [B, N]: the mean over the batch's real pairs."""
        mask = as_mask(mask, scores)
        signal = ops.cast(segments.same_segment(labels, mask), "float32")
        cross_entropy = ops.softplus(scores) - signal * scores
        return segments.mean_over(cross_entropy, segments.real_pairs(mask), sample_weight)

    def compute_output_spec(self, inputs: Tensor, mask: Tensor = None) -> dict[str, Tensor]:
        batch, sentences, _ = inputs.shape
        maps = ("left_boundary", "right_boundary", "window", "scores", "attention")
        return {"attended": keras.KerasTensor(inputs.shape, self.compute_dtype)} | {
            name: keras.KerasTensor((batch, sentences, sentences), "float32") for name in maps
        }

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> list[Tensor]:
        return [previous_mask] * 6  # one for each output

    def get_config(self) -> dict[str, Any]:
        own = {"window_form": self.window_form, "project_values": self.project_values}
        return {**super().get_config(), **own}
