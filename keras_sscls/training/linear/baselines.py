"""The two ten-line classifiers that a training is to beat, scored on its own splits."""

from collections.abc import Callable, Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.preprocessing import normalize

from keras_sscls.core.documents import label_sets_of
from keras_sscls.tasks.label_sets import Sets, set_scores
from keras_sscls.training.inputs.examples import Examples
from keras_sscls.training.objectives import Objective
from keras_sscls.training.objectives.linear import NEVER
from keras_sscls.training.sampling import folds_of, sample_rows

Scores = dict[str, dict[str, Any]]  # by split
Logits = Callable[[Objective, np.ndarray, np.ndarray, np.ndarray], np.ndarray]

_FOLDS, _MOST_FOLDED = 5, 2000
_LONGEST = 2000  # characters of a text
_CHARACTERS, _LABEL_CHARACTERS = 3_000_000, 100_000_000  # in all, and times the labels
_MOST_FEATURES = 100_000
_PROBE_COST, _PROBE_STEPS = 100.0, 300


def of_tf_idf(train: Examples, held_out: Mapping[str, Examples], refits: bool, seed: int) -> Scores:
    """A linear SVM on the TF-IDF of word and character n-grams."""

    def texts_of(examples: Examples) -> np.ndarray:
        return np.array([text[:_LONGEST] for text in examples.texts], object)

    texts, budget = texts_of(train), min(_CHARACTERS, _LABEL_CHARACTERS // train.label_count)
    rows = sample_rows(train.strata, len(texts) * budget // sum(map(len, texts)), 1, seed)
    return _Baseline(_svm, train, texts[rows], train.targets[rows]).on(held_out, texts_of, refits)


def of_probe(
    train: Examples,
    rows: np.ndarray,
    vectors: np.ndarray,
    held_out: Mapping[str, Examples],
    refits: bool,
) -> Scores:
    """Logistic regression on the encoder's `vectors` of these `rows`, before it is fine-tuned."""
    baseline = _Baseline(_regression, train, vectors, train.targets[rows])
    return baseline.on(held_out, lambda examples: examples.sentence_vectors(), refits)


class _Baseline(NamedTuple):
    """A model, and the `inputs` and `targets` of those rows of `train` that it is fitted to."""

    logits: Logits
    train: Examples
    inputs: np.ndarray
    targets: np.ndarray

    def on(
        self,
        held_out: Mapping[str, Examples],
        inputs_of: Callable[[Examples], np.ndarray],
        refits: bool,
    ) -> Scores:
        """Fitted to what the model is: for the test data of a refit, to the dev data too."""
        if not held_out:
            return self._cross_validated()
        inputs, scores = {name: inputs_of(each) for name, each in held_out.items()}, {}
        for names in [[name] for name in held_out] if refits else [list(held_out)]:
            parts = [(self.inputs, self.targets)]
            if refits and names == ["test"]:
                parts.append((inputs["dev"], held_out["dev"].targets))
            seen, targets = map(np.concatenate, zip(*parts, strict=True))
            given = self._guess(seen, targets, np.concatenate([inputs[name] for name in names]))
            for name in names:
                own, given = np.split(given, [len(inputs[name])])
                truth = label_sets_of(held_out[name].documents)
                scores[name] = self._scores(truth, own, len(targets))
        return scores

    def _cross_validated(self) -> Scores:
        objective = self.train.objective
        rows = sample_rows(objective.strata(self.targets), _MOST_FOLDED, 2, 0)
        inputs, targets = self.inputs[rows], self.targets[rows]
        if not (folds := folds_of(objective.strata(targets), _FOLDS)):
            return {}
        given = np.concatenate([self._guess(inputs[~f], targets[~f], inputs[f]) for f in folds])
        truth = objective.indicators(np.concatenate([targets[own] for own in folds]))
        return {"folds": self._scores(self._named(truth), given, len(rows))}

    def _guess(self, inputs: np.ndarray, targets: np.ndarray, others: np.ndarray) -> np.ndarray:
        objective = self.train.objective
        logits = self.logits(objective, inputs, targets, others)
        is_seen = objective.indicators(targets).any(axis=0)
        return objective.decide(np.where(is_seen, logits, NEVER), targets)

    def _scores(self, truth: Sets, given: np.ndarray, rows: int) -> dict[str, Any]:
        found = set_scores(truth, self._named(given))
        kept = ("sentences", "accuracy", *self.train.task.metrics)
        return {name: found[name] for name in kept} | {"fitted_on": rows}

    def _named(self, indicators: np.ndarray) -> Sets:
        return [tuple(compress(self.train.labels, row)) for row in indicators]


def _svm(
    objective: Objective, texts: np.ndarray, targets: np.ndarray, others: np.ndarray
) -> np.ndarray:
    shared = {"sublinear_tf": True, "max_features": _MOST_FEATURES}
    grams = make_union(
        TfidfVectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2), **shared),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), **shared),
    )
    return objective.svm(grams.fit_transform(texts), targets, 1.0)(grams.transform(others))


def _regression(
    objective: Objective, vectors: np.ndarray, targets: np.ndarray, others: np.ndarray
) -> np.ndarray:
    costs = np.full(len(targets), _PROBE_COST)
    return objective.regression(normalize(vectors), targets, costs, _PROBE_STEPS)(normalize(others))
