"""A checkpoint's weights: safetensors or PyTorch's, in one file or in shards."""

import importlib.util
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.pretrained.sources import Source

TOKEN_TABLE = "embeddings.word_embeddings"

_SAFE, _PICKLED, _INDEX = "model.safetensors", "pytorch_model.bin", ".index.json"
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}
_SAFE_TORCH = (2, 6)  # before this, `weights_only` could be made to run code: CVE-2025-32434

Loaders = dict[str, Callable[[], np.ndarray]]


def find_weights(source: Source) -> list[Path]:
    """Fetch them, but none that could not be read."""
    if names := _names(source, _SAFE):
        return _fetched(source, names)
    pickled = _names(source, _PICKLED)
    if (copy := source.converted(pickled)) and (names := _names(copy, _SAFE)):
        return _fetched(copy, names)
    if not pickled:
        raise source.lacking(f"{_SAFE} or {_PICKLED}")
    if not importlib.util.find_spec("torch"):
        way_out = 'In a clone, install the `torch` extra: pip install ".[torch]"\n'
        raise source.refusal(f"has only {_PICKLED}, which takes PyTorch to read", way_out)
    return _fetched(source, pickled)


class Tensors:
    """Each is read when it is asked for, as float32, by its name within the bare model."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._folder = paths[0].parent
        loaders: Loaders = {}
        for path in paths:
            try:
                loaders |= _safe(path) if path.suffix == Path(_SAFE).suffix else _pickled(path)
            except SsclsError:
                raise
            except Exception as error:  # neither library has one class for a damaged file
                cause = first_line(error).partition(". ")[0]
                raise SsclsError(f"{path} cannot be read ({cause}). Fetch it again.") from error
        table = f"{TOKEN_TABLE}.weight"
        root = next((n.removesuffix(table) for n in loaders if n.endswith(table)), "")  # `bert.`
        self._loaders = {
            re.sub(r"\w+$", lambda last: _OLD_NAMES.get(last[0], last[0]), name[len(root) :]): load
            for name, load in loaders.items()
            if name.startswith(root)
        }

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._loaders:
            raise self.misfit(f"they have no {name}")
        array = self._loaders[name]()
        if array.dtype.kind in "iu":
            raise self.misfit(f"{name} is quantized")
        return array.astype("float32", copy=False)

    def misfit(self, cause: str) -> SsclsError:
        return SsclsError(
            f"the weights in {self._folder} do not fit their config.json ({cause}). "
            "Fetch the checkpoint again."
        )


def _names(source: Source, whole: str) -> list[str]:
    """That file, or else its shards, if there are any."""
    if source.has(whole):
        return [whole]
    if not (index := source.file(whole + _INDEX)):
        return []
    listed = source.json(index.name).get("weight_map")
    shards = sorted(set(map(str, listed.values()))) if isinstance(listed, dict) else []
    if not shards or any(Path(shard).name != shard for shard in shards):
        raise SsclsError(f"{index} does not list the files beside it. Fetch the checkpoint again.")
    return shards


def _fetched(source: Source, names: Sequence[str]) -> list[Path]:
    paths = []
    for name in names:
        if not (path := source.file(name)):
            raise source.lacking(name)
        paths.append(path)
    return paths


def _safe(path: Path) -> Loaders:
    import safetensors

    with suppress(ImportError):  # the light install reads only a float32 checkpoint
        import ml_dtypes  # noqa: F401  (gives NumPy bfloat16)

    opened = safetensors.safe_open(path, framework="np", backend="pread")  # a map would count twice
    names = opened.keys()
    return {name: partial(opened.get_tensor, name) for name in names}


def _pickled(path: Path) -> Loaders:
    import torch

    if torch.__version__ < _SAFE_TORCH:
        raise SsclsError(f"PyTorch {torch.__version__} cannot read {path} safely. Upgrade it.")
    with warnings.catch_warnings(action="ignore"):
        state = torch.load(path, map_location="cpu", weights_only=True)
    tensors = state.get("state_dict", state).items()
    return {name: each.detach().float().numpy for name, each in tensors if torch.is_tensor(each)}
