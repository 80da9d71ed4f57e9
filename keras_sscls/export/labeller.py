"""What the graphs of sentences and of documents share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from keras_sscls.export.like_lengths import Tensors, map_rows
from keras_sscls.models import factory
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.runs.run import Run

TEXT = [tf.TensorSpec([None], tf.string, name="text")]
_GROUP_TOKENS = 1024  # padded tokens that the encoder reads at a time


class Labeller:
    """A run's way from raw strings [B] to the outputs of its signatures, in TensorFlow ops.

    A subclass defines `_label`, which is traced once and stored once for both signatures.
    """

    def __init__(self, run: Run, model: EncoderModel) -> None:
        self.run = run
        self.model = model
        self._frame = len(model.encoder.frame_ids)
        self._tokenizer = factory.build_tokenizer(run, model)
        self._traced = tf.function(self._label, input_signature=TEXT, autograph=False)

    def serving_default(self, text: tf.Tensor) -> Tensors:
        return self._traced(text)[0]

    def explain(self, text: tf.Tensor) -> Tensors:
        outputs, details = self._traced(text)
        return outputs | self._explain(text, details)

    def describe(self, text: tf.Tensor) -> Tensors:
        """It takes rows like the others, or a batching server could not run it."""
        return {"description": tf.fill(tf.shape(text), self.run.description.model_dump_json())}

    def _label(self, text: tf.Tensor) -> tuple[Tensors, Tensors]:
        """The outputs of `serving_default`, and what `_explain` needs."""
        raise NotImplementedError

    def _explain(self, text: tf.Tensor, details: Tensors) -> Tensors:
        """The outputs that `explain` adds."""
        raise NotImplementedError

    def _read_tokens(
        self,
        network: Callable[[Tensors], Tensors],
        ids: tf.RaggedTensor,
        shapes: Mapping[str, Sequence[Any]],
    ) -> Tensors:
        def read(token_ids: tf.Tensor, mask: tf.Tensor) -> Tensors:
            return network({"token_ids": token_ids, "padding_mask": tf.cast(mask, tf.int32)})

        return map_rows(read, ids, shapes, _GROUP_TOKENS)

    def _has_known(self, ids: tf.RaggedTensor) -> tf.Tensor:
        return tf.reduce_any(tf.gather(tf.constant(self.run.vocabulary.known), ids), axis=1)

    def _answers(
        self, tags: tf.Tensor, probabilities: tf.Tensor, real: tf.Tensor, known: tf.Tensor
    ) -> Tensors:
        """From label ids [B] or [B, N].

        A text with no `known` token has no label and equal probabilities. One that is not `real`
        has none, and zeros.
        """
        names = tf.constant(self.run.manifest.labels)
        probabilities = tf.where(known[..., None], probabilities, 1 / names.shape[0])
        probabilities = tf.where(real[..., None], probabilities, 0.0)
        return {
            "label": tf.where(known, tf.gather(names, tags), ""),
            "confidence": tf.reduce_sum(probabilities * tf.one_hot(tags, names.shape[0]), axis=-1),
            "probabilities": probabilities,
            "label_names": tf.tile(names[None], [tf.shape(tags)[0], 1]),
        }
