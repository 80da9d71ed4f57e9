"""The figures that a table can hold, and how several seeds' become one."""

import statistics
from collections.abc import Collection
from typing import NamedTuple

from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.experiments.experiment import Experiment
from keras_sscls.tasks.scores import mean_interval

_SCORES = {
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "ece": "calibration error",
    "c1_accuracy": "subnet 1 alone",
    "c2_accuracy": "subnet 2 alone",
    "c2_share": "subnet 2 chosen",
    "discriminator_accuracy": "discriminator",
    "span_precision": "span precision",
    "span_recall": "span recall",
    "span_f1": "span F1",
    "pk": "Pk",
}
OF_ATTENTION = {
    "attention_overlap": "shared attention",
    "same_word": "same top word",
    "either_accuracy": "either subnet right",
}
_COSTS = {"minutes": "minutes", "gigabytes": "GB"}
HEADINGS = (
    _SCORES | {f"dev_{key}": f"dev {name}" for key, name in _SCORES.items()} | OF_ATTENTION | _COSTS
)


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def check(experiment: Experiment) -> None:
    names = list(experiment.scores)
    if not {"words", "spans", "example_labels"} & set(experiment.show):  # which name their own
        for corpus in experiment.corpora.values():
            names += [
                key for each in (*corpus.paper.values(), *corpus.target.values()) for key in each
            ]
    for name in names:
        if name not in HEADINGS:
            raise SsclsError(
                f"{experiment.name}: unknown score {name!r}.{suggestion(name, HEADINGS)}\n"
                f"Use {', '.join([*_SCORES, *OF_ATTENTION, *_COSTS])}, or dev_ and a score."
            )


def needs_attention(experiment: Experiment) -> bool:
    """Whether its records must hold what each model attends to in the test split."""
    return "words" in experiment.show or not OF_ATTENTION.keys().isdisjoint(experiment.scores)


def is_of_test(name: str) -> bool:
    return name in _SCORES or name in OF_ATTENTION


def scale_of(name: str) -> int:
    """Shares are shown in percent."""
    return 1 if name in _COSTS else 100


def summary(values: Collection[float], scale: float = 100) -> str:
    """The mean and, of several, the sample's standard deviation."""
    if not values:
        return ""
    spread = f" ± {scale * statistics.stdev(values):.1f}" if len(values) > 1 else ""
    return f"{scale * statistics.fmean(values):.1f}{spread}"


def interval(differences: Collection[float]) -> Interval:
    """Student's 95% interval for the mean of two or more."""
    return Interval(statistics.fmean(differences), *mean_interval(list(differences)))
