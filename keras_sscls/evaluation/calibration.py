"""Temperature scaling (Guo et al., 2017): one number that makes confidence match accuracy."""

import math
from collections.abc import Callable, Sequence

from scipy.optimize import minimize_scalar

from keras_sscls.tasks import scores
from keras_sscls.tasks.task import Outputs

_WIDEST = math.log(20)  # the temperature stays within 1/20 to 20
_FIRM = 20  # the weight of a firm prior, where the usual one has 1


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
