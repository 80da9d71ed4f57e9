"""Classification metrics: accuracy, F1, calibration and coverage."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.predictions import NO_LABEL, label_of

ROUNDING = 1e-9  # two scores that differ by less are the same
_BINS = 10
_Z = 1.959964  # of a 95% interval
_NAMES = {"micro_f1": "micro F1", "macro_f1": "macro F1", "exact_match": "exact match"}
MIN_CONFIDENCES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)


def label_scores(
    truth: Sequence[str], labels: Sequence[str], probabilities: np.ndarray, label_ids: np.ndarray
) -> dict[str, Any]:
    """Score predictions [N] and probabilities [N, K]. A true label not in `labels` counts as wrong.

    So does `NO_LABEL`, which has no part in precision, calibration or the confusion matrix.
    """
    predicted = [label_of(index, labels) for index in label_ids]
    correct = np.array([true == guess for true, guess in zip(truth, predicted, strict=True)])
    support, totals = Counter(truth), Counter(filter(None, predicted))
    hits = Counter(true for true, right in zip(truth, correct, strict=True) if right)
    per_label = per_label_scores(hits, totals, support)
    answered = label_ids != NO_LABEL
    confidence = probabilities[answered, label_ids[answered]].astype(float)
    right = correct[answered]
    return {
        "sentences": len(truth),
        "abstained": int((~answered).sum()),
        "accuracy": float(correct.mean()),
        "macro_f1": float(np.mean([scores["f1"] for scores in per_label.values()])),
        "per_label": per_label,
        "ece": calibration_error(confidence, right),
        "log_loss": log_loss(truth, labels, probabilities),
        "calibration": calibration(confidence, right),
        "coverage": coverage(confidence, right, len(truth)),
        "confusion": confusion(truth, predicted),
    }


def per_label_scores(
    hits: Counter[str], totals: Counter[str], support: Counter[str]
) -> dict[str, dict[str, float]]:
    """From how often each label was right, was predicted, and was true."""
    return {
        label: {
            "precision": hits[label] / max(totals[label], 1),
            "recall": hits[label] / max(support[label], 1),
            "f1": 2 * hits[label] / (totals[label] + support[label]),
            "support": support[label],
        }
        for label in sorted(support | totals)
    }


def are_of_sets(scores: Container[str]) -> bool:
    """Whether these scores, or keys of some, are a multi-label model's."""
    return "micro_f1" in scores


def headline(scores: Container[str]) -> dict[str, str]:
    """The keys that sum up some scores, each with its name."""
    if are_of_sets(scores):
        return _NAMES
    return {"accuracy": "accuracy", "macro_f1": _NAMES["macro_f1"]}


def main_score(scores: Mapping[str, Any]) -> str:
    """The key that ranks two models."""
    return next(iter(headline(scores)))


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval of a share of so many trials. It holds at 0 and at 1 too."""
    weight = _Z**2 / count
    half = math.sqrt(weight * (share * (1 - share) + weight / 4))
    middle = share + weight / 2
    return max(middle - half, 0) / (1 + weight), (middle + half) / (1 + weight)


def check_scores(scores: object) -> None:
    if not (isinstance(scores, Mapping) and {"confusion", "coverage"} <= scores.keys()):
        raise SsclsError(
            "there are no such scores to draw. Give labelled data, or what `evaluate` gave."
        )


def log_loss(truth: Sequence[str], labels: Sequence[str], probabilities: np.ndarray) -> float:
    return float(log_losses(truth, labels, probabilities).mean(dtype=float))


def log_losses(
    truth: Sequence[str], labels: Sequence[str], probabilities: np.ndarray
) -> np.ndarray:
    return np.asarray(-np.log(_of_truth(truth, labels, probabilities).clip(1e-7)))


def confusion(truth: Sequence[str], predicted: Sequence[str | None]) -> dict[str, dict[str, int]]:
    """For each true label, how often each label was predicted, without the zeros."""
    return count_pairs((true, guess) for true, guess in zip(truth, predicted, strict=True) if guess)


def count_pairs(pairs: Iterable[tuple[str, str]]) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {}
    for (true, guess), count in sorted(Counter(pairs).items()):
        counts.setdefault(true, {})[guess] = count
    return counts


def subnet_scores(
    truth: Sequence[str], labels: Sequence[str], probabilities: np.ndarray, subnet: np.ndarray
) -> dict[str, float]:
    """Score DARLM's parts from both subnets' probabilities [N, 2, K] and the choice [N]."""
    right = np.array(labels)[probabilities.argmax(axis=2)] == np.array(truth)[:, None]
    p1, p2 = (_of_truth(truth, labels, probabilities[:, t]) for t in (0, 1))
    return {
        "c1_accuracy": float(right[:, 0].mean()),
        "c2_accuracy": float(right[:, 1].mean()),
    } | choice_scores(p1, p2, subnet)


def choice_scores(p1: np.ndarray, p2: np.ndarray, subnet: np.ndarray) -> dict[str, float]:
    """The discriminator's, from how likely each subnet finds the true answer [N]."""
    return {
        "c2_share": float((subnet == 2).mean()),
        "discriminator_accuracy": float(np.where(subnet == 2, p2 >= p1, p1 >= p2).mean()),
    }


