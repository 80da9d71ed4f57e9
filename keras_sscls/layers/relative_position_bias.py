from typing import Any

import keras
import numpy as np
from keras import ops

from keras_sscls.layers.masking import Tensor

_BUCKETS, _MAX_DISTANCE = 32, 128


class RelativePositionBias(keras.layers.Layer):
    """MPNet's bias of the attention, for each head and each distance between two tokens.

    Distances below 8 have a bucket each, and longer ones share theirs on a log scale. Packed
    sentences keep their distances, so they need nothing more.

    Args:
        num_heads: The attention heads, each with a bias of its own.

    Call arguments:
        token_ids: [B, T], for its length.

    Returns:
        [1, heads, T, T], from each query to each key.

    Example:

    ```python
    bias = RelativePositionBias(num_heads=4)(np.ones((2, 5), "int32"))
    ```
    """

    def __init__(self, num_heads: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.table = self.add_weight(shape=(_BUCKETS, num_heads), initializer="zeros", name="table")
        self.built = True

    def call(self, token_ids: Tensor) -> Tensor:
        positions = ops.arange(ops.shape(token_ids)[1])
        offsets = ops.clip(positions[None] - positions[:, None], -_MAX_DISTANCE, _MAX_DISTANCE)
        by_offset = ops.transpose(ops.take(self.table, _buckets(), axis=0))
        return ops.expand_dims(ops.take(by_offset, offsets + _MAX_DISTANCE, axis=1), 0)


def _buckets() -> np.ndarray:
    """That of each offset from -128 to 128. Keys to the right have the upper half."""
    offsets = np.arange(-_MAX_DISTANCE, _MAX_DISTANCE + 1)
    distances, half, exact = np.abs(offsets), _BUCKETS // 2, _BUCKETS // 4
    share = np.log2(np.maximum(distances, exact) / exact) / np.log2(_MAX_DISTANCE / exact)
    far = np.minimum(exact + (share * (half - exact)).astype(int), half - 1)
    return (np.where(distances < exact, distances, far) + half * (offsets > 0)).astype("int32")
