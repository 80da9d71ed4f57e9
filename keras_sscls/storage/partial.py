"""The folder that a training works in, so that a run appears whole or not at all."""

import itertools
import re
import shutil
import tempfile
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from keras_sscls import console, files
from keras_sscls.errors import SsclsError, listing
from keras_sscls.storage import run

CHECKPOINT = "checkpoint.safetensors"


def partial_of(out: Path) -> Path:
    return Path(f"{out}.partial")


def default_folder(name: str, resume: bool, overwrite: bool) -> Path:
    """`runs/NAME`, numbered on a repeat; to resume, the last of those that is unfinished."""
    first = Path("runs", name)
    if overwrite:
        return first
    numbered = itertools.chain([first], (Path(f"{first}-{n}") for n in itertools.count(2)))
    unfinished = first
    for out in numbered:
        if partial_of(out).exists():
            unfinished = out
        elif not out.exists():
            break
    return unfinished if resume else out


def check_free(out: Path, resume: bool, overwrite: bool) -> None:
    """Refuse a training that would discard something, or that has nothing to resume."""
    if out.is_symlink() or Path.cwd().is_relative_to(out.resolve()):
        raise SsclsError(f"{out} is a link or holds the current folder. Choose another --out.")
    resumable = partial_of(out).is_dir()
    if _is_taken(out):
        if not run.is_run(out):
            raise SsclsError(f"{out} exists and is no run folder. Choose another --out.")
        if not (overwrite or (resume and resumable)):
            raise SsclsError(f"{out} already exists. Choose another --out, or add --overwrite.")
    for folder in (out, partial_of(out)):
        if folder.is_dir() and (others := [p.name for p in folder.iterdir() if not _is_ours(p)]):
            raise SsclsError(
                f"{folder} also holds {listing(sorted(others), 3)}, which a training would "
                "discard. Move that away, or choose another --out."
            )
    if resume and not resumable:
        raise SsclsError(f"there is no {partial_of(out)} to resume. Check --out, or drop --resume.")


@contextmanager
def working_folder(out: Path, resume: bool, overwrite: bool) -> Iterator[Path]:
    """Yield `OUT.partial`, locked. It becomes `out` if the block ends without an error."""
    folder = partial_of(out)
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        check_free(out, resume, overwrite)  # again: another training may have just ended
        if not resume and (folder / CHECKPOINT).exists():
            if not overwrite:
                raise SsclsError(
                    f"{folder} holds an unfinished training. "
                    "Add --resume to go on with it, or --overwrite to discard it."
                )
            _remove_ours(folder)
        try:
            yield folder
        except BaseException as error:
            if not (folder / CHECKPOINT).exists():  # no epoch is done: nothing to resume
                shutil.rmtree(folder)
            elif isinstance(error, KeyboardInterrupt):
                console.warn(f"{folder} is kept: to go on, repeat with --resume and no --overwrite")
            raise
        _publish(folder, out)


def _is_ours(path: Path) -> bool:
    """A run's file, the scratch of a write that a kill cut short, or the Finder's note."""
    name = re.sub(r"^\.\d+\.", "", path.name)
    return name in (*run.FILES, CHECKPOINT, ".DS_Store") or name.startswith(".tmp")


def _is_taken(out: Path) -> bool:
    return out.exists() and (not out.is_dir() or any(out.iterdir()))


def _remove_ours(folder: Path, keep: Container[str] = ()) -> None:
    for path in list(folder.iterdir()):
        if _is_ours(path) and path.name not in keep:
            path.unlink()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(files.locked(folder, wait=False))
        except BlockingIOError as error:
            raise SsclsError(
                f"another training is writing {folder}. Wait for it, or choose another --out."
            ) from error
        yield


def _publish(folder: Path, out: Path) -> None:
    replaced = None
    if _is_taken(out):
        replaced = out.rename(tempfile.mkdtemp(prefix=f"{out.name}.old-", dir=out.parent))
    folder.rename(out)
    _remove_ours(out, keep=run.FILES)
    if replaced:
        _remove_ours(replaced)
        for added in list(replaced.iterdir()):  # put there while the training ran
            added.rename(out / added.name)
        replaced.rmdir()
