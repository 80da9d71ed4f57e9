"""Sequence packing: several sentences in each row, so that a transformer reads no padding."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

SPARE = 1.5  # the members that a packed batch has room for, as a multiple of the mean
SHORTEST_ROW = 64  # tokens; shorter rows pack badly, and longer ones make attention dear
_LOOKAHEAD = 32  # members that may fail to fit before a batch closes

Member = TypeVar("Member")


class Rows:
    """Packed rows as they fill. `starts` has each sentence's offset in them, flattened."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self.starts: list[int] = []
        self._used, self._length = [0] * shape[0], shape[1]

    def add(self, lengths: np.ndarray) -> bool:
        """Place all of these sentences or none: the longest first, in the fullest row with room."""
        used, starts, sizes = self._used.copy(), [0] * len(lengths), lengths.tolist()
        if sum(used) + sum(sizes) > len(used) * self._length:
            return False
        for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
            room = self._length - sizes[index]
            if (fullest := max((each for each in used if each <= room), default=None)) is None:
                return False
            row = used.index(fullest)
            starts[index] = row * self._length + fullest
            used[row] += sizes[index]
        self._used = used
        self.starts += starts
        return True


def fill(
    members: Iterable[Member],
    lengths_of: Callable[[Member], np.ndarray],
    shape: tuple[int, int],
    most_members: int,
    most_sentences: int,
) -> Iterator[tuple[list[Member], list[int]]]:
    """Each batch's members, nearly in their order, and where their sentences start.

    A member is a sentence or a window of them, and must fit in rows of `shape` alone.
    """
    waiting = deque(members)
    while waiting:
        rows = Rows(shape)
        taken: list[Member] = []
        passed: list[Member] = []
        while waiting and len(taken) < most_members and len(passed) < _LOOKAHEAD:
            lengths = lengths_of(member := waiting.popleft())
            fits = len(rows.starts) + len(lengths) <= most_sentences and rows.add(lengths)
            (taken if fits else passed).append(member)
        waiting.extendleft(reversed(passed))
        yield taken, rows.starts
