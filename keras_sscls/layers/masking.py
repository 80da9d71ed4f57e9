"""Operations over the real steps of a padded sequence. A mask of `None` means all."""

from typing import Any, TypeAlias

from keras import ops

Tensor: TypeAlias = Any  # a tensor of whichever backend is in use
Shape: TypeAlias = tuple[int | None, ...]


def as_mask(mask: Tensor | None, sequence: Tensor) -> Tensor:
    """A boolean mask [B, T] for `sequence` [B, T, D]."""
    return ops.cast(ops.ones_like(sequence[..., 0]) if mask is None else mask, "bool")


def zero_padding(sequence: Tensor, mask: Tensor) -> Tensor:
    return ops.where(ops.expand_dims(mask, -1), sequence, ops.zeros_like(sequence))


def masked_mean(sequence: Tensor, mask: Tensor) -> Tensor:
    """The mean [B, D] of the real steps; 0 for a row with none."""
    count = ops.sum(ops.cast(mask, "float32"), axis=1, keepdims=True)
    total = ops.sum(ops.cast(zero_padding(sequence, mask), "float32"), axis=1)
    return ops.cast(total / ops.maximum(count, 1.0), sequence.dtype)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """A float32 softmax over the real steps; 0 everywhere for a row with none."""
    scores = ops.where(mask, ops.cast(scores, "float32"), -1e9)
    # Not `ops.softmax`, which warns of a sentence of one token.
    return ops.exp(ops.log_softmax(scores)) * ops.cast(mask, "float32")
