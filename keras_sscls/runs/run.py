"""A finished run folder. `docs/reference/run-format.md` describes its files."""

import csv
import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pydantic

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.kinds import UnregisteredError
from keras_sscls.core.plain_yaml import read_yaml
from keras_sscls.core.settings import Config
from keras_sscls.core.version import __version__
from keras_sscls.data.text import pico
from keras_sscls.registry.encoders import ENCODERS
from keras_sscls.registry.tokenizers import TOKENIZERS
from keras_sscls.runs import tokenizer_files
from keras_sscls.runs.config import Parts, checked
from keras_sscls.runs.description import Description
from keras_sscls.runs.manifest import Manifest
from keras_sscls.runs.scope import Scale, Scope, ScopeFacts
from keras_sscls.runs.tokenizer_files import TOKENIZER
from keras_sscls.tokenizers.vocabulary import Vocabulary, characters_for

FORMAT_VERSION = 2

MANIFEST = "manifest.json"
CONFIG = "config.yaml"
WEIGHTS = "weights.safetensors"
METRICS = "metrics.json"
HISTORY = "history.csv"
SCOPE = "scope.safetensors"  # in a run that gives novelty
FILES = (MANIFEST, CONFIG, TOKENIZER, WEIGHTS, METRICS, HISTORY)
# The ONNX graphs and their index, which a run may lack.
MODEL, INT8, CONTEXT, INDEX = "model.onnx", "model.int8.onnx", "context.onnx", "model.json"
GRAPHS = (MODEL, INT8, CONTEXT)
# These are for people: nothing reads them again.
REPORT = "report.html"
TENSORBOARD = "tensorboard"
PARTIAL = ".partial"  # ends the name of a folder whose training is not finished
_READY_MADE = "pretrained:"  # starts the name of a run that comes with the package


class _Metrics(pydantic.BaseModel):
    best_epoch: int
    epochs: int
    dev: dict[str, Any] | None
    test: dict[str, Any] | None


