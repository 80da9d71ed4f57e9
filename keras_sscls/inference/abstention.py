"""When a prediction gives no label, and when too many texts are novel."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.predictions import Prediction
from keras_sscls.runs.description import Description

NOVEL = 0.95
_DRIFT = 3  # times the share of novel texts that is expected
_STANDARD_ERRORS = 4  # and so far above it, since the input and the held-out texts are samples
_FEWEST = 20  # texts, to say anything of an input as a whole


@dataclass(frozen=True)
class Thresholds:
    min_confidence: float = 0.0
    max_novelty: float = 1.0

    def __post_init__(self) -> None:
        for name, value, usual in (
            ("least confidence", self.min_confidence, 0.8),
            ("most novelty", self.max_novelty, NOVEL),
        ):
            if not (isinstance(value, (float, Real)) and 0 <= value <= 1):
                raise SsclsError(f"the {name} is {value!r}. Give one from 0 to 1, such as {usual}.")

    def check(self, description: Description, name: object) -> None:
        """Refuse a model that cannot keep to them. `name` is what the message calls it."""
        if self.max_novelty < 1:
            description.require_novelty(name)

    @property
    def keep_all(self) -> bool:
        return self.min_confidence == 0 and self.max_novelty == 1

    def is_unsure(self, prediction: Prediction) -> bool:
        return prediction.status == "ok" and prediction.confidence < self.min_confidence

    def is_off_topic(self, prediction: Prediction) -> bool:
        return prediction.status == "ok" and (prediction.novelty or 0) > self.max_novelty

    def apply(self, predictions: Iterable[Prediction]) -> list[Prediction]:
        return list(map(self._applied, predictions))

    def _applied(self, prediction: Prediction) -> Prediction:
        if self.is_unsure(prediction) or self.is_off_topic(prediction):
            prediction = replace(prediction, label=None, status="abstained")
        if not prediction.labels:
            return prediction
        sure = (x for x in prediction.labels if prediction.probabilities[x] >= self.min_confidence)
        return replace(prediction, labels=list(sure) if prediction.label else [])


def drift_warnings(novel: int, total: int, held_out: int) -> list[str]:
    """For an input of `total` texts, of which `novel` are above `NOVEL`."""
    if total < _FEWEST or not held_out:
        return []
    expected = 1 - NOVEL
    error = math.sqrt(expected * NOVEL * (1 / total + 1 / held_out))
    if novel / total < max(_DRIFT * expected, expected + _STANDARD_ERRORS * error):
        return []
    return [
        f"{novel:,} of {total:,} texts ({novel / total:.0%}) have a novelty above {NOVEL}, where "
        f"{expected:.0%} are expected: they are off topic, or the data has drifted. Read some, "
        "and if they belong here, label them and train again"
    ]
