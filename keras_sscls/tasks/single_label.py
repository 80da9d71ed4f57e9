"""One label for a lone sentence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from keras_sscls.core.documents import Document, labels_of
from keras_sscls.core.explanations import Explanation
from keras_sscls.core.predictions import Prediction
from keras_sscls.tasks.scores import subnet_scores
from keras_sscls.tasks.task import Outputs, Task, as_list

_FAR_APART = 0.05  # in probability: several times the rounding of int8


class SingleLabel(Task):
    """An explanation takes the columns `read_text`, `tokens`, `offsets`, `attention` and `subnet`.

    A model with two subnets adds `subnet_probabilities`.
    """

    def scores(
        self, documents: Sequence[Document], outputs: Outputs, labels: Sequence[str]
    ) -> dict[str, Any]:
        scores = super().scores(documents, outputs, labels)
        if (both := outputs.get("subnet_probabilities")) is not None:
            scores |= subnet_scores(labels_of(documents), labels, both, outputs["subnet"])
        return scores

    def margins(self, outputs: Outputs) -> np.ndarray:
        """Where two subnets disagree, the discriminator's choice may tip it too."""
        gaps = super().margins(outputs)
        if not {"choice_logits", "subnet_logits"} <= outputs.keys():
            return gaps
        choice = np.tanh(np.diff(np.sort(outputs["choice_logits"]))[:, -1] / 2)
        return np.where(self._subnets_disagree(outputs), np.minimum(gaps, choice), gaps)

    def _subnets_disagree(self, outputs: Outputs) -> np.ndarray:
        """On the likeliest label, or much on how likely it is."""
        logits = outputs["subnet_logits"]
        apart = np.ptp(self._confidence_of(logits), axis=1) > _FAR_APART
        return np.asarray(apart | (np.ptp(logits.argmax(-1), axis=1) > 0))

    def _confidence_of(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(logits.max(axis=-1) - np.logaddexp.reduce(logits, axis=-1)))

    def explanations(
        self, predictions: Sequence[Prediction], documents: Sequence[Document], outputs: Outputs
    ) -> list[Explanation]:
        subnets, both = as_list(outputs["subnet"]), as_list(outputs.get("subnet_probabilities"))
        return [
            Explanation(
                **vars(prediction),
                read_text=outputs["read_text"][row],
                tokens=outputs["tokens"][row],
                offsets=outputs["offsets"][row],
                attention=outputs["attention"][row],
                subnet=subnets[row],
                answers=[
                    max(zip(prediction.probabilities, own, strict=True), key=lambda pair: pair[1])
                    for own in (both[row] if both and prediction.status != "empty" else ())
                ],
            )
            for row, prediction in enumerate(predictions)
        ]
