"""Keras variables in safetensors files, which hold numbers and no code."""

import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError
from keras_sscls.runs.run import CONFIG, MANIFEST, damaged

# The metadata has one key, since safetensors writes several in an order that varies.
_METADATA, _KEY = "__metadata__", "keras_sscls"


@dataclass(frozen=True)
class Stored:
    """A file's arrays, the notes saved with them, and the CRC-32 of both."""

    path: Path
    arrays: dict[str, np.ndarray]
    notes: dict[str, Any]
    checksum: int

    def assign_to(self, variables: Mapping[str, Any], skipped: Container[str] = ()) -> None:
        arrays = self.arrays_for(variables)
        for name, variable in variables.items():
            if name not in arrays or arrays[name].shape != tuple(variable.shape):
                raise self.misfit(f"{name} is missing or has another shape")
            if name not in skipped:
                variable.assign(arrays[name])

    def arrays_for(self, names: Iterable[str]) -> dict[str, np.ndarray]:
        """The arrays, each under its name among these if it has one."""
        return _renamed(self.arrays, names)

    def misfit(self, cause: str) -> SsclsError:
        return SsclsError(
            f"{self.path} does not fit the {MANIFEST} and {CONFIG} beside it ({cause}). "
            "Restore the one that was changed, or train again with --overwrite."
        )


def by_path(variables: Iterable[Any]) -> dict[str, Any]:
    """Name variables as in the file: `subnet_1/gates/kernel`."""
    named: dict[str, Any] = {}
    for variable in variables:
        if named.setdefault(variable.path, variable) is not variable:
            raise SsclsError(f"two weights are {variable.path}. Give each layer its own name.")
    return named


def save(path: Path, variables: Mapping[str, Any], **notes: Any) -> None:
    """`notes` are what JSON can hold. A `run_id` among them ties the file to its run."""
    arrays = {name: np.asarray(value.numpy(), order="C") for name, value in variables.items()}
    metadata = {_KEY: json.dumps({"notes": notes, "crc32": _checksum(arrays, notes)})}
    with files.replacing(path) as scratch:
        try:
            safetensors.numpy.save_file(arrays, scratch, metadata)
        except safetensors.SafetensorError as error:
            code = int(found[1]) if (found := re.search(r"os error (\d+)", str(error))) else 0
            raise OSError(code, os.strerror(code) if code else str(error), str(path)) from error


def read(path: Path, run_id: str | None, content: bytes | None = None) -> Stored:
    """Read what `save` wrote, and check that it is whole and belongs to that run.

    `content` is the file's, where that was read earlier.
    """
    try:
        if content is None:
            with safetensors.safe_open(path, framework="np", backend="pread") as file:
                metadata, names = file.metadata(), file.keys()
                arrays = {name: file.get_tensor(name) for name in names}
        else:
            arrays, metadata = safetensors.numpy.load(content), _header(content)[0].get(_METADATA)
        header = json.loads((metadata or {})[_KEY])
        stored = Stored(path, arrays, dict(header["notes"]), header["crc32"])
    except KeyError as error:
        raise damaged(path, ValueError("it has no checksum")) from error
    except (OSError, ValueError, TypeError, safetensors.SafetensorError) as error:
        raise damaged(path, error) from error
    if stored.checksum != _checksum(arrays, stored.notes):
        raise damaged(path, ValueError("its checksum is wrong"))
    if stored.notes.get("run_id") != run_id:
        raise stored.misfit("it comes from another run")
    return stored


def load(
    path: Path, variables: Mapping[str, Any], run_id: str | None, content: bytes | None = None
) -> dict[str, Any]:
    """Fill `variables` from a file that holds just them, and return its notes."""
    stored = read(path, run_id, content)
    if spare := sorted(stored.arrays_for(variables).keys() - variables.keys()):
        raise stored.misfit(f"the model has no {spare[0]}")
    stored.assign_to(variables)
    return stored.notes


def places(content: bytes, names: Iterable[str]) -> dict[str, range]:
    """The bytes of each array in a file, under its name among these."""
    header, start = _header(content)
    del header[_METADATA]
    spans = {name: [start + n for n in entry["data_offsets"]] for name, entry in header.items()}
    return {name: range(*span) for name, span in _renamed(spans, names).items()}


def _header(content: bytes) -> tuple[dict[str, Any], int]:
    """With its end. The library does not tell where an array lies."""
    end = 8 + int.from_bytes(content[:8], "little")
    return json.loads(content[8:end]), end


def _renamed(stored: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    wanted, ranked = {own: name for name, own in _ranked(names).items()}, _ranked(stored)
    return {wanted.get(ranked[name], name): value for name, value in stored.items()}


def _ranked(paths: Iterable[str]) -> dict[str, str]:
    """Each path, with its layers' numbers as ranks among their like.

    Keras numbers an unnamed layer by how many the process has made: `dense` may be `dense_7` next.
    """
    ranked = dict.fromkeys(paths, "")
    for depth in range(max((path.count("/") + 1 for path in ranked), default=0)):
        alike: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for path in (path for path in ranked if path.count("/") >= depth):
            stem, number = re.findall(r"(?s)^(.*?)(?:_(\d{1,9}))?$", path.split("/")[depth])[0]
            alike[f"{ranked[path]}/{stem}"][path] = int(number or -1)
        for stem, numbers in alike.items():
            order = sorted(set(numbers.values()))
            ranked |= {path: f"{stem}#{order.index(number)}" for path, number in numbers.items()}
    return ranked


def _checksum(arrays: Mapping[str, np.ndarray], notes: Mapping[str, Any]) -> int:
    total = zlib.crc32(json.dumps(notes).encode())
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), total)
        total = zlib.crc32(array.reshape(-1).view("uint8").data, total)
    return total
