"""How a user's class becomes a kind of model or encoder. `docs/guides/extending.md` shows it."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any, TypeVar

import keras
import pydantic

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.kinds import K, Registry
from keras_sscls.core.settings import Architecture, Config
from keras_sscls.encoders import Encoder
from keras_sscls.models import SDLA, SentenceModel
from keras_sscls.models.factory import is_plain, own_parameters
from keras_sscls.pretrained.checkpoint import ALIASES
from keras_sscls.registry.encoders import ENCODERS, EncoderKind
from keras_sscls.registry.models import MODELS, ModelKind
from keras_sscls.runs.config import check_keys

Class = TypeVar("Class", bound=type)

# Other names that a training reads whatever its parts are.
_RESERVED = {"vectors", "out", "config", "resume", "overwrite", "quiet", "callbacks", "kind"}


def register_model(
    name: str, *, attends: bool | None = None, defaults: Mapping[str, Any] | None = None
) -> Callable[[Class], Class]:
    """A class decorator, after which `model=name` trains that class.

    It extends one of `sscls.models`, and is called as `cls(encoder, num_labels, **settings)`.
    Its own arguments are settings, beside those of the model that it extends.

    Args:
        name: Its value of the setting `model`.
        attends: Whether it has an output `attention` [B, rows, T]. By default, as its base has.
        defaults: Its own defaults of other settings, such as `learning_rate`.
    """

    def register(cls: Class) -> Class:
        kind = _derive(MODELS, ModelKind(name, cls), (SentenceModel, SDLA), defaults)
        if "probe" in kind.settings.model_fields and _has_own_head(cls):
            kind = replace(kind, defaults={"probe": False, **kind.defaults})
        MODELS[name] = kind if attends is None else replace(kind, attends=attends)
        return cls

    _check_name(MODELS, name)
    return register


def register_encoder(
    name: str,
    *,
    checkpoint: str | None = None,
    pretrained: bool = False,
    defaults: Mapping[str, Any] | None = None,
) -> Callable[[Class], Class]:
    """A class decorator, after which `encoder=name` trains that class.

    It extends one of `sscls.encoders`. If it takes `vocabulary_size`, it is given that, and as
    `dropout` the setting `encoder_dropout`. Its other arguments are settings.

    Args:
        name: Its value of the setting `encoder`.
        checkpoint: One whose tokenizer it takes, and a `TransformerEncoder` its weights too.
            By default its vocabulary is learned from the training data, as that of `words` is.
        pretrained: Whether it loads pretrained weights itself, as a KerasHub backbone does. It then
            reads the checkpoint's special tokens, takes `freeze`, and has a transformer's rates.
        defaults: Its own defaults of other settings, such as `encoder_learning_rate`.
    """

    def register(cls: Class) -> Class:
        kind = _derive(ENCODERS, EncoderKind(name, cls, recipe="words"), (Encoder,), defaults)
        if checkpoint:
            kind = replace(kind, checkpoint=checkpoint, tokenizer="checkpoint")
        if pretrained:
            kind = replace(kind, pretrained=True, recipe=None, teacher_recipe=None)
        if kind.pretrained and not kind.checkpoint:
            raise SsclsError(f"{name} starts from a checkpoint. Add one, as checkpoint='minilm'.")
        ENCODERS[name] = kind
        return cls

    _check_name(ENCODERS, name)
    return register


def _has_own_head(cls: Any) -> bool:
    """Which need not call the probe of the model that it extends."""
    return issubclass(cls, SentenceModel) and not cls.head.__module__.startswith("keras_sscls.")


def _check_name(registry: Registry[K], name: object) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII)):
        raise SsclsError(
            f"{name!r} is no name. Give one of letters, digits, _ and -, "
            f"as in @sscls.register_{registry.part}('mine')."
        )
    if name in ALIASES or (name in registry and not registry[name].is_custom):
        raise SsclsError(f"the name {name!r} is built in. Choose another.")


def _derive(
    registry: Registry[K], bare: K, bases: tuple[type, ...], defaults: Mapping[str, Any] | None
) -> K:
    """The kind of `bare`'s class: that of its nearest registered base, with its own settings."""
    cls = bare.load()
    if not (inspect.isclass(cls) and issubclass(cls, bases)):
        names = " or ".join(base.__name__ for base in bases)
        raise SsclsError(f"{bare.name} must be a class that extends {names}.")
    if not inspect.getfullargspec(cls.__init__).varkw:
        raise SsclsError(f"{cls.__name__}.__init__ must take **kwargs, and pass them to its base.")
    registered = {
        kind.load(): kind for kind in reversed(registry.values()) if kind.name != bare.name
    }
    base = next((registered[each] for each in cls.__mro__ if each in registered), bare)
    own = own_parameters(cls)
    if taken := sorted(own.keys() & {*Config.model_fields, *_RESERVED}):
        raise SsclsError(f"every run has a {taken[0]!r}. Rename that argument of {cls.__name__}.")
    check_keys({key: value for key, value in (defaults or {}).items() if key not in own})
    fields: Any = {
        name: _field(cls, each)
        for name, each in own.items()
        if name not in base.settings.model_fields
    }
    stated = {name: each.default for name, each in own.items() if each.default is not each.empty}
    if keras.saving.get_registered_name(cls) == cls.__name__:  # so that `.keras` files load
        keras.saving.register_keras_serializable(f"sscls_{registry.part}", bare.name)(cls)
    return replace(
        base,
        name=bare.name,
        source=cls,
        settings=pydantic.create_model(
            cls.__name__, __base__=base.settings, __module__=cls.__module__, **fields
        ),
        defaults={**base.defaults, **stated, **(defaults or {})},
        is_custom=True,
    )


def _field(cls: type, parameter: inspect.Parameter) -> tuple[Any, Any]:
    """Its type is its annotation, or else its default's.

    A warm start may change only a model's floats, such as a loss's weight.
    """
    annotation = parameter.annotation
    default = ... if parameter.default is parameter.empty else parameter.default
    if annotation is parameter.empty:
        annotation = Any if default in (None, ...) else type(default)
    is_float = annotation in (float, "float") or isinstance(default, float)
    annotation = Annotated[annotation, pydantic.AfterValidator(_plain)]
    if issubclass(cls, Encoder) or not is_float:
        annotation = Annotated[annotation, Architecture()]
    return annotation, default


def _plain(value: object) -> object:
    if not is_plain(value):
        raise ValueError("a run holds only a number, string, boolean, null or a list of those")
    return value
