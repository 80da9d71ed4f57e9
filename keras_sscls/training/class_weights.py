"""How much each label counts in the loss, by the setting `class_weight`."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from keras_sscls.core.errors import SsclsError, listing, suggestion
from keras_sscls.core.settings import ClassWeight
from keras_sscls.data.readers.labels import key_of


def check(setting: ClassWeight, labels: Sequence[str]) -> None:
    if isinstance(setting, Mapping):
        _by_label(setting, labels)


def weigh(setting: ClassWeight, labels: Sequence[str], truth: Sequence[str]) -> np.ndarray:
    """A weight for each of `labels`, given each training sentence's. Those left out have 1."""
    weights: Mapping[str, float] = {}
    if isinstance(setting, Mapping):
        weights = _by_label(setting, labels)
    elif setting == "balanced":
        counts = Counter(truth)
        weights = {label: len(truth) / (len(counts) * count) for label, count in counts.items()}
    return np.array([weights.get(label, 1.0) for label in labels], "float32")


def _by_label(weights: Mapping[str, float], labels: Sequence[str]) -> dict[str, float]:
    return {_label_named(name, labels): weight for name, weight in weights.items()}


def _label_named(name: str, labels: Sequence[str]) -> str:
    folded = {key_of(label): label for label in labels}
    if label := name if name in labels else folded.get(key_of(name)):
        return label
    raise SsclsError(
        f"class_weight names {name!r}, which is no label.{suggestion(name, folded)}\n"
        f"The labels are {listing(labels)}."
    )
