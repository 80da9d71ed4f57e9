"""Recipes, and how a user's settings and the defaults are laid over and under them."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.core.plain_yaml import read_assignment, read_yaml
from keras_sscls.core.settings import Config, listed
from keras_sscls.registry.encoders import encoder_in, encoder_kind
from keras_sscls.runs.config import Parts, check_keys, checked
from keras_sscls.runs.run import CONFIG, is_run

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the recipes inside the package; a checkout keeps them beside it.
RECIPES = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def read_recipe(name: str | Path | None) -> dict[str, Any]:
    """Read the settings of a built-in recipe or of a YAML file, if one is named."""
    if not name:
        return {}
    path = RECIPES / f"{name}.yaml" if name in recipe_names() else Path(name)
    if not path.is_file():
        raise SsclsError(
            f"{name} is neither a YAML file nor a recipe.{suggestion(str(name), recipe_names())}\n"
            f"The recipes are {', '.join(recipe_names())}."
        )
    settings = read_yaml(path)
    check_keys(settings, f"{path}: ")
    if path.name == CONFIG and is_run(path.parent):  # a newer setting is as the run opens with it
        return checked(settings).model_dump() | settings
    return settings


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Turn `KEY=VALUE` strings into settings. A value is read as YAML."""
    settings = dict(map(read_assignment, assignments))
    check_keys(settings)
    return settings


def overlay(recipe: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Lay a user's settings over a recipe's, dropping those of the recipe that they outdate."""
    check_keys(given)
    kept = dict(recipe)
    if "data" in given and "data" in kept and _places(given["data"]) != _places(kept["data"]):
        kept.update(dev=None, test=None)
    if "max_tokens" in given:  # which is then where a text is cut
        kept.pop("token_limit", None)
    old, new = kept.get("encoder"), encoder_in(given)
    if old and new and encoder_kind(old).pretrained != encoder_kind(new).pretrained:
        # Rates that suit random embeddings would ruin a pretrained encoder, and the reverse.
        for key in ("encoder", "vectors", "encoder_dropout", "encoder_learning_rate"):
            kept.pop(key, None)
    merged = kept | dict(given)
    return merged | {"encoder": encoder} if (encoder := encoder_in(merged)) else merged


def with_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Lay `settings` over the defaults of their parts."""
    common, model = dict(_built_in("default")), Parts.of(settings).model
    defaults = dict(_built_in(model.recipe))
    parts = Parts.of(common | defaults | dict(model.defaults) | dict(settings))
    defaults |= _built_in(parts.encoder.recipe)
    own = {**model.defaults, **parts.encoder.defaults, **settings}
    if parts.can_distil and not own.get("vectors") and own.get("teacher_copies") != 0:
        defaults |= _built_in(parts.encoder.teacher_recipe)
    common |= _built_in(parts.task.recipe)
    if not parts.probes(common | defaults | own):
        common |= _built_in("no-probe")
    return common | defaults | own


def resolve(settings: Mapping[str, Any]) -> Config:
    return checked(with_defaults(settings))


@cache
def _built_in(name: str | None) -> Mapping[str, Any]:
    return read_yaml(RECIPES / f"{name}.yaml") if name else {}


def _places(names: object) -> list[Path]:
    each = listed(names)
    return [Path(str(name)).resolve() for name in each] if isinstance(each, list) else []
