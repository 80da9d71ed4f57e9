"""Any number of labels for a lone sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, ClassVar

import numpy as np

from keras_sscls.core.documents import Document, LabelSet, Truth, as_set, label_sets_of
from keras_sscls.core.predictions import NO_LABEL, Prediction
from keras_sscls.tasks import label_sets
from keras_sscls.tasks.scores import choice_scores
from keras_sscls.tasks.single_label import SingleLabel
from keras_sscls.tasks.task import Outputs, as_list


class MultiLabel(SingleLabel):
    """Its outputs add `label_ids` [S, K]: those over their thresholds, and then `NO_LABEL`s."""

    multi_label = True
    metrics = ("micro_f1", "macro_f1", "exact_match")
    objective = "keras_sscls.training.objectives:SigmoidObjective"
    model_arguments: ClassVar[Mapping[str, Any]] = {"multi_label": True}

    def check_labels(self, documents: Sequence[Document], name: str) -> None:
        """One label is a set too."""

    def targets(self, truths: Sequence[Truth], labels: Sequence[str]) -> np.ndarray:
        """Multi-hot rows [N, K]."""
        ids = {label: index for index, label in enumerate(labels)}
        targets = np.zeros((len(truths), len(labels)), bool)
        for row, truth in zip(targets, truths, strict=True):
            row[[ids[label] for label in as_set(truth) if label in ids]] = True
        return targets

    def given(self, outputs: Outputs, labels: Sequence[str]) -> list[LabelSet]:
        return [_named(ids, labels) for ids in outputs["label_ids"]]

    def probabilities(self, outputs: Outputs) -> np.ndarray:
        """A sentence with no answer has zeros."""
        return np.where((outputs["label_id"] != NO_LABEL)[:, None], outputs["probabilities"], 0.0)

    def scores(
        self, documents: Sequence[Document], outputs: Outputs, labels: Sequence[str]
    ) -> dict[str, Any]:
        truth, given = label_sets_of(documents), self.given(outputs, labels)
        targets, answered = self.targets(truth, labels), outputs["label_id"] != NO_LABEL
        probabilities = self.probabilities(outputs)
        support = sum(map(len, truth))
        scores = label_sets.set_scores(truth, given) | {"abstained": int((~answered).sum())}
        scores |= label_sets.probability_scores(targets, probabilities) | {
            "coverage": label_sets.coverage(
                targets, self.targets(given, labels), probabilities, support
            ),
            "confusion": label_sets.confusion(truth, given),
        }
        if "subnet_labels" in outputs:
            scores |= _subnet_scores(truth, targets, outputs, labels)
        return scores

    def mistake_confidence(self, targets: np.ndarray, outputs: Outputs) -> np.ndarray:
        """That of the one label about which it is most wrong."""
        return np.asarray(np.abs(outputs["probabilities"] - targets).max(axis=1))

    def margins(self, outputs: Outputs) -> np.ndarray:
        """Twice the gap to a threshold, which stands still where a rival label moves too."""
        return np.asarray(np.minimum(super().margins(outputs), 2 * outputs["threshold_gap"]))

    def _subnets_disagree(self, outputs: Outputs) -> np.ndarray:
        in_sets = np.ptp(outputs["subnet_labels"], axis=1).any(axis=1)
        return np.asarray(in_sets | super()._subnets_disagree(outputs))

    def _confidence_of(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(-np.logaddexp(0, -logits.max(axis=-1))))

    def predictions(self, documents: Sequence[Document], outputs: Outputs) -> list[Prediction]:
        rows = zip(as_list(outputs["label_ids"]), outputs["label_names"], strict=True)
        return [
            replace(prediction, labels=list(_named(*row)))
            for prediction, row in zip(super().predictions(documents, outputs), rows, strict=True)
        ]


def _named(ids: Sequence[int], labels: Sequence[str]) -> LabelSet:
    return tuple(labels[index] for index in ids if index != NO_LABEL)


def _subnet_scores(
    truth: Sequence[LabelSet], targets: np.ndarray, outputs: Outputs, labels: Sequence[str]
) -> dict[str, float]:
    both = outputs["subnet_probabilities"]
    p1, p2 = np.log(np.where(targets[:, None], both, 1 - both).clip(1e-7)).sum(axis=2).T
    scores = choice_scores(p1, p2, outputs["subnet"])
    for number, masks in enumerate(outputs["subnet_labels"].swapaxes(0, 1), start=1):
        own = label_sets.set_scores(truth, [tuple(compress(labels, mask)) for mask in masks])
        scores |= {f"c{number}_{name}": own[name] for name in ("accuracy", "micro_f1")}
    return scores
