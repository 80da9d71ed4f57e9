from collections.abc import Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING, Any, Self

import keras
from keras import ops

from keras_sscls.encoders.arguments import given_to, parameters_of
from keras_sscls.layers.masking import Tensor
from keras_sscls.layers.windowed_rows import WindowedRows
from keras_sscls.tokenizers.vocabulary import Vocabulary
from keras_sscls.tokenizers.windows import TokenWindows

if TYPE_CHECKING:
    from keras_sscls.core.settings import Config


class Encoder(keras.layers.Layer):
    """What a model expects of its encoder. A subclass defines `call`, and needs no `get_config`.

    Args:
        width: The size of a token's vector.
        special_ids: The ids of the special tokens around each text, such as [CLS] and [SEP].

    Call arguments:
        token_ids: [B, T], padded on the right.
        padding_mask: Which tokens are real [B, T]. Padding must not change their vectors.

    Returns:
        Token vectors [B, T, width].

    Attributes:
        packs: Whether `call` also takes `packing`, as `TransformerEncoder` does.
        reads_any_length: Whether a long text needs no windows, as its cost is linear.
        token_windows: If set, `call` is given a long text as these, a row for each.
        arguments: Those that it was made with.
    """

    packs = False
    reads_any_length = False
    token_windows: TokenWindows | None = None
    arguments: dict[str, Any]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        encoder = super().__new__(cls, *args, **kwargs)
        vars(encoder)["arguments"] = given_to(cls, args, kwargs)  # past Keras's tracking
        return encoder

    def __init__(self, width: int, special_ids: Sequence[int] = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width, self.special_ids = width, tuple(special_ids)

    def __call__(self, token_ids: Tensor, padding_mask: Tensor, *args: Any, **kwargs: Any) -> Any:
        is_packed = kwargs.get("packing", next(iter(args), None)) is not None
        if not self.token_windows or is_packed or keras.backend.is_keras_tensor(token_ids):
            return super().__call__(token_ids, padding_mask, *args, **kwargs)
        rows = WindowedRows(padding_mask, self.token_windows)
        return rows.join(super().__call__(rows.split(token_ids), rows.mask, *args, **kwargs))

    @classmethod
    def from_settings(
        cls, config: "Config", vocabulary: Vocabulary, pretrained: Any, **kwargs: Any
    ) -> Self:
        """The encoder of a new training. `pretrained` is its `Checkpoint` or `Vectors`, if any."""
        offered: Any = {
            "vocabulary_size": len(vocabulary.pieces),
            "dropout": config.encoder_dropout,
        }
        taken = offered.keys() & parameters_of(cls, is_ours=False)
        if vocabulary.special_ids:
            kwargs["special_ids"] = vocabulary.special_ids
        return cls(**{name: offered[name] for name in taken}, **kwargs)

    def freeze(self, config: "Config") -> None:
        """Freeze the weights that a training with these settings leaves as they are."""
        self.trainable = not config.freeze

    @property
    def frozen_weights(self) -> list[Any]:
        """Some that no training step changes."""
        return [] if self.trainable else self.weights

    @property
    def int8_kernels(self) -> list[Any]:
        """Those that `int8` may round. Each multiplies a matrix with a row a token."""
        return []

    def word_mask(self, token_ids: Tensor, padding_mask: Tensor) -> Tensor:
        """The tokens that stand for text. Attention falls on these alone."""
        mask = ops.cast(padding_mask, "bool")
        for special_id in self.special_ids:
            mask = ops.logical_and(mask, ops.not_equal(token_ids, special_id))
        return mask

    def compute_output_spec(self, token_ids: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """A user's class is run once, since its sublayers may be built only as they are called."""
        if not type(self).__module__.startswith("keras_sscls."):
            ones = ops.ones((2, 8), "int32")
            if (shape := tuple(self.call(ones, ones).shape)) != (2, 8, self.width):
                raise ValueError(
                    f"{type(self).__name__} gives {shape} for token ids of (2, 8). Return a vector "
                    f"for each token, of the width that it states: {self.width}."
                )
        return keras.KerasTensor((*token_ids.shape, self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        windows = {"token_windows": astuple(self.token_windows)} if self.token_windows else {}
        return super().get_config() | self.arguments | windows

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        windows = config.get("token_windows")
        encoder = super().from_config({k: v for k, v in config.items() if k != "token_windows"})
        encoder.token_windows = TokenWindows(*windows) if windows else None
        return encoder
