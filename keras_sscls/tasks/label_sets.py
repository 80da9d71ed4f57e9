"""Multi-label metrics, from each sentence's true labels and those that it was given."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import Any

import numpy as np

from keras_sscls.core.documents import LabelSet
from keras_sscls.tasks import scores

Sets = Sequence[LabelSet]

NONE = ""  # in the confusion matrix, where no label stands against a missed or a wrong one
PLAUSIBLE = 0.1  # most pairs of a text and a label are below it, and would hide any miscalibration


def set_scores(truth: Sets, given: Sets) -> dict[str, Any]:
    """As in scikit-learn, `accuracy` is the share of exact matches."""
    hits = Counter(label for pair in zip(truth, given, strict=True) for label in _shared(*pair))
    support, totals = Counter(chain(*truth)), Counter(chain(*given))
    per_label = scores.per_label_scores(hits, totals, support)
    exact = float(exact_matches(truth, given).mean())
    return {
        "sentences": len(truth),
        "accuracy": exact,
        "micro_f1": 2 * hits.total() / max(totals.total() + support.total(), 1),
        "macro_f1": sum(own["f1"] for own in per_label.values()) / max(len(per_label), 1),
        "exact_match": exact,
        "per_label": per_label,
    }


def exact_matches(truth: Sets, given: Sets) -> np.ndarray:
    return np.array([{*true} == {*own} for true, own in zip(truth, given, strict=True)], bool)


def probability_scores(targets: np.ndarray, probabilities: np.ndarray) -> dict[str, Any]:
    """Both are [N, K]."""
    counted = probabilities > PLAUSIBLE
    confidence, right = probabilities[counted].astype(float), targets[counted] > 0
    return {
        "ece": scores.calibration_error(confidence, right),
        "log_loss": float(log_losses(targets, probabilities).mean()),
        "calibration": scores.calibration(confidence, right),
    }


def log_losses(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """That of each sentence's whole set."""
    of_truth = np.where(targets > 0, probabilities, 1 - probabilities)
    return np.asarray(-np.log(of_truth.clip(1e-7)).sum(axis=1, dtype=float))


def coverage(
    targets: np.ndarray, given: np.ndarray, probabilities: np.ndarray, support: int
) -> list[dict[str, float]]:
    """For each `--min-confidence`: the texts that keep a label, and how good the labels are.

    `given` is a mask [N, K], and `support` counts the true labels, unseen ones too.
    """
    rows: list[dict[str, float]] = []
    (texts, _), last = given.nonzero(), 0
    confidence, right = probabilities[given], targets[given] > 0
    for threshold in scores.MIN_CONFIDENCES:
        kept = confidence >= threshold
        if kept.sum() not in (0, last):
            last, labelled = kept.sum(), len(np.unique(texts[kept]))
            rows.append(
                {
                    "min_confidence": threshold,
                    "sentences": labelled,
                    "coverage": labelled / len(given),
                    "precision": float(right[kept].mean()),
                    "recall": int(right[kept].sum()) / max(support, 1),
                }
            )
    return rows


def confusion(truth: Sets, given: Sets) -> dict[str, dict[str, int]]:
    """A right label counts for itself, and a missed one for each that was wrongly given."""

    def pairs(true: LabelSet, own: LabelSet) -> Iterator[tuple[str, str]]:
        yield from ((label, label) for label in _shared(true, own))
        if {*true} != {*own}:
            yield from product({*true} - {*own} or {NONE}, {*own} - {*true} or {NONE})

    return scores.count_pairs(chain.from_iterable(map(pairs, truth, given)))


def _shared(true: LabelSet, given: LabelSet) -> set[str]:
    return set(true).intersection(given)
