"""What the shell offers for a value. Click itself completes commands, flags and choices."""

import glob
import os
from collections.abc import Callable, Iterable
from typing import Any

from click.shell_completion import CompletionItem

Completer = Callable[[Any, Any, str], list[CompletionItem]]


def paths(ctx: Any, param: Any, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def _one_of(names: Callable[[], Iterable[str]], or_path: bool = True) -> Completer:
    def complete(ctx: Any, param: Any, typed: str) -> list[CompletionItem]:
        found = [name for name in names() if name.startswith(typed)]
        if or_path and not found:
            return paths(ctx, param, typed)
        if or_path:  # a shell lists either our names or its own files, so list those here
            files = sorted(glob.glob(f"{glob.escape(typed)}*"))
            found += [file + os.sep * os.path.isdir(file) for file in files]
        return [CompletionItem(name) for name in found]

    return complete


def _datasets() -> Iterable[str]:
    from keras_sscls.data.datasets import CATALOGUE

    return CATALOGUE


def _recipes() -> Iterable[str]:
    from keras_sscls.runs.recipes import recipe_names

    return recipe_names()


def _settings() -> Iterable[str]:
    from keras_sscls.runs.config import setting_names

    return setting_names()


def _checkpoints() -> Iterable[str]:
    from keras_sscls.pretrained.checkpoint import ALIASES

    return ALIASES


def _encoders() -> Iterable[str]:
    from keras_sscls.registry.encoders import encoder_names

    return [*_checkpoints(), *encoder_names()]


def _experiments() -> Iterable[str]:
    from keras_sscls.experiments import experiment

    return [*experiment.names(), "all"]


def _formats() -> Iterable[str]:
    from keras_sscls.data.readers import READERS

    return READERS


data = _one_of(_datasets)
recipes = _one_of(_recipes)
vectors = _one_of(_checkpoints)
encoders = _one_of(_encoders)
experiments = _one_of(_experiments)
settings = _one_of(_settings, or_path=False)
formats = _one_of(_formats, or_path=False)
