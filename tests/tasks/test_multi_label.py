"""The multi-label task's scores and records, against scikit-learn."""

import numpy as np
import pytest
from sklearn import calibration, metrics
from sklearn.preprocessing import MultiLabelBinarizer

from keras_sscls import Document
from keras_sscls.inference.abstention import Thresholds
from keras_sscls.registry.tasks import TASKS
from keras_sscls.tasks import label_sets, scores

TASK, LABELS = TASKS["multi-label"], ["a", "b", "c", "d"]


def outputs_of(probabilities, thresholds):
    order = np.argsort(-probabilities, axis=1)
    is_given = np.take_along_axis(probabilities >= thresholds, order, axis=1)
    return {
        "label_names": [LABELS] * len(order),
        "label_id": order[:, 0],
        "label_ids": np.where(is_given, order, -1),
        "confidence": probabilities.max(axis=1),
        "probabilities": probabilities,
        "truncated": np.zeros(len(order), bool),
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_scores_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    probabilities, thresholds = rng.beta(0.5, 0.8, (60, 4)), rng.uniform(0.2, 0.7, 4)
    true = np.c_[rng.random((60, 4)) < probabilities, rng.random(60) < 0.1]
    binarizer = MultiLabelBinarizer(classes=[*LABELS, "never seen"]).fit([])
    documents = [Document("1", ["a text"], [own]) for own in binarizer.inverse_transform(true)]
    given, outputs = probabilities >= thresholds, outputs_of(probabilities, thresholds)
    predicted = np.c_[given, np.zeros(60, bool)]
    ours = TASK.scores(documents, outputs, LABELS)

    report = metrics.classification_report(
        true, predicted, target_names=binarizer.classes_, output_dict=True, zero_division=0
    )
    assert ours["exact_match"] == ours["accuracy"] == metrics.accuracy_score(true, predicted)
    assert ours["micro_f1"] == pytest.approx(report["micro avg"]["f1-score"])
    assert ours["macro_f1"] == pytest.approx(report["macro avg"]["f1-score"])
    for label, own in ours["per_label"].items():
        assert list(own.values()) == pytest.approx(list(report[label].values()))
    each = [metrics.log_loss(true[:, k], probabilities[:, k]) for k in range(4)]
    assert ours["log_loss"] == pytest.approx(sum(each), rel=1e-4)
    counted = probabilities > 0.1
    share, mean = calibration.calibration_curve(
        true[:, :4][counted], probabilities[counted], n_bins=10
    )
    assert [row["accuracy"] for row in ours["calibration"]] == pytest.approx(share)
    assert [row["confidence"] for row in ours["calibration"]] == pytest.approx(mean)

    assert len(ours["coverage"]) > 3
    for row in ours["coverage"]:
        records = Thresholds(row["min_confidence"]).apply(TASK.records(documents, outputs, False))
        kept = binarizer.transform([each.labels for each in records])
        precision, recall, *_ = metrics.precision_recall_fscore_support(true, kept, average="micro")
        assert (row["precision"], row["recall"]) == pytest.approx((precision, recall))
        assert row["coverage"] == kept.any(axis=1).mean()


def test_a_missed_label_is_confused_with_each_wrong_one_or_with_none():
    truth = [("a", "b"), ("a",), (), (), ("c",)]
    given = [("a", "c", "d"), (), ("b",), (), ("c",)]
    assert label_sets.confusion(truth, given) == {
        "": {"b": 1},
        "a": {"": 1, "a": 1},
        "b": {"c": 1, "d": 1},
        "c": {"c": 1},
    }


def test_data_and_answers_with_no_label_at_all_score_without_a_fault():
    outputs = outputs_of(np.full((2, 4), 0.01), 0.5)
    ours = TASK.scores([Document("1", ["a", "b"], [(), ()])], outputs, LABELS)
    assert [ours[key] for key in ("exact_match", "micro_f1", "macro_f1", "ece")] == [1, 0, 0, 0]


def test_a_record_has_the_labels_over_their_thresholds_and_the_likeliest_one():
    probabilities = np.array([[0.3, 0.9, 0.6, 0.1], [0.1, 0.1, 0.6, 0.1]])
    outputs = outputs_of(probabilities, [0.2, 0.5, 0.7, 0.5])
    records = TASK.records([Document("1", ["x", "y"])], outputs, False)

    def answers(**limits):
        return [(p.labels, p.label, p.status) for p in Thresholds(**limits).apply(records)]

    assert answers() == [(["b", "a"], "b", "ok"), ([], "c", "ok")]
    assert answers(min_confidence=0.7) == [(["b"], "b", "ok"), ([], None, "abstained")]
    assert records[1].to_dict()["labels"] == []


def test_micro_f1_ranks_two_models_whatever_their_exact_matches():
    def of(micro, macro, exact):
        return {"micro_f1": micro, "macro_f1": macro, "accuracy": exact, "sentences": 10}

    assert "micro F1 is 10 points lower" in scores.shortfall(of(0.7, 0.9, 0.9), of(0.8, 0.5, 0.1))
    assert "macro F1" in scores.shortfall(of(0.8, 0.4, 0.5), of(0.8, 0.5, 0.5))
    assert scores.shortfall(of(0.9, 0.4, 0.1), of(0.8, 0.5, 0.5)) == ""


def test_a_probability_near_its_threshold_or_a_close_choice_between_two_sets_is_a_near_tie():
    sure, same, other = [[0.9, 0.1]] * 3, [[1, 0], [1, 0]], [[1, 0], [1, 1]]
    outputs = {
        "probabilities": np.array(sure),
        "threshold_gap": np.array([0.01, 0.3, 0.3]),
        "choice_logits": np.log([[0.48, 0.52]] * 3),
        "subnet_logits": np.log([sure[:2]] * 3),
        "subnet_labels": np.array([same, same, other]),
    }
    assert TASK.margins(outputs) == pytest.approx([0.02, 0.6, 0.04])
