"""A training's settings: the defaults, the dataset's recipe, the user's recipe and their own."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from keras_sscls.core.settings import Config, listed
from keras_sscls.data import datasets
from keras_sscls.runs import recipes
from keras_sscls.runs.config import checked, in_effect

Stated = Mapping[str, Any]


def configure(recipe: Stated, given: Stated) -> Config:
    return checked(_completed(recipe, given))


def consequences(recipe: Stated, given: Stated) -> Iterator[str]:
    """For each setting that brings other defaults with it, a line that names them."""
    whole = _completed(recipe, given)
    counts = in_effect(checked(whole))
    for key, value in {**recipe, **given}.items():
        less = (
            {k: v for k, v in each.items() if (k, v) != (key, value)} for each in (recipe, given)
        )
        without = _completed(*less)
        changed = [k for k in whole if k != key and k in counts and without.get(k) != whole[k]]
        if changed:
            named = assignments({k: whole[k] for k in changed})
            yield f"{assignments({key: value})} also sets {named}"


def assignments(settings: Stated) -> str:
    return ", ".join(f"{key}={_typed(value)}" for key, value in settings.items())


def _completed(recipe: Stated, given: Stated) -> dict[str, Any]:
    asked = recipes.overlay(recipe, given)
    names = listed(asked.get("data"))
    dataset = datasets.find(names[0]) if isinstance(names, list) and names else None
    if dataset and dataset.recipe:
        own = recipes.read_recipe(dataset.recipe)
        asked = own | asked if asked.get("encoder", own["encoder"]) == own["encoder"] else asked
    return recipes.with_defaults(asked)


def _typed(value: object) -> str:
    """As `--set` takes it."""
    return (
        value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
    )
