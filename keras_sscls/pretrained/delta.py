"""A run's weights as their rounded difference from a checkpoint's, in a twentieth of the bytes."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

ABSTRACTS = "pretrained:abstracts"
FOLDER = Path(__file__).with_name("abstracts")  # the files of that run, with this for its weights
DELTA = "delta.npz"

Layer = tuple[int | None, str, list[np.ndarray]]  # as `Checkpoint.layers` gives them
Arrays = Mapping[str, np.ndarray]

# A large matrix is rounded to this share of its standard deviation. A head has no start to lean on.
_ENCODER_STEP, _HEAD_STEP, _LARGE = 1.0, 0.2, 10_000
_MOST = np.iinfo("int8").max
_ABOUT = "about"


@dataclass(frozen=True)
class Delta:
    """A weight is the checkpoint's, if that has it, plus its `codes` times its `steps`.

    Attributes:
        header, crc32: The start of the run's `weights.safetensors`, and the checksum of it all.
            The run's graphs name offsets in that file, so it is rebuilt to the byte.
        base_checksums: The `checksums` of the checkpoint.
    """

    codes: Arrays
    steps: Mapping[str, float]
    header: str = ""
    crc32: int = 0
    base_checksums: Sequence[int] = ()

    @classmethod
    def between(cls, weights: Arrays, base: Arrays) -> Self:
        codes, steps = {}, {}
        for path, array in weights.items():
            change = array - base.get(path, 0)
            if path not in base or change.any():
                share = (_ENCODER_STEP if path in base else _HEAD_STEP) * (change.size > _LARGE)
                steps[path] = float(max(share * change.std(), np.abs(change).max() / _MOST)) or 1.0
                codes[path] = np.round(change / steps[path]).astype("int8")
        return cls(codes, steps)

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls({k: stored[k] for k in stored if k != _ABOUT}, **_about(path))

    def write(self, path: Path, weights_file: bytes, base_checksums: Sequence[int]) -> None:
        """`weights_file` holds the weights that it gives."""
        header = weights_file[8 : 8 + int.from_bytes(weights_file[:8], "little")].decode()
        about = {"steps": self.steps, "header": header, "crc32": zlib.crc32(weights_file)}
        about["base_checksums"] = base_checksums
        encoded = np.frombuffer(json.dumps(about).encode(), "uint8")
        np.savez_compressed(path, allow_pickle=False, **self.codes, **{_ABOUT: encoded})

    @property
    def blocks(self) -> int:
        """How many the run's encoder has."""
        return len({path.split("/")[1] for path in self.codes if path.startswith("encoder/block_")})

    def weights(self, base: Arrays) -> dict[str, np.ndarray]:
        return {path: self._added(path, base.get(path)) for path in {*base, *self.codes}}

    def weights_file(self, base: Arrays) -> bytes:
        header, weights = self.header.encode(), self.weights(base)
        entries = json.loads(header)
        order = sorted(weights, key=lambda path: entries[path]["data_offsets"])
        arrays = (weights[path].astype("<f4").tobytes() for path in order)
        content = b"".join([len(header).to_bytes(8, "little"), header, *arrays])
        assert zlib.crc32(content) == self.crc32, "sums of float32 are the same everywhere"
        return content

    def tuned(self, layer: Layer) -> Layer:
        """A checkpoint's layer, as the run has it."""
        return *layer[:2], [self._added(*pair) for pair in _with_paths(layer)]

    def _added(self, path: str, base: np.ndarray | None) -> np.ndarray:
        if path not in self.codes:
            return np.asarray(base)
        change = self.codes[path].astype("float32") * np.float32(self.steps[path])
        return change if base is None else base + change


def checksum_in(path: Path) -> int:
    """The `crc32` of the delta in a file, of which no more is read."""
    return int(_about(path)["crc32"])


def by_path(layers: Iterable[Layer]) -> dict[str, np.ndarray]:
    """A checkpoint's weights, under the names that they have in a run."""
    return dict(pair for layer in layers for pair in _with_paths(layer))


def _with_paths(layer: Layer) -> Iterator[tuple[str, np.ndarray]]:
    block, name, arrays = layer
    pair = ("gamma", "beta") if arrays[0].ndim == 1 else ("kernel", "bias")
    start = f"encoder/{name}" if block is None else f"encoder/block_{block}/{name}"
    for last, array in zip(pair if arrays[1:] else ["embeddings"], arrays, strict=True):
        yield f"{start}/{last}", array


def _about(path: Path) -> dict[str, Any]:
    with np.load(path) as stored:
        return dict(json.loads(stored[_ABOUT].tobytes()))
