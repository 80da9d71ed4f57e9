"""From windows of sentences to training batches of one fixed shape."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from keras_sscls.batches.sentences import LOOKAHEAD, SHORTEST_ROW, Batch, place_in_rows
from keras_sscls.batches.windows import Window, indices_of, mask_of

_SPARE = 1.5  # the windows that a packed batch has room for, as a multiple of the mean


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
        return _Packer(epochs, lengths, batch_size, longest, width).plans()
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


class _Packer:
    """Fills packed rows with whole windows."""

    def __init__(
        self,
        epochs: Sequence[Sequence[Window]],
        lengths: np.ndarray,
        batch_size: int,
        longest: int,
        width: int,
    ) -> None:
        self._epochs, self._lengths = epochs, lengths
        share = batch_size / len(epochs[0])
        self._shape = (math.ceil(_SPARE * batch_size), longest)
        self._sentences_shape = (max(longest, math.ceil(_SPARE * share * len(lengths))), width)
        self._row_length = max(SHORTEST_ROW, width)
        self._rows = max(1, round(share * lengths.sum() / self._row_length))
        for window in {window for windows in epochs for window in windows}:
            while self._place(window, np.zeros(self._rows, int)) is None:
                self._rows += 1  # every window must fit alone

    def plans(self) -> list[list[DocumentBatch]]:
        return [list(self._batches(deque(windows))) for windows in self._epochs]

    def _batches(self, waiting: deque[Window]) -> Iterator[DocumentBatch]:
        while waiting:
            used = np.zeros(self._rows, int)
            taken: list[Window] = []
            starts: list[int] = []
            passed: list[Window] = []
            while waiting and len(taken) < self._shape[0] and len(passed) < LOOKAHEAD:
                window = waiting.popleft()
                has_slots = len(starts) + len(window.read) <= self._sentences_shape[0]
                if has_slots and (placed := self._place(window, used)):
                    taken.append(window)
                    starts += placed[0]
                    used = placed[1]
                else:
                    passed.append(window)
            waiting.extendleft(reversed(passed))
            rows = (self._rows, self._row_length)
            sentences = Batch(indices_of(taken), self._sentences_shape, rows, starts)
            yield DocumentBatch(taken, self._shape, sentences)

    def _place(self, window: Window, used: np.ndarray) -> tuple[list[int], np.ndarray] | None:
        """Where its sentences would start, and how full the rows would be; `None` if too full."""
        lengths = self._lengths[window.read.start : window.read.stop]
        if used.sum() + lengths.sum() > self._rows * self._row_length:
            return None
        used, starts = used.copy(), [0] * len(lengths)
        for index in np.argsort(-lengths, kind="stable"):
            if (start := place_in_rows(used, lengths[index], self._row_length)) is None:
                return None
            starts[index] = start
        return starts, used
