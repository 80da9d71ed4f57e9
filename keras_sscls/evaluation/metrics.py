"""The scores by which two runs compare, each as sums over documents, which a bootstrap reweighs."""

from collections.abc import Callable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from keras_sscls.core.documents import label_sets_of, labels_of
from keras_sscls.core.predictions import NO_LABEL, label_of
from keras_sscls.evaluation.bootstrap import Statistic
from keras_sscls.evaluation.evaluate import Evaluation
from keras_sscls.tasks import label_sets, scores, sequential
from keras_sscls.tasks.task import Task, by_document


class Metric(NamedTuple):
    """A key of `evaluate --json`.

    Attributes:
        name: What a message calls it.
        statistic: Its terms in an evaluation, with the documents as units.
        needs: The ability of the tasks that have it, unless all do.
        sign: 1 if higher is better, or else -1.
        is_rate: Whether it is a fraction.
    """

    name: str
    statistic: Callable[[Evaluation], Statistic]
    needs: str | None = None
    sign: int = 1
    is_rate: bool = True

    def shown(self, score: float) -> str:
        return f"{score:.1%}" if self.is_rate else f"{score:.3f}"

    def shown_change(self, change: float) -> str:
        """A rate's is in points."""
        return f"{100 * change:+.1f}" if self.is_rate else f"{change:+.3f}"


def metrics_of(*tasks: Task) -> list[str]:
    """The keys that all of these have."""
    return [
        key
        for key, metric in METRICS.items()
        if not metric.needs or all(getattr(task, metric.needs) for task in tasks)
    ]


def _accuracy(found: Evaluation) -> Statistic:
    return _mean(_owners(found), label_sets.exact_matches(*_sets(found)))


def _log_loss(found: Evaluation) -> Statistic:
    if found.task.multi_label:
        return _mean(_owners(found), label_sets.log_losses(*_per_label(found)))
    given = found.task.probabilities(found.outputs)
    return _mean(_owners(found), scores.log_losses(labels_of(found.documents), found.labels, given))


def _calibration_error(found: Evaluation) -> Statistic:
    if found.task.multi_label:
        targets, probabilities = _per_label(found)
        rows, columns = (probabilities > label_sets.PLAUSIBLE).nonzero()
        right = targets[rows, columns]
    else:
        probabilities, ids = found.outputs["probabilities"], found.outputs["label_id"]
        rows = np.flatnonzero(ids != NO_LABEL)
        columns, right = ids[rows], label_sets.exact_matches(*_sets(found))[rows]
    confidence = probabilities[rows, columns].astype(float)
    return _ratio(_owners(found)[rows], right - confidence, scores.bins_of(confidence))


def _label_f1(formula: Callable[[np.ndarray], float], found: Evaluation) -> Statistic:
    truth, given = _sets(found)
    return _f1(zip(_owners(found).tolist(), map(set, truth), map(set, given), strict=True), formula)


def _span_f1(found: Evaluation) -> Statistic:
    def spans(labels: Sequence[str | None]) -> set[tuple[int, int, str | None]]:
        return {span for span in sequential.segments(labels) if span[-1] is not None}

    items = ((unit, spans(true), spans(own)) for unit, (true, own) in enumerate(_sequences(found)))
    return _f1(items, _micro)


def _pk(found: Evaluation) -> Statistic:
    errors = [sequential.mean_pk([true], [own]) for true, own in _sequences(found)]
    return _mean(np.arange(len(errors)), np.array(errors))


def _owners(found: Evaluation) -> np.ndarray:
    """Each sentence's document."""
    return np.repeat(np.arange(len(found.documents)), [len(d.sentences) for d in found.documents])


def _sets(found: Evaluation) -> tuple[label_sets.Sets, label_sets.Sets]:
    return label_sets_of(found.documents), found.task.given(found.outputs, found.labels)


def _per_label(found: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    """A multi-label run's targets and probabilities [N, K]."""
    targets = found.task.targets(label_sets_of(found.documents), found.labels)
    return targets, found.task.probabilities(found.outputs)


def _sequences(found: Evaluation) -> Iterable[tuple[list[str], list[str | None]]]:
    """Each document's true and predicted labels."""
    predicted = (label_of(index, found.labels) for index in found.outputs["label_id"])
    truth = (labels_of([document]) for document in found.documents)
    return zip(truth, by_document(predicted, found.documents), strict=True)


def _mean(units: np.ndarray, values: np.ndarray) -> Statistic:
    return _ratio(units, values, np.zeros(len(units), int))


def _ratio(units: np.ndarray, values: np.ndarray, bins: np.ndarray) -> Statistic:
    """The absolute sums of the `values` in each bin, over their number, which is sum 0."""
    return Statistic(
        np.concatenate([units, units]),
        np.concatenate([np.zeros_like(bins), bins + 1]),
        np.concatenate([np.ones(len(units)), values]),
        bins.max(initial=0) + 2,
        lambda sums: np.abs(sums[1:]).sum() / max(sums[0], 1),
    )


def _f1(
    items: Iterable[tuple[int, AbstractSet[Any], AbstractSet[Any]]],
    formula: Callable[[np.ndarray], float],
) -> Statistic:
    """From a unit, what is true in it and what was predicted. A class has sums 2 TP and FP + FN."""
    classes: dict[Any, int] = {}
    terms = [
        (unit, 2 * classes.setdefault(each, len(classes)) + (each not in true or each not in own))
        for unit, true, own in items
        for each in sorted(true | own)
    ]
    units, columns = np.array(terms, int).reshape(-1, 2).T
    return Statistic(units, columns, 2.0 - columns % 2, 2 * len(classes), formula)


def _micro(sums: np.ndarray) -> float:
    return float(sums[::2].sum() / max(sums.sum(), 1))


def _macro(sums: np.ndarray) -> float:
    """Over the classes that the sample has, as true or as predicted."""
    totals = sums[::2] + sums[1::2]
    return float((sums[::2] / totals.clip(1)).sum() / max(np.count_nonzero(totals), 1))


METRICS = {
    "accuracy": Metric("accuracy", _accuracy),
    "macro_f1": Metric("macro F1", partial(_label_f1, _macro)),
    "micro_f1": Metric("micro F1", partial(_label_f1, _micro), "multi_label"),
    "exact_match": Metric("exact match", _accuracy, "multi_label"),
    "span_f1": Metric("span F1", _span_f1, "in_context"),
    "pk": Metric("Pk", _pk, "in_context", sign=-1),
    "log_loss": Metric("log loss", _log_loss, sign=-1, is_rate=False),
    "ece": Metric("calibration error", _calibration_error, sign=-1),
}
