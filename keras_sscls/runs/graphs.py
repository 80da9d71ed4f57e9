"""A model's ONNX graphs on the disk: in its run folder, in the user's cache, or as an export.

The graphs hold no weights. They name places in `weights.safetensors`.
"""

import inspect
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pydantic
from platformdirs import user_cache_path

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.plain_yaml import read_yaml
from keras_sscls.core.settings import OUTPUTS, PLACES
from keras_sscls.core.version import __version__
from keras_sscls.runs.description import Description
from keras_sscls.runs.manifest import Manifest
from keras_sscls.runs.run import CONFIG, GRAPHS, INDEX, MODEL, WEIGHTS, Run
from keras_sscls.runs.tokenizer_files import TOKENIZER

INTERFACE = 2  # of the graphs' inputs and outputs


class NoGraphError(SsclsError):
    """ONNX Runtime cannot run this model."""


class Index(Description):
    """The `model.json` beside the graphs.

    Attributes:
        interface: The version of their inputs and outputs.
        checksums: The CRC-32 of each, and of the weights.
        tokenizer: The name of that part.
        temperature: An export's, which is part of its graph. A run's graph takes it as an input.
        source: For a run, a fingerprint of what else they were made from.
        code: For a run, one of the source of a user's classes, if Python could find that.
    """

    interface: int
    checksums: dict[str, int]
    tokenizer: str
    temperature: float | None
    source: str | None
    code: str | None


@dataclass(frozen=True)
class Graphs:
    """The files of an `index`, whole and in memory, so that their folder may change or go."""

    index: Index
    contents: dict[str, bytes]

    @classmethod
    def read(cls, folder: Path, weights: bytes) -> Self:
        """Raises `ValueError`, whose message starts with the name of the file at fault."""
        index, contents = _read_index(folder), {WEIGHTS: weights}
        for name, expected in index.checksums.items():
            if name != WEIGHTS:
                contents[name] = _bytes_of(folder / name)
            if zlib.crc32(contents[name]) != expected:
                raise ValueError(f"{name} is not the file that {INDEX} records")
        return cls(index, contents)


def _read_index(folder: Path) -> Index:
    try:
        index = Index.model_validate_json(_bytes_of(folder / INDEX))
    except pydantic.ValidationError as error:
        raise ValueError(f"{INDEX} is damaged") from error
    if index.interface != INTERFACE:
        raise ValueError(f"{INDEX} is from keras-sscls {index.package_version}")
    if not {WEIGHTS, MODEL} <= index.checksums.keys() <= {WEIGHTS, TOKENIZER, *GRAPHS}:
        raise ValueError(f"{INDEX} is damaged")
    return index


def source_of(folder: Path, manifest: Manifest) -> str:
    """A fingerprint of all but the weights that shapes a run's graphs.

    It is of the settings as written, which a later release's new ones do not change.
    """
    written = read_yaml(folder / CONFIG).items()
    settings = {key: value for key, value in written if key not in (*PLACES, *OUTPUTS)}
    tokenizer, labels = manifest.tokenizer.fingerprint, len(manifest.labels)
    scope = manifest.scope and manifest.scope.crc32
    fitted = manifest.run_id, scope, *(manifest.offsets or ()), *(manifest.thresholds or ())
    return files.digest([settings, manifest.encoder, tokenizer, labels, *fitted])


def code_of(run: Run) -> str | None:
    try:
        sources = [inspect.getsource(kind.load()) for kind in run.parts if kind.is_custom]
    except (OSError, TypeError):
        return None
    return files.digest(sources) if sources else None


def cache_folder(source: str, weights: bytes) -> Path:
    """Where the graphs go that a run lacks. A copy of the run, or a moved one, shares them."""
    key = files.digest([source, zlib.crc32(weights), INTERFACE, __version__])
    return user_cache_path("keras-sscls") / "onnx" / key


def _bytes_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ValueError(f"{path.name} cannot be read: {error.strerror}") from error
