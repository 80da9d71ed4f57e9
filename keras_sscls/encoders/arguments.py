"""A class's constructor arguments: its `get_config`, and for a user's class its settings."""

import inspect
from collections.abc import Mapping, Sequence
from inspect import Parameter
from typing import Any

_OF_KERAS = {"self", "name", "dtype", "trainable", "autocast", "activity_regularizer"}


def given_to(cls: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Those of one call, with the defaults, less the ones that every Keras layer takes."""
    positional: dict[str, None] = {}
    for base in cls.__mro__:  # `*args` are those of the next base
        spec = inspect.getfullargspec(base.__init__)
        positional |= dict.fromkeys(spec.args[1:])
        if not spec.varargs:
            break
    defaults = {name: p.default for name, p in _named(cls).items() if p.default is not p.empty}
    given = dict(zip(positional, args, strict=False)) | dict(kwargs)
    return {
        name: list(value) if isinstance(value, tuple) else value  # as a saved file gives it back
        for name, value in (defaults | given).items()
        if name not in _OF_KERAS
    }


def parameters_of(cls: type, is_ours: bool) -> dict[str, Parameter]:
    """Those that the classes of this package declare for it, or else those that a user's do."""
    found: dict[str, Parameter] = {}
    for base in reversed(cls.__mro__):
        package = base.__module__.partition(".")[0]
        is_wanted = (package == "keras_sscls") == is_ours and package != "keras"
        if is_wanted and "__init__" in vars(base) and hasattr(base, "get_config"):
            found |= _named(base)
    return found


def _named(cls: Any) -> dict[str, Parameter]:
    return {
        name: each
        for name, each in inspect.signature(cls.__init__).parameters.items()
        if name not in _OF_KERAS and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
