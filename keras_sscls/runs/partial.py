"""The folder that a training works in, so that a run appears whole or not at all.

It becomes the run in steps, of which a kill may follow any. A run that is replaced moves into the
new one's folder, and is deleted from there. So nothing ever lies beside the two folders, and a
later training can finish what is left.
"""

import itertools
import os
import re
import shutil
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from keras_sscls.core import files, interrupts
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.runs import run
from keras_sscls.runs.run import PARTIAL
from keras_sscls.runs.tokenizer_files import PIECES

RUNS = Path("runs")
CHECKPOINT = "checkpoint.safetensors"
# For a refit: the weights before the first step, and those that the dev data was scored with.
START, TUNED = "start.safetensors", "tuned.safetensors"
ANSWERS = "teacher.safetensors"  # what the teacher of a distillation has said
# For --folds: the working folder of the fold in training, and the scores of the finished ones.
FOLD, FOLD_SCORES = ".fold", ".folds.json"
_MAY_REPLACE = ".overwrite"  # marks a training that began with --overwrite, for its --resume
_REPLACED = ".replaced"
_FINISHED = (*run.FILES, run.SCOPE, *run.GRAPHS, run.INDEX, PIECES, run.REPORT, run.TENSORBOARD)
_OWN = (*_FINISHED, CHECKPOINT, START, TUNED, ANSWERS, FOLD, FOLD_SCORES, _MAY_REPLACE, _REPLACED)


class TakenError(SsclsError):
    """The folder belongs to another training."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, at a point from which the run `out` can be resumed."""

    def __init__(self, out: Path) -> None:
        super().__init__()
        self.out = out


def partial_of(out: Path) -> Path:
    return Path(f"{out}{PARTIAL}")


def out_of(folder: Path) -> Path:
    return Path(str(folder).removesuffix(PARTIAL))


def has_checkpoint(folder: Path) -> bool:
    return (folder / CHECKPOINT).exists()


def _has_progress(folder: Path) -> bool:
    """Whether an epoch, a fold or a teacher's labelling is finished."""
    return any((folder / name).exists() for name in (CHECKPOINT, FOLD_SCORES, ANSWERS))


def is_ours(path: Path) -> bool:
    """A training's file, the scratch of a write that a kill cut short, or the Finder's note."""
    name = re.sub(r"^\.\d+\.", "", path.name)
    return name in (*_OWN, ".DS_Store") or (name.startswith(".tmp") and not path.is_dir())


def default_folders(name: str, overwrite: bool) -> Iterator[Path]:
    """Where a new training may go: `runs/NAME`, numbered on a repeat."""
    first = RUNS / name
    if overwrite:
        return iter([first])
    numbered = itertools.chain([first], (Path(f"{first}-{n}") for n in itertools.count(2)))
    return (out for out in numbered if not (out.exists() or _has_progress(partial_of(out))))


def is_finished(out: Path) -> bool:
    """Whether `out` is a run, with no training under way that is to replace it."""
    folder = partial_of(out)
    return _is_taken(out) and not (has_checkpoint(folder) or (folder / _MAY_REPLACE).exists())


def check_free(out: Path, resume: bool, overwrite: bool) -> None:
    """Refuse a training that would discard something, or that has nothing to resume."""
    folder = partial_of(out)
    if out.is_symlink() or Path.cwd().is_relative_to(out.resolve()):
        raise SsclsError(f"{out} is a link or holds the current folder. Choose another --out.")
    if out.name.endswith(PARTIAL):
        raise SsclsError(f"{out} names a training's working folder. Use --out {out_of(out)}.")
    if _is_taken(out):
        _check_replaceable(out, resume, overwrite)
    elif resume and not folder.is_dir():
        raise SsclsError(f"there is no {folder} to resume. Check --out, or drop --resume.")
    if not (resume and is_finished(out)):
        for each in (out, folder):
            _check_all_ours(each)


@contextmanager
def working_folder(out: Path, resume: bool, overwrite: bool) -> Iterator[Path]:
    """Yield `OUT.partial`, locked. It becomes `out` if the block ends without an error."""
    folder = partial_of(out)
    with _locked(folder, create=not resume):
        if not resume:
            _begin(out, overwrite)
        try:
            with interrupts.unwrapped():
                yield folder
            _publish(folder, out)
        except KeyboardInterrupt as error:
            raise Interrupted(out) from error
        except OSError as error:
            raise _failed(folder, error) from error
        except Exception:
            if not (resume or _has_progress(folder)):  # nothing to resume
                with suppress(OSError):
                    _clear(folder)
                    folder.rmdir()
            raise


