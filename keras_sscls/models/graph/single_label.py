"""The prediction graph of a single-label run."""

from keras import ops

from keras_sscls.layers.masking import Tensor
from keras_sscls.models.graph.base import Graph, Shapes
from keras_sscls.models.graph.novelty import distances, novelty_of
from keras_sscls.models.train_step import Outputs
from keras_sscls.runs.scope import Scope

# The outputs of a model that the graph passes on, if it has them.
_KEPT = ("logits", "attention", "subnet", "subnet_logits", "choice_logits")


class SentenceGraph(Graph):
    """One label for a lone sentence. It passes on `attention` [S, subnets or hops, T]."""

    def score(self, encoded: Outputs, sizes: Tensor) -> Outputs:
        """With `novelty`, if the run has a summary of its texts."""
        if self.run.scope is None:
            return encoded
        scope = Scope(*map(ops.convert_to_tensor, self.run.scope))
        novelty = novelty_of(distances(encoded["vectors"], scope), scope)
        return encoded | {"novelty": ops.where(encoded["known"] > 0, novelty, 1.0)}

    def _encode(self, tokens: Outputs) -> Outputs:
        outputs = self.model(tokens)
        kept = {name: values for name, values in outputs.items() if name in _KEPT}
        return kept | {"vectors": outputs["sentence_vector"]}

    def _encoded_shapes(self, longest: Tensor) -> Shapes:
        return {"vectors": [self.model.encoder.width]} | {
            name: [longest if size is None else size for size in output.shape[1:]]
            for name, output in self.model.output.items()
            if name in _KEPT
        }

    def _decode(self, scores: Outputs, sizes: Tensor, temperature: float) -> Outputs:
        label_ids = ops.argmax(scores["logits"], axis=-1)
        outputs = {
            "label_id": label_ids,
            "probabilities": ops.softmax(scores["logits"] / temperature),
            "subnet": ops.cast(scores.get("subnet", ops.ones_like(label_ids)), "int32"),
        }
        if "subnet_logits" in scores:
            outputs["subnet_probabilities"] = ops.softmax(scores["subnet_logits"] / temperature)
        return outputs
