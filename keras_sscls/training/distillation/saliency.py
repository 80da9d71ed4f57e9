"""Which tokens a student is to attend to.

Its convolutions carry a word's meaning to its neighbours, and left alone its attention falls on
those as readily as on the word.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

_MOST_TEXTS = 20_000


class Saliency:
    """A linear surrogate of the teacher: from a text's mean embedding to its `probabilities`."""

    def __init__(
        self, table: np.ndarray, ids: Sequence[np.ndarray], probabilities: np.ndarray
    ) -> None:
        sample = slice(None, None, len(ids) // _MOST_TEXTS + 1)
        lengths = np.array([len(own) for own in ids[sample]])
        shares = np.repeat(1 / lengths.clip(1), lengths).astype("float32")
        bags = shares, np.concatenate(ids[sample]), np.r_[0, np.cumsum(lengths)]
        means = sparse.csr_array(bags, (len(lengths), len(table))) @ table
        targets = probabilities[sample].astype("float32")
        self._table, self._usual = table - means.mean(axis=0), targets.mean(axis=0)
        self._kernel = Ridge().fit(means, targets).coef_

    def __call__(
        self, token_ids: np.ndarray, mask: np.ndarray, probabilities: np.ndarray
    ) -> np.ndarray:
        """Each token's share [B, T] of the evidence for what is unusual in its `probabilities`."""
        directions = (probabilities - self._usual) @ self._kernel
        evidence = (self._table[token_ids] @ directions[..., None])[..., 0]
        weights = np.square(evidence.clip(0) * mask)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True).clip(1e-30), "float32")
