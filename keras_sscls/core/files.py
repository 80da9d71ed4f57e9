"""Writing a file so that it appears whole or not at all, and taking turns at a folder."""

import errno
import hashlib
import json
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from keras_sscls.core import install
from keras_sscls.core.errors import SsclsError

with suppress(ModuleNotFoundError):  # Windows has none, and runs nothing that takes a lock
    import fcntl

PAGES = (".html", ".htm")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block ends without an error.

    A file that was there keeps its permissions, and a link stays a link to it.
    A failure to write the scratch is raised as one to write `path`.
    """
    target = _target_of(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(_scratch_name(path))
    try:
        scratch.touch()
        mode = (target if target.is_file() else scratch).stat().st_mode
        writable = mode | stat.S_IWUSR  # Windows can neither sync nor delete a read-only file
        scratch.chmod(writable)
        yield scratch
        scratch.chmod(writable)  # again, as safetensors writes files that only their owner can read
        sync(scratch)
        scratch.replace(target)
        if mode != writable:
            target.chmod(mode)
    except OSError as error:
        if str(error.filename) == str(scratch) or (not error.filename and error.errno in NO_ROOM):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        scratch.unlink(missing_ok=True)
    sync_names(target.parent)


def check_writable(path: Path) -> None:
    """Try what `replacing` will do, in the nearest folder that exists, and leave no trace."""
    parents = _target_of(path).absolute().parents
    folder = next(filter(os.path.lexists, parents), parents[-1])  # a drive may not exist
    trial = folder / _scratch_name(path)
    try:
        trial.touch()
        trial.unlink()
    except OSError as error:
        raise SsclsError(
            f"cannot write {path}: {error.strerror}, in {folder}. Choose another place."
        ) from error
    if install.ON_WINDOWS and path.is_file():  # it replaces no file that is read-only or in use
        try:
            path.open("r+b").close()
        except PermissionError as error:
            raise SsclsError(
                f"cannot write {path}: it is read-only, or open in a program such as Excel. "
                "Close it, or choose another name."
            ) from error


def rename(source: Path, target: Path) -> None:
    """Move a file or folder, so that the move outlasts a power cut."""
    source.rename(target)
    for folder in {source.parent, target.parent}:
        sync_names(folder)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def check_page_name(path: Path) -> None:
    install.PLOTS.require(f"writing {path}")
    if path.suffix.lower() not in PAGES or os.path.isdir(path):
        raise SsclsError(f"cannot write a page to {path}. Give a file whose name ends with .html.")


def digest(content: object) -> str:
    """A short fingerprint of what JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def checksum(path: Path) -> int:
    """The CRC-32 of a file of any size."""
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            total = zlib.crc32(block, total)
    return total


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    can_write = path.is_file() and os.access(path, os.W_OK)  # Windows syncs only such a descriptor
    with _opened(path, os.O_WRONLY if can_write else os.O_RDONLY) as descriptor:
        os.fsync(descriptor)


def sync_names(folder: Path) -> None:
    with suppress(OSError):  # Windows and some file systems cannot sync a folder
        sync(folder)


@contextmanager
def locked(folder: Path, wait: bool = True) -> Iterator[int]:
    """Hold an OS lock, which ends with the process. Not to `wait` may raise `BlockingIOError`."""
    with _opened(folder) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield descriptor


def _target_of(path: Path) -> Path:
    return path.resolve() if os.path.islink(path) and os.path.isfile(path) else path


def _scratch_name(path: Path) -> str:
    return f".{os.getpid()}.{path.name}"


@contextmanager
def _opened(path: Path, flags: int = os.O_RDONLY) -> Iterator[int]:
    descriptor = os.open(path, flags)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
