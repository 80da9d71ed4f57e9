"""Turning a partial folder into the run, in steps of which a kill may follow any.

A run that is replaced moves into the new one's folder, and is deleted from there. So nothing
ever lies beside the two folders, and a later training can finish what is left.
"""

import re
import shutil
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError
from keras_sscls.runs import run

CHECKPOINT = "checkpoint.safetensors"
MAY_REPLACE = ".overwrite"  # marks a training that began with --overwrite, for its --resume
_REPLACED = ".replaced"
_FINISHED = (*run.FILES, run.REPORT, run.TENSORBOARD)
_OWN = (*_FINISHED, CHECKPOINT, MAY_REPLACE, _REPLACED)


def is_ours(path: Path) -> bool:
    """A training's file, the scratch of a write that a kill cut short, or the Finder's note."""
    name = re.sub(r"^\.\d+\.", "", path.name)
    return name in (*_OWN, ".DS_Store") or (name.startswith(".tmp") and not path.is_dir())


def is_taken(out: Path) -> bool:
    return out.exists() and (not out.is_dir() or any(out.iterdir()))


def in_the_way(out: Path, folder: Path) -> SsclsError:
    return SsclsError(
        f"{out} appeared after {folder} was begun. Move {out} away, then repeat with --resume."
    )


def publish(folder: Path, out: Path) -> None:
    if is_taken(out):
        if not (folder / MAY_REPLACE).exists():
            raise in_the_way(out, folder)
        for holder in (folder, out):
            _discard_replaced(holder)
        files.rename(out, folder / _REPLACED)
    try:
        files.rename(folder, out)
    except BaseException:
        with suppress(OSError):
            put_back(folder, out)
        raise
    _tidy(out)


def put_back(folder: Path, out: Path) -> None:
    """Return the run that a publishing had moved aside when it was stopped."""
    if (folder / _REPLACED).exists() and not is_taken(out):
        files.rename(folder / _REPLACED, out)


def complete(out: Path, folder: Path) -> None:
    """Remove what a kill left in a finished run, and a partial `folder` with no epoch in it."""
    with files.locked(out):
        _tidy(out)
    with suppress(OSError), files.locked(folder, wait=False):
        clear(folder)
        folder.rmdir()


def clear(folder: Path, keep: Container[str] = ()) -> None:
    """Remove a training's files: first the checkpoint, then the manifest, which need the rest."""
    ours = (path for path in folder.iterdir() if is_ours(path) and path.name not in keep)
    for path in sorted(ours, key=lambda path: (path.name != CHECKPOINT, path.name != run.MANIFEST)):
        if path.name == run.TENSORBOARD and not path.is_symlink() and path.is_dir():
            shutil.rmtree(path)
        elif path.name != _REPLACED:
            path.unlink()


def clear_scratch(folder: Path) -> None:
    clear(folder, keep=_OWN)


def _tidy(out: Path) -> None:
    _discard_replaced(out)
    clear(out, keep=_FINISHED)


def _discard_replaced(holder: Path) -> None:
    if (replaced := holder / _REPLACED).exists():
        clear(replaced)
        for added in list(replaced.iterdir()):  # put there while the training ran
            added.rename(holder / added.name)
        replaced.rmdir()
