from typing import Any

import keras
from keras import ops

from keras_sscls.layers.masking import Shape, Tensor, masked_softmax


class AttentionPooling(keras.layers.Layer):
    """Several weighted means of a text's tokens (Lin et al., 2017). Each starts as the plain mean.

    Args:
        heads: The number of means.

    Call arguments:
        vectors: [B, T, D].
        word_mask: The tokens that may be attended to [B, T].

    Returns:
        The means end to end [B, heads * D], and the mean of the heads' attention [B, 1, T].

    Example:

    ```python
    pooled, attention = AttentionPooling(heads=4)(np.random.rand(2, 5, 16), np.ones((2, 5), bool))
    ```
    """

    def __init__(self, heads: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads = heads

    def build(self, vectors_shape: Shape) -> None:
        self.queries = self.add_weight((vectors_shape[-1], self.heads), "zeros", name="queries")

    def call(self, vectors: Tensor, word_mask: Tensor) -> tuple[Tensor, Tensor]:
        scores = ops.transpose(ops.matmul(vectors, self.queries), (0, 2, 1))
        attention = masked_softmax(scores, ops.expand_dims(word_mask, 1))
        means = ops.matmul(ops.cast(attention, vectors.dtype), vectors)
        pooled = ops.reshape(means, (-1, self.heads * vectors.shape[-1]))
        return pooled, ops.mean(attention, axis=1, keepdims=True)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "heads": self.heads}

    def compute_output_spec(self, vectors: Tensor, word_mask: Tensor) -> tuple[Tensor, Tensor]:
        size, length, width = vectors.shape
        pooled = keras.KerasTensor((size, self.heads * width), self.compute_dtype)
        return pooled, keras.KerasTensor((size, 1, length), "float32")
