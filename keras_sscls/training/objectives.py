"""How a task's labels are learned: by a step of the network, and by the linear models beside it."""

import pkgutil
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from keras_sscls.core.documents import Document, labels_of, truths_of
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.evaluation import calibration, thresholds
from keras_sscls.runs.run import Run
from keras_sscls.tasks.task import Outputs, Task
from keras_sscls.training.class_weights import weigh

NEVER = -1e4  # the logit of a label that no row has
_LABELS_PER_COST, _COSTS = 15, (1, 10)
_COST_BY_ROWS = 100  # the most that the cost times the rows of a label may be
_SIGMOID_COST_BY_ROWS, _SIGMOID_TOKEN_COST = 10_000, 5
FEW_ROWS = 200


class Linear(NamedTuple):
    """A linear model's weights [D, K] and [K]."""

    kernel: np.ndarray
    bias: np.ndarray

    def __call__(self, features: Any) -> np.ndarray:
        return np.asarray(features @ self.kernel + self.bias)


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
        model = _fitted(LogisticRegression(max_iter=steps), features, targets, costs)
        return self._of_all_labels(model, 0.5, 0.0)

    def svm(self, features: Any, targets: np.ndarray, cost: float) -> Linear:
        model = _fitted(LinearSVC(C=cost, random_state=0), features, targets)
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


class SigmoidObjective(SoftmaxObjective):
    """Each label is a question of its own. `targets` are multi-hot [N, K]."""

    def strata(self, targets: np.ndarray) -> np.ndarray:
        """Each row's rarest label, or K if it has none."""
        rarest_first = np.argsort(targets.sum(axis=0), kind="stable")
        rarest = rarest_first[targets[:, rarest_first].argmax(axis=1)]
        return np.where(targets.any(axis=1), rarest, self.num_labels)

    def indicators(self, targets: np.ndarray) -> np.ndarray:
        return targets

    def weighted(
        self, targets: np.ndarray, class_weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A row weighs the mean of its labels' weights, and 1 if it has none."""
        targets = targets.astype("float32")
        return targets, 1 + targets @ (class_weights - 1) / targets.sum(axis=1).clip(1)

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(special.expit(logits))

    def centred(self, logits: np.ndarray) -> np.ndarray:
        return logits

    def decide(self, logits: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """By the one threshold that gives a text as many labels as those `seen` have."""
        return np.asarray(logits >= np.quantile(logits, 1 - seen.mean()))

    def probe_costs(self, rows: int) -> tuple[float, float]:
        """A label's own few rows must lift it over all the others, often by one word."""
        cost = min(_COSTS[1], _SIGMOID_COST_BY_ROWS / rows)
        return cost, min(cost, _SIGMOID_TOKEN_COST)

    def regression(
        self, features: Any, targets: np.ndarray, costs: np.ndarray, steps: int = 100
    ) -> Linear:
        """With no hidden layer, this is every label's logistic regression in one fit."""
        model = MLPClassifier((), solver="lbfgs", alpha=1, max_iter=steps, tol=1e-6, random_state=0)
        _fitted(model, features, targets, costs)
        return Linear(model.coefs_[0].astype("float32"), model.intercepts_[0].astype("float32"))

    def svm(self, features: Any, targets: np.ndarray, cost: float) -> Linear:
        kernel = np.zeros((features.shape[1], self.num_labels), "float32")
        bias = np.where(targets.any(axis=0), -NEVER, NEVER).astype("float32")
        for label in np.flatnonzero(targets.any(axis=0) & ~targets.all(axis=0)):
            model = _fitted(LinearSVC(C=cost, random_state=0), features, targets[:, label])
            kernel[:, label], bias[label] = model.coef_[0], model.intercept_[0]
        return Linear(kernel, bias)

    def calibration(
        self, outputs_at: Callable[[float], Outputs], dev: Sequence[Document], run: Run
    ) -> dict[str, Any]:
        manifest, outputs, stated = run.manifest, outputs_at(1.0), run.config.class_weight
        answered = outputs["label_id"] != NO_LABEL
        logits = outputs["logits"][answered].astype(float)
        targets = run.parts.task.targets(truths_of(dev), manifest.labels)[answered]
        start, firm = manifest.start_per_label, manifest.small_update
        temperature, offsets = calibration.fit_sigmoids(
            logits, targets, manifest.start_temperature, np.array(start.offsets), firm
        )
        chosen = thresholds.choose(special.expit(logits / temperature + offsets), targets)
        if isinstance(stated, dict):  # or the calibration would undo what the user asked for
            chosen = thresholds.weighted(chosen, weigh(stated, manifest.labels, ()))
        return {
            "temperature": temperature,
            "offsets": offsets.round(3).tolist(),
            "thresholds": chosen.round(3).tolist(),
        }


def objective_of(task: Task, num_labels: int) -> SoftmaxObjective:
    objective: SoftmaxObjective = pkgutil.resolve_name(task.objective)(num_labels)
    return objective


def _fitted(model: Any, features: Any, targets: np.ndarray, weights: Any = None) -> Any:
    """A scikit-learn classifier, with no word of its last digits or of how many labels it has.

    A factor of the `weights` acts as its C, an argument that scikit-learn 1.10 deprecates.
    """
    # The thread pools of NumPy, SciPy and scikit-learn get in one another's way.
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return model.fit(features, targets, sample_weight=weights)
