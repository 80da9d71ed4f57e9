"""The linear models and the weights of multi-label data, against scikit-learn."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from keras_sscls.tokenizers.learning import learn
from keras_sscls.training.inputs.distractors import Distractors
from keras_sscls.training.objectives import SigmoidObjective

RNG = np.random.default_rng(0)
FEATURES = RNG.normal(size=(80, 5))
TARGETS = FEATURES[:, :3] + RNG.normal(size=(80, 3)) > [0, 1, 2]


def test_the_regression_is_one_for_each_label():
    costs = np.linspace(0.1, 0.5, 80)
    ours = SigmoidObjective(3).regression(FEATURES, TARGETS, costs)
    models = [LogisticRegression().fit(FEATURES, own, costs) for own in TARGETS.T]
    theirs = np.transpose([model.predict_proba(FEATURES)[:, 1] for model in models])
    np.testing.assert_allclose(expit(ours(FEATURES)), theirs, atol=3e-3)


def test_the_svm_is_one_for_each_label_and_copes_with_one_that_no_row_or_every_row_has():
    targets = np.c_[TARGETS, np.zeros(80, bool), np.ones(80, bool)]
    margins = SigmoidObjective(5).svm(FEATURES, targets, 0.5)(FEATURES)
    theirs = OneVsRestClassifier(LinearSVC(C=0.5)).fit(FEATURES, TARGETS)
    np.testing.assert_allclose(margins[:, :3], theirs.decision_function(FEATURES), atol=1e-3)
    assert ((margins[:, 3:] > 0) == [False, True]).all()


def test_a_baseline_gives_as_many_labels_as_its_training_texts_have():
    logits = RNG.normal(-5, 1, (400, 3))
    decided = SigmoidObjective(3).decide(logits, TARGETS)
    assert decided.mean() == pytest.approx(TARGETS.mean(), abs=1e-3)
    assert logits[decided].min() > logits[~decided].max()


def test_a_row_weighs_the_mean_of_its_labels():
    targets = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 0], [0, 0, 1]], bool)
    _, weights = SigmoidObjective(3).weighted(targets, np.array([4, 1, 0.5]))
    assert weights.tolist() == [4, 2.5, 1, 0.5]


@given(arrays(bool, st.tuples(st.integers(1, 12), st.integers(2, 4))))
def test_a_rows_stratum_is_its_rarest_label(targets):
    counts, size = targets.sum(axis=0), targets.shape[1]
    expected = [min(np.flatnonzero(row), key=counts.__getitem__, default=size) for row in targets]
    assert SigmoidObjective(size).strata(targets).tolist() == expected


def test_no_distractor_has_a_word_that_tells_one_of_several_labels():
    texts = ["Thanks, a pear", "thanks!", "a saw THANKS", *["a pear", "a saw", "the saw"] * 3]
    targets = np.array([[word in text.lower() for word in ("thanks", "pear")] for text in texts])
    cues = SigmoidObjective(2).cues(texts, targets)
    assert cues == {"thanks", "pear"}

    def letters(cues):
        distractors, rng = (
            Distractors(texts, learn(texts, 50, True), cues),
            np.random.default_rng(0),
        )
        return " ".join(side for _ in range(300) for side in distractors.around("", rng)).lower()

    assert re.search(r"\bthanks\b", letters(set()))
    assert not re.search(r"\bthanks\b", letters(cues))
