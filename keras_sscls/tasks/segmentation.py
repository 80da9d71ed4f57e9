"""Scores of how labels divide documents. A segment is a longest run of one label."""

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np

Labels = Sequence[Sequence[str | None]]  # for each document, each sentence's, if it has one


def segments(labels: Sequence[str | None]) -> list[tuple[int, int, str | None]]:
    """Each segment's start, the place after its end, and its label."""
    runs = [(label, len(list(run))) for label, run in itertools.groupby(labels)]
    ends = itertools.accumulate(size for _, size in runs)
    return [(end - size, end, label) for end, (label, size) in zip(ends, runs, strict=True)]


def span_scores(
    truth: Labels, predicted: Labels
) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
    """The scores of all segments, and of each label's. Both ends and the label must match."""
    true, guessed = (
        {(number, *span) for number, labels in enumerate(side) for span in segments(labels)}
        for side in (truth, predicted)
    )
    hits, guesses, support = (
        Counter(label for _, _, _, label in spans if label is not None)
        for spans in (true & guessed, guessed, true)
    )
    per_label = {
        label: _rates(hits[label], guesses[label], support[label])
        | {"span_support": support[label]}
        for label in support | guesses
    }
    return _rates(hits.total(), guesses.total(), support.total()), per_label


def mean_pk(truth: Labels, predicted: Labels) -> float:
    return float(np.mean([_pk(*pair) for pair in zip(truth, predicted, strict=True)]))


def _pk(truth: Sequence[str | None], predicted: Sequence[str | None]) -> float:
    """Beeferman et al.'s (1999) error: how often only one side has a boundary in k sentences.

    k is half of the mean true segment, and the document's end counts as a boundary.
    """
    size = len(truth)
    k = round(size / (2 * len(segments(truth))))

    def has_boundary(labels: Sequence[str | None]) -> np.ndarray:
        ends = [end for _, end, _ in segments(labels)]
        passed = np.bincount(ends, minlength=size + 1).cumsum()
        return passed[k:] > passed[: size + 1 - k]

    return float((has_boundary(truth) != has_boundary(predicted)).mean())


def _rates(hits: int, guesses: int, support: int) -> dict[str, float]:
    return {
        "span_precision": hits / max(guesses, 1),
        "span_recall": hits / max(support, 1),
        "span_f1": 2 * hits / (guesses + support),
    }
