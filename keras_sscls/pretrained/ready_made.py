"""The run that comes with the package. Its first use assembles it in the user's cache."""

from pathlib import Path

from platformdirs import user_cache_path

from keras_sscls.core import console, files
from keras_sscls.core.errors import SsclsError
from keras_sscls.pretrained import delta
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.pretrained.delta import ABSTRACTS, DELTA, FOLDER, Delta
from keras_sscls.pretrained.sources import DownloadError

BASE = "e5-half"  # whose files hold all of e5-small-v2


def assembled(name: str, weights_name: str) -> Path:
    """Its run folder. A file of it that is missing or damaged is written again."""
    if name != ABSTRACTS:
        raise SsclsError(f"there is no {name}. The one ready-made model is {ABSTRACTS}.")
    own = [path for path in sorted(FOLDER.iterdir()) if path.name != DELTA]
    sums = {weights_name: delta.checksum_in(FOLDER / DELTA)}  # first, as only that one can fail
    sums |= {path.name: files.checksum(path) for path in own}
    folder = user_cache_path("keras-sscls") / "pretrained" / f"abstracts-{files.digest(sums)}"
    for each, checksum in sums.items():
        path = folder / each
        if not (path.is_file() and files.checksum(path) == checksum):
            content = _weights(folder) if each == weights_name else (FOLDER / each).read_bytes()
            with files.replacing(path) as scratch:
                scratch.write_bytes(content)
    return folder


def _weights(folder: Path) -> bytes:
    console.note(f"assembling {ABSTRACTS}, once, in {folder}")
    try:
        base = Checkpoint(BASE).with_weights()
    except DownloadError as error:
        cause = str(error).partition(". ")[0]
        raise DownloadError(
            f"{ABSTRACTS} needs 133 MB from Hugging Face, once, and {cause}.\nWith no network, use "
            f"it on another machine first, and copy that one's {folder.name} to {folder.parent}."
        ) from error
    change = Delta.read(FOLDER / DELTA)
    base.check_is_base_of(change)
    return change.weights_file(delta.by_path(base.layers(change.blocks)))
