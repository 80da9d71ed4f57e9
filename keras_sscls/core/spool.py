"""A list that lives in a temporary file, for work that needs two passes over a long input."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")

_BATCH = 1000


class Spool(Generic[Item]):
    """Append to it, then read it once. The file has no name, and ends with this object."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(max_size=8_000_000)  # noqa: SIM115
        self._batches = 0
        self._last: list[Item] = []

    def append(self, item: Item) -> None:
        self._last.append(item)
        if len(self._last) == _BATCH:
            pickle.dump(self._last, self._file, pickle.HIGHEST_PROTOCOL)
            self._batches, self._last = self._batches + 1, []

    def extend(self, items: Iterable[Item]) -> None:
        for item in items:
            self.append(item)

    def __iter__(self) -> Iterator[Item]:
        with self._file as file:
            file.seek(0)
            for _ in range(self._batches):
                yield from pickle.load(file)
        yield from self._last
