"""The settings of a run, and where they come from."""

from keras_sscls.core.plain_yaml import read_yaml
from keras_sscls.core.settings import (
    OUTPUTS,
    PLACES,
    READING,
    ClassWeight,
    Config,
    check_max_tokens,
    checked,
)
from keras_sscls.runs.recipes import (
    RECIPES,
    overlay,
    parse_assignments,
    read_recipe,
    recipe_names,
    resolve,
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
