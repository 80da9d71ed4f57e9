"""Scores, from plain arrays."""

from keras_sscls.scores.interval import mean_interval
from keras_sscls.scores.labels import (
    check_scores,
    constant_scores,
    label_scores,
    log_loss,
    shortfall,
    stability,
    subnet_scores,
)

__all__ = [
    "check_scores",
    "constant_scores",
    "label_scores",
    "log_loss",
    "mean_interval",
    "shortfall",
    "stability",
    "subnet_scores",
]
