"""The settings and their checks. `configs/default.yaml` gives each one's meaning and default."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
import yaml
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from keras_sscls.core.errors import SsclsError


def listed(value: object) -> object:
    if isinstance(value, tuple):
        return list(value)
    return [value] if isinstance(value, str | int) else value


def _named_by_text(value: object) -> object:
    return {str(key): each for key, each in value.items()} if isinstance(value, Mapping) else value


Names = Annotated[list[str], BeforeValidator(listed)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
ClassWeight = Annotated[
    Literal["balanced"] | dict[str, PositiveFloat] | None, BeforeValidator(_named_by_text)
]

# The settings that name a file or folder, and those that only say how to read the data.
PLACES = ("data", "dev", "test", "encoder", "vectors", "init", "headings")
OUTPUTS = ("report", "tensorboard")  # these change what is written, and not the model
READING = (
    "format",
    "encoding",
    "sheet",
    "text_column",
    "label_column",
    "id_column",
    "several_labels",
    "headings",
)
# The settings that only some models read, and those that only one kind of encoder does.
_OF_MEMORY = {"windows", "filters", "batch_norm", "units", "init_range"}
OF_MODEL = {
    "darlm": _OF_MEMORY
    | {"beta_a", "beta_b", "entropy_weight", "discriminator_weight", "detach", "connected"},
    "arlm": _OF_MEMORY | {"hops", "hop_pooling"},
    "pooled": {"pooling", "init_range"},
    "sdla": {"pooling", "units", "local_attention", "window_form", "project_values"}
    | {"attention_weight", "span_weight", "sentence_norm", "sentence_places", "shortcut"},
}
_OF_WORDS = {
    *("vectors", "vocabulary_size", "min_texts", "embedding_size", "lowercase"),
    *("positions", "pair_buckets", "teacher_copies"),
}
_OF_FINE_TUNING = {"freeze_tables", "freeze_blocks", "adversarial"}
_OF_LENGTH = {"min_steps", "min_epochs", "max_epochs"}


class Config(pydantic.BaseModel):
    """Every setting of a run, checked.

    The fields with no default here are those of format version 1, and every run states them.
    A later field's default is what the code did before it, which older runs then keep.
    """

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    data: Names
    dev: str | None
    test: str | None
    dev_fraction: Annotated[float, Field(gt=0, lt=1)]
    format: str | None
    encoding: str | None
    sheet: str | None
    text_column: Names
    label_column: str | None
    id_column: str | None
    several_labels: Literal["first", "join", "skip"] | None
    headings: str | None

    encoder: str
    vectors: str | None
    freeze: bool
    freeze_tables: bool
    freeze_blocks: Fraction
    encoder_depth: Annotated[float, Field(gt=0, le=1)]
    max_tokens: Annotated[int, Field(ge=3, le=4096)]
    encoder_dropout: Fraction
    token_dropout: Fraction
    vocabulary_size: PositiveInt
    min_texts: PositiveInt = 1
    embedding_size: PositiveInt
    lowercase: bool
    positions: bool
    pair_buckets: NonNegativeInt
    teacher_copies: NonNegativeInt

    model: Literal["darlm", "arlm", "pooled", "sdla"] | None
    windows: Annotated[list[PositiveInt], BeforeValidator(listed), Field(min_length=1)]
    filters: PositiveInt
    batch_norm: bool
    units: PositiveInt
    dropout: Fraction
    init_range: PositiveFloat | None
    beta_a: PositiveFloat
    beta_b: PositiveFloat
    entropy_weight: float
    discriminator_weight: NonNegativeFloat
    detach: bool
    connected: bool
    hops: PositiveInt
    hop_pooling: Literal["last", "avg"]
    pooling: Literal["cls", "mean"]
    local_attention: bool
    window_form: Literal["log", "product"]
    project_values: bool
    attention_weight: NonNegativeFloat
    span_weight: NonNegativeFloat
    sentence_norm: bool
    sentence_places: bool
    shortcut: bool
    document_window: Annotated[int, Field(ge=2, le=512)]

    init: str | None
    class_weight: ClassWeight
    epochs: PositiveInt | None
    min_steps: PositiveInt
    min_epochs: PositiveInt
    max_epochs: PositiveInt
    stop_on: Literal["accuracy", "macro_f1"]
    patience: PositiveInt | None
    dev_margin: Fraction
    batch_size: PositiveInt
    batch_tokens: PositiveInt | None
    optimizer: Literal["adamw", "rmsprop"]
    learning_rate: PositiveFloat
    encoder_learning_rate: PositiveFloat | None
    schedule: Literal["linear", "constant"]
    warmup: Fraction
    epoch_decay: Annotated[float, Field(gt=0, le=1)]
    weight_decay: NonNegativeFloat
    adversarial: NonNegativeFloat
    clip_norm: PositiveFloat | None
    report: bool
    tensorboard: bool
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    precision: Literal["auto", "float32", "bfloat16"]

    @property
    def idle(self) -> set[str]:
        """The settings that its model and its encoder do not read."""
        assert self.model
        idle = set().union(*OF_MODEL.values()) - OF_MODEL[self.model]
        idle |= {"encoder_depth"} if self.encoder == "words" else _OF_WORDS
        idle |= set() if self.tunes_transformer else _OF_FINE_TUNING
        idle |= _OF_LENGTH if self.epochs else set()
        return idle | {"batch_tokens" if self.model == "sdla" else "document_window"}

    @property
    def run_name(self) -> str:
        """`MODEL-DATA`."""
        stem = Path(self.data[0].removesuffix(".gz")).stem if self.data else "data"
        return f"{self.model}-" + (re.sub(r"[^\w.-]+", "-", stem).strip("-") or "data")

    @property
    def reading(self) -> dict[str, Any]:
        """The settings that say how its files are read."""
        return {key: getattr(self, key) for key in READING}

    @property
    def tunes_transformer(self) -> bool:
        return self.encoder != "words" and not self.freeze

    @property
    def has_teacher(self) -> bool:
        """Whether it asks for one. The data may still be too large."""
        return self.encoder == "words" and self.model != "sdla" and self.teacher_copies > 0

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(), sort_keys=False, allow_unicode=True)


def checked(settings: Mapping[str, Any]) -> Config:
    """`settings` must be complete."""
    try:
        config = Config(**settings)
    except pydantic.ValidationError as error:
        raise _bad_value(error, settings) from error
    _check_together(config)
    return config


def check_max_tokens(config: Config, most: int, name: object) -> None:
    """`name` is what the message calls the encoder that has `most` positions."""
    if config.max_tokens > most:
        raise SsclsError(f"{name} reads at most {most} tokens. Pass --max-tokens {most} or less.")


def _bad_value(error: pydantic.ValidationError, settings: Mapping[str, Any]) -> SsclsError:
    fault = error.errors()[0]
    key = str(fault["loc"][0])
    if fault["type"] == "missing":
        return SsclsError(f"the setting {key} is missing.")
    advice = f"{fault['msg']}." + (" Write a list as [1,2]." if len(fault["loc"]) > 1 else "")
    if key == "class_weight":
        advice = "write null, balanced, or weights above 0 as {bug: 3, praise: 0.5}."
    return SsclsError(f"setting {key}={settings.get(key)!r}: {advice}")


def _check_together(config: Config) -> None:
    if config.min_epochs > config.max_epochs:
        raise SsclsError(
            f"min_epochs ({config.min_epochs}) is above max_epochs ({config.max_epochs}). "
            "Set both, or give --epochs N alone."
        )
    if config.vectors and config.encoder != "words":
        raise SsclsError(f"--vectors starts the `words` encoder. Drop --encoder {config.encoder}.")
    if config.encoder == "words" and config.freeze and not (config.vectors or config.init):
        raise SsclsError("--freeze would keep a random table. Add --vectors, or drop --freeze.")
    if config.encoder == "words" and config.pooling == "cls":
        raise SsclsError("the `words` encoder has no [CLS] token. Use --set pooling=mean.")
