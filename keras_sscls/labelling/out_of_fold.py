"""Each row's logits from linear models that did not learn it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import optimize, sparse

from keras_sscls.core import console
from keras_sscls.training.objectives import Objective
from keras_sscls.training.sampling import sample_rows

_MOST_ROWS, _ROWS_PER_LABEL = 20_000, 10  # that a model is fitted to
_STEPS, _SVM_COST = 60, 0.5
_LOGIT = 30.0  # the most that counts, so that a label with no row does not outweigh all others
_MOST_BLENDED = 400_000  # logits of a view that the weights are fitted to
_NOISE = 0.05  # the share of wrong labels that those weights expect, and are not bent by


def logits_of(
    views: Sequence[Any], targets: np.ndarray, folds: np.ndarray, objective: Objective
) -> np.ndarray:
    """[N, K]: a weighted sum over the `views`, each of which has a row of features for a target."""
    found = np.zeros((len(views), len(targets), objective.num_labels), "float32")
    strata, numbers = objective.strata(targets), np.unique(folds)
    with console.progress("cross-validating", len(views) * len(numbers)) as update:
        for held_out in (folds == number for number in numbers):
            rest = np.flatnonzero(~held_out)
            rows = rest[sample_rows(strata[rest], _MOST_ROWS, _ROWS_PER_LABEL, 0)]
            for logits, view in zip(found, views, strict=True):
                logits[held_out] = _logits(view[rows], targets[rows], view[held_out], objective)
                update(advance=1)
    *weights, bias = _blend(found, targets, objective)
    return np.asarray(np.tensordot(np.array(weights, "float32"), found, 1) + bias)


def _logits(features: Any, targets: np.ndarray, others: Any, objective: Objective) -> np.ndarray:
    """A label that these rows lack is as unlikely as any."""
    is_seen = objective.indicators(targets).any(axis=0)
    if len(np.unique(targets, axis=0)) < 2:
        return np.tile(np.where(is_seen, 1.0, -1.0), (others.shape[0], 1))
    if sparse.issparse(features):
        model = objective.svm(features, targets, _SVM_COST)
    else:
        cost, _ = objective.probe_costs(min(len(targets), 1000))
        model = objective.regression(features, targets, np.full(len(targets), cost), _STEPS)
    logits = model(others).clip(-_LOGIT, _LOGIT)
    return np.where(is_seen, logits, logits[:, is_seen].min(axis=1, keepdims=True))


def _blend(found: np.ndarray, targets: np.ndarray, objective: Objective) -> np.ndarray:
    """Each view's weight, and then a bias: stacking (Wolpert, 1992), which also calibrates."""
    rows = sample_rows(objective.strata(targets), _MOST_BLENDED // objective.num_labels, 1, 0)
    logits, truth = found[:, rows].astype(float), objective.indicators(targets[rows])
    chance = truth.mean()

    def loss(weights: np.ndarray) -> float:
        fitted = objective.probabilities(np.tensordot(weights[:-1], logits, 1) + weights[-1])
        noisy = (1 - _NOISE) * fitted + _NOISE * chance
        return float(-np.log(np.where(truth, noisy, 1 - noisy)).sum() / len(rows))

    start, bounds = [1 / len(found)] * len(found), [(0.01, 30)] * len(found)
    return np.asarray(optimize.minimize(loss, [*start, 0], bounds=[*bounds, (-10, 10)]).x)
