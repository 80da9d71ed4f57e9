"""Finding a corpus's files on disk, or else downloading them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from keras_sscls import console
from keras_sscls.errors import SsclsError

_TIMEOUT = (4, 10)  # seconds to connect, and of silence once connected


@dataclass(frozen=True)
class RemoteFile:
    """A file of a corpus, with the addresses to try in turn."""

    name: str
    sha256: str
    urls: tuple[str, ...]


def fetch(dataset: str, files: Sequence[RemoteFile]) -> list[Path]:
    """Look for each file under `SSCLS_DATA_DIR`, then in the cache, then download it."""
    paths = []
    for file in files:
        try:
            paths.append(_provided(dataset, file) or _cached_or_downloaded(dataset, file))
        except ConnectionError as error:
            wanted = "; ".join(f"{f.name} from {' or '.join(f.urls)}" for f in files)
            raise SsclsError(
                f"could not download {dataset} ({error}). "
                f"Set SSCLS_DATA_DIR and put in $SSCLS_DATA_DIR/{dataset}/: {wanted}\n"
                "This works offline: sscls train --data example-tickets --encoder words"
            ) from error
    return paths


def _provided(dataset: str, file: RemoteFile) -> Path | None:
    import pooch

    folder = os.environ.get("SSCLS_DATA_DIR")
    if not folder or not (path := Path(folder, dataset, file.name).expanduser()).is_file():
        return None
    if pooch.file_hash(str(path)) != file.sha256:
        raise SsclsError(
            f"{path} is not the published file: its SHA-256 differs.\n"
            f"Delete it, or fetch it again from {file.urls[0]}"
        )
    return path


def _cached_or_downloaded(dataset: str, file: RemoteFile) -> Path:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    folder = pooch.os_cache("keras-sscls") / dataset
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT)
    causes = []
    for url in file.urls:
        try:
            with console.progress(f"fetching {file.name}", None):
                return Path(
                    pooch.retrieve(url, file.sha256, file.name, folder, downloader=downloader)
                )
        except requests.HTTPError as error:
            causes.append(str(error).partition(" for url")[0])
        except requests.RequestException:
            causes.append("no connection")
        except ValueError:
            causes.append("wrong SHA-256")
    raise ConnectionError(", ".join(dict.fromkeys(causes)))
