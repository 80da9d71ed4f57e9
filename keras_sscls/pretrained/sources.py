"""Where a checkpoint's files are: in a folder, or on the Hugging Face Hub."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from keras_sscls.core.errors import SsclsError


class DownloadError(SsclsError):
    """A file is not in the cache, and the Hub did not give it."""


class Source:
    """A folder. `name` is what the user called it."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def address(self) -> str | None:
        return None

    def file(self, name: str) -> Path | None:
        """`None` if there is no such file."""
        path = Path(self.name, name)
        return path if path.is_file() else None

    def has(self, name: str) -> bool:
        """It downloads nothing."""
        return self.file(name) is not None

    def converted(self, pickled: Sequence[str]) -> "Source | None":
        """A copy in which the weights of these files of PyTorch's are safetensors."""
        return None

    def lacking(self, what: str) -> SsclsError:
        return self.refusal(f"has no {what}")

    def refusal(self, cause: str, way_out: str = "") -> SsclsError:
        return SsclsError(
            f"{self.name} {cause}.\n{way_out}Other choices are --encoder "
            "multilingual, --encoder hf://FacebookAI/roberta-base and --encoder words."
        )

    def json(self, name: str) -> dict[str, Any]:
        """Empty if there is no such file."""
        if not (path := self.file(name)):
            return {}
        try:
            return dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError, RecursionError) as error:
            raise SsclsError(f"{path} is not a JSON object. Fetch the checkpoint again.") from error
