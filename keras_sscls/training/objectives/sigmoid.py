"""The objective of any number of labels a sentence."""

from collections.abc import Sequence
from functools import partial
from statistics import median
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from keras_sscls.core.documents import Document, truths_of
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.core.words import split_words
from keras_sscls.evaluation import calibration, thresholds
from keras_sscls.runs.run import Run
from keras_sscls.training.class_weights import weigh
from keras_sscls.training.objectives.linear import NEVER, Linear, fitted
from keras_sscls.training.objectives.objective import Decoder, Fields, Objective
from keras_sscls.training.sampling import sample_rows

_MOST_COST, _MOST_TOKEN_COST, _COST_BY_ROWS = 10, 5, 10_000
_CUE_TEXTS, _CUE_ROWS, _CUE_CHARACTERS = 3, 10_000, 1000
_MOST_LOGITS = 5_000_000  # that a calibration is fitted to


class SigmoidObjective(Objective):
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

    def cues(self, texts: Sequence[str], targets: np.ndarray) -> set[str]:
        """Those with which a label is as likely as not, and far likelier than without."""
        rows = sample_rows(self.strata(targets), _CUE_ROWS, _CUE_TEXTS, 0)
        counter = CountVectorizer(analyzer=partial(split_words, lowercase=True), binary=True)
        has_word = counter.fit_transform(texts[row][:_CUE_CHARACTERS] for row in rows)
        both = (has_word.T @ sparse.csr_array(targets[rows], dtype=int)).tocoo()
        share = both.data / np.asarray(has_word.sum(axis=0))[0, both.row]
        least = np.maximum(0.5, 2 * targets[rows].mean(axis=0))[both.col]
        telling = both.row[(both.data >= _CUE_TEXTS) & (share >= least)]
        return set(filter(str.isalpha, counter.get_feature_names_out()[telling]))

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(special.expit(logits))

    def base_logits(self, targets: np.ndarray) -> np.ndarray:
        """Each label's log-odds, or the first epochs would go to learning that most are absent."""
        return np.asarray(special.logit((targets.sum(axis=0) + 0.5) / (len(targets) + 1)))

    def decide(self, logits: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """By the one threshold that gives a text as many labels as those `seen` have."""
        return np.asarray(logits >= np.quantile(logits, 1 - seen.mean()))

    def doubts(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those against the one label that it is likeliest to lack, or to have wrongly."""
        worst = np.where(targets, -logits, logits).max(axis=1)
        return special.expit(worst.astype(float)), logits > 0

    def probe_costs(self, rows: int) -> tuple[float, float]:
        """A label's own few rows must lift it over all the others, often by one word."""
        cost = min(_MOST_COST, _COST_BY_ROWS / rows)
        return cost, min(cost, _MOST_TOKEN_COST)

    def regression(
        self, features: Any, targets: np.ndarray, costs: np.ndarray, steps: int = 100
    ) -> Linear:
        """With no hidden layer, this is every label's logistic regression in one fit."""
        model = MLPClassifier((), solver="lbfgs", alpha=1, max_iter=steps, tol=1e-6, random_state=0)
        fitted(model, features, targets, costs)
        return Linear(model.coefs_[0].astype("float32"), model.intercepts_[0].astype("float32"))

    def svm(self, features: Any, targets: np.ndarray, cost: float) -> Linear:
        kernel = np.zeros((features.shape[1], self.num_labels), "float32")
        bias = np.where(targets.any(axis=0), -NEVER, NEVER).astype("float32")
        for label in np.flatnonzero(targets.any(axis=0) & ~targets.all(axis=0)):
            model = fitted(LinearSVC(C=cost, random_state=0), features, targets[:, label])
            kernel[:, label], bias[label] = model.coef_[0], model.intercept_[0]
        return Linear(kernel, bias)

    def calibration(self, outputs_at: Decoder, dev: Sequence[Document], run: Run) -> Fields:
        manifest, outputs, stated = run.manifest, outputs_at(1.0), run.config.class_weight
        targets = run.parts.task.targets(truths_of(dev), manifest.labels)
        rows = sample_rows(self.strata(targets), _MOST_LOGITS // self.num_labels, 1, 0)
        rows = rows[outputs["label_id"][rows] != NO_LABEL]
        logits, targets = outputs["logits"][rows].astype(float), targets[rows]
        start, firm = manifest.start_per_label, manifest.small_update
        temperature, offsets = calibration.fit_sigmoids(
            logits, targets, manifest.start_temperature, np.array(start.offsets), firm
        )
        calibrated, usual = special.expit(logits / temperature + offsets), median(start.thresholds)
        chosen = thresholds.choose(calibrated, targets, usual, firm)
        if isinstance(stated, dict):  # or the calibration would undo what the user asked for
            chosen = thresholds.weighted(chosen, weigh(stated, manifest.labels, ()))
        return {
            "temperature": temperature,
            "offsets": offsets.round(3).tolist(),
            "thresholds": chosen.round(3).tolist(),
        }

    def epoch_calibration(self, outputs_at: Decoder, dev: Sequence[Document], run: Run) -> Fields:
        return self.calibration(outputs_at, dev, run)

    def without_dev(self, run: Run) -> Fields:
        """A warm start's, whose three parts hold only together."""
        manifest = run.manifest
        return {"temperature": manifest.start_temperature, **manifest.start_per_label._asdict()}
