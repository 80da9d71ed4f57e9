"""All that a training needs, read and checked before TensorFlow is imported."""

import os
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from keras_sscls import config as configs
from keras_sscls.config import Config
from keras_sscls.core import console, files
from keras_sscls.core.documents import Document, count_labels, fingerprint, sentences_of, texts_of
from keras_sscls.core.errors import listing
from keras_sscls.data import datasets, readers
from keras_sscls.data.corpus import Layout
from keras_sscls.data.datasets import overlap
from keras_sscls.data.datasets.splits import Splits
from keras_sscls.pretrained.checkpoint import ALIASES, Checkpoint, find_checkpoint
from keras_sscls.pretrained.vectors import Vectors, load_vectors
from keras_sscls.runs.run import Run, digest
from keras_sscls.training import class_weights, data
from keras_sscls.training.warm_start import Origin, find_origin

_MOST_AUGMENTED = 200_000  # samples in an epoch: large data needs fewer copies, and in the end none
_MOST_TEACHER_LABELS = 500  # it fits one SVM for each


@dataclass(frozen=True)
class Job:
    """A training that is ready to start.

    Attributes:
        config: Its settings.
        splits: Its data.
        labels: The labels of the training split, and of the run that it goes on from.
        layout: The first training file's columns, which the run remembers.
        headings: The table of headings, if not the built-in one, which it remembers too.
        pretrained: What its encoder, or its whole model, starts from, if anything.
        warnings: What the user should know of the data.
    """

    config: Config
    splits: Splits
    labels: list[str]
    layout: Layout
    headings: dict[str, str] | None
    pretrained: Checkpoint | Vectors | Origin | None
    warnings: list[str]

    @cached_property
    def data_fingerprint(self) -> dict[str, str]:
        return {name: fingerprint(split) for name, split in vars(self.splits).items()}

    @property
    def train_size(self) -> int:
        """In sentences: its own, or the largest that its model has trained on before."""
        start = self.pretrained
        earlier = start.run.manifest.train_size if isinstance(start, Origin) else 0
        return max(earlier, len(sentences_of(self.splits.train)))

    @property
    def text_hashes(self) -> str:
        start = self.pretrained
        earlier = start.run.manifest.text_hashes if isinstance(start, Origin) else ""
        return overlap.pack([*self.splits.train, *self.splits.dev], earlier)

    @property
    def start_temperature(self) -> float:
        start = self.pretrained
        return start.run.manifest.temperature if isinstance(start, Origin) else 1.0

    @property
    def is_small_update(self) -> bool:
        """Whether it brings less data than the run of `--init` had, and no new label."""
        if not isinstance(self.pretrained, Origin):
            return False
        old = self.pretrained.run.manifest
        return self.labels == old.labels and len(sentences_of(self.splits.train)) < old.train_size

    @cached_property
    def start_fingerprint(self) -> str | None:
        """Of the content of `pretrained`, wherever its files lie."""
        start = self.pretrained
        if start is None or isinstance(start, Origin):
            return start.fingerprint if start else None
        if isinstance(start, Vectors):
            sums = [zlib.crc32(start.table.tobytes())]
        else:
            names = ("config.json", "model.safetensors")
            sums = [files.checksum(start.folder / name) for name in names]
        return digest([sums, start.vocabulary.pieces, start.vocabulary.lowercase])


def configure(recipe: str | Path | None, given: Mapping[str, Any]) -> Config:
    """Resolve, each over the last: the defaults, the dataset's recipe, `recipe`, `given`."""
    return _resolve(_asked(recipe, given))


def _asked(recipe: str | Path | None, given: Mapping[str, Any]) -> dict[str, Any]:
    return configs.overlay(configs.read_recipe(recipe) if recipe else {}, given)


def _resolve(settings: dict[str, Any]) -> Config:
    config = configs.resolve(settings)
    dataset = datasets.find(config.data[0]) if config.data else None
    if dataset and dataset.recipe:
        own = configs.read_recipe(dataset.recipe)
        if settings.get("encoder", own["encoder"]) == own["encoder"]:
            config = configs.resolve(own | settings)
    return config


def prepare(
    recipe: str | Path | None,
    given: Mapping[str, Any],
    objects: Mapping[str, readers.Data],
    started: Sequence[Run] = (),
) -> Job:
    """Read the data and find the encoder. `objects` holds any split that is not a file.

    `started` are the trainings that this may resume, which can stand in for a lost `init`.
    """
    asked = _asked(recipe, given)
    origin = find_origin(str(asked["init"]), started) if asked.get("init") else None
    config = origin.configure(asked) if origin else _resolve(asked)
    found = data.read(config, objects, origin)
    class_weights.check(config.class_weight, found.labels)
    if not origin:  # the data has a part in which defaults apply
        asked |= {"model": found.model}
        config = _resolve(asked)
        if config.has_teacher and not count_copies(config, found.splits.train):
            console.note("the data is too large for a linear teacher, so its defaults do not apply")
            config = _resolve(asked | {"teacher_copies": 0})
    pretrained = origin or _find_pretrained(config, found.splits.train)
    config = _with_absolute_paths(config)
    warnings = found.warnings + _idle_warnings(config, given)
    return Job(
        config, found.splits, found.labels, found.layout, found.headings, pretrained, warnings
    )


def count_copies(config: Config, documents: Sequence[Document]) -> int:
    """How many augmented copies of each training text the teacher labels in an epoch."""
    labels = count_labels(documents)
    if not config.has_teacher or not 1 < len(labels) <= _MOST_TEACHER_LABELS:
        return 0
    return min(config.teacher_copies, _MOST_AUGMENTED // sum(labels.values()))


def _idle_warnings(config: Config, given: Mapping[str, Any]) -> list[str]:
    if idle := [key for key in given if key in config.idle and given[key] is not None]:
        frozen = ", frozen" if config.freeze else ""
        return [f"no effect on this {config.model} over {config.encoder}{frozen}: {listing(idle)}"]
    return []


def _find_pretrained(config: Config, train: Sequence[Document]) -> Checkpoint | Vectors | None:
    if config.vectors:
        return load_vectors(
            config.vectors, texts_of(train), config.vocabulary_size, config.seed, config.min_texts
        )
    if config.encoder == "words":
        return None
    checkpoint = find_checkpoint(config.encoder)
    configs.check_max_tokens(config, checkpoint.max_positions, config.encoder)
    return checkpoint


def _with_absolute_paths(config: Config) -> Config:
    """So that the run's `config.yaml` repeats it from any folder."""

    def absolute(name: str | None) -> str | None:
        if name is None or name in ("words", *ALIASES, *datasets.CATALOGUE):
            return name
        return str(Path(name).absolute()) if Path(name).exists() else name

    keys = ("dev", "test", "encoder", "vectors", "headings")
    paths = {key: absolute(getattr(config, key)) for key in keys}
    paths["init"] = config.init and os.path.abspath(config.init)
    return config.model_copy(update={**paths, "data": [absolute(name) for name in config.data]})