def shortfall(new: Mapping[str, Any], old: Mapping[str, Any]) -> str:
    """How `new` is worse than `old` on the same data, or nothing. Macro F1 breaks a tie."""
    name = headline(new)[key := main_score(new)]
    if new[key] < old[key] and key == "accuracy":
        lost = round((old[key] - new[key]) * new["sentences"])
        return f"it labels {lost:,} fewer of {new['sentences']:,} sentences right"
    if new[key] < old[key]:
        return f"its {name} is {100 * (old[key] - new[key]):.2g} points lower"
    if new[key] == old[key] and new["macro_f1"] < old["macro_f1"] - ROUNDING:
        return f"its {name} is the same, and its macro F1 is lower"
    return ""


def stability(previous: np.ndarray, current: np.ndarray) -> float:
    """DARLM's equation 18: the share of sentences that suit the same subnet as last epoch.

    Each array holds 1 or 2 for a sentence; before the first epoch, 0.
    """
    return float((previous == current).mean())


def _of_truth(truth: Sequence[str], labels: Sequence[str], probabilities: np.ndarray) -> np.ndarray:
    """The probability of each true label; 0 for one that is not among `labels`."""
    column = {label: index for index, label in enumerate(labels)}
    columns = np.array([column.get(label, -1) for label in truth])
    return np.where(columns >= 0, probabilities[np.arange(len(truth)), columns], 0.0)


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """The expected calibration error over ten equal bins, each closed at its top."""
    gaps = np.bincount(bins_of(confidence), correct - confidence)
    return float(np.abs(gaps).sum() / max(len(correct), 1))


def calibration(confidence: np.ndarray, correct: np.ndarray) -> list[dict[str, float]]:
    """Those of the ten bins that are not empty, each with its mean confidence and its accuracy."""
    bins = bins_of(confidence)
    return [
        {
            "up_to": int(number + 1) / _BINS,
            "sentences": int(count),
            "confidence": float(confidence[bins == number].mean()),
            "accuracy": float(correct[bins == number].mean()),
        }
        for number, count in zip(*np.unique(bins, return_counts=True), strict=True)
    ]


def coverage(confidence: np.ndarray, correct: np.ndarray, total: int) -> list[dict[str, float]]:
    """What each `--min-confidence` keeps of `total` texts, and the accuracy on that.

    One that keeps nothing, or just what a lower one does, is left out.
    """
    rows: list[dict[str, float]] = []
    for threshold in MIN_CONFIDENCES:
        kept = correct[confidence >= threshold]
        if kept.size and not (rows and rows[-1]["sentences"] == kept.size):
            rows.append(
                {
                    "min_confidence": threshold,
                    "sentences": kept.size,
                    "coverage": kept.size / total,
                    "accuracy": float(kept.mean()),
                }
            )
    return rows


def bins_of(confidence: np.ndarray) -> np.ndarray:
    return np.clip(np.ceil(confidence * _BINS).astype(int) - 1, 0, _BINS - 1)


def mean_interval(values: Sequence[float] | np.ndarray) -> tuple[float, float]:
    """Student's 95% interval for the mean of two values or more."""
    from scipy.special import stdtrit  # slow to import

    count, mean = len(values), np.mean(values)
    margin = stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / math.sqrt(count)
    return float(mean - margin), float(mean + margin)
