from typing import TYPE_CHECKING, Any, Self

import keras
from keras import ops

from keras_sscls.encoders.encoder import Encoder
from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.masking import Shape, Tensor
from keras_sscls.tokenizers.vocabulary import Vocabulary

if TYPE_CHECKING:
    from keras_sscls.core.settings import Config

_PAIR_PRIME = 9973


@keras.saving.register_keras_serializable(package="keras_sscls")
class WordsEncoder(Encoder):
    """An embedding for each piece of the vocabulary.

    Args:
        vocabulary_size: The number of pieces.
        width: The size of a vector.
        max_positions: How many positions get a vector of their own, added to the token's.
            Later positions share the last. With 0, word order is left to the convolution.
        dropout: The dropout rate on the vectors.
        pair_buckets: The rows of a second table, into which each token is hashed together with
            the one before it, as in fastText. That vector is added too. With 0 there is none.

    Example:

    ```python
    model = sscls.models.DARLM(sscls.encoders.WordsEncoder(1000, 32), num_labels=3)
    ```
    """

    reads_any_length = True

    def __init__(
        self,
        vocabulary_size: int,
        width: int = 300,
        max_positions: int = 0,
        dropout: float = 0.0,
        pair_buckets: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(width, **kwargs)
        self.max_positions = max_positions
        self.pair_buckets = pair_buckets
        self.tokens = self._table("tokens", vocabulary_size)
        if max_positions:
            self.positions = self._table("positions", max_positions)
        if pair_buckets:
            self.pairs = self._table("pairs", pair_buckets)
        self.vector_dropout = HashedDropout(dropout, dtype=self.dtype_policy, name="dropout")

    @classmethod
    def from_settings(
        cls, config: "Config", vocabulary: Vocabulary, pretrained: Any, **kwargs: Any
    ) -> Self:
        table = getattr(pretrained, "table", None)
        encoder = cls(
            vocabulary_size=len(vocabulary.pieces),
            width=config.embedding_size if table is None else table.shape[1],
            # Frozen position and pair vectors would stay noise.
            max_positions=config.window_tokens if config.positions and not config.freeze else 0,
            pair_buckets=0 if config.freeze else config.pair_buckets,
            dropout=config.encoder_dropout,
            **kwargs,
        )
        if table is not None:
            encoder.build((None, None))
            encoder.tokens.embeddings.assign(table)
        return encoder

    def _table(self, name: str, rows: int) -> keras.layers.Embedding:
        initializer = keras.initializers.RandomUniform(-0.1, 0.1)
        # In float32, or each step would cast the whole table to read a few of its rows.
        return keras.layers.Embedding(rows, self.width, initializer, dtype="float32", name=name)

    def build(self, token_ids_shape: Shape) -> None:
        self.tokens.build(token_ids_shape)
        if self.max_positions:
            self.positions.build(token_ids_shape)
        if self.pair_buckets:
            self.pairs.build(token_ids_shape)

    def bucket(self, previous_ids: Tensor, token_ids: Tensor) -> Tensor:
        """The rows of `pairs`. A text's first token follows id 0."""
        return (previous_ids * _PAIR_PRIME + token_ids) % self.pair_buckets

    def call(self, token_ids: Tensor, padding_mask: Tensor, training: bool | None = None) -> Tensor:
        vectors = self.tokens(token_ids)
        if self.max_positions:
            positions = ops.minimum(ops.arange(ops.shape(token_ids)[1]), self.max_positions - 1)
            vectors = vectors + self.positions(positions)
        if self.pair_buckets:
            previous_ids = ops.pad(token_ids, [[0, 0], [1, 0]])[:, :-1]
            vectors = vectors + self.pairs(self.bucket(previous_ids, token_ids))
        return self.vector_dropout(vectors, training=training)
