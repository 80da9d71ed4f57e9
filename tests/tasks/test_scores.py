import re

import numpy as np
import pytest
from scipy import stats
from sklearn import calibration, metrics

from keras_sscls.tasks import scores
from keras_sscls.tasks.label_sets import set_scores

LABELS = ["a", "b", "c", "d"]


@pytest.mark.parametrize(("right", "count"), [(0, 9), (48, 50), (20, 20), (130, 400)])
def test_wilsons_interval_is_scipys(right, count):
    expected = stats.binomtest(right, count).proportion_ci(method="wilson")
    assert scores.wilson_interval(right / count, count) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_scores_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.dirichlet([0.5] * 4, 40)
    truth = rng.choice(["a", "b", "c", "never seen"], 40).tolist()
    predicted = np.array(LABELS)[probabilities.argmax(axis=1)]
    ours = scores.label_scores(truth, LABELS, probabilities, probabilities.argmax(axis=1))
    report = metrics.classification_report(truth, predicted, output_dict=True, zero_division=0)
    assert ours["accuracy"] == pytest.approx(report["accuracy"])
    assert ours["macro_f1"] == pytest.approx(report["macro avg"]["f1-score"])
    for label, own in ours["per_label"].items():
        assert list(own.values()) == pytest.approx(list(report[label].values()))

    confidence, correct = probabilities.max(axis=1), predicted == truth
    bins = [(confidence > low / 10) & (confidence <= (low + 1) / 10) for low in range(10)]
    gaps = [b.mean() * abs(correct[b].mean() - confidence[b].mean()) for b in bins if b.any()]
    assert ours["ece"] == pytest.approx(sum(gaps))
    accuracy, mean = calibration.calibration_curve(correct, confidence, n_bins=10)
    assert [row["accuracy"] for row in ours["calibration"]] == pytest.approx(accuracy)
    assert [row["confidence"] for row in ours["calibration"]] == pytest.approx(mean)

    unlabelled = np.arange(40) % 7 == 0
    chosen = np.where(unlabelled, -1, probabilities.argmax(axis=1))
    fewer = scores.label_scores(truth, LABELS, probabilities, chosen)
    guesses = np.where(unlabelled, "none", predicted)
    f1 = metrics.f1_score(truth, guesses, labels=list(fewer["per_label"]), average="macro")
    assert (fewer["accuracy"], fewer["abstained"]) == (metrics.accuracy_score(truth, guesses), 6)
    assert fewer["macro_f1"] == pytest.approx(f1)
    assert fewer["coverage"][0]["coverage"] == 34 / 40

    names = list(ours["per_label"])
    matrix = [[ours["confusion"].get(t, {}).get(p, 0) for p in names] for t in names]
    assert matrix == metrics.confusion_matrix(truth, predicted, labels=names).tolist()
    as_sets = set_scores([(label,) for label in truth], [(label,) for label in predicted])
    assert as_sets["accuracy"] == as_sets["micro_f1"] == ours["accuracy"]
    assert as_sets["macro_f1"] == pytest.approx(ours["macro_f1"])


def test_log_loss_is_scikit_learns():
    probabilities = np.random.default_rng(0).dirichlet([2] * 4, 8)
    ours = scores.label_scores(LABELS * 2, LABELS, probabilities, np.zeros(8, int))["log_loss"]
    assert ours == pytest.approx(metrics.log_loss(LABELS * 2, probabilities))


def test_subnet_scores_on_a_worked_example():
    of_a = np.array([[0.9, 0.2], [0.6, 0.8], [0.3, 0.7], [0.9, 0.6]])
    probabilities = np.stack([of_a, 1 - of_a], axis=-1)
    ours = scores.subnet_scores(list("aaab"), ["a", "b"], probabilities, np.array([1, 1, 2, 1]))
    assert ours == {
        "c1_accuracy": 0.5,
        "c2_accuracy": 0.5,
        "c2_share": 0.25,
        "discriminator_accuracy": 0.5,
    }


def test_stability_is_equation_18():
    previous, current = np.random.default_rng(0).integers(1, 3, (2, 50))
    kept = sum(
        len(set(np.flatnonzero(previous == t)) & set(np.flatnonzero(current == t))) for t in (1, 2)
    )
    assert scores.stability(previous, current) == kept / 50
    assert scores.stability(np.zeros(50), current) == 0


def test_accuracy_says_which_run_is_worse_and_macro_f1_breaks_a_tie():
    def of(accuracy, macro_f1):
        return {"accuracy": accuracy, "macro_f1": macro_f1, "sentences": 10}

    assert re.findall(r"\d+", scores.shortfall(of(0.7, 0.9), of(0.8, 0.5))) == ["1", "10"]
    assert "macro F1" in scores.shortfall(of(0.8, 0.4), of(0.8, 0.5))
    assert scores.shortfall(of(0.9, 0.4), of(0.8, 0.5)) == ""
    assert scores.shortfall(of(0.8, 0.5), of(0.8, 0.5)) == ""
