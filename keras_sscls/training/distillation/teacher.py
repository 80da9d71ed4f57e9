"""What distillation asks of a teacher."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from keras_sscls.training.distillation.saliency import Saliency


class Answers(NamedTuple):
    """Each sentence's probabilities [S, K]; and any targets for its vector and its attention."""

    probabilities: np.ndarray
    vectors: np.ndarray | None = None
    saliency: Saliency | None = None


class Teacher(ABC):
    """It reads the student's token ids.

    Attributes:
        is_cheap: Whether each epoch can have new samples.
        unlabelled: More documents for it to label, each as its sentences' ids.
    """

    is_cheap: ClassVar[bool] = False
    unlabelled: Sequence[Sequence[np.ndarray]] = ()

    @abstractmethod
    def answers(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> Answers:
        """For the sentences of documents of these `sizes`."""

    @abstractmethod
    def substitutes(self, tokens: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each of these, a token to take its place in an augmented sample."""
