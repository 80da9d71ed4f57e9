"""The models. A class in `models/` takes its settings as keyword arguments."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from keras_sscls.core.kinds import Kind, Registry
from keras_sscls.core.settings import Architecture, Config, Fraction, Settings, listed

_Size = Annotated[PositiveInt, Architecture()]
_Switch = Annotated[bool, Architecture()]
_Pooling = Annotated[Literal["cls", "mean"], Architecture()]


@dataclass(frozen=True, eq=False)
class ModelKind(Kind):
    """A model: from token vectors to scores.

    Attributes:
        tasks: The names of those that it can learn, from the usual one.
        attends: Whether it has an output `attention`, or the setting that says so.
        has_subnets: Whether it chooses between two subnets, whose stability is measured.
    """

    tasks: tuple[str, ...] = ("single-label", "multi-label")
    attends: bool | str = False
    has_subnets: bool = False

    def attends_under(self, config: Config) -> bool:
        return bool(
            getattr(config, self.attends) if isinstance(self.attends, str) else self.attends
        )

    def has_pico(self, config: Config) -> bool:
        return "pico" in self.settings.model_fields and bool(config.pico)


class _MemorySettings(Settings):
    windows: Annotated[
        list[PositiveInt], BeforeValidator(listed), Field(min_length=1), Architecture()
    ]
    filters: _Size
    batch_norm: _Switch
    units: _Size
    dropout: Fraction
    init_range: PositiveFloat | None
    probe: _Switch = False


class DARLMSettings(_MemorySettings):
    beta_a: PositiveFloat
    beta_b: PositiveFloat
    entropy_weight: float
    discriminator_weight: NonNegativeFloat
    detach: bool
    connected: _Switch


class ARLMSettings(_MemorySettings):
    hops: _Size
    hop_pooling: Annotated[Literal["last", "avg"], Architecture()]


class PooledSettings(Settings):
    pooling: _Pooling
    heads: Annotated[NonNegativeInt, Architecture()] = 0
    dropout: Fraction
    init_range: PositiveFloat | None
    probe: _Switch = False


class SDLASettings(Settings):
    pooling: _Pooling
    units: _Size
    dropout: Fraction
    local_attention: _Switch
    window_form: Annotated[Literal["log", "product"], Architecture()]
    project_values: _Switch
    attention_weight: NonNegativeFloat
    span_weight: Annotated[NonNegativeFloat, Architecture(bool)]  # at 0 there is no span head
    sentence_norm: _Switch
    sentence_places: _Switch
    pico: bool = False
    shortcut: _Switch  # last, and with no default, so that a `config.yaml` that is cut shows


MODELS = Registry(
    "model",
    ModelKind("darlm", "keras_sscls.models:DARLM", DARLMSettings, attends=True, has_subnets=True),
    ModelKind("arlm", "keras_sscls.models:ARLM", ARLMSettings, attends=True),
    ModelKind("pooled", "keras_sscls.models:Pooled", PooledSettings, attends="heads"),
    ModelKind(
        "sdla",
        "keras_sscls.models:SDLA",
        SDLASettings,
        recipe="sdla",
        tasks=("sequential",),
        attends="local_attention",
    ),
)


def default_model(in_context: bool) -> str:
    """For data of documents, or of lone sentences."""
    return "sdla" if in_context else "darlm"
