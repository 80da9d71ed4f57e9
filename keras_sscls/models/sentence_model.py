"""What the models of a lone sentence share."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from keras_sscls import losses
from keras_sscls.encoders import Encoder
from keras_sscls.layers import SharedMemory
from keras_sscls.layers.linear_probe import LinearProbe, unit_mean
from keras_sscls.layers.masking import Tensor
from keras_sscls.layers.packing import PackedRows
from keras_sscls.models.train_step import LossTermModel, Outputs, with_added_loss

# For each input that only a training has: the output that it bears on, its loss, and the weight.
_ADDED_LOSSES: dict[str, tuple[str, Callable[[Tensor, Tensor], Tensor], float]] = {
    "distractor_mask": ("attention", losses.distraction_loss, 0.2),
    "saliency": ("attention", losses.saliency_loss, 0.02),
    "teacher_vectors": ("sentence_vector", losses.vector_loss, losses.VECTOR_WEIGHT),
}


class SentenceModel(LossTermModel):
    """An encoder, and a head that turns its token vectors into a label.

    The inputs are a dict of `token_ids` and `padding_mask`, both [B, T]. It may also hold
    one of two shortcuts, which change no result: `packing` (see `TransformerEncoder`), or
    `token_vectors` [B, T, D], what a frozen encoder gave for these tokens. In training,
    `distractor_mask` [B, T] marks tokens that are not to be attended to, at the cost of a loss.
    Others draw the attention to `saliency` [B, T], and `sentence_vector` to `teacher_vectors`.

    A subclass makes its layers, then calls this constructor, and defines `head`. The loss is
    the cross-entropy of its `logits`, unless it names other terms. Beside the head's outputs
    are `probabilities`, and `sentence_vector` [B, D]: the mean of the words' vectors, at length 1.

    With `multi_label`, the labels are multi-hot [B, K], and each probability is a sigmoid.

    Attributes:
        probe: A layer that adds to the logits, and that a training can fit before its first step.
    """

    term_names: tuple[str, ...] = ("loss_c1",)
    probe: LinearProbe | None = None

    def __init__(self, encoder: Encoder, *, multi_label: bool = False, **kwargs: Any) -> None:
        self.encoder, self.multi_label = encoder, multi_label
        inputs = {
            name: keras.Input((None,), dtype="int32", name=name)
            for name in ("token_ids", "padding_mask")
        }
        tokens = inputs["token_ids"], inputs["padding_mask"]
        outputs = self._forward_from(encoder(*tokens), *tokens)
        super().__init__(inputs=inputs, outputs=outputs, **kwargs)

    def head(self, vectors: Tensor, token_ids: Tensor, padding_mask: Tensor) -> Outputs:
        """The outputs, from the encoder's vectors [B, T, D]. One is `logits` [B, K]."""
        raise NotImplementedError

    def weights_beside_probe(self) -> list[Any]:
        """With these at 0, its attention is uniform and its logits are the `probe`'s alone."""
        return []

    def forward_packed(self, token_ids: Tensor, padding_mask: Tensor, packing: Tensor) -> Outputs:
        vectors = self.encoder(token_ids, padding_mask, packing=packing)
        return self._forward_from(vectors, token_ids, padding_mask)

    def _forward_from(self, vectors: Tensor, token_ids: Tensor, padding_mask: Tensor) -> Outputs:
        outputs = self.head(vectors, token_ids, padding_mask)
        return self._completed(outputs, vectors, self.encoder.word_mask(token_ids, padding_mask))

    def _completed(self, outputs: Outputs, vectors: Tensor, mask: Tensor) -> Outputs:
        if not (isinstance(outputs, dict) and "logits" in outputs):
            raise ValueError("A model's `head` must return a dict that has `logits`.")
        logits = ops.cast(outputs["logits"], "float32")  # under any precision
        if "attention" in outputs:
            outputs = outputs | {"attention": ops.cast(outputs["attention"], "float32")}
        return outputs | {
            "logits": logits,
            "probabilities": ops.sigmoid(logits) if self.multi_label else ops.softmax(logits),
            "sentence_vector": ops.squeeze(unit_mean(vectors, ops.expand_dims(mask, 1)), 1),
        }

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Outputs:
        if isinstance(inputs, dict) and not inputs.keys().isdisjoint(_ADDED_LOSSES):
            others = {name: values for name, values in inputs.items() if name not in _ADDED_LOSSES}
            outputs = self.call(others, training=training)
            for name, (output, loss, weight) in _ADDED_LOSSES.items():
                if name in inputs and output in outputs:
                    outputs = with_added_loss(outputs, weight * loss(outputs[output], inputs[name]))
            return outputs
        if not isinstance(inputs, dict) or inputs.keys().isdisjoint({"packing", "token_vectors"}):
            return dict(super().call(inputs, training=training))
        tokens = inputs["token_ids"], inputs["padding_mask"]
        if "packing" in inputs:
            return self.forward_packed(*tokens, inputs["packing"])
        return self._forward_from(inputs["token_vectors"], *tokens)

    def targets_of(self, labels: Tensor) -> Tensor:
        """A multi-hot row gains an axis of no and yes, which tells it from a distribution."""
        if not self.multi_label:
            return labels
        labels = ops.cast(labels, "float32")
        return ops.stack([1 - labels, labels], axis=-1)

    def loss_terms(
        self, labels: Tensor, outputs: Outputs, sample_weight: Tensor = None
    ) -> dict[str, Tensor]:
        log_p = losses.target_log_probability(outputs["logits"], labels)
        return {"loss_c1": losses.weighted_mean(-log_p, sample_weight)}


