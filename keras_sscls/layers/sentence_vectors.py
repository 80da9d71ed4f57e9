"""The steps between a document's tokens and its sentences, for a Functional graph."""

import math
from typing import Any

import keras
from keras import ops

from keras_sscls.layers.masking import Shape, Tensor, masked_mean

_FREQUENCIES = 8


class TokenPooling(keras.layers.Layer):
    """A vector [S, D] for each sentence.

    Args:
        pooling: The `mean` of the real tokens' vectors, or the first token's (`cls`).

    Call arguments:
        vectors: [S, T, D].
        padding_mask: Which tokens are real [S, T].

    Example:

    ```python
    pooled = TokenPooling("mean")(np.random.rand(2, 5, 16), np.ones((2, 5)))
    ```
    """

    def __init__(self, pooling: str, **kwargs: Any) -> None:
        if pooling not in ("mean", "cls"):
            raise ValueError(f"`pooling` must be 'mean' or 'cls'. Received: {pooling!r}")
        super().__init__(**kwargs)
        self.pooling = pooling

    def call(self, vectors: Tensor, padding_mask: Tensor) -> Tensor:
        if self.pooling == "cls":
            return vectors[:, 0]
        return masked_mean(vectors, ops.cast(padding_mask, "bool"))


class FlattenDocuments(keras.layers.Layer):
    """[B, N, T] to [B * N, T]."""

    def call(self, tokens: Tensor) -> Tensor:
        return ops.reshape(tokens, (-1, ops.shape(tokens)[2]))

    def compute_output_spec(self, tokens: Tensor) -> Tensor:
        return keras.KerasTensor((None, tokens.shape[2]), tokens.dtype)


class RegroupDocuments(keras.layers.Layer):
    """[B * N, D] to [B, N, D], by a mask [B, N]."""

    def call(self, vectors: Tensor, sentence_mask: Tensor) -> Tensor:
        return ops.reshape(vectors, (*ops.shape(sentence_mask), vectors.shape[-1]))

    def compute_output_shape(self, vectors_shape: Shape, sentence_mask_shape: Shape) -> Shape:
        return (*sentence_mask_shape, vectors_shape[-1])


def relative_positions(mask: Tensor) -> Tensor:
    """Where the middle of each sentence stands in its document, from 0 to 1 [B, N]."""
    counts = ops.cumsum(ops.cast(mask, "float32"), axis=1)
    return (counts - 0.5) / ops.maximum(counts[:, -1:], 1.0)


def position_encoding(positions: Tensor) -> Tensor:
    """Cosines of the positions [B, N, 8], of which a dense layer can make any smooth curve."""
    frequencies = ops.arange(1, _FREQUENCIES + 1, dtype="float32")
    return ops.cos(ops.expand_dims(positions, -1) * frequencies * math.pi)
