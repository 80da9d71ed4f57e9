"""Pairs of sentences [B, N, N], and how their labels relate them.

A segment is a longest run of sentences with one label. Documents are padded on the right.
"""

from keras import ops

from keras_sscls.layers.masking import Tensor


def distances(mask: Tensor) -> Tensor:
    """j - i for each pair (i, j) [N, N]."""
    # Not `arange`, which needs N: a symbolic mask may not know it.
    positions = ops.cumsum(ops.max(ops.ones_like(mask, dtype="int32"), axis=0), axis=0)
    return ops.expand_dims(positions, 0) - ops.expand_dims(positions, 1)


def real_pairs(mask: Tensor) -> Tensor:
    return ops.logical_and(ops.expand_dims(mask, 2), ops.expand_dims(mask, 1))


def real_spans(mask: Tensor) -> Tensor:
    """The real pairs with i < j."""
    return ops.logical_and(real_pairs(mask), distances(mask) > 0)


def same_segment(labels: Tensor, mask: Tensor) -> Tensor:
    """E of SDLA's equation 9: whether sentences i and j are in one segment."""
    changes = ops.not_equal(labels, ops.roll(labels, 1, axis=1))
    number = ops.cumsum(ops.cast(changes, "int32"), axis=1)
    same = ops.equal(ops.expand_dims(number, 2), ops.expand_dims(number, 1))
    return ops.logical_and(same, real_pairs(mask))


def whole_segment(labels: Tensor, mask: Tensor) -> Tensor:
    """F of equation 12: whether a segment begins at i and ends at j, with i < j."""
    same = same_segment(labels, mask)
    size = ops.sum(ops.cast(same, "int32"), axis=2, keepdims=True)
    spans_it = ops.equal(distances(mask) + 1, size)
    return ops.logical_and(ops.logical_and(same, spans_it), real_spans(mask))


def mean_over(values: Tensor, chosen: Tensor, sample_weight: Tensor = None) -> Tensor:
    """The mean of the chosen values [B, N, N] of a batch. Weight 0 marks a padding row."""
    weights = ops.cast(chosen, "float32")
    if sample_weight is not None:
        weights = weights * ops.reshape(ops.cast(sample_weight, "float32"), (-1, 1, 1))
    count = ops.sum(ops.cast(weights > 0, "float32"))
    return ops.sum(ops.where(weights > 0, values, 0.0) * weights) / ops.maximum(count, 1.0)
