"""The linear models of scikit-learn, as weights for every label."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

NEVER = -1e4  # the logit of a label that no row has


class Linear(NamedTuple):
    """A linear model's weights [D, K] and [K]."""

    kernel: np.ndarray
    bias: np.ndarray

    def __call__(self, features: Any) -> np.ndarray:
        return np.asarray(features @ self.kernel + self.bias)


def fitted(model: Any, features: Any, targets: np.ndarray, weights: Any = None) -> Any:
    """A scikit-learn classifier, with no word of its last digits or of how many labels it has.

    A factor of the `weights` acts as its C, an argument that scikit-learn 1.10 deprecates.
    """
    # The thread pools of NumPy, SciPy and scikit-learn get in one another's way.
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return model.fit(features, targets, sample_weight=weights)
