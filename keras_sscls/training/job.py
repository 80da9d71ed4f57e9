"""All that a training needs, read and checked before TensorFlow is imported."""

import os
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from keras_sscls import config as configs
from keras_sscls import datasets, files, formats
from keras_sscls.config import Config
from keras_sscls.corpus import Corpus
from keras_sscls.datasets.splits import Splits, hold_out
from keras_sscls.documents import (
    Document,
    count_labels,
    fingerprint,
    has_context,
    labels_of,
    sentences_of,
)
from keras_sscls.errors import SsclsError, listing
from keras_sscls.pretrained.checkpoint import ALIASES, Checkpoint, find_checkpoint
from keras_sscls.pretrained.vectors import Vectors, load_vectors
from keras_sscls.storage.run import Run, digest
from keras_sscls.training import class_weights
from keras_sscls.training.origin import Origin, find_origin


@dataclass(frozen=True)
class Job:
    """A training that is ready to start.

    Attributes:
        config: Its settings.
        splits: Its data.
        labels: The labels of the training split, and of the run that it goes on from.
        source: The first training file, whose columns the run remembers.
        pretrained: What its encoder, or its whole model, starts from, if anything.
        warnings: What the user should know of the data.
    """

    config: Config
    splits: Splits
    labels: list[str]
    source: Corpus
    pretrained: Checkpoint | Vectors | Origin | None
    warnings: list[str]

    @cached_property
    def data_fingerprint(self) -> dict[str, str]:
        return {name: fingerprint(split) for name, split in vars(self.splits).items()}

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
    settings = configs.overlay(configs.read_recipe(recipe) if recipe else {}, given)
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
    objects: Mapping[str, formats.Data],
    started: Sequence[Run] = (),
) -> Job:
    """Read the data and find the encoder. `objects` holds any split that is not a file.

    `started` are the trainings that this may resume, which can stand in for a lost `init`.
    """
    asked = configs.overlay(configs.read_recipe(recipe) if recipe else {}, given)
    origin = find_origin(str(asked["init"]), started) if asked.get("init") else None
    config = origin.configure(asked) if origin else configure(recipe, given)
    options = formats.ReadOptions(
        config.format, config.encoding, config.text_column, config.label_column, config.id_column
    )
    options = origin.remembering(options) if origin else options
    sources: Sequence[formats.Data] = [objects["data"]] if "data" in objects else config.data
    if not sources:
        raise SsclsError("no data to train on. Pass --data FILE, or a name from `sscls data list`.")
    corpora = [datasets.read(source, options, "train") for source in sources]
    train = [document for corpus in corpora for document in corpus.labelled()]
    labels = origin.labels_with(train) if origin else _check_labels(train, corpora[0].name)
    class_weights.check(config.class_weight, labels)
    if not config.model:
        config = configure(recipe, {**given, "model": "sdla" if has_context(train) else "darlm"})
    elif config.model == "sdla":
        _check_documents(train, corpora[0])

    held_out: dict[str, list[Document]] = {}
    own = next((source for source in sources if datasets.find(source)), None)
    for split in ("dev", "test"):
        if (source := objects.get(split, getattr(config, split) or own)) is not None:
            corpora.append(datasets.read(source, options, split))
            held_out[split] = corpora[-1].labelled()
    if "dev" not in held_out:
        train, held_out["dev"] = hold_out(train, config.dev_fraction)
        if not held_out["dev"]:
            raise _nothing_to_tune_on(train, corpora[0].name)
    splits = Splits(train, held_out["dev"], held_out.get("test", []))

    warnings = [message for corpus in corpora for message in corpus.notes]
    if unseen := sorted(set(labels_of(splits.dev + splits.test)) - set(labels)):
        warnings.append(f"labels that the training data lacks count as wrong: {listing(unseen)}")
    if config.model == "sdla":
        for corpus in corpora[len(sources) :]:
            _check_documents(corpus.documents, corpus)
    warnings += origin.warnings(train) if origin else []
    pretrained = origin or _find_pretrained(config, train)
    return Job(_with_absolute_paths(config), splits, labels, corpora[0], pretrained, warnings)


def _check_labels(documents: Sequence[Document], name: str) -> list[str]:
    labels = list(count_labels(documents))
    if len(labels) < 2:
        raise SsclsError(
            f"{name} has one label only, {labels[0]!r}. "
            "Add rows with another, or name the right column with --label-column."
        )
    return labels


def _check_documents(documents: Sequence[Document], corpus: Corpus) -> None:
    if any(len(document.sentences) > 1 for document in documents):
        return
    found = f" (no two rows share a {corpus.layout.document})" if corpus.layout.document else ""
    if len({document.id for document in documents}) < len(documents):
        found = " (rows that share an `id` are joined only with --id-column id)"
    raise SsclsError(
        f"{corpus.name} has lone sentences{found}, and sdla labels documents.\n"
        "Give each row its document's id in a `doc_id` column (or name yours with --id-column), "
        "or use --model darlm."
    )


def _nothing_to_tune_on(train: Sequence[Document], name: str) -> SsclsError:
    if has_context(train):
        return SsclsError(
            f"{name} has {len(train)} document(s), and none to spare for tuning. "
            "Add documents or pass --dev FILE; --id-column none keeps every row apart."
        )
    return SsclsError(
        f"{name} has one text a label, which leaves none to tune on. "
        "Add rows, or check --label-column."
    )


def _find_pretrained(config: Config, train: Sequence[Document]) -> Checkpoint | Vectors | None:
    if config.vectors:
        texts = sentences_of(train)
        return load_vectors(config.vectors, texts, config.vocabulary_size, config.seed)
    if config.encoder == "words":
        return None
    checkpoint = find_checkpoint(config.encoder)
    if config.max_tokens > checkpoint.max_positions:
        raise SsclsError(
            f"{config.encoder} reads at most {checkpoint.max_positions} tokens. "
            f"Pass --max-tokens {checkpoint.max_positions} or less."
        )
    return checkpoint


def _with_absolute_paths(config: Config) -> Config:
    """So that the run's `config.yaml` repeats it from any folder."""

    def absolute(name: str | None) -> str | None:
        if name is None or name in ("words", *ALIASES, *datasets.CATALOGUE):
            return name
        return str(Path(name).absolute()) if Path(name).exists() else name

    paths = {key: absolute(getattr(config, key)) for key in ("dev", "test", "encoder", "vectors")}
    paths["init"] = config.init and os.path.abspath(config.init)
    return config.model_copy(update={**paths, "data": [absolute(name) for name in config.data]})
