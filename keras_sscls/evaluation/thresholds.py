"""The probability from which a multi-label run gives each label."""

import numpy as np
from scipy.special import expit, logit

_CANDIDATES = np.linspace(-4, 4, 81)  # log-odds
_SOFTNESS = 0.25  # in log-odds: a row near a candidate counts in part, so that no one row decides
# The true labels at which the data and the prior weigh the same. A label's own best threshold is
# noisy: it scores less than the common one, even with some hundreds of rows.
_FOR_COMMON, _FOR_FIRM, _FOR_OWN = 10, 100, 100


def choose(probabilities: np.ndarray, targets: np.ndarray, prior: float, firm: bool) -> np.ndarray:
    """For each label of [N, K], the threshold of its best F1, shrunk towards a common one.

    That is the one of the best micro F1, shrunk in turn towards the `prior`, which may be `firm`.
    """
    odds, support = logit(probabilities), targets.sum(axis=0)
    hits, totals = np.zeros((2, len(_CANDIDATES), len(support)))
    for row, candidate in enumerate(_CANDIDATES):
        given = expit((odds - candidate) / _SOFTNESS)
        hits[row], totals[row] = (given * targets).sum(axis=0), given.sum(axis=0) + support

    def shrunk(hits: np.ndarray, totals: np.ndarray, towards: float, share: float) -> np.ndarray:
        tie_break = 1e-6 * np.abs(_CANDIDATES - towards)
        best = _CANDIDATES[np.argmax((hits / totals.clip(1e-9)).T - tie_break, axis=-1)]
        return np.asarray(towards + share * (best - towards))

    share = support.sum() / (support.sum() + (_FOR_FIRM if firm else _FOR_COMMON))
    start = logit(prior).clip(_CANDIDATES[0], _CANDIDATES[-1])
    common = float(shrunk(hits.sum(axis=1), totals.sum(axis=1), start, share))
    return np.asarray(expit(shrunk(hits, totals, common, support / (support + _FOR_OWN))))


def weighted(thresholds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Where a miss costs w times as much, the odds that a label needs are w times lower."""
    return np.asarray(expit(logit(thresholds) - np.log(weights))).clip(0.001, 0.999)
