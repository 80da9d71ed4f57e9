"""What stands in for a model's answer on the texts that have no known token."""

import numpy as np

from keras_sscls.core.predictions import NO_LABEL


def without_labels(tags: np.ndarray, unknown: np.ndarray | None) -> np.ndarray:
    return tags if unknown is None else np.where(unknown, NO_LABEL, tags)


def made_uniform(probabilities: np.ndarray, unknown: np.ndarray | None) -> np.ndarray:
    if unknown is None:
        return probabilities
    return np.where(unknown[:, None], 1 / probabilities.shape[1], probabilities)
