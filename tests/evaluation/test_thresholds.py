"""A multi-label run's calibration and thresholds, on data whose true probabilities are known."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import precision_recall_curve

from keras_sscls.evaluation import thresholds
from keras_sscls.evaluation.calibration import fit_sigmoids


def drawn(rows, means, spreads, seed=0):
    """True logits, and labels that follow them."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(means, spreads, (rows, len(means)))
    return logits, rng.random(logits.shape) < expit(logits)


def best_threshold(truth, probabilities):
    precision, recall, candidates = precision_recall_curve(truth, probabilities)
    return candidates[np.nanargmax(precision * recall / (precision + recall + 1e-12))]


def test_ample_rows_give_back_the_temperature_and_each_offset():
    logits, targets = drawn(20_000, [-1, -2, 0], 2)
    offsets = np.array([1.0, -0.5, 0.0])
    temperature, found = fit_sigmoids(2.5 * (logits - offsets), targets, 1.0, np.zeros(3), False)
    assert temperature == pytest.approx(2.5, rel=0.05)
    assert found == pytest.approx(offsets, abs=0.1)


def test_a_label_with_no_dev_row_takes_the_common_offset():
    logits, targets = drawn(2000, [-1] * 8 + [-14], 2)
    _, found = fit_sigmoids(logits - 1.5, targets, 1.0, np.zeros(9), False)
    assert not targets[:, -1].any()
    assert found[-1] == pytest.approx(1.5, abs=0.15)


def test_a_firm_start_holds_against_a_few_rows():
    logits, targets = drawn(10, [0, 0], 2)
    start = np.array([0.5, -0.5])
    loose, firm = (fit_sigmoids(logits + 4, targets, 1.0, start, own)[1] for own in (False, True))
    assert np.abs(firm - start).max() < np.abs(loose - start).max() / 3


def test_a_common_label_gets_its_own_best_threshold_and_a_rare_one_that_of_all():
    logits, targets = drawn(40_000, [0, -3, -13], [6, 1, 2])
    probabilities = expit(logits)
    found = thresholds.choose(probabilities, targets, 0.5, False)
    own = [best_threshold(targets[:, k], probabilities[:, k]) for k in (0, 1)]
    assert own[0] - own[1] > 0.25
    assert found[:2] == pytest.approx(own, abs=0.05)
    assert targets[:, 2].sum() < 5
    assert found[2] == pytest.approx(
        best_threshold(targets.ravel(), probabilities.ravel()), abs=0.07
    )


@pytest.mark.parametrize("rows", [0, 3])
def test_with_no_true_label_the_prior_stays(rows):
    found = thresholds.choose(np.full((rows, 2), 0.1), np.zeros((rows, 2), bool), 0.3, False)
    assert found == pytest.approx([0.3, 0.3])


@pytest.mark.parametrize("logits", [3, 9, 30])
def test_rows_that_are_all_right_leave_it_in_the_middle(logits):
    targets = np.arange(600).reshape(200, 3) % 2 == 0
    found = thresholds.choose(expit(np.where(targets, logits, -logits)), targets, 0.5, False)
    assert np.abs(logit(found)).max() < 0.5
