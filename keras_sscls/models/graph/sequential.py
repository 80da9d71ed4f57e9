"""The prediction graph of a run that labels the sentences of documents."""

from keras import ops

from keras_sscls.data.text import pico
from keras_sscls.layers.masking import Tensor
from keras_sscls.models.graph.base import Graph, Shapes, starts_of
from keras_sscls.models.train_step import Outputs

_GROUP_WINDOWS, _GROUP_DOCUMENTS = 4096, 65_536  # the padded size of a group, in sentences


class DocumentGraph(Graph):
    """A label for each sentence of a document: each sentence once, each window, then the CRF."""

    def score(self, encoded: Outputs, sizes: Tensor) -> Outputs:
        """Read windows that overlap by half, so that the cost is linear in a document's length.

        Each window keeps its middle half, and the first and the last their outer quarters too.
        A sentence's `attention` and `window` [S, L] start at the first of its window's `bounds`.
        """
        size, count = self.run.config.document_window, ops.shape(encoded["known"])[0]
        stride = size // 2
        windows = (ops.maximum(sizes - size, 0) + stride - 1) // stride + 1  # of each document
        document, index = _members(sizes)
        positions = ops.cast(index, "float32") + 0.5
        positions /= ops.cast(ops.take(sizes, document), "float32")
        number = ops.maximum(index - (size - stride) // 2, 0) // stride
        number = ops.minimum(number, ops.take(windows, document) - 1)
        keeper = ops.take(starts_of(windows), document) + number  # each sentence's

        owner, rank = _members(windows)
        starts = ops.take(starts_of(sizes), owner) + rank * stride
        lengths = ops.minimum(ops.take(sizes, owner) - rank * stride, size)

        def forward(group: Tensor, indices: Tensor, mask: Tensor) -> tuple[Tensor, Outputs]:
            vectors = ops.take(encoded["vectors"], indices, axis=0)
            _, outputs = self.model.contextualize(vectors, mask, ops.take(positions, indices))
            kept = mask & ops.equal(ops.take(keeper, indices), group[:, None])
            return ops.where(kept, indices, count), outputs

        shapes = {"emissions": [self._num_labels]}
        if self.model.attention:
            shapes["attention"] = shapes["window"] = [ops.max(lengths, initial=1)]
        if self.model.pico:
            shapes["pico_logits"] = [len(pico.ELEMENTS)]
        bounds = ops.stack([number * stride, number * stride + ops.take(lengths, keeper)], axis=1)
        scores = self._map(forward, (starts, lengths), count, shapes, _GROUP_WINDOWS)
        return scores | {"known": encoded["known"], "bounds": bounds}

    def _encode(self, tokens: Outputs) -> Outputs:
        return {"vectors": self.model.encode(tokens)}

    def _encoded_shapes(self, longest: Tensor) -> Shapes:
        return {"vectors": [self.model.encoder.width]}

    def _decode(self, scores: Outputs, sizes: Tensor, temperature: float) -> Outputs:
        """Viterbi's path and the marginals, over each document whole."""
        crf, count = self.model.crf, ops.shape(scores["known"])[0]

        def forward(group: Tensor, indices: Tensor, mask: Tensor) -> tuple[Tensor, Outputs]:
            emissions = ops.take(scores["emissions"], indices, axis=0)
            return ops.where(mask, indices, count), {
                "label_id": crf.decode(emissions, mask),
                "probabilities": crf.marginals(emissions, mask, temperature),
            }

        shapes = {"label_id": [], "probabilities": [self._num_labels]}
        outputs = self._map(forward, (starts_of(sizes), sizes), count, shapes, _GROUP_DOCUMENTS)
        if "pico_logits" in scores:  # these are of a sentence that is known to be of the methods
            section = outputs["probabilities"][:, self.run.manifest.labels.index(pico.SECTION)]
            section = ops.where(scores["known"] > 0, section, 0.0)
            outputs["pico"] = section[:, None] * ops.sigmoid(scores["pico_logits"])
        return outputs


def _members(sizes: Tensor) -> tuple[Tensor, Tensor]:
    """For each member of some groups of these sizes: its group, and its index within that."""
    group = ops.repeat(ops.arange(ops.shape(sizes)[0], dtype="int32"), sizes)
    index = ops.arange(ops.shape(group)[0], dtype="int32")
    return group, index - ops.take(starts_of(sizes), group)
