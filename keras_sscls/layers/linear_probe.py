from typing import Any

import keras
from keras import ops

from keras_sscls.layers.masking import Shape, Tensor

_TINY = 1e-12
_SIDE = 64


@keras.saving.register_keras_serializable(package="keras_sscls")
class LinearProbe(keras.layers.Layer):
    """Logits that are linear in two vectors of unit length, both pooled by an attention.

    One is of the encoder's vectors. The other is a bag of the tokens: the TF-IDF of their hashed
    ids, with the attention as the frequency. So under a uniform attention this is a logistic
    regression on fixed features, whose weights a training starts from. A new layer gives 0.

    Args:
        num_labels: The number of labels, K.

    Call arguments:
        vectors: The encoder's [B, T, D]. Or a whole batch's [T, D], as `AttentionSubnet` takes.
        token_ids: [B, T], or [T].
        attention: R weightings of each sentence's tokens [B, R, T], which are 0 at the padding.

    Returns:
        Logits [B, R, K], in float32.

    Example:

    ```python
    token_ids, uniform = np.random.randint(100, size=(2, 5)), np.full((2, 1, 5), 0.2)
    logits = LinearProbe(num_labels=3)(np.random.rand(2, 5, 16), token_ids, uniform)
    ```
    """

    buckets = _SIDE**2

    def __init__(self, num_labels: int, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})
        self.num_labels = num_labels

    def build(self, vectors_shape: Shape) -> None:
        def zeros(name: str, *shape: int | None, trainable: bool = True) -> Any:
            return self.add_weight(shape, "zeros", name=name, trainable=trainable)

        self.kernel = zeros("kernel", vectors_shape[-1], self.num_labels)
        self.bias = zeros("bias", self.num_labels)
        self.token_kernel = zeros("token_kernel", self.buckets, self.num_labels)
        self.idf = zeros("idf", self.buckets, trainable=False)  # a token of IDF 0 is left out

    def call(self, vectors: Tensor, token_ids: Tensor, attention: Tensor) -> Tensor:
        buckets = token_ids % self.buckets
        weights = attention * ops.expand_dims(ops.take(self.idf, buckets), -2)
        weights *= ops.rsqrt(_squared_length(weights, buckets) + _TINY)
        of_tokens = ops.matmul(weights, ops.take(self.token_kernel, buckets, axis=0))
        return ops.matmul(unit_mean(vectors, attention), self.kernel) + of_tokens + self.bias

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> None:
        """The mask ends here: the logits have no time axis."""

    def compute_output_shape(
        self, vectors_shape: Shape, token_ids_shape: Shape, attention_shape: Shape
    ) -> Shape:
        return (*attention_shape[:2], self.num_labels)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "num_labels": self.num_labels}


def _squared_length(weights: Tensor, buckets: Tensor) -> Tensor:
    """That of the bag [B, R, 1], in which the weights of a bucket's tokens add up."""
    if len(buckets.shape) == 1:  # a batch's slots are few, and its sentences many
        same = ops.cast(ops.equal(buckets[:, None], buckets[None]), "float32")
        return ops.sum(weights * ops.matmul(weights, same), -1, True)
    # The bag as a square, which one product fills in time linear in T.
    rows, columns = (
        ops.cast(ops.equal(each[:, None, :, None], ops.arange(_SIDE, dtype=each.dtype)), "float32")
        for each in (buckets // _SIDE, buckets % _SIDE)
    )
    bag = ops.matmul(ops.swapaxes(weights[..., None] * rows, -1, -2), columns)
    return ops.sum(ops.square(bag), axis=(-2, -1))[..., None]


def unit_mean(vectors: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean [B, R, D] of `LinearProbe`'s vectors, at unit length; 0 for no token."""
    total = ops.matmul(ops.cast(weights, "float32"), ops.cast(vectors, "float32"))
    return total * ops.rsqrt(ops.sum(ops.square(total), axis=-1, keepdims=True) + _TINY)
