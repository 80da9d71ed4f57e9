"""Sentence vectors in NumPy alone, as the light install has no more."""

import numpy as np


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """A row of zeros stays so."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))
