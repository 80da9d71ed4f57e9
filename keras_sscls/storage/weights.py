"""Keras variables in safetensors files, which hold numbers and no code."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from keras_sscls import files
from keras_sscls.storage.run import damaged


def by_path(variables: Iterable[Any]) -> dict[str, Any]:
    """Name variables as in the file: `subnet_1/gates/kernel`."""
    return {variable.path: variable for variable in variables}


def save(path: Path, variables: Mapping[str, Any], metadata: dict[str, str] | None = None) -> None:
    arrays = {name: np.asarray(value.numpy(), order="C") for name, value in variables.items()}
    with files.replacing(path) as scratch:
        try:
            safetensors.numpy.save_file(arrays, scratch, metadata)
        except safetensors.SafetensorError as error:
            raise OSError(0, str(error), str(path)) from error


def load(path: Path, variables: Mapping[str, Any]) -> dict[str, str]:
    """Assign to `variables` what `save` wrote under their names, and return its metadata."""
    try:
        with safetensors.safe_open(path, framework="np") as stored:
            for name, variable in variables.items():
                variable.assign(stored.get_tensor(name))
            return stored.metadata() or {}
    except (OSError, ValueError, safetensors.SafetensorError) as error:
        raise damaged(path, error) from error
