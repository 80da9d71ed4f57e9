"""A model on the Hugging Face Hub, and in its cache."""

import errno
import re
import warnings
from collections.abc import Sequence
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
_WEIGHTS = re.compile(r"\.safetensors|\.bin")
_OLDER_TOKENIZER = re.compile(r"^vocab\.|\.model$")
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
        # Offline, another commit may stand in, unless the user named this one.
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
            self._commit = self._commit if self._is_offline else self._resolved()
        if not self.file("config.json"):
            raise self._not_downloaded()

    @property
    def address(self) -> str:
        return f"hf://{self._id}@{self._commit}"

    def file(self, name: str) -> Path | None:
        if not self._cached(name) and (path := self._download(name)):
            return path
        cached = self._cached(name)  # anew, as going offline may have changed the commit
        if cached:
            return Path(cached) if isinstance(cached, str) else None
        return self._from_another_commit(name)

    def has(self, name: str) -> bool:
        if not self._cached(name) and self._metadata(name):
            return True
        return self.file(name) is not None

    def converted(self, pickled: Sequence[str]) -> "Repository | None":
        """The converter's pull request, if it was made from these very files."""
        if not self._conversion.is_file() and pickled and (commit := self._converting(pickled)):
            self._conversion.parent.mkdir(parents=True, exist_ok=True)
            files.write_text(self._conversion, commit)
        if not self._conversion.is_file():
            return None
        address = f"hf://{self._id}@{self._conversion.read_text()}"
        return Repository(address, address)

    def lacking(self, what: str) -> SsclsError:
        return self._not_downloaded() if self._is_offline else super().lacking(what)

    @property
    def _conversion(self) -> Path:
        """Holds the commit of its converted weights, for a later look with no network."""
        return self._cache / "refs" / "converted" / self._commit

    def _converting(self, pickled: Sequence[str]) -> str | None:
        ours = [getattr(self._metadata(name), "etag", None) for name in pickled]
        if not all(ours):
            return None
        try:
            requests = list(hub.HfApi().get_repo_discussions(self._id, author=_CONVERTER))
        except Exception:  # a mirror may answer anything, and PyTorch can still read them
            return None
        for reference in filter(None, (request.git_reference for request in requests)):
            theirs = [self._metadata(name, reference) for name in pickled]
            if [getattr(each, "etag", None) for each in theirs] == ours:
                return str(theirs[0].commit_hash)
        return None

    def _cached(self, name: str) -> object:
        """Its path as a string, or a mark that there is no such file, or `None`."""
        return hub.try_to_load_from_cache(self._id, name, revision=self._commit)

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
            self._go_offline()
            return None
        self._has_answered = True
        return found

    def _download(self, name: str) -> Path | None:
        if not self._metadata(name):  # first, because a download retries for half a minute
            if isinstance(self._failure, hub_errors.RemoteEntryNotFoundError):
                with suppress(Exception):  # the cache then marks it as absent
                    hub.hf_hub_download(self._id, name, revision=self._commit)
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

    def _resolved(self) -> str:
        with suppress(OSError, ValueError):
            return (self._cache / "refs" / self._commit).read_text().strip()
        return self._commit

    def _go_offline(self) -> None:
        """A commit with no weights in the cache gives way to the latest that has them."""
        self._is_offline, self._commit = True, self._resolved()
        whole = self._snapshots_with(_WEIGHTS)
        if self._is_lenient and whole and not (self._commit in whole or self._conversion.exists()):
            self._commit = whole[0]
            console.note(f"offline: {self._id} is read at its cached commit {self._commit[:7]}")

    def _from_another_commit(self, name: str) -> Path | None:
        """Never weights, nor a tokenizer where this commit has one in older files."""
        if not (self._is_offline and self._is_lenient) or _WEIGHTS.search(name):
            return None
        if name == "tokenizer.json" and self._commit in self._snapshots_with(_OLDER_TOKENIZER):
            return None
        others = self._snapshots_with(re.compile(f"^{re.escape(name)}$"))
        return self._cache / "snapshots" / others[0] / name if others else None

    def _snapshots_with(self, pattern: re.Pattern[str]) -> list[str]:
        """The commits for which such a file is cached, the latest to be fetched first."""
        paths = self._cache.glob("snapshots/*/*")
        found = [path for path in paths if pattern.search(path.name) and path.is_file()]
        found.sort(key=lambda path: path.lstat().st_mtime, reverse=True)
        return [path.parent.name for path in found]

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
