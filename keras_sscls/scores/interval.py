"""How sure a mean is."""

import math
from collections.abc import Sequence

import numpy as np


def mean_interval(values: Sequence[float] | np.ndarray) -> tuple[float, float]:
    """Student's 95% interval for the mean of two values or more."""
    from scipy.special import stdtrit  # slow to import

    count, mean = len(values), np.mean(values)
    margin = stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / math.sqrt(count)
    return float(mean - margin), float(mean + margin)
