"""From settings and data to a checked `Job`, before TensorFlow is imported."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from keras_sscls.core.documents import Document, texts_of
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.core.settings import Config
from keras_sscls.data import datasets, readers
from keras_sscls.data.datasets.splits import Splits
from keras_sscls.data.text.clean_up import cleaned_documents
from keras_sscls.pretrained.checkpoint import ALIASES, Checkpoint
from keras_sscls.pretrained.delta import ABSTRACTS
from keras_sscls.pretrained.vectors import Vectors, load_vectors
from keras_sscls.registry.encoders import encoder_in, encoder_names
from keras_sscls.runs import recipes
from keras_sscls.runs import run as runs
from keras_sscls.runs.config import Parts, check_max_tokens, in_effect
from keras_sscls.runs.run import Run
from keras_sscls.training import class_weights
from keras_sscls.training.distillation.copies import copies_asked, count_copies
from keras_sscls.training.distillation.source import Distillation
from keras_sscls.training.setup import data, folds, language, ready_start, settings, window_size
from keras_sscls.training.setup.job import MOST_PROBE_LABELS, Job
from keras_sscls.training.setup.warm_start import WarmStart, find_start

_WIDE = 768  # the width from which `wide.yaml` applies


def prepare(
    recipe: str | Path | None,
    given: Mapping[str, Any],
    objects: Mapping[str, readers.Data],
    started: Sequence[Run] = (),
) -> Job:
    """Read the data and find the encoder. `objects` holds any split that is not a file.

    `started` are the trainings that this may resume, which can stand in for a lost `init`.
    """
    stated, own, notes = recipes.read_recipe(recipe), dict(given), []
    asked = recipes.overlay(stated, given)
    start = _find_start(asked, objects, started)
    config = start.configure(asked) if start else settings.configure(stated, own)
    is_new_data = bool(start) and not isinstance(start, Distillation)
    found = data.read(config, objects, start, is_new_data and not asked.get("several_labels"))
    if isinstance(start, Distillation):
        start, found = start.apart_from(found.splits), replace(found, layout=start.layout)
    choice = language.Choice()
    own |= found.settings  # the data has a part in which defaults apply
    asked |= found.settings
    config = start.configure(asked) if start else settings.configure(stated, own)
    if config.stop_on not in ("accuracy", *(task := Parts.of(config).task).metrics):
        raise SsclsError(f"stop_on={config.stop_on} is for multi-label data. Use accuracy.")
    if task.multi_label:
        notes.append(data.multi_label_note(found.splits.train))
    if not start and ready_start.suits(config, found, asked):
        start = ready_start.as_ready(find_start(ABSTRACTS, ()))
        asked["init"] = ABSTRACTS
        config = start.configure(asked)
        found = replace(found, labels=start.labels_with(found.documents))
        found = found.divided(config.dev_fraction, start)
        notes.append(ready_start.NOTE)
    class_weights.check(config.class_weight, found.labels)
    found.warnings.extend(data.split_warnings(found, start))
    train = cleaned_documents(found.splits.train, config.clean_up)
    if not (start or encoder_in(asked)):
        choice = language.choose_encoder(config, found.splits.train, started, train)
    numbers = _fold_numbers(config, found, start)
    if start:
        config = start.fitted_to(config, train, asked)
    else:
        data.check_enough(config, found)
        own |= _for_new_model(stated, own, found, choice, notes)
        config = settings.configure(stated, own)
        notes += settings.consequences(stated, own)
    pretrained = start or _find_pretrained(config, train, choice.checkpoint)
    if wide := _defaults_if_wide(config, pretrained, asked):
        config = settings.configure(stated, own | wide)
        notes.append(f"so wide an encoder also sets {settings.assignments(wide)}")
    config = _with_absolute_paths(window_size.with_max_tokens(config, train, pretrained, asked))
    found.warnings.extend(_unread_warnings(config, given))
    return Job(
        **vars(found),
        config=config,
        pretrained=pretrained,
        clean_train=train,
        notes=notes,
        chose_encoder=bool(choice.reason),
        rival=language.rival_for(config, choice, train),
        folds=numbers,
    )


def job_of_fold(job: Job, fold: int) -> Job:
    """The same training on the other folds, with this one as its test data and no other output.

    It keeps all the labels, also one of which the other folds have no row.
    """
    pairs = list(zip(job.documents, job.folds, strict=True))
    others, own = [d for d, n in pairs if n != fold], [d for d, n in pairs if n == fold]
    outputs = {"report": False, "baselines": False, "folds": None, "tensorboard": False}
    config, pretrained = job.config.model_copy(update=outputs), job.pretrained
    job = replace(job, documents=others, splits=Splits(others, job.splits.dev, own))
    job = job.divided(config.dev_fraction, job.warm_start)
    train = cleaned_documents(job.splits.train, config.clean_up)
    if isinstance(pretrained, Vectors):  # the training texts choose its words
        pretrained = _find_pretrained(config, train, None)
    return replace(
        job,
        holds_out=job.holds_out and bool(job.splits.dev),
        config=config,
        pretrained=pretrained,
        clean_train=train,
        folds=[],
        is_fold=True,
    )


def _find_start(
    asked: Mapping[str, Any], objects: Mapping[str, readers.Data], started: Sequence[Run]
) -> WarmStart | None:
    if asked.get("teacher"):
        return Distillation.of(asked, objects)
    init = asked.get("init")
    return ready_start.as_ready(find_start(str(init), started)) if init else None


def _for_new_model(
    stated: settings.Stated,
    own: settings.Stated,
    found: data.TrainingData,
    choice: language.Choice,
    notes: list[str],
) -> dict[str, Any]:
    """The settings that the data calls for where no run is the start. Each adds to the `notes`."""
    config, changes = settings.configure(stated, own), dict[str, Any]()
    has_many_labels = len(found.labels) > MOST_PROBE_LABELS
    if has_many_labels and "probe" not in (*stated, *own) and Parts.of(config).probes(config):
        notes.append(f"over {MOST_PROBE_LABELS:,} labels are too many for a linear probe")
        changes["probe"] = False
    if choice.reason:
        notes.append(f"chose --encoder {choice.encoder}, since {choice.reason}")
        changes["encoder"] = choice.encoder
        try:
            config = settings.configure(stated, {**own, **changes})
        except SsclsError as error:
            raise SsclsError(f"{notes[-1]}.\nBut {error}") from error
    if copies_asked(config) and not count_copies(config, found.splits.train):
        notes.append("the data is too large for a linear teacher")
        changes["teacher_copies"] = 0
    return changes


def _fold_numbers(config: Config, found: data.TrainingData, start: WarmStart | None) -> list[int]:
    """Empty if a resumed training stands in for a lost `init`, since that has seen every text."""
    is_lost = config.init and not (Path(config.init).exists() or runs.is_ready_made(config.init))
    if not config.folds or is_lost:
        return []
    numbers, warnings = folds.divide(found.documents, config, start.run if start else None)
    found.warnings.extend(warnings)
    return numbers


def _unread_warnings(config: Config, given: Mapping[str, Any]) -> list[str]:
    read = in_effect(config)
    if unread := [key for key, value in given.items() if key not in read and value is not None]:
        frozen = ", frozen" if config.freeze else ""
        return [
            f"no effect on this {config.model} over {config.encoder}{frozen}: {listing(unread)}"
        ]
    return []


def _find_pretrained(
    config: Config, train: Sequence[Document], opened: Checkpoint | None
) -> Checkpoint | Vectors | None:
    if config.vectors:
        return load_vectors(
            config.vectors, texts_of(train), config.vocabulary_size, config.seed, config.min_texts
        )
    kind = Parts.of(config).encoder
    if not (name := kind.checkpoint_under(config)):
        return None
    checkpoint = opened or Checkpoint(name)
    if not kind.takes_weights:
        check_max_tokens(config, checkpoint.stated_positions if kind.pretrained else None, name)
        return checkpoint
    check_max_tokens(config, checkpoint.architecture.max_positions, config.encoder)
    return checkpoint.with_weights()


def _defaults_if_wide(config: Config, start: object, asked: Mapping[str, Any]) -> dict[str, Any]:
    parts = Parts.of(config)
    is_tuned = parts.encoder.takes_weights and not config.freeze
    if not (is_tuned and isinstance(start, Checkpoint) and start.architecture.width >= _WIDE):
        return {}
    stated = {*asked, *parts.model.defaults, *parts.encoder.defaults}
    return {key: value for key, value in recipes.read_recipe("wide").items() if key not in stated}


def _with_absolute_paths(config: Config) -> Config:
    """So that the run's `config.yaml` repeats it from any folder."""

    def absolute(name: str | None) -> str | None:
        if name is None or name in (*encoder_names(), *ALIASES, *datasets.CATALOGUE):
            return name
        return str(Path(name).absolute()) if Path(name).exists() else name

    keys = ("dev", "test", "encoder", "vectors", "headings")
    paths = {key: absolute(getattr(config, key)) for key in keys}
    for key in ("init", "teacher"):
        paths[key] = (run := getattr(config, key)) and runs.absolute(run)
    lists = {key: list(map(absolute, getattr(config, key))) for key in ("data", "unlabelled")}
    return config.model_copy(update=paths | lists)