def complete(out: Path, folder: Path) -> None:
    """Remove what a kill left in a finished run, and a partial `folder` with no epoch in it."""
    with files.locked(out):
        _tidy(out)
    with suppress(OSError), files.locked(folder, wait=False):
        _clear(folder)
        folder.rmdir()


def clear_scratch(folder: Path) -> None:
    _clear(folder, keep=_OWN)


def _is_taken(out: Path) -> bool:
    return out.exists() and (not out.is_dir() or any(out.iterdir()))


def _check_replaceable(out: Path, resume: bool, overwrite: bool) -> None:
    folder = partial_of(out)
    is_damaged_run = out.is_dir() and (out / run.WEIGHTS).exists() and (out / run.HISTORY).exists()
    if not (run.is_run(out) or is_damaged_run):
        raise TakenError(f"{out} exists and is no run folder. Choose another --out.")
    if not (overwrite or resume):
        raise TakenError(f"{out} already exists. Choose another --out, or add --overwrite.")
    if resume and has_checkpoint(folder) and not (folder / _MAY_REPLACE).exists():
        raise _in_the_way(out, folder)


def _check_all_ours(folder: Path) -> None:
    if folder.is_dir() and (others := [p.name for p in folder.iterdir() if not is_ours(p)]):
        raise TakenError(
            f"{folder} also holds {listing(sorted(others), 3)}, which a training would "
            "discard. Move that away, or choose another --out."
        )


def _begin(out: Path, overwrite: bool) -> None:
    """Empty the locked folder for a new training."""
    folder = partial_of(out)
    try:
        check_free(out, False, overwrite)  # again: another training may have just ended
    except SsclsError:
        with suppress(OSError):
            folder.rmdir()
        raise
    if _has_progress(folder) and not overwrite:
        raise TakenError(
            f"{folder} holds an unfinished training. "
            "Add --resume to continue it, or --overwrite to discard it."
        )
    _put_back(folder, out)
    _clear(folder)
    if _is_taken(out):
        (folder / _MAY_REPLACE).touch()
    files.sync_names(folder.parent)


def _publish(folder: Path, out: Path) -> None:
    if _is_taken(out):
        if not (folder / _MAY_REPLACE).exists():
            raise _in_the_way(out, folder)
        for holder in (folder, out):
            _discard_replaced(holder)
        files.rename(out, folder / _REPLACED)
    try:
        files.rename(folder, out)
    except BaseException:
        with suppress(OSError):
            _put_back(folder, out)
        raise
    _tidy(out)


def _put_back(folder: Path, out: Path) -> None:
    """Return the run that a publishing had moved aside when it was stopped."""
    if (folder / _REPLACED).exists() and not _is_taken(out):
        files.rename(folder / _REPLACED, out)


def _clear(folder: Path, keep: Container[str] = ()) -> None:
    """Remove a training's files: first the checkpoint, then the manifest, which need the rest."""
    ours = (path for path in folder.iterdir() if is_ours(path) and path.name not in keep)
    for path in sorted(ours, key=lambda path: (path.name != CHECKPOINT, path.name != run.MANIFEST)):
        if path.name in (run.TENSORBOARD, FOLD) and not path.is_symlink() and path.is_dir():
            shutil.rmtree(path)
        elif path.name != _REPLACED:
            path.unlink()


def _tidy(out: Path) -> None:
    _discard_replaced(out)
    _clear(out, keep=_FINISHED)


def _discard_replaced(holder: Path) -> None:
    if (replaced := holder / _REPLACED).exists():
        _clear(replaced)
        for added in list(replaced.iterdir()):  # put there while the training ran
            added.rename(holder / added.name)
        replaced.rmdir()


def _in_the_way(out: Path, folder: Path) -> SsclsError:
    return SsclsError(
        f"{out} appeared after {folder} was begun. Move {out} away, then repeat with --resume."
    )


def _failed(folder: Path, error: OSError) -> SsclsError:
    kept = f"{folder} keeps the last saved epoch" if has_checkpoint(folder) else "Nothing is lost"
    return SsclsError(
        f"{error.filename or folder}: {error.strerror or error}.\n{kept}: check the free space "
        "and the permissions, then repeat with --resume and no --overwrite."
    )


@contextmanager
def _locked(folder: Path, create: bool) -> Iterator[None]:
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            descriptor = stack.enter_context(files.locked(folder, wait=False))
            # Its last holder may have published it between our opening and our locking.
            held = os.path.samestat(os.fstat(descriptor), folder.stat())
        except (BlockingIOError, FileNotFoundError):
            held = False
        if not held:
            raise TakenError(
                f"another training is writing {folder}. Wait for it, or choose another --out."
            )
        yield
