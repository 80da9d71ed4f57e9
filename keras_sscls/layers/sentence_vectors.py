"""The steps between a document's tokens and its sentences, for a Functional graph."""

import math
from typing import Any

import keras
from keras import ops

from keras_sscls.layers.masking import Shape, Tensor, masked_mean

_WAVES = 8


class TokenPooling(keras.layers.Layer):
    """Token vectors [S, T, D] to [S, D]: the `mean` of the real ones, or the first (`cls`)."""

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


def relative_places(mask: Tensor) -> Tensor:
    """Where the middle of each sentence stands in its document, from 0 to 1 [B, N]."""
    counts = ops.cumsum(ops.cast(mask, "float32"), axis=1)
    return (counts - 0.5) / ops.maximum(counts[:, -1:], 1.0)


def place_waves(places: Tensor) -> Tensor:
    """Cosines of the places [B, N, 8], of which a dense layer can make any smooth curve."""
    return ops.cos(
        ops.expand_dims(places, -1) * ops.arange(1, _WAVES + 1, dtype="float32") * math.pi
    )
