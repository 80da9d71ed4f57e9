"""The objective of one label a sentence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from keras_sscls.core.documents import Document, labels_of
from keras_sscls.evaluation import calibration
from keras_sscls.runs.run import Run
from keras_sscls.training.objectives.linear import NEVER, Linear, fitted
from keras_sscls.training.objectives.objective import FEW_ROWS, Decoder, Fields, Objective

_LABELS_PER_COST, _COSTS = 15, (1, 10)
_COST_BY_ROWS = 100  # the most that the cost times the rows of a label may be


class SoftmaxObjective(Objective):
    """The labels exclude one another. `targets` are their ids [N]."""

    def strata(self, targets: np.ndarray) -> np.ndarray:
        return targets

    def indicators(self, targets: np.ndarray) -> np.ndarray:
        return np.asarray(targets[:, None] == np.arange(self.num_labels))

    def weighted(
        self, targets: np.ndarray, class_weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if targets.ndim == 1:
            return targets, class_weights[targets]
        weights = targets @ class_weights
        return targets * class_weights / weights[:, None], weights

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(special.softmax(logits, axis=1))

    def centred(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(logits - logits.mean(axis=1, keepdims=True))

    def decide(self, logits: np.ndarray, seen: np.ndarray) -> np.ndarray:
        return self.indicators(logits.argmax(axis=1))

    def doubts(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of the likeliest other label."""
        rival = np.where(self.indicators(targets), -np.inf, logits).max(axis=1)
        own = logits[np.arange(len(targets)), targets]
        return special.expit(rival.astype(float) - own), self.decide(logits, targets)

    def probe_costs(self, rows: int) -> tuple[float, float]:
        """Many labels need larger logits to be told apart, and few rows teach the encoder little.

        Many rows are better left to it.
        """
        wanted = np.clip(max(self.num_labels / _LABELS_PER_COST, FEW_ROWS / rows), *_COSTS)
        cost = float(min(wanted, _COST_BY_ROWS * self.num_labels / rows))
        return cost, min(cost, 1)

    def regression(
        self, features: Any, targets: np.ndarray, costs: np.ndarray, steps: int = 100
    ) -> Linear:
        """A label with no row gets a logit of 0."""
        model = fitted(LogisticRegression(max_iter=steps), features, targets, costs)
        return self._of_all_labels(model, 0.5, 0.0)

    def svm(self, features: Any, targets: np.ndarray, cost: float) -> Linear:
        model = fitted(LinearSVC(C=cost, random_state=0), features, targets)
        return self._of_all_labels(model, 1.0, NEVER)

    def calibration(self, outputs_at: Decoder, dev: Sequence[Document], run: Run) -> Fields:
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
