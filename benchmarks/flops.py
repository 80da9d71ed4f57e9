"""The floating-point operations that a transformer cannot do without."""

from collections.abc import Iterable, Mapping
from typing import Any


def block_flops(encoder: Mapping[str, Any], lengths: Iterable[int]) -> float:
    """One block's matrix products, going forward over real tokens. Going back costs twice that."""
    width, inner = encoder["width"], encoder["intermediate_size"]
    return float(sum(2 * n * width * (4 * width + 2 * inner + 2 * n) for n in map(int, lengths)))
