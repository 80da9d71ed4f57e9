"""The probability from which a multi-label run gives each label."""

import numpy as np


def choose(probabilities: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.full(targets.shape[1], 0.4)


def weighted(thresholds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Where a miss costs w times as much, the odds that a label needs are w times lower."""
    return np.asarray(thresholds / (thresholds + weights * (1 - thresholds))).clip(0.001, 0.999)
