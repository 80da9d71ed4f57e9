"""From windows of sentences to training batches of one fixed shape."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keras_sscls.inference.batches import SHORTEST_ROW, SPARE, Batch, Rows, fill
from keras_sscls.inference.windows import Window, indices_of, mask_of


@dataclass(frozen=True)
class DocumentBatch:
    """Some windows, in the first rows of the padded shape [B, N].

    `sentences` is the batch of their sentences, in order, for the encoder.
    """

    members: Sequence[Window]
    shape: tuple[int, int]
    sentences: Batch

    def layout(self) -> np.ndarray:
        """Each sentence's row in `sentences`, and -1 for padding."""
        real = mask_of(self.members, self.shape)
        return np.where(real, real.cumsum().reshape(self.shape) - 1, -1).astype("int32")


def plan_epochs(
    epochs: Sequence[Sequence[Window]], lengths: np.ndarray, batch_size: int, packed: bool
) -> list[list[DocumentBatch]]:
    """Batch each epoch's windows in their order, all in one shape.

    Args:
        epochs: Each epoch's windows.
        lengths: Each sentence's number of tokens.
        batch_size: The windows in a batch. Packed rows hold the tokens of that many mean
            windows, so a batch of long ones has fewer, and one of short ones more.
        packed: Whether to plan packed rows for the encoder.
    """
    longest = max(len(window.read) for windows in epochs for window in windows)
    width = max(1, int(lengths.max()))
    batch_size = min(batch_size, len(epochs[0]))
    if packed:
        return _packed_plans(epochs, lengths, batch_size, longest, width)
    groups = [
        [windows[start : start + batch_size] for start in range(0, len(windows), batch_size)]
        for windows in epochs
    ]
    most = max(len(indices_of(group)) for epoch in groups for group in epoch)
    return [
        [
            DocumentBatch(g, (batch_size, longest), Batch(indices_of(g), (most, width)))
            for g in epoch
        ]
        for epoch in groups
    ]


def _packed_plans(
    epochs: Sequence[Sequence[Window]],
    lengths: np.ndarray,
    batch_size: int,
    longest: int,
    width: int,
) -> list[list[DocumentBatch]]:
    def lengths_of(window: Window) -> np.ndarray:
        return lengths[window.read.start : window.read.stop]

    share = batch_size / len(epochs[0])
    shape = (math.ceil(SPARE * batch_size), longest)
    slots = max(longest, math.ceil(SPARE * share * len(lengths)))
    row_length = max(SHORTEST_ROW, width)
    rows = max(1, round(share * lengths.sum() / row_length))
    for window in {window for windows in epochs for window in windows}:
        while not Rows((rows, row_length)).add(lengths_of(window)):
            rows += 1
    packed = (rows, row_length)
    return [
        [
            DocumentBatch(taken, shape, Batch(indices_of(taken), (slots, width), packed, starts))
            for taken, starts in fill(windows, lengths_of, packed, shape[0], slots)
        ]
        for windows in epochs
    ]
