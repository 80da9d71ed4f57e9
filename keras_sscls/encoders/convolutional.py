from typing import TYPE_CHECKING, Any, Self

import keras
import numpy as np
from keras import ops

from keras_sscls.encoders.encoder import Encoder
from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.masking import Shape, Tensor
from keras_sscls.tokenizers.vocabulary import Vocabulary

if TYPE_CHECKING:
    from keras_sscls.core.settings import Config

_STEP = 1 / 16  # between two values of the table, in standard deviations


@keras.saving.register_keras_serializable(package="keras_sscls")
class ConvolutionalEncoder(Encoder):
    """A student's encoder: frozen embeddings in 8 bits, two convolutions, and a projection.

    A token's vector depends on the two tokens on either side of it.

    Args:
        vocabulary_size: The number of pieces.
        width: The size of a token's vector.
        embedding_size: That of an embedding. They are 0 until `set_embeddings` is called.
        channels: The filters of each convolution.
        dropout: The dropout rate on the embeddings.

    Example:

    ```python
    encoder = sscls.encoders.ConvolutionalEncoder(1000, 32, embedding_size=16)
    encoder.set_embeddings(np.random.normal(size=(1000, 16)))
    model = sscls.models.Pooled(encoder, num_labels=3, heads=4)
    ```
    """

    reads_any_length = True

    def __init__(
        self,
        vocabulary_size: int,
        width: int = 128,
        embedding_size: int = 128,
        channels: int = 128,
        dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(width, **kwargs)
        shape, policy = (vocabulary_size, embedding_size), self.dtype_policy
        self.embeddings = self.add_weight(shape, "zeros", "int8", trainable=False, name="embeddings")
        self.embedding_dropout = HashedDropout(dropout, dtype=policy, name="dropout")
        self.first, self.second = (
            keras.layers.Dense(channels, "relu", dtype=policy, name=f"convolution_{number}")
            for number in (1, 2)
        )
        self.projection = keras.layers.Dense(width, dtype=policy, name="projection")

    @classmethod
    def from_settings(
        cls, config: "Config", vocabulary: Vocabulary, pretrained: Any, **kwargs: Any
    ) -> Self:
        """`pretrained` has the `table` of embeddings, and the `width` that its model needs."""
        (size, embedding_size), width = pretrained.table.shape, pretrained.width
        encoder = cls(
            size, width, embedding_size, config.channels, config.encoder_dropout, **kwargs
        )
        encoder.set_embeddings(pretrained.table)
        return encoder

    def set_embeddings(self, table: np.ndarray) -> None:
        """They are scaled to a standard deviation of 1, and rounded."""
        steps = np.round(table / (table.std() or 1) / _STEP)
        self.embeddings.assign(steps.clip(-127, 127).astype("int8"))

    @property
    def frozen_weights(self) -> list[Any]:
        return [self.embeddings] if self.trainable else self.weights

    def build(self, token_ids_shape: Shape) -> None:
        self.first.build((None, None, 3 * self.embeddings.shape[1]))
        self.second.build((None, None, 3 * self.first.units))
        self.projection.build((None, None, self.first.units))

    def call(self, token_ids: Tensor, padding_mask: Tensor, training: bool | None = None) -> Tensor:
        mask = ops.expand_dims(ops.cast(padding_mask, self.compute_dtype), -1)
        steps = ops.cast(ops.take(self.embeddings, token_ids, axis=0), self.compute_dtype)
        embedded = self.embedding_dropout(steps * (mask * _STEP), training=training)
        hidden = self.first(_trigrams(embedded)) * mask
        return self.projection(hidden + self.second(_trigrams(hidden)))


def _trigrams(vectors: Tensor) -> Tensor:
    """Each token between its neighbours [B, T, 3 D]. On a CPU, one product beats a `Conv1D`."""
    padded = ops.pad(vectors, [[0, 0], [1, 1], [0, 0]])
    return ops.concatenate([padded[:, :-2], vectors, padded[:, 2:]], axis=-1)
