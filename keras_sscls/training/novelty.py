"""Fitting a run's `Scope`: summaries of its training texts, calibrated on held-out ones."""

import numpy as np
from keras import ops

from keras_sscls.models.graph.novelty import distances
from keras_sscls.runs.scope import Scale, Scope
from keras_sscls.training.inputs.examples import Examples
from keras_sscls.training.sampling import sample_rows

MIN_TEXTS = 3  # distinct ones in a centroid: a single text can be recovered from its vector

_ROWS, _ROWS_PER_LABEL = 1000, 20
_TEXTS_PER_DIRECTION = 4  # so that the directions do not span the texts' own vectors
_SHRINKAGE = 0.7  # of the covariance, towards a sphere
# A text between two labels is hard, not off topic, so the centroids' own spread counts too. It is
# divided by their number, since many of them span the directions of other topics as well.
_BETWEEN = 0.5
_MOST_KNOTS = 199
_DECIMALS = 4  # knots that differ by less are one


def summarize_texts(examples: Examples, seed: int) -> Scope | None:
    """Of the encoder as it now is, and not yet calibrated. `None` if the texts are too few."""
    rows = sample_rows(examples.strata, _ROWS, _ROWS_PER_LABEL, seed)
    distinct = np.array([*{examples.ids[row].tobytes(): row for row in rows}.values()])
    vectors = examples.sentence_vectors(distinct)
    has_words = vectors.any(axis=1)
    if has_words.sum() < MIN_TEXTS:
        return None
    return summarize(vectors[has_words], examples.strata[distinct[has_words]])


def summarize(vectors: np.ndarray, targets: np.ndarray) -> Scope:
    """A label with too few texts is left out, or if all are such, they count as one."""
    is_common = np.bincount(targets)[targets] >= MIN_TEXTS
    groups = np.zeros(len(targets), int)
    if is_common.any():
        vectors, groups = vectors[is_common], np.unique(targets[is_common], return_inverse=True)[1]
    centroids = _means(vectors, groups)
    residuals = (vectors - centroids[groups]).astype("float64")
    variances, directions = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    floor = max(_SHRINKAGE * variances.mean(), 1e-12)
    variances[: -max(len(vectors) // _TEXTS_PER_DIRECTION, 1)] = 0
    within = (directions * (1 - _SHRINKAGE) * variances.clip(0)) @ directions.T
    between = np.cov(centroids, rowvar=False, bias=True) if len(centroids) > 1 else 0.0
    variances, directions = np.linalg.eigh(within + between * _BETWEEN / len(centroids))
    scales = np.sqrt(floor / (floor + variances.clip(0)))
    whitening = ((directions * scales) @ directions.T).astype("float32")
    return Scope(whitening, centroids @ whitening, *np.zeros((2, 0), "float32"))


def distances_of(vectors: np.ndarray, scope: Scope) -> np.ndarray:
    arrays = Scope(*map(ops.convert_to_tensor, scope))
    return np.asarray(ops.convert_to_numpy(distances(ops.convert_to_tensor(vectors), arrays)))


def scale_of(found: np.ndarray) -> Scale:
    """The i-th least of n held-out distances has the share i / (n + 1), as a new one would.

    Novelty reaches 1 a standard deviation past the farthest.
    """
    shares = np.linspace(0, 1, min(len(found), _MOST_KNOTS) + 2)
    inner = np.quantile(found, shares[1:-1], method="weibull")
    last = found.max() + max(found.std() if len(found) > 1 else found.max(), 10 ** (1 - _DECIMALS))
    knots = np.round([0, *inner.clip(10**-_DECIMALS), last], _DECIMALS)
    knots, first = np.unique(knots, return_index=True)
    return Scale(held_out=len(found), knots=knots.tolist(), shares=shares[first].tolist())


def _means(vectors: np.ndarray, groups: np.ndarray) -> np.ndarray:
    totals = np.zeros((groups.max() + 1, vectors.shape[1]), "float32")
    np.add.at(totals, groups, vectors)
    return (totals / np.bincount(groups)[:, None]).astype("float32")
