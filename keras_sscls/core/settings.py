"""The settings of every run. `configs/default.yaml` gives each one's meaning and default.

Those of a model, an encoder, a tokenizer or a task are registered with it, in `registry/`.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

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

from keras_sscls.core import limits

WINDOW_SIZES = (64, 128, 256)  # of which the data chooses `max_tokens`


def listed(value: object) -> object:
    if isinstance(value, tuple):
        return list(value)
    return [value] if isinstance(value, str | int) else value


def _named_by_text(value: object) -> object:
    return {str(key): each for key, each in value.items()} if isinstance(value, Mapping) else value


Names = Annotated[list[str], BeforeValidator(listed)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
CleanUp = Literal["html", "quotes"]
SeveralLabels = Literal["all", "first", "join", "keep", "skip"]
ClassWeight = Annotated[
    Literal["balanced"] | dict[str, PositiveFloat] | None, BeforeValidator(_named_by_text)
]

# The settings that name a file or folder, and those that only say how to read the data.
PLACES = ("data", "dev", "test", "encoder", "vectors", "init", "headings", "teacher", "unlabelled")
# These change what is written, and not the model.
OUTPUTS = ("report", "baselines", "folds", "tensorboard")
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


@dataclass(frozen=True)
class Architecture:
    """Marks a setting that shapes the layers, so that a warm start may not change its `key`."""

    key: Callable[[Any], object] = lambda value: value


@dataclass(frozen=True)
class Unless:
    """Marks a setting that has no effect once another `setting` is on."""

    setting: str


class Settings(pydantic.BaseModel):
    """Some settings, checked.

    The fields with no default here are those of format version 1, and every run states them.
    A later field's default is what the code did before it, which older runs then keep.
    """

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Config(Settings):
    """The settings of a run. `runs.config.checked` adds those of its parts, as flat keys."""

    data: Names
    dev: str | None
    test: str | None
    dev_fraction: Fraction
    refit_rows: NonNegativeInt = 0
    format: str | None
    encoding: str | None
    sheet: str | None
    text_column: Names
    label_column: str | list[str] | None
    id_column: str | None
    several_labels: SeveralLabels | None
    headings: str | None

    model: str | None
    encoder: str
    freeze: bool
    clean_up: Annotated[list[CleanUp] | None, BeforeValidator(listed)] = None
    max_tokens: Annotated[int, Field(ge=3, le=4096)] | None
    token_limit: Annotated[int, Field(ge=3, le=limits.TEXT_TOKENS)] | None = None
    encoder_dropout: Fraction
    token_dropout: Fraction

    init: str | None
    class_weight: ClassWeight
    epochs: PositiveInt | None
    min_steps: Annotated[PositiveInt, Unless("epochs")]
    min_epochs: Annotated[PositiveInt, Unless("epochs")]
    max_epochs: Annotated[PositiveInt, Unless("epochs")]
    ample_rows: Annotated[PositiveInt | None, Unless("epochs")] = None
    stop_on: Literal["accuracy", "macro_f1", "micro_f1"]
    patience: PositiveInt | None
    dev_margin: Fraction
    batch_size: PositiveInt
    optimizer: Literal["adamw", "rmsprop"]
    learning_rate: PositiveFloat
    encoder_learning_rate: PositiveFloat | None
    schedule: Literal["linear", "constant"]
    warmup: Fraction
    epoch_decay: Annotated[float, Field(gt=0, le=1)]
    weight_decay: NonNegativeFloat
    clip_norm: PositiveFloat | None
    report: bool
    baselines: bool = False
    folds: Annotated[int, Field(ge=2)] | None = None
    tensorboard: bool
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    precision: Literal["auto", "float32", "bfloat16"]

    if TYPE_CHECKING:

        def __getattr__(self, setting_of_a_part: str) -> Any: ...

    @property
    def run_name(self) -> str:
        """`MODEL-DATA`."""
        stem = Path(self.data[0].removesuffix(".gz")).stem if self.data else "data"
        return f"{self.model}-" + (re.sub(r"[^\w.-]+", "-", stem).strip("-") or "data")

    @property
    def window_tokens(self) -> int:
        """The most that the encoder reads at once. Until the data is read, its upper bound."""
        return self.max_tokens or WINDOW_SIZES[-1]

    @property
    def text_tokens(self) -> int:
        """Where a text is cut."""
        return self.token_limit or self.max_tokens or limits.TEXT_TOKENS

    @property
    def reading(self) -> dict[str, Any]:
        """The settings that say how its files are read."""
        return {key: getattr(self, key) for key in READING}

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(), sort_keys=False, allow_unicode=True)
