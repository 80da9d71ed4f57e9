"""The logistic regression on a frozen encoder from which a `LinearProbe` starts."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from keras_sscls.training.sampling import folds_of

_MIN_TEXTS = 3  # distinct ones: a rarer token gets no weight, so one text's names leave no trace
_MOST_TOKEN_WEIGHTS = 2**20  # with many labels, only the commonest tokens get any
_LABELS_PER_COST, _COSTS = 15, (1, 10)
_COST_BY_ROWS = 100  # the most that the cost times the rows of a label may be
_FEW_ROWS = 200
_FOLDS = 3


class ProbeWeights(NamedTuple):
    """Those of `LinearProbe`, by name."""

    kernel: np.ndarray
    bias: np.ndarray
    token_kernel: np.ndarray
    idf: np.ndarray


class Rows(NamedTuple):
    """Unit sentence vectors [N, D], token counts by bucket [N, buckets], and label ids [N]."""

    vectors: np.ndarray
    counts: np.ndarray
    targets: np.ndarray


def count_tokens(ids: Sequence[np.ndarray], buckets: int) -> np.ndarray:
    counts = np.zeros((len(ids), buckets), "uint16")
    for row, own in zip(counts, ids, strict=True):
        np.add.at(row, own % buckets, 1)
    return counts


def fit(rows: Rows, class_weights: np.ndarray) -> ProbeWeights:
    """A label with no row gets a logit of about 0, and so loses to the likeliest of the others."""
    # So that one cost suits every encoder: the vectors of some all lie in a narrow cone.
    centre = rows.vectors.mean(axis=0)
    spread = max(float(np.sqrt(rows.vectors.var(axis=0).sum())), 1e-3)
    distinct = rows.counts[[*{row.tobytes(): i for i, row in enumerate(rows.counts)}.values()]]
    texts = np.count_nonzero(distinct, axis=0)
    used = texts >= _MIN_TEXTS
    used[np.argsort(-texts, kind="stable")[_MOST_TOKEN_WEIGHTS // len(class_weights) :]] = False
    idf = (used * (1 + np.log((1 + len(distinct)) / (1 + texts)))).astype("float32")
    cost = _cost(len(rows.targets), len(class_weights))
    # The tokens' own cost is at most 1, or they outvote the meaning. In few rows they are noise.
    damping = (min(cost, 1, len(rows.targets) / _FEW_ROWS) / cost) ** 0.5
    features = np.hstack([(rows.vectors - centre) / spread, damping * _tf_idf(rows.counts, idf)])
    model = fitted(LogisticRegression(), features, rows.targets, cost * class_weights[rows.targets])

    sides = np.array([[-0.5], [0.5]]) if len(model.classes_) == 2 else 1
    weights = np.zeros((len(class_weights), features.shape[1] + 1), "float32")
    weights[model.classes_] = sides * np.c_[model.coef_, model.intercept_]
    kernel = weights[:, : len(centre)].T / spread
    token_kernel = np.zeros((len(idf), len(class_weights)), "float32")
    token_kernel[used] = damping * weights[:, len(centre) : -1].T
    return ProbeWeights(kernel, weights[:, -1] - centre @ kernel, token_kernel, idf)


def cross_validate(vectors: np.ndarray, targets: np.ndarray) -> float:
    """The accuracy of `fit` with no tokens, on held-out folds. Some label must have two rows."""
    alike, right = np.ones(targets.max() + 1), []
    for held_out in folds_of(targets, _FOLDS):
        rest = ~held_out
        weights = fit(Rows(vectors[rest], np.zeros((rest.sum(), 0)), targets[rest]), alike)
        logits = vectors[held_out] @ weights.kernel + weights.bias
        right += list(logits.argmax(axis=1) == targets[held_out])
    return float(np.mean(right))


def fitted(model: Any, features: Any, targets: np.ndarray, weights: Any = None) -> Any:
    """A scikit-learn classifier, with no word of its last digits or of how many labels it has.

    A factor of the `weights` acts as its C, an argument that scikit-learn 1.10 deprecates.
    """
    # The thread pools of NumPy, SciPy and scikit-learn get in one another's way.
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return model.fit(features, targets, sample_weight=weights)


def _cost(rows: int, labels: int) -> float:
    """The regression's C. It is low, since a close fit leaves the encoder no loss to learn from.

    Many labels need larger logits to be told apart, and few rows can teach the encoder little.
    Many rows are better left to it.
    """
    wanted = np.clip(max(labels / _LABELS_PER_COST, _FEW_ROWS / rows), *_COSTS)
    return float(min(wanted, _COST_BY_ROWS * labels / rows))


def _tf_idf(counts: np.ndarray, idf: np.ndarray) -> np.ndarray:
    """Of the buckets whose IDF is not 0."""
    weighted = counts[:, idf > 0] * idf[idf > 0]
    return normalize(weighted) if weighted.size else weighted
