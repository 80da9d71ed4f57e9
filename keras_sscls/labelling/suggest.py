"""Active learning: the unlabelled texts that would teach a model most."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from keras_sscls.core import console
from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.predictions import Prediction
from keras_sscls.core.vectors import unit_length
from keras_sscls.data.writers.candidates import Candidate
from keras_sscls.inference.abstention import Thresholds
from keras_sscls.inference.predictor import PLAIN, Predictor, Tally
from keras_sscls.inference.streaming import in_parts
from keras_sscls.tasks.task import by_document

_NOVELTY = 0.25  # its part in a text's priority; the rest is uncertainty
_SHORTLIST = 16  # texts of the highest priority, for each that is chosen
_ROUND = 500  # texts chosen from one shortlist, whose similarities are all in memory


def suggest(
    predictor: Predictor, documents: Sequence[Document], count: int, max_novelty: float = 1.0
) -> list[Candidate]:
    """The sentences of the `count` best documents, best first, with none above `max_novelty`."""
    tally = Tally(predictor, PLAIN, Thresholds(max_novelty=max_novelty))
    thresholds = predictor.description.thresholds
    priorities = np.array(
        [
            np.mean([_priority(each, thresholds, max_novelty) for each in own])
            for part in in_parts(documents)
            for own in by_document(tally.label(part), part)
        ]
    )
    tally.warn()
    if tally.off_topic:
        console.note(f"left out {tally.off_topic:,} of {tally.total:,} texts above --max-novelty")
    order = np.argsort(-priorities, kind="stable")
    shortlist = order[~np.isnan(priorities[order])][: _SHORTLIST * count]
    if not len(shortlist):
        raise SsclsError("every text is above --max-novelty. Raise it, or give other texts.")
    vectors = _vectors(predictor, [documents[number] for number in shortlist])
    picks, gains = choose(vectors, priorities[shortlist], count)
    chosen = [documents[number] for number in shortlist[picks]]
    answers = (
        own
        for part in in_parts(chosen)
        for own in by_document(predictor.label_sentences(part), part)
    )
    return [
        _candidate(document, each, float(score))
        for document, own, score in zip(chosen, answers, gains / max(gains[0], 1e-12), strict=True)
        for each in own
    ]


def choose(vectors: np.ndarray, priorities: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """The indices of `count` rows, which come by falling priority, and what each gained.

    This is greedy facility location: the next row is the one that most raises how near the others
    lie to a chosen row, with priorities as weights. So a row that stands for many comes before an
    outlier, and a near copy of a chosen one gains nothing.
    """
    picks: list[int] = []
    gains: list[float] = []
    while size := min(_ROUND, count - len(picks), len(vectors) - len(picks)):
        rows = np.setdiff1d(np.arange(len(vectors)), picks)[: _SHORTLIST * size]
        own, nearest = vectors[rows], np.zeros(len(rows), "float32")
        for start in range(0, len(picks), _ROUND):
            earlier = vectors[picks[start : start + _ROUND]]
            nearest = np.maximum(nearest, (own @ earlier.T).max(axis=1))
        found = _greedy(own @ own.T, priorities[rows].astype("float32"), nearest)
        for _, (row, gain) in zip(range(size), found, strict=False):
            picks.append(rows[row])
            gains.append(gain)
    return np.array(picks, int), np.minimum.accumulate(gains)


def _greedy(
    similarities: np.ndarray, weights: np.ndarray, nearest: np.ndarray
) -> Iterator[tuple[int, float]]:
    """A row's gain only falls, so most need not be computed again (Minoux, 1978)."""
    waiting = [(-np.inf, row) for row in range(len(weights))]
    while waiting:
        _, row = heapq.heappop(waiting)
        gain = float(weights[row] * ((similarities[row] - nearest).clip(0) @ weights))
        if waiting and (-gain, row) > waiting[0]:
            heapq.heappush(waiting, (-gain, row))
        else:
            nearest = np.maximum(nearest, similarities[row])
            yield row, gain


def _priority(
    prediction: Prediction, thresholds: Sequence[float] | None, max_novelty: float
) -> float:
    """From 0 to 1, or NaN if it is off topic. A text with no known token has nothing to teach."""
    if (prediction.novelty or 0) > max_novelty:
        return np.nan
    if not prediction.has_answer:
        return 0.0
    every = np.fromiter(prediction.probabilities.values(), float)
    if thresholds:  # how near some label comes to its threshold
        limits = np.clip(thresholds, 1e-3, 1 - 1e-3)
        uncertainty = np.minimum(every / limits, (1 - every) / (1 - limits)).max()
    else:  # how near the runner-up comes
        uncertainty = 1 - np.ptp(np.partition(every, -2)[-2:])
    novelty = uncertainty if prediction.novelty is None else prediction.novelty
    return float((1 - _NOVELTY) * uncertainty + _NOVELTY * novelty)


def _vectors(predictor: Predictor, documents: Sequence[Document]) -> np.ndarray:
    """Centred, since those of some encoders all lie in a narrow cone."""
    ends = np.cumsum([len(document.sentences) for document in documents])
    sums = np.add.reduceat(predictor.embed(sentences_of(documents)), [0, *ends[:-1]])
    vectors = unit_length(sums)
    return unit_length(vectors - vectors.mean(axis=0)) if len(vectors) > 1 else vectors


def _candidate(document: Document, prediction: Prediction, score: float) -> Candidate:
    given = prediction.label if prediction.labels is None else tuple(prediction.labels)
    more = {} if prediction.novelty is None else {"novelty": prediction.novelty}
    return Candidate(document, prediction.index, given if prediction.label else None, score, more)
