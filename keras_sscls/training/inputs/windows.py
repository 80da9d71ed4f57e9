"""Documents as windows of sentences, in training batches of one fixed shape."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keras_sscls.inference.batches import Batch
from keras_sscls.inference.packing import SHORTEST_ROW, SPARE, Rows, fill

_DROPPED = 0.25  # of a shortened document's segments, and then of its sentences


class Window(NamedTuple):
    """Some sentences of a document.

    Attributes:
        indices: Theirs, among all the documents' sentences.
        first, total: The position of the first in its document, and that document's size.
    """

    indices: Sequence[int]
    first: int
    total: int

    @property
    def size(self) -> int:
        return len(self.indices)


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
        real = _mask_of(self.members, self.shape)
        return np.where(real, real.cumsum().reshape(self.shape) - 1, -1).astype("int32")

    def positions(self) -> np.ndarray:
        """Where the middle of each sentence stands in its document, from 0 to 1."""
        padded = np.zeros(self.shape, "float32")
        for row, window in zip(padded, self.members, strict=False):
            row[: window.size] = (window.first + np.arange(window.size) + 0.5) / window.total
        return padded


def ranges_of(sizes: Sequence[int]) -> list[range]:
    """The indices of each document's sentences, from their numbers."""
    ends = np.cumsum(sizes, dtype=int).tolist()
    return [range(end - size, end) for end, size in zip(ends, sizes, strict=True)]


def shortened(document: range, targets: np.ndarray, rng: np.random.Generator) -> Sequence[int]:
    """The document less some of its segments and some other sentences, if that leaves two."""
    segments = np.r_[0, np.diff(targets[document]) != 0].cumsum()
    kept = (rng.random(segments[-1] + 1) >= _DROPPED)[segments]
    kept &= rng.random(len(document)) >= _DROPPED
    return tuple(np.array(document)[kept].tolist()) if kept.sum() > 1 else document


def cut_windows(document: Sequence[int], size: int, rng: np.random.Generator) -> Iterator[Window]:
    """Windows that hold each sentence once. The cuts fall anew each time."""
    first = int(rng.integers(1, size + 1)) if len(document) > size else size
    for end in range(first, len(document) + size, size):
        start = max(end - size, 0)
        yield Window(document[start:end], start, len(document))


def spread(windows: Sequence[Window], shape: tuple[int, int], values: np.ndarray) -> np.ndarray:
    """Lay a value for each sentence of all the documents out as [B, N, ...], padded with 0."""
    padded = np.zeros(shape + values.shape[1:], values.dtype)
    padded[_mask_of(windows, shape)] = values[_indices_of(windows)]
    return padded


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
    longest = max(window.size for windows in epochs for window in windows)
    width = max(1, int(lengths.max()))
    batch_size = min(batch_size, len(epochs[0]))
    if packed:
        return _packed_plans(epochs, lengths, batch_size, longest, width)
    groups = [
        [windows[start : start + batch_size] for start in range(0, len(windows), batch_size)]
        for windows in epochs
    ]
    most = max(len(_indices_of(group)) for epoch in groups for group in epoch)
    return [
        [
            DocumentBatch(g, (batch_size, longest), Batch(_indices_of(g), (most, width)))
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
        return lengths[list(window.indices)]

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
            DocumentBatch(taken, shape, Batch(_indices_of(taken), (slots, width), packed, starts))
            for taken, starts in fill(windows, lengths_of, packed, shape[0], slots)
        ]
        for windows in epochs
    ]


def _mask_of(windows: Sequence[Window], shape: tuple[int, int]) -> np.ndarray:
    sizes = np.pad([window.size for window in windows], (0, shape[0] - len(windows)))
    return np.arange(shape[1]) < sizes[:, None]


def _indices_of(windows: Sequence[Window]) -> np.ndarray:
    return np.array([index for window in windows for index in window.indices])
