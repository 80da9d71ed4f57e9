"""What a training asks of a task's objective."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from keras_sscls.core.documents import Document
from keras_sscls.runs.run import Run
from keras_sscls.tasks.task import Outputs, Task
from keras_sscls.training.objectives.linear import Linear

Decoder = Callable[[float], Outputs]  # a split's outputs, at any temperature
Fields = dict[str, Any]  # of a run's manifest

FEW_ROWS = 200


class Objective(ABC):
    """`targets` are those of its task, for `num_labels` labels."""

    def __init__(self, num_labels: int) -> None:
        self.num_labels = num_labels

    @abstractmethod
    def strata(self, targets: np.ndarray) -> np.ndarray:
        """A group for each row, by which samples and folds are stratified."""

    @abstractmethod
    def indicators(self, targets: np.ndarray) -> np.ndarray:
        """Whether each row has each label [N, K]."""

    @abstractmethod
    def weighted(
        self, targets: np.ndarray, class_weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What a step takes for these, or for soft targets [N, K]; and each row's weight."""

    @abstractmethod
    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """[N, K]."""

    @abstractmethod
    def decide(self, logits: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """The `indicators` of a linear model's answers. It was fitted to the targets `seen`."""

    @abstractmethod
    def doubts(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The odds against each row's labels, as a probability; and the likeliest `indicators`."""

    @abstractmethod
    def probe_costs(self, rows: int) -> tuple[float, float]:
        """A probe's C, for the vectors and for the tokens, which must not outvote the meaning.

        It is low, since a close fit leaves the encoder no loss to learn from.
        """

    @abstractmethod
    def regression(
        self, features: Any, targets: np.ndarray, costs: np.ndarray, steps: int = 100
    ) -> Linear:
        """A logistic one, with a C for each row."""

    @abstractmethod
    def svm(self, features: Any, targets: np.ndarray, cost: float) -> Linear:
        """Each label against the rest."""

    @abstractmethod
    def calibration(self, outputs_at: Decoder, dev: Sequence[Document], run: Run) -> Fields:
        """What the `dev` data decides."""

    def epoch_calibration(self, outputs_at: Decoder, dev: Sequence[Document], run: Run) -> Fields:
        """As much of that as an epoch's score depends on."""
        return {}

    def without_dev(self, run: Run) -> Fields:
        """What stands in for that where there is no dev data to trust."""
        return {}

    def centred(self, logits: np.ndarray) -> np.ndarray:
        """Less any part that changes no probability."""
        return logits

    def base_logits(self, targets: np.ndarray) -> np.ndarray:
        """Those [K] from which a head with no probe starts."""
        return np.zeros(self.num_labels)

    def cues(self, texts: Sequence[str], targets: np.ndarray) -> set[str]:
        """The words that would change a text's labels if they were added to it."""
        return set()


def objective_of(task: Task, num_labels: int) -> Objective:
    objective: Objective = pkgutil.resolve_name(task.objective)(num_labels)
    return objective