class MemoryModel(SentenceModel):
    """What DARLM and ARLM share. A subclass has a `memory` of the tokens, and defines `attend`."""

    memory: SharedMemory

    def attend(self, memory: Tensor, mask: Tensor, vectors: Tensor, token_ids: Tensor) -> Outputs:
        """The outputs, with `attention`, from either form of `AttentionSubnet`'s memory.

        The encoder's `vectors` and the `token_ids` are for the probe, and have the same form.
        """
        raise NotImplementedError

    def head(self, vectors: Tensor, token_ids: Tensor, padding_mask: Tensor) -> Outputs:
        mask = self.encoder.word_mask(token_ids, padding_mask)
        return self.attend(self.memory(vectors, mask=mask), mask, vectors, token_ids)

    def forward_packed(self, token_ids: Tensor, padding_mask: Tensor, packing: Tensor) -> Outputs:
        """The head stays on the packed rows too, unless a window would reach the next sentence.

        [SEP] and [CLS] lie between two sentences, and the convolutions read them as zeros.
        """
        is_own_head = type(self).head is not MemoryModel.head  # which this path would skip
        if is_own_head or max(self.memory.windows) // 2 > len(self.encoder.special_ids):
            return super().forward_packed(token_ids, padding_mask, packing)
        vectors = self.encoder(token_ids, padding_mask, packing=packing, unpack=False)
        rows, vectors = PackedRows(packing, ops.shape(token_ids)).in_order(vectors)
        is_word = rows.pack(self.encoder.word_mask(token_ids, padding_mask))
        memory = self.memory(vectors, mask=is_word)
        memory, vectors = (ops.reshape(each, (-1, each.shape[-1])) for each in (memory, vectors))
        mask = ops.logical_and(rows.members(), ops.reshape(is_word, (1, -1)))
        outputs = self.attend(memory, mask, vectors, ops.reshape(rows.pack(token_ids), (-1,)))
        outputs = self._completed(outputs, vectors, mask)
        by_token = ops.transpose(ops.sum(outputs["attention"], axis=0))
        return outputs | {"attention": ops.swapaxes(rows.unpack(by_token), 1, 2)}


def kernel_initializer(init_range: float | None) -> Any:
    """Uniform in ±`init_range`, as in the DARLM paper; Glorot's for `None`."""
    if init_range is None:
        return "glorot_uniform"
    return keras.initializers.RandomUniform(-init_range, init_range)


def label_layer(num_labels: int, init_range: float | None, name: str) -> keras.layers.Dense:
    """Equation 8's logits. They are float32 under any precision."""
    initializer = kernel_initializer(init_range)
    return keras.layers.Dense(
        num_labels, kernel_initializer=initializer, dtype="float32", name=name
    )
