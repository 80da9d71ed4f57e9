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
        dropout: The dropout rate between them.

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
        # The last row is the padding's, and stays 0.
        shape, policy = (vocabulary_size + 1, embedding_size), self.dtype_policy
        self.embeddings = self.add_weight(
            shape, "zeros", "int8", trainable=False, name="embeddings"
        )
        self.first = keras.layers.Conv1D(channels, 3, dtype=policy, name="convolution_1")
        self.hidden_dropout = HashedDropout(dropout, dtype=policy, name="dropout")
        self.second = keras.layers.Dense(channels, "relu", dtype=policy, name="convolution_2")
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
        self.embeddings.assign(np.pad(steps.clip(-127, 127), [(0, 1), (0, 0)]).astype("int8"))

    @property
    def frozen_weights(self) -> list[Any]:
        return [self.embeddings] if self.trainable else self.weights

    def build(self, token_ids_shape: Shape) -> None:
        self.first.build((None, None, self.embeddings.shape[1]))
        self.second.build((None, None, 3 * self.first.filters))
        self.projection.build((None, None, self.first.filters))

    def call(self, token_ids: Tensor, padding_mask: Tensor, training: bool | None = None) -> Tensor:
        mask = ops.cast(padding_mask, "bool")
        hidden = ops.relu(self._convolve(token_ids, mask))
        hidden *= ops.cast(ops.expand_dims(mask, -1), hidden.dtype)
        hidden = self.hidden_dropout(hidden, training=training)
        padded = ops.pad(hidden, [[0, 0], [1, 1], [0, 0]])
        # On a CPU, one product over the trigrams is faster than a `Conv1D`.
        trigrams = ops.concatenate([padded[:, :-2], hidden, padded[:, 2:]], axis=-1)
        return self.projection(hidden + self.second(trigrams))

    def _convolve(self, token_ids: Tensor, mask: Tensor) -> Tensor:
        """The first convolution, a tap at a time, since ONNX then folds each into a look-up."""
        padding = self.embeddings.shape[0] - 1
        ids = ops.where(mask, token_ids, padding)
        padded = ops.pad(ids, [[0, 0], [1, 1]], constant_values=padding)
        taps = ops.unstack(ops.convert_to_tensor(self.first.kernel) * _STEP)
        total = ops.convert_to_tensor(self.first.bias)
        for own, tap in zip((padded[:, :-2], ids, padded[:, 2:]), taps, strict=True):
            steps = ops.cast(ops.take(self.embeddings, own, axis=0), self.compute_dtype)
            total = ops.matmul(steps, tap) + total
        return total
