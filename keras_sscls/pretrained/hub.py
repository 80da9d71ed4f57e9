"""A model on the Hugging Face Hub, and in its cache."""

import errno
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors as hub_errors
from huggingface_hub.file_download import repo_folder_name

from keras_sscls.core import console, files
from keras_sscls.core.errors import SsclsError
from keras_sscls.pretrained.sources import DownloadError, Source

_TIMEOUT = 5  # seconds
_COMMIT = re.compile("[0-9a-f]{40}")
_CONVERTER = "SFconvertbot"  # the Hub's own account, whose pull requests add safetensors


class Repository(Source):
    """Its files at one commit. Once the Hub has failed, only the cache is asked.

    Args:
        name: What the user called it.
        address: `hf://OWNER/NAME`, or that with `@REVISION`: a commit, a tag or a branch.
    """

    def __init__(self, name: str, address: str) -> None:
        super().__init__(name)
        self._id, _, revision = address.removeprefix("hf://").partition("@")
        self._revision = self._commit = revision or "main"
        # Offline, another commit's file may stand in, unless the user named this one.
        self._is_lenient = name != address or self._revision == "main"
        self._has_answered = self._is_offline = False
        self._failure: Exception | None = None
        try:
            hub.utils.validate_repo_id(self._id)
        except hub_errors.HFValidationError as error:
            raise SsclsError(f"{address} is not of the form hf://OWNER/NAME[@REVISION].") from error
        folder = repo_folder_name(repo_id=self._id, repo_type="model")
        self._cache = Path(hub.constants.HF_HUB_CACHE, folder)
        if not _COMMIT.fullmatch(self._commit):
            self._download("config.json")  # which notes the revision's commit in the cache
            with suppress(OSError, ValueError):
                self._commit = (self._cache / "refs" / self._revision).read_text().strip()
        if not self.file("config.json"):
            raise self._not_downloaded()

    @property
    def address(self) -> str:
        return f"hf://{self._id}@{self._commit}"

    def file(self, name: str) -> Path | None:
        cached = hub.try_to_load_from_cache(self._id, name, revision=self._commit)
        if cached is not None:  # a path, or a mark that there is no such file
            return Path(cached) if isinstance(cached, str) else None
        return self._download(name) or self._from_another_commit(name)

    def has(self, name: str) -> bool:
        is_cached = (self._cache / "snapshots" / self._commit / name).is_file()
        return is_cached or bool(self._metadata(name) or self._from_another_commit(name))

    def converted(self, pickled: str) -> "Repository | None":
        """The converter's pull request, if it was made from this very file."""
        note = self._cache / "refs" / "converted" / self._commit  # for a later look with no network
        if note.is_file():
            return Repository(*[f"hf://{self._id}@{note.read_text()}"] * 2)
        if not (ours := self._metadata(pickled)):
            return None
        with suppress(hub_errors.HfHubHTTPError):  # a mirror has no pull requests
            for request in hub.HfApi().get_repo_discussions(self._id, author=_CONVERTER):
                theirs = request.git_reference and self._metadata(pickled, request.git_reference)
                if theirs and theirs.etag == ours.etag:
                    copy = Repository(*[f"hf://{self._id}@{theirs.commit_hash}"] * 2)
                    note.parent.mkdir(parents=True, exist_ok=True)
                    files.write_text(note, theirs.commit_hash)
                    return copy
        return None

    def lacking(self, what: str) -> SsclsError:
        return self._not_downloaded() if self._is_offline else super().lacking(what)

    def _metadata(self, name: str, revision: str | None = None) -> Any:
        if self._is_offline:
            return None
        url = hub.hf_hub_url(self._id, name, revision=revision or self._commit)
        try:
            found = hub.get_hf_file_metadata(url, timeout=_TIMEOUT)
        except Exception as error:  # the client lets its transport's own errors through
            self._failure = error
            if _status(error) == 404:  # a mirror does not say whether the file or all is missing
                return None
            if self._has_answered:
                raise self._not_downloaded() from error
            self._is_offline = True
            return None
        self._has_answered = True
        return found

    def _download(self, name: str) -> Path | None:
        if not self._metadata(name):  # first, because a download retries for half a minute
            return None
        try:
            with console.progress(f"fetching {self._id}/{name}", None), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                with hub.utils.disable_progress_bars():
                    return Path(hub.hf_hub_download(self._id, name, revision=self._commit))
        except Exception as error:
            if isinstance(error, OSError) and error.errno in (*files.NO_ROOM, errno.EACCES):
                raise  # the cache's disk is the cause, and not the network
            self._failure = error
            raise self._not_downloaded() from error

    def _from_another_commit(self, name: str) -> Path | None:
        """The latest in the cache. The files that follow are then looked for beside it first."""
        if not (self._is_offline and self._is_lenient):
            return None
        snapshots = (folder / name for folder in self._cache.glob("snapshots/*"))
        found = [path for path in snapshots if path.is_file()]
        if not found:
            return None
        path = max(found, key=lambda path: path.lstat().st_mtime)
        self._commit = path.parent.name
        console.note(f"offline: {name} of {self._id} is from its cached commit {self._commit[:7]}")
        return path

    def _not_downloaded(self) -> DownloadError:
        page, status = f"https://huggingface.co/{self._id}", _status(self._failure)
        if isinstance(self._failure, hub_errors.GatedRepoError):
            return DownloadError(
                f"hf://{self._id} is gated, and needs a login. Accept its terms at {page}, "
                "then run `hf auth login` or set HF_TOKEN."
            )
        if isinstance(self._failure, hub_errors.RepositoryNotFoundError):
            return DownloadError(
                f"hf://{self._id} is no public model on Hugging Face. "
                "Check its OWNER/NAME, or set HF_TOKEN if it is private."
            )
        if isinstance(self._failure, hub_errors.RevisionNotFoundError):
            return DownloadError(f"{page} has no revision {self._revision!r}. Check it there.")
        if isinstance(self._failure, hub_errors.RemoteEntryNotFoundError | None):
            return DownloadError(f"{page} has no config.json, so it is no model of transformers.")
        asked = self._id if self._is_lenient else f"{self._id}@{self._revision}"
        return DownloadError(
            f"could not download {asked} ({f'HTTP {status}' if status else 'no connection'}). "
            f"Put config.json, tokenizer.json and model.safetensors from {page} in a folder, and "
            "give that folder in place of its name.\n"
            "This works offline: sscls train --data example-tickets --encoder words"
        )


def _status(error: Exception | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)
