"""Two runs on the same data: their differences, with intervals, and whether one is worse."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from keras_sscls.core import console
from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, listing, suggestion
from keras_sscls.data.datasets.folds import group_numbers
from keras_sscls.evaluation.bootstrap import Statistics, paired_intervals
from keras_sscls.evaluation.evaluate import Evaluation
from keras_sscls.evaluation.metrics import METRICS, metrics_of
from keras_sscls.runs.run import Run
from keras_sscls.runs.seen import seen_by
from keras_sscls.tasks.scores import ROUNDING, shortfall

_WIDE = 0.2  # a tolerance of a rate from which it was likelier meant in points


@dataclass(frozen=True)
class Gate:
    """A run fails if its `metric` is worse by more than `tolerance`.

    With `None` for that, it fails as `scores.shortfall` says.
    """

    metric: str
    tolerance: float | None

    @classmethod
    def between(cls, new: Run, old: Run, metric: str | None, tolerance: float | None) -> Self:
        """Check the flags against these runs, which need not be loaded for it."""
        _check_tasks(new, old)
        if metric is None and tolerance is None:
            return cls(new.parts.task.metrics[0], None)
        metric = new.parts.task.metrics[0] if metric is None else metric
        _check_metric(metric, new, old)
        _check_tolerance(tolerance or 0.0, metric)
        return cls(metric, tolerance or 0.0)


def fair_part(new: Run, old: Run, documents: Sequence[Document]) -> list[Document]:
    """Less those that only one of the runs was trained on, which favour that one."""
    by_new, by_old = (set(map(id, seen_by(run, documents))) for run in (new, old))
    one_sided = by_new ^ by_old
    if one_sided and len(by_new | by_old) == len(documents):
        raise SsclsError(
            f"each of these texts was trained on by {new.name} or {old.name}, so they cannot "
            "tell which is better. Give --data that neither has seen."
        )
    return [document for document in documents if id(document) not in one_sided]


class Side(NamedTuple):
    """What a comparison needs of one run. Its `units` are documents, with copies as one."""

    scores: dict[str, Any]
    statistics: Statistics
    units: int

    @classmethod
    def of(cls, found: Evaluation, gate: Gate) -> Self:
        groups, keys = group_numbers(found.documents), (*found.task.metrics, gate.metric)
        statistics = {k: METRICS[k].statistic(found).regrouped(groups) for k in dict.fromkeys(keys)}
        return cls(found.scores, statistics, int(groups.max()) + 1)


class Comparison:
    """`differences` are new - old, for the headline scores and the gate's, as are `intervals`.

    `fair` is the same on the data's `fair_part`, if that is less. It then gives the verdict.
    """

    def __init__(self, new: Side, old: Side, gate: Gate, fair: Self | None = None) -> None:
        self.fair = fair
        self.new, self.old, self.gate, self.units = new.scores, old.scores, gate, new.units
        self.intervals = paired_intervals(new.statistics, old.statistics, new.units)
        self.differences = {key: self.new[key] - self.old[key] for key in self.intervals}

    def failure(self) -> str:
        """How the new run fails the gate, in a sentence or two, or nothing."""
        if self.fair:
            return self.fair.failure()
        key, tolerance = self.gate.metric, self.gate.tolerance
        if tolerance is None:
            how = shortfall(self.new, self.old)
            key = key if self.differences[key] else "macro_f1"  # which breaks a tie
        else:
            how = self._excess(key, tolerance)
        return how and f"{how}.{self._doubt(key)}"

    def to_dict(self) -> dict[str, Any]:
        """The fields of `evaluate --against --json`."""
        return self.new | {
            "against": self.old,
            "difference": self.differences,
            "interval": self.intervals,
            "metric": self.gate.metric,
            "tolerance": self.gate.tolerance,
            "worse": bool(self.failure()),
            "decided_on": {
                "sentences": (deciding := self.fair or self).new["sentences"],
                "difference": deciding.differences,
                "interval": deciding.intervals,
            },
        }

    def _excess(self, key: str, tolerance: float) -> str:
        metric = METRICS[key]
        loss = -metric.sign * self.differences[key]
        if loss <= tolerance + ROUNDING:
            return ""
        direction = "lower" if metric.sign > 0 else "higher"
        over = f", which is more than --tolerance {tolerance:g}" if tolerance else ""
        return f"its {metric.name} is {direction} by {loss:.4g}{over}"

    def _doubt(self, key: str) -> str:
        metric, (low, high) = METRICS[key], self.intervals[key]
        if not low <= 0 <= high:
            return ""
        bounds = f"{metric.shown_change(low)} to {metric.shown_change(high)}"
        allowed = "a drop of one point" if metric.sign > 0 else "a rise of that much"
        advice = f"--tolerance 0.01 allows {allowed}"
        return (
            f"\nThe 95% interval of the change in {metric.name}, {bounds}"
            f"{' points' * metric.is_rate}, holds 0, so this may be chance. "
            f"{'More data narrows it' if self.gate.tolerance else advice}."
        )


def _check_tasks(new: Run, old: Run) -> None:
    if new.parts.task.multi_label != old.parts.task.multi_label:
        multi, single = (new, old) if new.parts.task.multi_label else (old, new)
        raise SsclsError(
            f"{multi.name} gives a text several labels and {single.name} one, so their scores "
            "do not compare. Evaluate each on its own."
        )


def _check_metric(metric: str, new: Run, old: Run) -> None:
    shared = metrics_of(new.parts.task, old.parts.task)
    if metric in shared:
        return
    fault = f"--metric {metric!r} is no score to compare by.{suggestion(metric, shared)}"
    if metric in METRICS:
        lacking = old if metric in metrics_of(new.parts.task) else new
        fault = f"--metric {metric} is no score of {lacking.name}, a {lacking.parts.task.name} run."
    raise SsclsError(f"{fault}\nThese two runs compare by {listing(shared)}.")


def _check_tolerance(tolerance: float, key: str) -> None:
    metric = METRICS[key]
    if not 0 <= tolerance < math.inf:
        raise SsclsError(f"--tolerance is {tolerance:g}. Give a number from 0, such as 0.01.")
    if metric.is_rate and tolerance >= _WIDE:
        meaning = (
            f"--tolerance {tolerance:g} would allow {100 * tolerance:g} points of {metric.name}, "
            "as it is a fraction: one point is 0.01"
        )
        if tolerance >= 1:
            raise SsclsError(f"{meaning}. Give a number below 1.")
        console.warn(meaning)
