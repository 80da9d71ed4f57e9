"""How well confidence matches accuracy, and what abstaining gains."""

import numpy as np

_BINS = 10
_THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """The expected calibration error over ten equal bins, each closed at its top."""
    gaps = np.bincount(_bins(confidence), correct - confidence)
    return float(np.abs(gaps).sum() / max(len(correct), 1))


def calibration(confidence: np.ndarray, correct: np.ndarray) -> list[dict[str, float]]:
    """Those of the ten bins that are not empty, each with its mean confidence and its accuracy."""
    bins = _bins(confidence)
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
    for threshold in _THRESHOLDS:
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


def _bins(confidence: np.ndarray) -> np.ndarray:
    return np.clip(np.ceil(confidence * _BINS).astype(int) - 1, 0, _BINS - 1)
