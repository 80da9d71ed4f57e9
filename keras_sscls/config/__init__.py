"""The settings of a run, and where they come from."""

from keras_sscls.config.plain_yaml import read_yaml
from keras_sscls.config.recipes import (
    RECIPES,
    overlay,
    parse_assignments,
    read_recipe,
    recipe_names,
    resolve,
)
from keras_sscls.config.settings import (
    OUTPUTS,
    PLACES,
    READING,
    ClassWeight,
    Config,
    check_max_tokens,
    checked,
)

__all__ = [
    "OUTPUTS",
    "PLACES",
    "READING",
    "RECIPES",
    "ClassWeight",
    "Config",
    "check_max_tokens",
    "checked",
    "overlay",
    "parse_assignments",
    "read_recipe",
    "read_yaml",
    "recipe_names",
    "resolve",
]
