"""The served graph of `darlm`, `arlm` and `pooled`: a string is a sentence."""

import tensorflow as tf

from keras_sscls.export.labeller import Labeller
from keras_sscls.export.like_lengths import Tensors, longest
from keras_sscls.inference.sentences import READ_OUTPUTS


class SentenceLabeller(Labeller):
    def _label(self, text: tf.Tensor) -> tuple[Tensors, Tensors]:
        ids, truncated = self._tokenizer(text)
        width = longest(ids.row_lengths())
        shapes = {
            name: [width if size is None else size for size in output.shape[1:]]
            for name, output in self.model.output.items()
            if name in READ_OUTPUTS
        }
        details = self._read_tokens(self.model, ids, shapes)
        logits = details.pop("logits")
        real = ids.row_lengths() > self._frame
        tags, known = tf.argmax(logits, axis=-1), self._has_known(ids)
        outputs = self._answers(tags, self._softmax(logits), real, known)
        return outputs | {"truncated": truncated}, details

    def _explain(self, text: tf.Tensor, details: Tensors) -> Tensors:
        ids, offsets = self._tokenizer.with_offsets(text)
        width, real = longest(ids.row_lengths()), ids.row_lengths() > 0
        pieces = tf.gather(tf.constant(self.run.vocabulary.pieces), ids)
        # [CLS] goes. The model gives [SEP] no weight, so it passes for padding.
        attention = details["attention"][:, :, self._frame // 2 :][:, :, :width]
        outputs = {
            "tokens": pieces.to_tensor("", shape=tf.stack([-1, width])),
            "offsets": offsets.to_tensor(shape=tf.stack([-1, width, 2])),
            "attention": attention,
            "subnet": tf.where(real, tf.cast(details.get("subnet", 1), tf.int32), 0),
        }
        if "subnet_logits" in details:
            both = self._softmax(details["subnet_logits"])
            outputs["subnet_probabilities"] = tf.where(real[:, None, None], both, 0.0)
        return outputs

    def _softmax(self, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.softmax(logits / self.run.manifest.temperature)
