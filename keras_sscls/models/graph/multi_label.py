"""The prediction graph of a multi-label run."""

from keras import ops

from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.layers.masking import Tensor
from keras_sscls.models.graph.single_label import SentenceGraph
from keras_sscls.models.train_step import Outputs

_LAST = -1e9  # below any logit


class MultiLabelGraph(SentenceGraph):
    """Each label has a sigmoid and a threshold of its own. `label_id` is the likeliest one's.

    It adds `label_ids` [S, K], the given labels from the likeliest and then `NO_LABEL`s, and
    `threshold_gap` [S], how near a probability comes to its threshold. Two subnets add a mask
    of each one's labels, `subnet_labels` [S, 2, K].
    """

    def _decode(self, scores: Outputs, sizes: Tensor, temperature: float) -> Outputs:
        offsets, thresholds = (
            ops.convert_to_tensor(own, "float32") for own in self.run.manifest.per_label
        )
        logits, known = scores["logits"] / temperature + offsets, scores["known"][:, None] > 0
        probabilities, label_id = ops.sigmoid(logits), ops.argmax(logits, axis=-1)
        is_given = ops.logical_and(probabilities >= thresholds, known)
        ranked, order = ops.top_k(ops.where(is_given, logits, _LAST), self._num_labels)
        outputs = {
            "label_id": label_id,
            "label_ids": ops.where(ranked > _LAST, ops.cast(order, "int32"), NO_LABEL),
            "probabilities": probabilities,
            "threshold_gap": ops.min(ops.abs(probabilities - thresholds), axis=-1, initial=1.0),
            "subnet": ops.cast(scores.get("subnet", ops.ones_like(label_id)), "int32"),
        }
        if "subnet_logits" in scores:
            both = ops.sigmoid(scores["subnet_logits"] / temperature + offsets)
            outputs["subnet_probabilities"] = both
            is_given = ops.logical_and(both >= thresholds, known[:, None])
            outputs["subnet_labels"] = ops.cast(is_given, "int32")
        return outputs
