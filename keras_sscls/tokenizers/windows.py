"""How a long text's tokens are parted for an encoder that reads only so many at once."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class TokenWindows:
    """Windows that do not overlap. Each has the text's special tokens around its own.

    Attributes:
        size: The tokens of each but the last, the special ones too.
        before, after: How many special tokens stand at a text's start, and at its end.
    """

    size: int
    before: int = 0
    after: int = 0

    @property
    def stride(self) -> int:
        return self.size - self.before - self.after

    def lengths(self, length: int) -> np.ndarray:
        """Those of the windows of a text of `length` tokens."""
        full = max(length - self.size + self.stride - 1, 0) // self.stride
        return np.array([*[self.size] * full, length - full * self.stride])

    def positions(self, length: int) -> list[np.ndarray]:
        """For each window, its tokens' positions in that text."""
        if length <= self.size:
            return [np.arange(length)]
        end = length - self.after
        return [
            np.r_[: self.before, start : min(start + self.stride, end), end:length]
            for start in range(self.before, end, self.stride)
        ]
