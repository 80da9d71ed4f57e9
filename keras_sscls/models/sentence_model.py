"""What the models of a lone sentence share."""

from typing import Any

import keras
from keras import ops

from keras_sscls import losses
from keras_sscls.encoders import Encoder
from keras_sscls.layers.masking import Tensor
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.models.train_step import Outputs


class SentenceModel(EncoderModel):
    """An encoder, and a head that turns its token vectors into a label.

    The inputs are a dict of `token_ids` and `padding_mask`, both [B, T]. It may also hold
    one of two shortcuts, which change no result: `packing` (see `TransformerEncoder`), or
    `token_vectors` [B, T, D], what a frozen encoder gave for these tokens.

    A subclass makes its layers, then calls this constructor with its own arguments as
    `settings`, and defines `read`. The loss is the cross-entropy of its `logits` output,
    unless it names other terms.
    """

    term_names: tuple[str, ...] = ("loss_c1",)

    def __init__(self, encoder: Encoder, settings: dict[str, Any], **kwargs: Any) -> None:
        self.encoder = encoder
        inputs = {
            name: keras.Input((None,), dtype="int32", name=name)
            for name in ("token_ids", "padding_mask")
        }
        outputs = self.read(encoder(inputs["token_ids"], inputs["padding_mask"]), **inputs)
        super().__init__(settings, inputs=inputs, outputs=outputs, **kwargs)

    def read(self, vectors: Tensor, token_ids: Tensor, padding_mask: Tensor) -> Outputs:
        """The model's outputs, from the encoder's."""
        raise NotImplementedError

    def read_packed(self, token_ids: Tensor, padding_mask: Tensor, packing: Tensor) -> Outputs:
        vectors = self.encoder(token_ids, padding_mask, packing=packing)
        return self.read(vectors, token_ids, padding_mask)

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Outputs:
        if not isinstance(inputs, dict) or inputs.keys().isdisjoint({"packing", "token_vectors"}):
            return dict(super().call(inputs, training=training))
        tokens = inputs["token_ids"], inputs["padding_mask"]
        if "packing" in inputs:
            return self.read_packed(*tokens, inputs["packing"])
        return self.read(inputs["token_vectors"], *tokens)

    def loss_terms(
        self, labels: Tensor, outputs: Outputs, sample_weight: Tensor = None
    ) -> dict[str, Tensor]:
        log_p = losses.target_log_probability(outputs["logits"], labels)
        return {"loss_c1": losses.weighted_mean(-log_p, sample_weight)}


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


def label_outputs(logits: Tensor) -> Outputs:
    return {"logits": logits, "probabilities": ops.softmax(logits)}
