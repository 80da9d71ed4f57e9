"""DARLM's losses, each for one sentence. They take log-probabilities, which cannot overflow."""

import math

from keras import ops

from keras_sscls.layers.masking import Tensor

__all__ = [
    "beta_modulation",
    "discriminator_loss",
    "entropy",
    "target_log_probability",
    "weighted_mean",
]

VECTOR_WEIGHT = 3.0  # of `vector_loss`, in a distillation
_REPEATS, _LEAST_SHARE = 20, 1e-4
_EDGE = 1e-6  # the Beta density is infinite at 0 for a < 1, and at 1 for b < 1


def target_log_probability(logits: Tensor, labels: Tensor) -> Tensor:
    """log p_t [B] from logits [B, K] and label ids [B]. Its negative is equation 10.

    An id outside 0 to K - 1 gives NaN, so that it cannot pass for a loss of 0. Labels may
    also be distributions [B, K], which give the mean log p under each. A multi-label model has
    one over no and yes for each label [B, K, 2], and p_t is then that of the whole set.
    """
    if len(labels.shape) == 3:
        return ops.sum(_no_and_yes(logits) * labels, axis=(1, 2))
    if len(labels.shape) == 2 and labels.shape[-1] == logits.shape[-1]:
        return ops.sum(ops.log_softmax(logits) * labels, axis=-1)
    targets = ops.one_hot(ops.reshape(ops.cast(labels, "int32"), (-1,)), logits.shape[-1])
    log_p = ops.sum(ops.log_softmax(logits) * targets, axis=-1)
    return ops.where(ops.sum(targets, axis=-1) > 0, log_p, math.nan)


def beta_modulation(log_p1: Tensor, a: float, b: float) -> Tensor:
    """Equation 12: Φ(p1) = p1^(a-1) (1 - p1)^(b-1) / B(a, b)."""
    p1 = ops.clip(ops.exp(log_p1), _EDGE, 1 - _EDGE)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return ops.exp((a - 1) * ops.log(p1) + (b - 1) * ops.log1p(-p1) - log_beta)


def discriminator_loss(choice_logits: Tensor, log_p1: Tensor, log_p2: Tensor) -> Tensor:
    """Equation 14: the cross-entropy of P_D against (p1, p2) / (p1 + p2)."""
    targets = ops.softmax(ops.stack([log_p1, log_p2], axis=-1))
    return -ops.sum(targets * ops.log_softmax(choice_logits), axis=-1)


def entropy(logits: Tensor, multi_label: bool = False) -> Tensor:
    """Equation 15: H(softmax(logits)), or that of the label sets under a sigmoid for each."""
    log_p = _no_and_yes(logits) if multi_label else ops.log_softmax(logits)
    return -ops.sum(ops.exp(log_p) * log_p, axis=(1, 2) if multi_label else -1)


def distraction_loss(attention: Tensor, distractors: Tensor) -> Tensor:
    """-log of the share of the `attention` [B, R, T] that is off the `distractors` [B, T].

    Each counts as many, so that a model trained on short preambles holds on long ones.
    """
    wasted = ops.minimum(ops.sum(attention * ops.expand_dims(distractors, 1), axis=-1), 1)
    return ops.mean(ops.log1p(_REPEATS * wasted / (1 - wasted + _LEAST_SHARE)), axis=-1)


def saliency_loss(attention: Tensor, shares: Tensor) -> Tensor:
    """The cross-entropy [B] of the `attention` [B, R, T] against the `shares` [B, T] of it."""
    log_attention = ops.log(ops.mean(attention, axis=1) + _LEAST_SHARE)
    return -ops.sum(ops.cast(shares, "float32") * log_attention, axis=-1)


def vector_loss(vectors: Tensor, targets: Tensor) -> Tensor:
    """The squared distance from a teacher's vectors, relative to theirs; 0 where it has none."""
    targets = ops.cast(targets, "float32")
    size = ops.sum(ops.square(targets), axis=-1)
    distance = ops.sum(ops.square(ops.cast(vectors, "float32") - targets), axis=-1)
    return ops.where(size > 0, distance / ops.maximum(size, _EDGE), 0.0)


def weighted_mean(values: Tensor, weights: Tensor | None) -> Tensor:
    """Equation 16 over a batch. A row of weight 0 is padding, and does not count."""
    if weights is None:
        return ops.mean(values)
    weights = ops.reshape(ops.cast(weights, values.dtype), (-1,))
    real = ops.sum(ops.cast(weights > 0, values.dtype))
    return ops.sum(values * weights) / ops.maximum(real, 1.0)


def _no_and_yes(logits: Tensor) -> Tensor:
    """Their log-probabilities for each label [B, K, 2]."""
    return ops.log_sigmoid(ops.stack([-logits, logits], axis=-1))
