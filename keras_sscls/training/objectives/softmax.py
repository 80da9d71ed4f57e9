"""The objective of one label a sentence."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from keras_sscls.core.documents import Document, labels_of
from keras_sscls.evaluation import calibration
from keras_sscls.runs.run import Run
from keras_sscls.tasks.task import Outputs
from keras_sscls.training.objectives.linear import NEVER, Linear, fitted

_LABELS_PER_COST, _COSTS = 15, (1, 10)
_COST_BY_ROWS = 100  # the most that the cost times the rows of a label may be
FEW_ROWS = 200


class SoftmaxObjective:
    """The labels exclude one another. `targets` are their ids [N], of `num_labels`."""

    def __init__(self, num_labels: int) -> None:
        self.num_labels = num_labels

    def strata(self, targets: np.ndarray) -> np.ndarray:
        """A group for each row, by which samples and folds are stratified."""
        return targets

    def indicators(self, targets: np.ndarray) -> np.ndarray:
        """Whether each row has each label [N, K]."""
        return np.asarray(targets[:, None] == np.arange(self.num_labels))

    def weighted(
        self, targets: np.ndarray, class_weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What a step takes for these, or for soft targets [N, K]; and each row's weight."""
        if targets.ndim == 1:
            return targets, class_weights[targets]
        weights = targets @ class_weights
        return targets * class_weights / weights[:, None], weights

    def cues(self, texts: Sequence[str], targets: np.ndarray) -> set[str]:
        """The words that would change a text's labels if they were added to it."""
        return set()

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(special.softmax(logits, axis=1))

    def centred(self, logits: np.ndarray) -> np.ndarray:
        """Less the part that changes no probability."""
        return np.asarray(logits - logits.mean(axis=1, keepdims=True))

    def decide(self, logits: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """The `indicators` of a linear model's answers. It was fitted to the targets `seen`."""
        return self.indicators(logits.argmax(axis=1))

    def probe_costs(self, rows: int) -> tuple[float, float]:
        """A probe's C, for the vectors and for the tokens, which must not outvote the meaning.

        It is low, since a close fit leaves the encoder no loss to learn from. Many labels need
        larger logits to be told apart, and few rows can teach the encoder little. Many rows are
        better left to it.
        """
        wanted = np.clip(max(self.num_labels / _LABELS_PER_COST, FEW_ROWS / rows), *_COSTS)
        cost = float(min(wanted, _COST_BY_ROWS * self.num_labels / rows))
        return cost, min(cost, 1)

    def regression(
        self, features: Any, targets: np.ndarray, costs: np.ndarray, steps: int = 100
    ) -> Linear:
        """A logistic one, with a C for each row. A label with no row gets a logit of 0."""
        model = fitted(LogisticRegression(max_iter=steps), features, targets, costs)
        return self._of_all_labels(model, 0.5, 0.0)

    def svm(self, features: Any, targets: np.ndarray, cost: float) -> Linear:
        model = fitted(LinearSVC(C=cost, random_state=0), features, targets)
        return self._of_all_labels(model, 1.0, NEVER)

    def calibration(
        self, outputs_at: Callable[[float], Outputs], dev: Sequence[Document], run: Run
    ) -> dict[str, Any]:
        """The fields of the run's manifest that the `dev` data decides."""
        manifest = run.manifest
        prior = manifest.start_temperature, manifest.small_update
        found = calibration.fit_temperature(outputs_at, labels_of(dev), manifest.labels, *prior)
        return {"temperature": found}

    def _of_all_labels(self, model: Any, side: float, absent: float) -> Linear:
        """Two classes share one row of weights, of which each takes its `side`."""
        sides = np.array([[-side], [side]]) if len(model.classes_) == 2 else 1
        weights = np.zeros((self.num_labels, model.coef_.shape[1] + 1), "float32")
        weights[:, -1] = absent
        weights[model.classes_] = sides * np.c_[model.coef_, model.intercept_]
        return Linear(np.ascontiguousarray(weights[:, :-1].T), weights[:, -1])
