from typing import Any

import keras
from keras import ops

from keras_sscls.layers.masking import Tensor


class Encoder(keras.layers.Layer):
    """What a model expects of its encoder.

    Call arguments:
        token_ids: [B, T], padded on the right.
        padding_mask: Which tokens are real [B, T].

    Returns:
        Token vectors [B, T, width].

    Attributes:
        packs: Whether `call` also takes `packing`, as `TransformerEncoder` does.
        frame_ids: The ids of the tokens around each text, such as [CLS] and [SEP].
    """

    packs = False
    frame_ids: tuple[int, ...] = ()

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width = width

    def word_mask(self, token_ids: Tensor, padding_mask: Tensor) -> Tensor:
        """The tokens that stand for text. Attention falls on these alone."""
        mask = ops.cast(padding_mask, "bool")
        for frame_id in self.frame_ids:
            mask = ops.logical_and(mask, ops.not_equal(token_ids, frame_id))
        return mask

    def compute_output_spec(self, token_ids: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return keras.KerasTensor((*token_ids.shape, self.width), self.compute_dtype)