@dataclass(frozen=True)
class Run:
    """All of a run but its weights. `alias` is what the user called a ready-made one."""

    folder: Path
    manifest: Manifest
    config: Config
    vocabulary: Vocabulary
    scope: Scope | None = field(default=None, compare=False)
    alias: str | None = field(default=None, compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without its `parts`, of which each kind is to exist once."""
        return Run, tuple(getattr(self, each.name) for each in fields(self))

    def write(self) -> None:
        files.write_text(self.folder / CONFIG, self.config.to_yaml())
        tokenizer_files.write(self.folder, self.vocabulary)
        self.write_manifest()

    def write_manifest(self) -> None:
        """With the scope that it names."""
        if self.scope:
            with files.replacing(self.folder / SCOPE) as scratch:
                scratch.write_bytes(self.scope.to_bytes())
        write_json(self.folder / MANIFEST, self.manifest.model_dump())

    def metrics(self) -> dict[str, Any]:
        content = _read_json(self.folder / METRICS)
        try:
            _Metrics(**content)
        except pydantic.ValidationError as error:
            raise damaged(self.folder / METRICS, error) from error
        return content

    def history(self) -> list[dict[str, float]]:
        path = self.folder / HISTORY
        try:
            lines = path.read_text(encoding="utf-8").splitlines()
            rows = [{k: float(v) for k, v in row.items()} for row in csv.DictReader(lines)]
        except (OSError, ValueError, TypeError, csv.Error) as error:
            raise damaged(path, error) from error
        if not (rows and {"epoch", "loss"} <= rows[0].keys()):
            raise damaged(path, ValueError("it lacks its epochs or a column"))
        return rows

    def noting(self, **found: Any) -> "Run":
        """The run, with these fields of its manifest changed."""
        return replace(self, manifest=self.manifest.model_copy(update=found))

    def with_scope(self, scope: Scope, held_out: int) -> "Run":
        """`held_out` counts the texts that it was calibrated on."""
        facts = ScopeFacts(held_out=held_out, crc32=zlib.crc32(scope.to_bytes()))
        return replace(self.noting(scope=facts), scope=scope)

    @property
    def scale(self) -> Scale | None:
        if not self.scope:
            return None
        knots, shares = self.scope.knots.tolist(), self.scope.shares.tolist()
        return Scale(held_out=self.description.novelty_texts, knots=knots, shares=shares)

    @property
    def temperature(self) -> float:
        return self.manifest.temperature

    @property
    def name(self) -> str:
        """What a message calls it."""
        return self.alias or str(self.folder)

    @property
    def vocabulary_name(self) -> str:
        return self.config.vectors or self.config.encoder

    @cached_property
    def parts(self) -> Parts:
        return Parts.of(self.config)

    @cached_property
    def description(self) -> Description:
        config, manifest = self.config, self.manifest
        model, task = self.parts.model, self.parts.task
        return Description(
            model=model.name,
            task=task.name,
            labels=manifest.labels,
            pico=list(pico.ELEMENTS) if model.has_pico(config) else [],
            thresholds=manifest.per_label.thresholds if task.multi_label else None,
            attends=model.attends_under(config),
            clean_up=config.clean_up,
            max_tokens=config.text_tokens,
            max_characters=characters_for(config.text_tokens),
            window_tokens=config.max_tokens if config.text_tokens > config.window_tokens else None,
            text_columns=manifest.text_columns,
            label_column=manifest.label_column,
            id_column=manifest.id_column or config.id_column,
            headings=manifest.headings,
            attention_beats_random=manifest.attention_beats_random,
            novelty_texts=manifest.scope.held_out if manifest.scope else 0,
        )


def is_run(folder: Path) -> bool:
    try:
        return {"format_version", "package_version"} <= _read_json(folder / MANIFEST).keys()
    except SsclsError:
        return False


def is_export(folder: Path) -> bool:
    """Whether it is a version of an ONNX export, or a folder of those."""
    if (folder / MANIFEST).exists() or (folder / CONFIG).exists():
        return False
    inner = (path.parent.name for path in folder.glob(f"*/{MODEL}"))
    return (folder / MODEL).exists() or any(map(str.isdecimal, inner))


def is_ready_made(name: str | Path) -> bool:
    return str(name).startswith(_READY_MADE) and not Path(name).exists()


def absolute(name: str) -> str:
    """A run's name, as it holds in any folder."""
    return name if is_ready_made(name) else os.path.abspath(name)


def open_run(folder: Path) -> Run:
    """Read and check a run folder, or the ready-made model of that name."""
    if is_ready_made(folder):
        from keras_sscls.pretrained import ready_made

        return replace(open_run(ready_made.assembled(str(folder), WEIGHTS)), alias=str(folder))
    if not (folder / MANIFEST).is_file():
        if Path(f"{folder}{PARTIAL}").is_dir():
            raise SsclsError(
                f"{folder} is not finished. Wait for its training, or repeat that with --resume."
            )
        if folder.parts[:1] in (("http:",), ("https:",)):
            raise SsclsError("only `predict` and `Client` take a URL. Give a run folder.")
        if is_export(folder):
            raise SsclsError(only_predicts(folder))
        cause = f"is no run folder: it has no {MANIFEST}" if folder.exists() else "does not exist"
        raise SsclsError(f"{folder} {cause}. Give the folder that `sscls train` wrote.")
    manifest = read_manifest(folder)
    vocabulary = read_vocabulary(folder, manifest)
    config = _read_config(folder / CONFIG, manifest)
    return Run(folder, manifest, config, vocabulary, _read_scope(folder / SCOPE, manifest))


def only_predicts(folder: Path) -> str:
    return f"{folder} is an ONNX export, which only predicts. Use its run folder for this."


def damaged(path: Path, error: Exception) -> SsclsError:
    gist = first_line(error)
    if isinstance(error, pydantic.ValidationError):
        fault = error.errors()[0]
        gist = f"{'.'.join(map(str, fault['loc'][:2]))}: {fault['msg']}".removeprefix(": ")
    cause = f"is damaged ({gist})" if path.exists() else "is missing"
    return SsclsError(f"{path} {cause}. Restore it from a copy, or train again with --overwrite.")


def unreadable(path: Path, error: Exception, manifest: Manifest) -> SsclsError:
    """What this release cannot read may be sound, if another one wrote it."""
    if manifest.package_version == __version__ or not path.exists():
        return damaged(path, error)
    return SsclsError(
        f"{path} is from keras-sscls {manifest.package_version}, and {__version__} cannot read it "
        f"({first_line(error)}). Upgrade keras-sscls, or restore the file from a copy."
    )


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    files.write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise damaged(path, error) from error


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    content = _read_json(path)
    version = content.get("format_version")
    if type(version) is not int or version < 1:
        raise damaged(path, ValueError("format_version is not a whole number from 1"))
    if version > FORMAT_VERSION:
        raise SsclsError(
            f"{path} has format version {version}, and this keras-sscls reads up to "
            f"{FORMAT_VERSION}. Upgrade keras-sscls."
        )
    try:
        return Manifest(**content)
    except pydantic.ValidationError as error:
        raise damaged(path, error) from error


def read_vocabulary(folder: Path, manifest: Manifest) -> Vocabulary:
    if (style := manifest.tokenizer.style) not in TOKENIZERS:
        raise damaged(folder / MANIFEST, ValueError(f"no tokenizer is {style!r}"))
    path = tokenizer_files.path_in(folder, style)
    try:
        return tokenizer_files.read(path, manifest.tokenizer, "frame_ids" in manifest.encoder)
    except (OSError, ValueError) as error:
        raise damaged(path, error) from error


def _read_scope(path: Path, manifest: Manifest) -> Scope | None:
    if not manifest.scope:
        return None
    try:
        return Scope.from_bytes(path.read_bytes(), manifest.scope.crc32)
    except (OSError, ValueError) as error:
        raise damaged(path, error) from error


def _read_config(path: Path, manifest: Manifest) -> Config:
    """The recipes have no part in it, so a later change of a default leaves a run as it was."""
    try:
        ENCODERS[str(manifest.encoder.get("kind"))]  # its setting would pass for a checkpoint
        config = checked(read_yaml(path))
        if not (config.model and config.max_tokens):
            raise SsclsError(f"it names no {'max_tokens' if config.model else 'model'}")
    except UnregisteredError as error:
        raise UnregisteredError(f"cannot open {path.parent}: {error}") from error
    except (SsclsError, OSError) as error:
        raise unreadable(path, error, manifest) from error
    return config
