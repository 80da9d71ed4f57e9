from typing import Any

import keras
from keras import ops

from keras_sscls.encoders import Encoder
from keras_sscls.layers.attention_pooling import AttentionPooling
from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.linear_probe import LinearProbe
from keras_sscls.layers.masking import Tensor
from keras_sscls.layers.sentence_vectors import TokenPooling
from keras_sscls.models.sentence_model import SentenceModel, label_layer
from keras_sscls.models.train_step import Outputs


@keras.saving.register_keras_serializable(package="keras_sscls")
class Pooled(SentenceModel):
    """A plain head on the encoder: pool the token vectors, then one dense layer.

    Args:
        encoder: The layer that gives each token a vector.
        num_labels: The number of labels, K.
        pooling: The `mean` of the real tokens, or the first token (`cls`).
        heads: Above 0, so many heads of attention pool the words in place of that.
        dropout: The dropout rate on the pooled vector.
        init_range: That of `DARLM`.
        probe: Whether a `LinearProbe`, over all the words alike, adds to the logits.

    Outputs:
        probabilities, logits: [B, K].
        attention: With `heads`, the mean of theirs [B, 1, T].

    Example:

    ```python
    model = sscls.models.Pooled(sscls.encoders.WordsEncoder(100, 16), num_labels=3)
    ```
    """

    def __init__(
        self,
        encoder: Encoder,
        num_labels: int,
        *,
        pooling: str = "mean",
        heads: int = 0,
        dropout: float = 0.1,
        init_range: float | None = None,
        probe: bool = False,
        **kwargs: Any,
    ) -> None:
        self.pooling = None if heads else TokenPooling(pooling, name="pooling")
        self.attention = AttentionPooling(heads, name="attention") if heads else None
        self.hidden_dropout = HashedDropout(dropout, name="hidden_dropout")
        self.labels = label_layer(num_labels, init_range, "labels")
        self.probe = LinearProbe(num_labels, name="probe") if probe else None
        super().__init__(encoder, **kwargs)

    def head(self, vectors: Tensor, token_ids: Tensor, padding_mask: Tensor) -> Outputs:
        words, outputs = self.encoder.word_mask(token_ids, padding_mask), {}
        if self.attention:
            pooled, outputs["attention"] = self.attention(vectors, words)
        elif self.pooling:
            pooled = self.pooling(vectors, padding_mask)
        logits = self.labels(self.hidden_dropout(pooled))
        if self.probe:
            uniform = ops.expand_dims(ops.cast(words, "float32"), 1)
            logits += self.probe(vectors, token_ids, uniform)[:, 0]
        return outputs | {"logits": logits}

    def weights_beside_probe(self) -> list[Any]:
        return list(self.labels.weights)
