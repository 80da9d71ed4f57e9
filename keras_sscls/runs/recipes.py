"""Recipes, and how a user's settings and the defaults are laid over and under them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.core.plain_yaml import read_assignment, read_yaml
from keras_sscls.core.settings import Config, checked, listed

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the recipes inside the package; a checkout keeps them beside it.
RECIPES = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def read_recipe(name: str | Path) -> dict[str, Any]:
    """Read the settings of a built-in recipe or of a YAML file."""
    path = RECIPES / f"{name}.yaml" if name in recipe_names() else Path(name)
    if not path.is_file():
        raise SsclsError(
            f"{name} is neither a YAML file nor a recipe.{suggestion(str(name), recipe_names())}\n"
            f"The recipes are {', '.join(recipe_names())}."
        )
    settings = read_yaml(path)
    _check_keys(settings, f"{path}: ")
    return settings


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Turn `KEY=VALUE` strings into settings. A value is read as YAML."""
    settings = dict(map(read_assignment, assignments))
    _check_keys(settings)
    return settings


def overlay(recipe: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Lay a user's settings over a recipe's, dropping those of the recipe that they outdate."""
    _check_keys(given)
    kept = dict(recipe)
    if "data" in given and "data" in kept and _places(given["data"]) != _places(kept["data"]):
        kept.update(dev=None, test=None)
    encoder = given.get("encoder", "words" if given.get("vectors") else None)
    if encoder and "encoder" in kept and (encoder == "words") != (kept["encoder"] == "words"):
        # Rates that suit a random table would ruin a pretrained encoder, and the reverse.
        for key in ("encoder", "vectors", "encoder_dropout", "encoder_learning_rate"):
            kept.pop(key, None)
    merged = kept | dict(given)
    if merged.get("vectors"):
        merged.setdefault("encoder", "words")
    return merged


def resolve(settings: Mapping[str, Any]) -> Config:
    """Complete `settings` with the defaults of their model and encoder, and check the whole."""
    defaults = read_recipe("default")
    if settings.get("model") == "sdla":
        defaults |= read_recipe("sdla")
    if settings.get("encoder") == "words":
        defaults |= read_recipe("words")
        learns_table = settings.get("model") != "sdla" and not settings.get("vectors")
        if learns_table and settings.get("teacher_copies") != 0:
            defaults |= read_recipe("taught")
    return checked(defaults | dict(settings))


def _places(names: object) -> list[Path]:
    each = listed(names)
    return [Path(str(name)).resolve() for name in each] if isinstance(each, list) else []


def _check_keys(settings: Mapping[Any, Any], where: str = "") -> None:
    for key in settings:
        if key not in Config.model_fields:
            hint = suggestion(str(key), Config.model_fields)
            raise SsclsError(
                f"{where}unknown setting {key!r}.{hint or f' {RECIPES}/default.yaml lists them.'}"
            )
