"""How far a sentence lies from those that a run was trained on."""

from keras import ops

from keras_sscls.layers.masking import Tensor
from keras_sscls.runs.scope import Scope


def distances(vectors: Tensor, scope: Scope) -> Tensor:
    """The squared Mahalanobis distance [S] to the nearest centroid (Lee et al., 2018)."""
    points = ops.matmul(vectors, scope.whitening)
    products = ops.matmul(points, ops.transpose(scope.centroids))
    rest = ops.sum(ops.square(scope.centroids), axis=-1) - 2 * products
    # Without `initial`, Keras refuses a batch of no sentence.
    return ops.sum(ops.square(points), axis=-1) + ops.min(rest, axis=-1, initial=1e9)


def novelty_of(distance: Tensor, scope: Scope) -> Tensor:
    """The share of held-out texts that are nearer [S]. Between two knots it rises linearly."""
    low, high = scope.knots[:-1], scope.knots[1:]
    passed = ops.clip((ops.expand_dims(distance, -1) - low) / (high - low), 0.0, 1.0)
    return ops.minimum(ops.sum(passed * (scope.shares[1:] - scope.shares[:-1]), axis=-1), 1.0)
