"""The folder of an export's versions. TF Serving loads any that appears, so each appears whole."""

import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from keras_sscls.core import console, files
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import Config
from keras_sscls.registry.formats import FORMATS, FormatKind
from keras_sscls.runs.run import is_run

_DRAFT = ".sscls-draft-"


def choose_out(given: str | Path | None, config: Config, kind: FormatKind) -> Path:
    """Refuse a place where numbered folders would not be served, or would be in the way."""
    out = Path(given or Path(kind.home, config.run_name))
    markers = [each.marker for each in FORMATS.values()]
    if out.parts and out.parts[0].endswith(":"):
        raise SsclsError(f"export cannot write to {out.parts[0]}//. Give a folder, then copy it.")
    if any(path.parent.name.isdecimal() for m in markers for path in out.glob(f"*/*/{m}")):
        raise SsclsError(f"{out} holds other models. Give this one its own folder: {out}/NAME.")
    if out.exists() and not out.is_dir():
        raise SsclsError(f"{out} is a file. Give --out a folder, such as {kind.home}/NAME.")
    if is_run(out):
        raise SsclsError(f"{out} is a run folder. Choose another --out, such as {kind.home}/NAME.")
    if out.resolve().name.isdecimal() or any((out / m).exists() for m in markers):
        raise SsclsError(
            f"{out} names one version. Give --out the folder above: export adds the number."
        )
    for other in FORMATS.values():
        if other is not kind and any(out.glob(f"[0-9]*/{other.marker}")):
            raise SsclsError(
                f"{out} holds versions in the format {other.name}. Give {kind.name} its own "
                f"folder, such as {kind.home}/NAME."
            )
    return out


def versions_in(out: Path) -> dict[int, Path]:
    return {int(path.name): path for path in out.iterdir() if path.name.isdecimal()}


@contextmanager
def draft_in(out: Path) -> Iterator[Path]:
    """Yield an empty folder that the server ignores. It is removed unless it was published.

    A draft is locked while its export lives, so one that a kill left behind can be told apart.
    """
    _make_shared(out)
    with ExitStack() as stack:
        with files.locked(out):
            for other in out.glob(f"{_DRAFT}*"):
                with suppress(OSError), files.locked(other, wait=False):
                    shutil.rmtree(other)
            draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=out))
            stack.enter_context(files.locked(draft))
        stack.callback(shutil.rmtree, draft, ignore_errors=True)
        yield draft


def publish(draft: Path) -> Path:
    """Rename the draft to the next number, once it is on the disk and anyone can read it.

    A version that was taken out of service, as `2.withdrawn`, keeps its number.
    """
    out = draft.parent
    for path in (*draft.rglob("*"), draft):
        share(path)
        files.sync(path)
    with files.locked(out):
        stems = (path.name.partition(".")[0] for path in out.iterdir() if path.is_dir())
        taken = [*versions_in(out), *map(int, filter(str.isdecimal, stems))]
        version = draft.rename(out / str(max(taken, default=0) + 1))
    files.sync_names(out)
    return version


def share(path: Path) -> None:
    """Let another user read it, whatever the umask. The server usually runs as one."""
    path.chmod(stat.S_IMODE(path.stat().st_mode) | (0o055 if path.is_dir() else 0o044))


def _make_shared(out: Path) -> None:
    """A folder that is there keeps the permissions that its owner gave it."""
    for folder in reversed([out, *out.parents]):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            share(folder)
    if not out.stat().st_mode & stat.S_IXOTH:
        console.warn(f"other users cannot open {out}; for a server that runs as one: chmod o+rx")
