"""Documents as windows of sentences, so that a long one costs time linear in its length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Window:
    """Sentences of one document. Each range indexes the sentences of all the documents.

    Attributes:
        document: The whole document.
        read: Those that the network reads together.
        kept: Those of them whose results come from this window.
    """

    document: range
    read: range
    kept: range


def ranges_of(sizes: Sequence[int]) -> list[range]:
    """The indices of each document's sentences, from their numbers."""
    ends = np.cumsum(sizes, dtype=int).tolist()
    return [range(end - size, end) for end, size in zip(ends, sizes, strict=True)]


def stride_and_margin(size: int) -> tuple[int, int]:
    """How far apart overlapping windows start, and how many sentences each leaves on its left."""
    stride = size // 2
    return stride, (size - stride) // 2


def overlapping_windows(document: range, size: int) -> Iterator[Window]:
    """Windows at a stride of half their size, for prediction.

    Each keeps its middle half, and the first and the last keep their outer quarters too.
    """
    stride, margin = stride_and_margin(size)
    starts = range(0, max(len(document) - size, 0) + stride, stride)
    for start in starts if document else ():
        first = start + margin if start else 0
        last = start + margin + stride if start != starts[-1] else len(document)
        yield Window(document, document[start : start + size], document[first:last])


def cut_windows(document: range, size: int, rng: np.random.Generator) -> Iterator[Window]:
    """Windows that hold each sentence once, for training. The cuts fall anew each time."""
    first = int(rng.integers(1, size + 1)) if len(document) > size else size
    for end in range(first, len(document) + size, size):
        part = document[max(end - size, 0) : end]
        yield Window(document, part, part)


def spread(windows: Sequence[Window], shape: tuple[int, int], values: np.ndarray) -> np.ndarray:
    """Lay a value for each sentence of all the documents out as [B, N, ...], padded with 0."""
    padded = np.zeros(shape + values.shape[1:], values.dtype)
    padded[mask_of(windows, shape)] = values[indices_of(windows)]
    return padded


def places_of(documents: Sequence[range]) -> np.ndarray:
    """Where the middle of each sentence stands in its document, from 0 to 1."""
    places = [(np.arange(len(document)) + 0.5) / max(len(document), 1) for document in documents]
    return np.concatenate(places, dtype="float32")


def mask_of(windows: Sequence[Window], shape: tuple[int, int]) -> np.ndarray:
    sizes = np.pad([len(window.read) for window in windows], (0, shape[0] - len(windows)))
    return np.arange(shape[1]) < sizes[:, None]


def indices_of(windows: Sequence[Window]) -> np.ndarray:
    return np.array([index for window in windows for index in window.read])
