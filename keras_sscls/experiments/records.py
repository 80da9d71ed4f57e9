"""One training of an experiment, and what is kept of it: a small JSON file, with no model."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pydantic

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.files import digest
from keras_sscls.core.settings import OUTPUTS, Config
from keras_sscls.runs.config import in_effect

_DIGITS = 5


@dataclass(frozen=True)
class Trial:
    """A training to do, or to find among the records."""

    config: Config

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those that have a part in its result, so that no other default outdates its record."""
        config = self.config
        unset = {key for key, value in config.reading.items() if not value}
        counted = in_effect(config) - {*OUTPUTS, *unset}
        return config.model_dump(include=counted, exclude_defaults=True)

    @property
    def name(self) -> str:
        return f"{self.config.run_name}-{digest(self.settings)[:8]}"


class Record(pydantic.BaseModel):
    """A finished training.

    Attributes:
        settings: `Trial.settings`.
        version: The package's.
        hardware: The device, precision, backend, processor and cores.
        seconds, gigabytes: The whole command's time and peak memory; `None` if it was resumed.
        best_epoch: The one that was kept.
        dev, test: The scores of `metrics.json`, less its curves and confusions.
        history: Each column of `history.csv`.
        attention: What `inspection` found on the test split, if an experiment has asked.
        examples: The same, of single test documents, by id.
    """

    settings: dict[str, Any]
    version: str
    hardware: dict[str, Any]
    seconds: float | None
    gigabytes: float | None
    best_epoch: int
    dev: dict[str, Any]
    test: dict[str, Any]
    history: dict[str, list[float]]
    attention: dict[str, Any] = {}
    examples: dict[str, Any] = {}

    def figure(self, name: str) -> float | None:
        """A test score, `dev_` and a dev score, a figure of the attention, or a cost."""
        costs = {"minutes": self.seconds and self.seconds / 60, "gigabytes": self.gigabytes}
        dev = {f"dev_{key}": value for key, value in self.dev.items()}
        return (self.test | dev | self.attention | costs).get(name)


class Records:
    """Those in `folder`. A record is found by its settings, whatever its file is called."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[Path, Record] = {}
        self.refresh()

    def refresh(self) -> None:
        """Read those that another command has written since."""
        for path in sorted(set(self._folder.glob("[!.]*.json")) - self._known.keys()):
            self._known[path] = _read(path)

    def find(self, trial: Trial) -> Record | None:
        return self._known.get(self.path_of(trial))

    def path_of(self, trial: Trial) -> Path:
        """Where its record is, or else a place that no other record has."""
        for path, own in self._known.items():
            if own.settings == trial.settings:
                return path
        path, number = self._folder / f"{trial.name}.json", 1
        while path in self._known:
            number += 1
            path = self._folder / f"{trial.name}-{number}.json"
        return path

    def add(self, trial: Trial, record: Record) -> None:
        path, content = self.path_of(trial), record.model_dump()
        content |= {key: _rounded(value) for key, value in content.items() if key != "settings"}
        lines = (f'"{k}": {json.dumps(v, ensure_ascii=False)}' for k, v in content.items())
        files.write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")
        self._known[path] = _read(path)


def _read(path: Path) -> Record:
    try:
        return Record.model_validate_json(path.read_bytes())
    except ValueError as error:
        raise SsclsError(f"{path} is no record of a run. Restore it, or move it away.") from error


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    return round(value, _DIGITS) if isinstance(value, float) else value
