"""The logistic regression on a frozen encoder from which a `LinearProbe` starts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from keras_sscls.training.objectives.objective import FEW_ROWS, Objective
from keras_sscls.training.sampling import folds_of

_MIN_TEXTS = 3  # distinct ones: a rarer token gets no weight, so one text's names leave no trace
_MOST_TOKEN_WEIGHTS = 2**20  # with many labels, only the commonest tokens get any
_FOLDS = 3


class ProbeWeights(NamedTuple):
    """Those of `LinearProbe`, by name."""

    kernel: np.ndarray
    bias: np.ndarray
    token_kernel: np.ndarray
    idf: np.ndarray


class Rows(NamedTuple):
    """Unit sentence vectors [N, D], token counts by bucket [N, buckets], and the task's targets."""

    vectors: np.ndarray
    counts: np.ndarray
    targets: np.ndarray


def count_tokens(ids: Sequence[np.ndarray], buckets: int) -> np.ndarray:
    counts = np.zeros((len(ids), buckets), "uint16")
    for row, own in zip(counts, ids, strict=True):
        np.add.at(row, own % buckets, 1)
    return counts


def fit(rows: Rows, objective: Objective, class_weights: np.ndarray) -> ProbeWeights:
    # So that one cost suits every encoder: the vectors of some all lie in a narrow cone.
    centre = rows.vectors.mean(axis=0)
    spread = max(float(np.sqrt(rows.vectors.var(axis=0).sum())), 1e-3)
    distinct = rows.counts[[*{row.tobytes(): i for i, row in enumerate(rows.counts)}.values()]]
    texts = np.count_nonzero(distinct, axis=0)
    used = texts >= _MIN_TEXTS
    used[np.argsort(-texts, kind="stable")[_MOST_TOKEN_WEIGHTS // len(class_weights) :]] = False
    idf = (used * (1 + np.log((1 + len(distinct)) / (1 + texts)))).astype("float32")
    cost, token_cost = objective.probe_costs(len(rows.targets))
    token_cost *= min(len(rows.targets) / FEW_ROWS, 1)  # in few rows the tokens are noise
    damping = (token_cost / cost) ** 0.5
    features = np.hstack([(rows.vectors - centre) / spread, damping * _tf_idf(rows.counts, idf)])
    _, weights = objective.weighted(rows.targets, class_weights)
    model = objective.regression(features, rows.targets, cost * weights)

    kernel = model.kernel[: len(centre)] / spread
    token_kernel = np.zeros((len(idf), len(class_weights)), "float32")
    token_kernel[used] = damping * model.kernel[len(centre) :]
    return ProbeWeights(kernel, model.bias - centre @ kernel, token_kernel, idf)


def cross_validate(vectors: np.ndarray, targets: np.ndarray, objective: Objective) -> float:
    """The micro F1 of `fit` with no tokens on held-out folds, which for one label is the accuracy.

    Some stratum must have two rows.
    """
    alike, hits, total = np.ones(objective.num_labels), 0, 0
    for held_out in folds_of(objective.strata(targets), _FOLDS):
        rest = Rows(vectors[~held_out], np.zeros(((~held_out).sum(), 0)), targets[~held_out])
        weights = fit(rest, objective, alike)
        given = objective.decide(vectors[held_out] @ weights.kernel + weights.bias, rest.targets)
        truth = objective.indicators(targets[held_out])
        hits, total = hits + (given & truth).sum(), total + given.sum() + truth.sum()
    return float(2 * hits / total)


def _tf_idf(counts: np.ndarray, idf: np.ndarray) -> np.ndarray:
    """Of the buckets whose IDF is not 0."""
    weighted = counts[:, idf > 0] * idf[idf > 0]
    return normalize(weighted) if weighted.size else weighted
