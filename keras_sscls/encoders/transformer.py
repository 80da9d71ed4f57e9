from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import keras
from keras import ops

from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.encoders.block import TransformerBlock
from keras_sscls.encoders.encoder import Encoder
from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.masking import Shape, Tensor
from keras_sscls.layers.packing import PackedRows
from keras_sscls.pretrained.checkpoint import Checkpoint, find_checkpoint
from keras_sscls.tokenizers.vocabulary import END, START

_MASKED = -1e4  # added to an attention score; float16 can hold it
_TINY = 1e-30


@keras.saving.register_keras_serializable(package="keras_sscls")
class TransformerEncoder(Encoder):
    """A BERT or DistilBERT encoder, which can read packed rows.

    Args:
        vocabulary_size: The number of pieces.
        width: The size of a token's vector.
        num_layers: The number of blocks.
        num_heads: The attention heads in a block.
        intermediate_size: The size of a block's feed-forward layer.
        max_positions: The most tokens in a sentence.
        approximate_gelu: Whether GELU is the tanh form, and not the exact one.
        frame_ids: The ids of [CLS] and [SEP].
        dropout: The dropout rate. A frozen encoder uses none.
        norm_epsilon: That of the layer normalizations.

    Call arguments:
        token_ids: [B, T], padded on the right.
        padding_mask: Which tokens are real [B, T].
        packing: Optional rows [R, L] of indices into the flattened `token_ids`, with -1
            for a gap. The blocks then run on those rows and waste no work on padding.
        unpack: Whether the vectors of packed rows come back as [B, T, width] or [R, L, width].
        training: Whether to use dropout.

    Example:

    ```python
    encoder = sscls.encoders.TransformerEncoder.from_checkpoint("minilm")
    model = sscls.models.DARLM(encoder, num_labels=3)
    ```
    """

    packs = True
    _nudge: Callable[[Tensor, Tensor], Tensor] | None = None

    def __init__(
        self,
        vocabulary_size: int,
        width: int,
        num_layers: int,
        num_heads: int,
        intermediate_size: int,
        max_positions: int = 512,
        approximate_gelu: bool = True,
        frame_ids: Sequence[int] = (),
        dropout: float = 0.1,
        norm_epsilon: float = 1e-12,
        **kwargs: Any,
    ) -> None:
        super().__init__(width, **kwargs)
        self.vocabulary_size = vocabulary_size
        self.num_layers = num_layers
        self.num_heads = num_heads
        self.intermediate_size = intermediate_size
        self.max_positions = max_positions
        self.approximate_gelu = approximate_gelu
        self.frame_ids = tuple(frame_ids)
        self.dropout = dropout
        self.norm_epsilon = norm_epsilon

        dtype = self.dtype_policy
        # In float32, or each step would cast a whole table to read a few of its rows.
        self.tokens, self.positions = (
            keras.layers.Embedding(rows, width, dtype="float32", name=name)
            for name, rows in (("tokens", vocabulary_size), ("positions", max_positions))
        )
        self.normalization = keras.layers.LayerNormalization(
            epsilon=norm_epsilon, dtype=dtype, name="normalization"
        )
        self.vector_dropout = HashedDropout(dropout, dtype=dtype, name="dropout")
        settings = num_heads, intermediate_size, approximate_gelu, dropout, norm_epsilon
        self.blocks = [
            TransformerBlock(*settings, dtype=dtype, name=f"block_{index}")
            for index in range(num_layers)
        ]

    @classmethod
    def from_checkpoint(
        cls, checkpoint: str | Path | Checkpoint, depth: float = 1.0, **kwargs: Any
    ) -> "TransformerEncoder":
        """Load `e5-half`, `minilm`, `hf://OWNER/NAME` or a folder. `kwargs` go to the constructor.

        `depth` is the share of its blocks to keep, from the bottom, and at least one.
        """
        if not 0 < depth <= 1:
            raise ValueError(f"`depth` must be above 0 and at most 1. Received: {depth!r}")
        if not isinstance(checkpoint, Checkpoint):
            checkpoint = find_checkpoint(str(checkpoint))
        backbone = _load_backbone(checkpoint)
        is_bert = hasattr(backbone, "segment_embedding")
        blocks = backbone.transformer_layers[: checkpoint.blocks_at(depth)]
        encoder = cls(
            backbone.vocabulary_size,
            backbone.hidden_dim,
            len(blocks),
            backbone.num_heads,
            backbone.intermediate_dim,
            backbone.max_sequence_length,
            approximate_gelu=checkpoint.approximate_gelu,
            norm_epsilon=checkpoint.norm_epsilon,
            frame_ids=[checkpoint.vocabulary.pieces.index(piece) for piece in (START, END)],
            **kwargs,
        )
        encoder.build((None, None))
        [positions] = (backbone if is_bert else backbone.embeddings).position_embedding.weights
        if is_bert:  # every token is in segment 0, so its vector joins the positions
            positions = positions + backbone.segment_embedding.embeddings[0]
        encoder.positions.embeddings.assign(positions)
        encoder.tokens.embeddings.assign(backbone.token_embedding.embeddings)
        encoder.normalization.set_weights(backbone.embeddings_layer_norm.get_weights())
        for ours, theirs in zip(encoder.blocks, blocks, strict=True):
            ours.copy_weights(theirs.get_weights())
        return encoder

    def freeze(self, tables: bool, blocks: float) -> None:
        """Keep fixed the tables, and a share of the blocks from the bottom, but never the last."""
        fixed = self.blocks[: min(round(blocks * self.num_layers), self.num_layers - 1)]
        for layer in [*fixed, *([self.tokens, self.positions, self.normalization] * tables)]:
            layer.trainable = False

    @contextmanager
    def nudged(self, nudge: Tensor, size: float | None = None) -> Iterator[None]:
        """Within, a call adds `nudge` [its tokens or packed places, width] to the blocks' input.

        With a `size`, each sentence's part of it is first scaled to that root mean square.
        """
        self._nudge = partial(_add_nudge, nudge, size)
        try:
            yield
        finally:
            self._nudge = None

    def to_int8(self) -> None:
        """Make the blocks' projections int8, for prediction alone. This cannot be undone.

        A kernel has a scale for each output, and its input one for each token. So a sentence's
        result does not depend on its batch, and no calibration data is needed.
        """
        for block in self.blocks:
            for dense in (block.attention_in, block.attention_out, block.feed_in, block.feed_out):
                dense.quantize("int8")

    def build(self, token_ids_shape: Shape) -> None:
        self.tokens.build(token_ids_shape)
        self.positions.build(token_ids_shape)
        for layer in (self.normalization, *self.blocks):
            layer.build((*token_ids_shape, self.width))

    def call(
        self,
        token_ids: Tensor,
        padding_mask: Tensor,
        packing: Tensor = None,
        unpack: bool = True,
        training: bool | None = None,
    ) -> Tensor:
        training = bool(training and self.trainable)
        if packing is None:
            places = ops.minimum(ops.arange(ops.shape(token_ids)[1]), self.max_positions - 1)
            visible = ops.expand_dims(ops.cast(padding_mask, "bool"), 1)
            return self._encode(token_ids, places, visible, training)

        rows = PackedRows(packing, ops.shape(token_ids))
        visible = ops.equal(ops.expand_dims(rows.sentences, 1), ops.expand_dims(rows.sentences, 2))
        vectors = self._encode(rows.pack(token_ids), rows.positions, visible, training)
        return rows.unpack(vectors) if unpack else vectors

    def _encode(self, token_ids: Tensor, places: Tensor, visible: Tensor, training: bool) -> Tensor:
        vectors = self.normalization(self.tokens(token_ids) + self.positions(places))
        vectors = self.vector_dropout(vectors, training=training)
        if self._nudge:
            vectors = self._nudge(vectors, visible)
        bias = ops.expand_dims(ops.where(visible, 0.0, _MASKED), 1)
        for block in self.blocks:
            vectors = block(vectors, bias, training=training)
        return vectors

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "vocabulary_size": self.vocabulary_size,
            "width": self.width,
            "num_layers": self.num_layers,
            "num_heads": self.num_heads,
            "intermediate_size": self.intermediate_size,
            "max_positions": self.max_positions,
            "approximate_gelu": self.approximate_gelu,
            "frame_ids": self.frame_ids,
            "dropout": self.dropout,
            "norm_epsilon": self.norm_epsilon,
        }


def _add_nudge(nudge: Tensor, size: float | None, vectors: Tensor, visible: Tensor) -> Tensor:
    nudge = ops.reshape(nudge, ops.shape(vectors))
    if size is not None:
        together = ops.cast(visible, nudge.dtype)  # the places of each place's own sentence
        squares = ops.matmul(together, ops.mean(ops.square(nudge), axis=-1, keepdims=True))
        mean = squares / ops.maximum(ops.sum(together, axis=-1, keepdims=True), 1.0)
        nudge = size * nudge * ops.rsqrt(mean + _TINY)
    return vectors + ops.cast(nudge, vectors.dtype)


def _load_backbone(checkpoint: Checkpoint) -> Any:
    import keras_hub  # slow to import, and only a new training needs it

    try:
        folder = str(checkpoint.folder.absolute())
        return keras_hub.models.Backbone.from_preset(folder, dtype="float32")
    except Exception as error:  # KerasHub passes on whatever its readers raise
        raise SsclsError(
            f"KerasHub cannot load {checkpoint.name} ({first_line(error)}).\n"
            "Fetch it again, or save it as a whole BertModel or a DistilBertForMaskedLM."
        ) from error
