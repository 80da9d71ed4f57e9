from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import keras
from keras import ops

from keras_sscls.core.errors import SsclsError
from keras_sscls.encoders.block import TransformerBlock
from keras_sscls.encoders.encoder import Encoder
from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.masking import Shape, Tensor
from keras_sscls.layers.packing import PackedRows
from keras_sscls.layers.relative_position_bias import RelativePositionBias
from keras_sscls.tokenizers.vocabulary import Vocabulary

if TYPE_CHECKING:
    from keras_sscls.core.settings import Config
    from keras_sscls.pretrained.checkpoint import Checkpoint

_MASKED = -1e4  # added to an attention score; float16 can hold it
_TINY = 1e-30


@keras.saving.register_keras_serializable(package="keras_sscls")
class TransformerEncoder(Encoder):
    """The encoder of BERT, DistilBERT, RoBERTa, XLM-R and MPNet, which can read packed rows.

    Args:
        vocabulary_size: The number of pieces.
        width: The size of a token's vector.
        num_layers: The number of blocks.
        num_heads: The attention heads in a block.
        intermediate_size: The size of a block's feed-forward layer.
        max_positions: The most tokens in a sentence, or in a window of one.
        approximate_gelu: Whether GELU is the tanh form, and not the exact one.
        frame_ids: The ids of the special tokens, [CLS] and [SEP].
        dropout: The dropout rate. A frozen encoder uses none.
        norm_epsilon: That of the layer normalizations.
        relative_positions: Whether the attention has MPNet's bias for each distance.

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
    _perturbation: Callable[[Tensor, Tensor], Tensor] | None = None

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
        relative_positions: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(width, frame_ids, **kwargs)
        self.max_positions = max_positions

        dtype = self.dtype_policy
        # In float32, or each step would cast a whole table to read a few of its rows.
        self.tokens, self.positions = (
            keras.layers.Embedding(rows, width, dtype="float32", name=name)
            for name, rows in (("tokens", vocabulary_size), ("positions", max_positions))
        )
        self.normalization = keras.layers.LayerNormalization(
            epsilon=norm_epsilon, dtype=dtype, name="normalization"
        )
        self.relative_bias = None
        if relative_positions:
            self.relative_bias = RelativePositionBias(num_heads, dtype="float32", name="distances")
        self.vector_dropout = HashedDropout(dropout, dtype=dtype, name="dropout")
        settings = num_heads, intermediate_size, approximate_gelu, dropout, norm_epsilon
        self.blocks = [
            TransformerBlock(*settings, dtype=dtype, name=f"block_{index}")
            for index in range(num_layers)
        ]

    @classmethod
    def from_checkpoint(
        cls, checkpoint: "str | Path | Checkpoint", depth: float = 1.0, **kwargs: Any
    ) -> Self:
        """Load an alias, `hf://OWNER/NAME` or a folder. `kwargs` go to the constructor.

        `depth` is the share of its blocks to keep, from the bottom, and at least one.
        """
        from keras_sscls.pretrained.checkpoint import Checkpoint  # the layer alone needs only Keras

        if not 0 < depth <= 1:
            raise ValueError(f"`depth` must be above 0 and at most 1. Received: {depth!r}")
        if not isinstance(checkpoint, Checkpoint):
            checkpoint = Checkpoint(str(checkpoint))
        shape, blocks = checkpoint.with_weights().architecture, checkpoint.blocks_at(depth)
        encoder = cls(
            shape.vocabulary_size,
            shape.width,
            blocks,
            shape.num_heads,
            shape.intermediate_size,
            shape.max_positions,
            approximate_gelu=shape.approximate_gelu,
            norm_epsilon=shape.layer_norm_eps,
            frame_ids=list(checkpoint.vocabulary.special_ids),
            relative_positions=bool(shape.family.relative_bias),
            **kwargs,
        )
        encoder.tokens.embeddings_initializer = keras.initializers.Zeros()  # random needs 3 copies
        encoder.build((None, None))
        encoder._load(checkpoint)
        return encoder

    @classmethod
    def from_settings(
        cls, config: "Config", vocabulary: Vocabulary, pretrained: "Checkpoint", **kwargs: Any
    ) -> Self:
        depth, dropout = config.encoder_depth, config.encoder_dropout
        return cls.from_checkpoint(pretrained, depth, dropout=dropout, **kwargs)

    def freeze(self, config: "Config") -> None:
        """Also the embeddings, and a share of the blocks from the bottom, but never the last."""
        super().freeze(config)
        count = min(round(config.freeze_blocks * len(self.blocks)), len(self.blocks) - 1)
        embeddings = [self.tokens, self.positions, self.normalization, self.relative_bias]
        for layer in filter(None, [*self.blocks[:count], *embeddings * config.freeze_tables]):
            layer.trainable = False

    @property
    def frozen_weights(self) -> list[Any]:
        return self.non_trainable_weights

    @property
    def int8_kernels(self) -> list[Any]:
        return [weight for block in self.blocks for weight in block.weights if weight.ndim == 2]

    @contextmanager
    def perturbed(self, delta: Tensor, size: float | None = None) -> Iterator[None]:
        """Within, a call adds `delta` [its tokens or packed slots, width] to the blocks' input.

        With a `size`, each sentence's part of it is first scaled to that root mean square.
        """
        self._perturbation = partial(_perturb, delta, size)
        try:
            yield
        finally:
            self._perturbation = None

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
            positions = ops.minimum(ops.arange(ops.shape(token_ids)[1]), self.max_positions - 1)
            visible = ops.expand_dims(ops.cast(padding_mask, "bool"), 1)
            return self._encode(token_ids, positions, visible, training)

        rows = PackedRows(packing, ops.shape(token_ids))
        opens = rows.positions
        if self.token_windows and not self.special_ids:
            opens = opens % self.token_windows.size
        windows = ops.cumsum(ops.cast(ops.equal(opens, 0), "int32"), axis=1)
        visible = ops.equal(ops.expand_dims(windows, 1), ops.expand_dims(windows, 2))
        positions = ops.sum(ops.tril(ops.cast(visible, "int32"), -1), axis=-1)
        vectors = self._encode(rows.pack(token_ids), positions, visible, training)
        return rows.unpack(vectors) if unpack else vectors

    def _load(self, checkpoint: "Checkpoint") -> None:
        for block, name, arrays in checkpoint.layers(len(self.blocks)):
            layer = getattr(self if block is None else self.blocks[block], name)
            if [array.shape for array in arrays] != [tuple(each.shape) for each in layer.weights]:
                raise SsclsError(
                    f"the weights of {checkpoint.name} do not fit its config.json: those for "
                    f"{name} are {arrays[0].shape}. Fetch the checkpoint again."
                )
            layer.set_weights(arrays)

    def _encode(
        self, token_ids: Tensor, positions: Tensor, visible: Tensor, training: bool
    ) -> Tensor:
        vectors = self.normalization(self.tokens(token_ids) + self.positions(positions))
        vectors = self.vector_dropout(vectors, training=training)
        if self._perturbation:
            vectors = self._perturbation(vectors, visible)
        bias = ops.expand_dims(ops.where(visible, 0.0, _MASKED), 1)
        if self.relative_bias:
            bias = bias + self.relative_bias(token_ids)
        for block in self.blocks:
            vectors = block(vectors, bias, training=training)
        return vectors


def _perturb(delta: Tensor, size: float | None, vectors: Tensor, visible: Tensor) -> Tensor:
    delta = ops.reshape(delta, ops.shape(vectors))
    if size is not None:
        together = ops.cast(visible, delta.dtype)  # the tokens of each token's own sentence
        squares = ops.matmul(together, ops.mean(ops.square(delta), axis=-1, keepdims=True))
        mean = squares / ops.maximum(ops.sum(together, axis=-1, keepdims=True), 1.0)
        delta = size * delta * ops.rsqrt(mean + _TINY)
    return vectors + ops.cast(delta, vectors.dtype)
