"""Temperature scaling (Guo et al., 2017): one number that makes confidence match accuracy."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import special
from scipy.optimize import minimize, minimize_scalar

from keras_sscls.tasks import scores
from keras_sscls.tasks.task import Outputs

_WIDEST = math.log(20)  # the temperature stays within 1/20 to 20
_FIRM = 20  # the weight of a firm prior, where the usual one has 1
_OWN = 4  # the weight of the prior that holds a label's offset to the common one


def fit_temperature(
    outputs_at: Callable[[float], Outputs],
    truth: Sequence[str],
    labels: Sequence[str],
    prior: float = 1.0,
    firm: bool = False,
) -> float:
    """The temperature of the least log loss, under a normal prior on its logarithm.

    With no prior, a small dev set that has no mistake would drive every confidence to 1.
    A `firm` one takes some tens of sentences to overrule.
    """

    def cost(log_temperature: float) -> float:
        probabilities = outputs_at(math.exp(log_temperature))["probabilities"]
        penalty = (_FIRM if firm else 1) * (log_temperature - math.log(prior)) ** 2
        return len(truth) * scores.log_loss(truth, labels, probabilities) + penalty

    best = minimize_scalar(cost, bounds=(-_WIDEST, _WIDEST), options={"xatol": 0.02})
    return round(math.exp(best.x), 2) if math.isfinite(best.fun) else prior


def fit_sigmoids(
    logits: np.ndarray, targets: np.ndarray, prior: float, offsets: np.ndarray, firm: bool
) -> tuple[float, np.ndarray]:
    """The same for multi-label data [N, K], with an offset for each label's logit (Platt, 1999).

    They start as `offsets`. All move together, and each on its own as far as its rows bear out.
    """
    start = np.r_[-math.log(prior), 0, np.zeros(len(offsets))]
    weights = (_FIRM if firm else 1) * np.r_[1, 1, np.full(len(offsets), _OWN)]

    def cost(point: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = logits * math.exp(point[0])
        calibrated, moved = scaled + offsets + point[1] + point[2:], point - start
        errors = special.expit(calibrated) - targets
        loss = (np.logaddexp(0, calibrated) - targets * calibrated).sum() + weights @ moved**2
        gradient = np.r_[(errors * scaled).sum(), errors.sum(), errors.sum(axis=0)]
        return loss, gradient + 2 * weights * moved

    bounds = [(-_WIDEST, _WIDEST), *[(None, None)] * (len(start) - 1)]
    found = minimize(cost, start, jac=True, bounds=bounds)
    best = found.x if math.isfinite(found.fun) else start
    return round(math.exp(-best[0]), 2), offsets + best[1] + best[2:]
