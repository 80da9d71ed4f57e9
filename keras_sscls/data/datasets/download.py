"""Finding a corpus's files on disk, or else downloading them."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from keras_sscls.core import console, files
from keras_sscls.core.errors import SsclsError

_TIMEOUT = (4, 10)  # seconds to connect, and of silence once connected


@dataclass(frozen=True)
class RemoteFile:
    """A file of a corpus, with the addresses to try in turn.

    `checksum` is its SHA-256 or, where none is published, `git:` and its git blob id.
    """

    name: str
    checksum: str
    urls: tuple[str, ...]

    @property
    def checksum_name(self) -> str:
        return "git blob id" if self.checksum.startswith("git:") else "SHA-256"

    def is_at(self, path: Path) -> bool:
        content = path.read_bytes()
        if self.checksum.startswith("git:"):
            blob = hashlib.sha1(b"blob %d\0" % len(content) + content)
            return self.checksum == f"git:{blob.hexdigest()}"
        return self.checksum == hashlib.sha256(content).hexdigest()


def fetch(dataset: str, wanted: Sequence[RemoteFile]) -> list[Path]:
    """Look for each file under `SSCLS_DATA_DIR`, then in the cache, then download it."""
    paths = []
    for file in wanted:
        try:
            paths.append(_provided(dataset, file) or _cached_or_downloaded(dataset, file))
        except ConnectionError as error:
            sources = "; ".join(f"{f.name} from {' or '.join(f.urls)}" for f in wanted)
            raise SsclsError(
                f"could not download {dataset} ({error}). "
                f"Set SSCLS_DATA_DIR and put in $SSCLS_DATA_DIR/{dataset}/: {sources}\n"
                "This works offline: sscls train --data example-tickets --encoder words"
            ) from error
    return paths


def is_on_disk(dataset: str, file: RemoteFile) -> bool:
    return bool(_provided(dataset, file)) or _cache_path(dataset, file).is_file()


def _cache_path(dataset: str, file: RemoteFile) -> Path:
    return user_cache_path("keras-sscls") / dataset / file.name


def _provided(dataset: str, file: RemoteFile) -> Path | None:
    folder = os.environ.get("SSCLS_DATA_DIR")
    if not folder or not (path := Path(folder, dataset, file.name).expanduser()).is_file():
        return None
    if not file.is_at(path):
        raise SsclsError(
            f"{path} is not the published file: its {file.checksum_name} differs.\n"
            f"Delete it, or fetch it again from {file.urls[0]}"
        )
    return path


def _cached_or_downloaded(dataset: str, file: RemoteFile) -> Path:
    import requests

    path = _cache_path(dataset, file)
    if path.is_file() and file.is_at(path):
        return path
    causes = []
    for url in file.urls:
        try:
            with console.progress(f"fetching {file.name}", None), files.replacing(path) as scratch:
                response = requests.get(url, timeout=_TIMEOUT)
                response.raise_for_status()
                scratch.write_bytes(response.content)
                if not file.is_at(scratch):
                    raise ValueError(url)
            return path
        except requests.HTTPError as error:
            causes.append(str(error).partition(" for url")[0])
        except requests.RequestException:
            causes.append("no connection")
        except ValueError:
            causes.append(f"wrong {file.checksum_name}")
    raise ConnectionError(", ".join(dict.fromkeys(causes)))
