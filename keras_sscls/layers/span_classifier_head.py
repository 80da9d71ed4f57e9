from typing import Any

import keras
from keras import ops

from keras_sscls.layers import segments
from keras_sscls.layers.masking import Shape, Tensor, as_mask, zero_padding
from keras_sscls.layers.sublayers import KernelLayer

_LOWEST_SCORE = -30.0  # below the best, so that no span's attention weights all round to 0


@keras.saving.register_keras_serializable(package="keras_sscls")
class SpanClassifierHead(KernelLayer):
    """SDLA's auxiliary task (equations 10 to 12): is this span a whole segment, and of what?

    A span is its first and last sentences, an attention pool of all of its sentences, and
    an embedding of its width. One linear layer classifies the four together.

    Args:
        num_labels: The number of labels, K.
        width_size: The size of the width embedding.
        max_width: Wider spans share this width's embedding.
        kernel_initializer: The initializer of the weight matrices.

    Call arguments:
        inputs: The sentences in context, H [B, N, D].
        mask: Which sentences are real [B, N], padded on the right.

    Returns:
        Float32 logits [B, N, N, K + 1] of the span from i to j; 0 unless i < j and both
        are real. Class k is a whole segment of label k, and class K is any other span.

    Example:

    ```python
    head = sscls.layers.SpanClassifierHead(num_labels=2)
    logits = head(np.random.rand(1, 5, 16))
    loss = head.span_loss(logits, np.array([[0, 0, 1, 1, 1]]))
    ```
    """

    def __init__(
        self,
        num_labels: int,
        width_size: int = 20,
        max_width: int = 32,
        kernel_initializer: Any = "glorot_uniform",
        **kwargs: Any,
    ) -> None:
        super().__init__(kernel_initializer, **kwargs)
        self.num_labels = num_labels
        self.width_size = width_size
        self.max_width = max_width

    def build(self, inputs_shape: Shape) -> None:
        size, classes = inputs_shape[-1], self.num_labels + 1
        self.score = self._dense("score", size, 1, use_bias=False)
        self.widths = keras.layers.Embedding(
            self.max_width, self.width_size, dtype=self.dtype_policy, name="widths"
        )
        self.widths.build((None,))
        # The classifier's four blocks, so that no [B, N, N, D] tensor need be made.
        self.from_first = self._dense("from_first", size, classes, use_bias=False)
        self.from_last = self._dense("from_last", size, classes, use_bias=False)
        self.from_pool = self._dense("from_pool", size, classes, use_bias=False)
        self.from_width = self._dense("from_width", self.width_size, classes)

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        mask = as_mask(mask, inputs)
        inputs = zero_padding(inputs, mask)
        distance = segments.distances(mask)
        width = self.widths(ops.clip(distance, 0, self.max_width - 1))
        parts = (
            ops.expand_dims(self.from_first(inputs), 2),
            ops.expand_dims(self.from_last(inputs), 1),
            self._pool(inputs, ops.logical_and(segments.real_pairs(mask), distance >= 0)),
            self.from_width(width),
        )
        logits = sum(ops.cast(part, "float32") for part in parts)
        return zero_padding(logits, segments.real_spans(mask))

    def _pool(self, inputs: Tensor, onward: Tensor) -> Tensor:
        """The softmax-weighted mean of `from_pool` over each span, by running sums."""
        scores = ops.swapaxes(ops.cast(self.score(inputs), "float32"), 1, 2)
        scores = ops.where(onward, scores, -1e9)
        scores = scores - ops.stop_gradient(ops.max(scores, axis=2, keepdims=True))
        weights = ops.where(onward, ops.exp(ops.maximum(scores, _LOWEST_SCORE)), 0.0)
        totals = ops.where(onward, ops.cumsum(weights, axis=2), 1.0)
        values = ops.expand_dims(ops.cast(self.from_pool(inputs), "float32"), 1)
        sums = ops.cumsum(ops.expand_dims(weights, -1) * values, axis=2)
        return sums / ops.expand_dims(totals, -1)

    def span_loss(
        self, logits: Tensor, labels: Tensor, mask: Tensor = None, sample_weight: Tensor = None
    ) -> Tensor:
        """Equation 11, from labels [B, N]: the mean over the batch's spans."""
        mask = as_mask(mask, logits[:, :, 0])
        labels = ops.cast(labels, "int32")
        whole = segments.whole_segment(labels, mask)
        classes = ops.where(whole, ops.expand_dims(labels, -1), self.num_labels)
        targets = ops.one_hot(classes, self.num_labels + 1, dtype="float32")
        cross_entropy = -ops.sum(targets * ops.log_softmax(logits), axis=-1)
        return segments.mean_over(cross_entropy, segments.real_spans(mask), sample_weight)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> None:
        """Spans are no sequence, so Keras's mask ends here."""

    def compute_output_spec(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        batch, sentences, _ = inputs.shape
        return keras.KerasTensor((batch, sentences, sentences, self.num_labels + 1), "float32")

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "num_labels": self.num_labels,
            "width_size": self.width_size,
            "max_width": self.max_width,
        }
