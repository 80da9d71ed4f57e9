"""The encoders. A class in `encoders/` reads its settings in `from_settings`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from keras_sscls.core.kinds import Kind, Registry
from keras_sscls.core.settings import Architecture, Config, Fraction, Names, Settings, Unless


@dataclass(frozen=True, eq=False)
class EncoderKind(Kind):
    """An encoder: from token ids to a vector a token.

    Attributes:
        tokenizer: The name of its tokenizer.
        pretrained: Whether its weights are, and so it reads special tokens around a text.
        takes_weights: Whether it is given its checkpoint's weights, and not only its tokenizer.
        checkpoint: The one whose tokenizer it takes, if the setting `encoder` does not name that.
        teacher_recipe: If a linear teacher can be distilled into it, the defaults for that.
        is_student: Whether its embeddings come from a run, so that only a distillation starts it.
    """

    tokenizer: str = "learned"
    pretrained: bool = False
    takes_weights: bool = False
    checkpoint: str | None = None
    teacher_recipe: str | None = None
    is_student: bool = False

    def checkpoint_under(self, config: Config) -> str | None:
        return self.checkpoint or (config.encoder if self.pretrained else None)


class TransformerSettings(Settings):
    freeze_tables: Annotated[bool, Unless("freeze")]
    freeze_blocks: Annotated[Fraction, Unless("freeze")]
    adversarial: Annotated[NonNegativeFloat, Unless("freeze")]
    encoder_depth: Annotated[float, Field(gt=0, le=1), Architecture()]


class WordsSettings(Settings):
    vectors: str | None
    embedding_size: Annotated[PositiveInt, Architecture()]
    positions: Annotated[bool, Architecture()]
    pair_buckets: Annotated[NonNegativeInt, Architecture()]
    teacher_copies: NonNegativeInt


_TextReading = Literal["format", "encoding", "sheet", "text_column", "id_column"]
TEXT_READING = get_args(_TextReading)


class StudentSettings(Settings):
    teacher: str | None = None
    unlabelled: Names = Field([])
    unlabelled_reading: dict[_TextReading, Any] = Field({})
    teacher_copies: NonNegativeInt
    vocabulary_size: PositiveInt
    min_texts: PositiveInt = 1
    embedding_size: Annotated[PositiveInt, Architecture()]
    channels: Annotated[PositiveInt, Architecture()] = 128


_TRANSFORMER = EncoderKind(
    "transformer",
    "keras_sscls.encoders:TransformerEncoder",
    TransformerSettings,
    tokenizer="checkpoint",
    pretrained=True,
    takes_weights=True,
)
_WORDS = EncoderKind(
    "words", "keras_sscls.encoders:WordsEncoder", WordsSettings, "words", teacher_recipe="taught"
)
_CNN = EncoderKind(
    "cnn",
    "keras_sscls.encoders:ConvolutionalEncoder",
    StudentSettings,
    "cnn",
    tokenizer="checkpoint",
    is_student=True,
)
ENCODERS = Registry("encoder", _TRANSFORMER, _WORDS, _CNN)


def encoder_kind(encoder: object) -> EncoderKind:
    """Of a value of the setting `encoder`. Any that is not registered names a checkpoint."""
    return ENCODERS.get(str(encoder), _TRANSFORMER)


def encoder_names() -> list[str]:
    """The values of that setting that name no checkpoint."""
    return [name for name, kind in ENCODERS.items() if kind is not _TRANSFORMER]


def encoder_in(settings: Mapping[str, Any]) -> str | None:
    """The one that they ask for: by name, or by giving it vectors."""
    return settings.get("encoder", _WORDS.name if settings.get("vectors") else None)
