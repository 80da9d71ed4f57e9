"""The parts that a run's settings name, and the checks of those settings."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, Self

import pydantic
from pydantic.fields import FieldInfo

from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.core.kinds import Kind
from keras_sscls.core.settings import Architecture, Config, Unless
from keras_sscls.registry.encoders import ENCODERS, EncoderKind, encoder_kind
from keras_sscls.registry.models import MODELS, ModelKind, default_model
from keras_sscls.registry.tasks import TASKS
from keras_sscls.registry.tokenizers import TOKENIZERS, TokenizerKind
from keras_sscls.tasks.task import Task


class Parts(NamedTuple):
    """What a run is made of. Its engine is chosen when it is loaded."""

    task: Task
    tokenizer: TokenizerKind
    encoder: EncoderKind
    model: ModelKind

    @classmethod
    def of(cls, settings: Config | Mapping[str, Any]) -> Self:
        named = dict(settings)
        model = MODELS[str(named.get("model") or default_model(in_context=False))]
        encoder = encoder_kind(named.get("encoder"))
        task = _task_of(model, multi_label=named.get("several_labels") == "all")
        return cls(task, TOKENIZERS[encoder.tokenizer], encoder, model)

    @property
    def fields(self) -> dict[str, FieldInfo]:
        """The settings of every run, and those of these parts."""
        return Config.model_fields | _fields_of(*self)

    def probes(self, settings: Config | Mapping[str, Any]) -> bool:
        """Whether the model starts from a linear probe."""
        return "probe" in self.model.settings.model_fields and bool(dict(settings)["probe"])

    @property
    def can_distil(self) -> bool:
        return bool(self.encoder.teacher_recipe) and not self.task.in_context


def in_effect(config: Config) -> set[str]:
    """The settings that its run reads."""
    return {
        key
        for key, field in Parts.of(config).fields.items()
        if not any(isinstance(m, Unless) and getattr(config, m.setting) for m in field.metadata)
    }


def other_architecture(old: Config, new: Config) -> list[str]:
    """The settings in which two runs of the same parts have other layers."""
    return [
        key
        for key, field in Parts.of(old).fields.items()
        for mark in field.metadata
        if isinstance(mark, Architecture)
        and mark.key(getattr(old, key)) != mark.key(getattr(new, key))
    ]


def setting_names() -> list[str]:
    return list(Config.model_fields | _fields_of(*_all_kinds()))


def check_keys(settings: Mapping[Any, Any], where: str = "") -> None:
    Parts.of(settings)  # first, as a model that is not registered has unknown settings too
    known = setting_names()
    for key in (key for key in settings if key not in known):
        hint = suggestion(str(key), known) or (
            " configs/default.yaml lists ours, and --code FILE.py brings those of your own class."
        )
        raise SsclsError(f"{where}unknown setting {key!r}.{hint}")


def checked(settings: Mapping[str, Any]) -> Config:
    """`settings` must be complete."""
    check_keys(settings)
    parts = Parts.of(settings)
    cls = _config_class(parts)
    try:
        config = cls(**{key: value for key, value in settings.items() if key in cls.model_fields})
    except pydantic.ValidationError as error:
        raise _bad_value(error, settings) from error
    _check_together(config, parts)
    return config


def check_max_tokens(config: Config, most: object, name: object) -> None:
    """`name` is what the message calls the encoder that has `most` positions, if it states any."""
    if isinstance(most, int) and (config.max_tokens or 0) > most:
        raise SsclsError(
            f"{name} reads at most {most} tokens at once. Pass --max-tokens {most} or less, "
            "or leave it out to have a longer text read in windows."
        )


def _task_of(model: ModelKind, multi_label: bool) -> Task:
    for task in map(TASKS.__getitem__, model.tasks):
        if task.multi_label == multi_label:
            return task
    raise SsclsError(
        f"{model.name} takes one label a sentence: for multi-label data use --model darlm, "
        "or pass --several-labels first, skip or join."
    )


def _all_kinds() -> list[Kind]:
    return [*TASKS.values(), *TOKENIZERS.values(), *ENCODERS.values(), *MODELS.values()]


def _fields_of(*kinds: Kind) -> dict[str, FieldInfo]:
    return {key: field for kind in kinds for key, field in kind.settings.model_fields.items()}


class _Checked(Config):
    """The base of the classes that are made for each set of parts, which no name leads to."""

    def __reduce__(self) -> tuple[Any, ...]:
        return checked, (self.model_dump(),)


@cache
def _config_class(parts: Parts) -> type[Config]:
    """A run states the settings of every built-in kind, and those of a user's only if it has it."""
    others = _fields_of(parts.task, parts.tokenizer, parts.encoder)
    if shared := sorted(others.keys() & parts.model.settings.model_fields.keys()):
        raise SsclsError(
            f"{shared[0]!r} is a setting both of the model {parts.model.name} and of the encoder "
            f"{parts.encoder.name} or the task. Rename that argument of your class."
        )
    built_in = (kind for kind in _all_kinds() if not kind.is_custom)
    fields: Any = {key: (f.annotation, f) for key, f in _fields_of(*built_in, *parts).items()}
    return pydantic.create_model("Config", __base__=_Checked, **fields)


def _bad_value(error: pydantic.ValidationError, settings: Mapping[str, Any]) -> SsclsError:
    fault = error.errors()[0]
    key = str(fault["loc"][0])
    if fault["type"] == "missing":
        return SsclsError(f"the setting {key} is missing.")
    advice = f"{fault['msg']}." + (" Write a list as [1,2]." if len(fault["loc"]) > 1 else "")
    if key == "class_weight":
        advice = "write null, balanced, or weights above 0 as {bug: 3, praise: 0.5}."
    return SsclsError(f"setting {key}={settings.get(key)!r}: {advice}")


def _check_together(config: Config, parts: Parts) -> None:
    if config.min_epochs > config.max_epochs:
        raise SsclsError(
            f"min_epochs ({config.min_epochs}) is above max_epochs ({config.max_epochs}). "
            "Set both, or give --epochs N alone."
        )
    takes_vectors = "vectors" in parts.fields
    if config.vectors and not takes_vectors:
        raise SsclsError(f"--vectors starts the `words` encoder. Drop --encoder {config.encoder}.")
    if config.teacher and not parts.encoder.is_student:
        raise SsclsError(f"{config.encoder} has no use for a teacher. Use `sscls distill`.")
    if parts.encoder.is_student and not (config.teacher or config.init):
        raise SsclsError(f"{config.encoder} is the encoder of a student. Use `sscls distill RUN`.")
    if parts.encoder.pretrained:
        return
    if config.freeze and not (config.vectors or config.init):
        way_out = "Add --vectors" if takes_vectors else "Register it with pretrained=True"
        raise SsclsError(f"--freeze would keep random weights. {way_out}, or drop --freeze.")
    if config.pooling == "cls":
        raise SsclsError(f"the encoder {config.encoder} has no [CLS]. Use --set pooling=mean.")
