"""From a checked job to the files of a run."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras

from keras_sscls.core import console, files
from keras_sscls.core.documents import Document, count_labels, sentences_of
from keras_sscls.core.settings import OUTPUTS, PLACES
from keras_sscls.core.version import __version__
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.models import factory, hardware
from keras_sscls.models.hardware import Hardware
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.runs import partial
from keras_sscls.runs.manifest import Manifest
from keras_sscls.runs.run import FORMAT_VERSION, Run
from keras_sscls.runs.tokenizer_files import TokenizerSettings
from keras_sscls.tokenizers import coverage
from keras_sscls.tokenizers.vocabulary import Vocabulary
from keras_sscls.training import refit, resuming
from keras_sscls.training.calibrating import calibrate, carry_scope
from keras_sscls.training.cross_validation import cross_validate
from keras_sscls.training.distillation.copies import count_copies
from keras_sscls.training.distillation.examples import DistilledDocuments, DistilledSentences
from keras_sscls.training.distillation.fine_tuned import RunTeacher
from keras_sscls.training.distillation.linear import LinearTeacher
from keras_sscls.training.inputs.examples import DocumentExamples, Examples, SentenceExamples
from keras_sscls.training.linear import encoder_choice, linear_start
from keras_sscls.training.loop import callbacks as keras_callbacks
from keras_sscls.training.loop import state
from keras_sscls.training.loop.epochs import EpochLoop
from keras_sscls.training.loop.optimizer import count_epochs
from keras_sscls.training.setup.job import Job
from keras_sscls.training.start import start_model
from keras_sscls.training.summary import summarize, with_mistakes


def train(job: Job, folder: Path, started: Run | None, callbacks: Iterable[Any] | None) -> Run:
    """Train in `folder`. `started` is the same job as it was begun there, if it was."""
    given, device = keras_callbacks.checked(callbacks), hardware.detect(job.config.precision)
    if started:
        resuming.check_same_machine(started, device.backend, device.precision)
    with console.recorded(), _no_retracing_warning():  # the report shows the warnings
        with device.building():
            job = encoder_choice.choose(job)
        _announce(job, device)
        scores = _cross_validate(job, folder, device, given) if job.config.folds else None
        return _fit(job, folder, started, device, given, scores)


@contextmanager
def _no_retracing_warning() -> Iterator[None]:
    """TensorFlow takes the steps of several models in one process for one function's retracing."""

    def is_other(record: logging.LogRecord) -> bool:
        return "triggered tf.function retracing" not in record.getMessage()

    logger = logging.getLogger("tensorflow")
    logger.addFilter(is_other)
    try:
        yield
    finally:
        logger.removeFilter(is_other)


def _cross_validate(job: Job, folder: Path, device: Hardware, given: list[Any]) -> dict[str, Any]:
    if len(keras_callbacks.steering(given)) < len(given):
        console.note("the folds get only Keras's callbacks that stop early or set the rate")

    def fit(fold: Job, scratch: Path) -> Run:
        if given:  # as in the training to keep, there is then no refit
            fold = replace(fold, config=fold.config.model_copy(update={"refit_rows": 0}))
        return _fit(fold, scratch, None, device, keras_callbacks.steering(given), None)

    return cross_validate(job, folder, fit, (device.backend, device.precision))


def _fit(
    job: Job,
    folder: Path,
    started: Run | None,
    device: Hardware,
    given: list[Any],
    cross_validation: dict[str, Any] | None,
) -> Run:
    """`given` are the user's callbacks."""
    run, model = _build(job, folder, started, device)
    engine, is_new = KerasEngine(run, model=model), not partial.has_checkpoint(folder)
    if job.is_small and given:
        console.note("with callbacks there is no refit, so the dev data is not trained on")
    elif job.is_small and is_new:
        refit.save_start(engine)
    refits = refit.has_start(engine) and not given

    _check_coverage(engine, job.clean_train)
    on_train = _training_examples(engine, job, job.splits.train)
    held_out = {
        name: _plain_examples(engine, split, f"{name} texts")
        for name, split in (("dev", job.splits.dev), ("test", job.splits.test))
        if split
    }
    if is_new:
        linear_start.begin(engine, job, on_train, held_out, refits)
    run = _with_epochs(engine.run, on_train.epoch_size, on_train.batch_size)
    if refits:
        on_train.leave_room_for(held_out["dev"], run.config.epochs or 1)
    run = engine.run = run if run.manifest.run_id else _with_id(run)
    partial.clear_scratch(folder)
    run.write()
    history = EpochLoop(model, run, on_train, held_out.get("dev"), given, refits).run()

    on_dev, test = None, held_out.get("test")
    if "dev" in held_out:
        on_dev = calibrate(engine, on_train, held_out["dev"], job.dev_is_seen)
    else:
        engine.run = engine.run.noting(**on_train.objective.without_dev(engine.run))
    if on_dev and refits:
        on_dev = with_mistakes(engine, on_dev) if run.config.report and not test else on_dev
        _refit(engine, job, on_train, held_out["dev"], history.best_epoch)
    facts = {
        "best_epoch": history.best_epoch,
        "epochs": len(history.rows),
        "refit": refits,
        "hardware": vars(device),
        "cross_validation": cross_validation,
    }
    with console.recorded() as warnings:
        summarize(engine, on_train, on_dev, test, facts, warnings)
    return engine.run


def _refit(engine: KerasEngine, job: Job, first: Examples, dev: Examples, epochs: int) -> None:
    def fit(documents: list[Document]) -> Examples:
        refit.go_back(engine)
        with console.quietly(), console.unwarned():  # all of that has been said of the two parts
            examples = _training_examples(engine, job, documents)
            examples.shapes = first.shapes
            linear_start.begin(engine, job, examples)
        refit.train_again(engine, examples, epochs)
        return examples

    scale = engine.run.scale
    if not (job.warm_start or job.is_fold):  # the first may know the folds' texts
        scale = refit.scale_by_folds(engine, job.splits.train, dev, fit)
    documents = [*job.splits.train, *job.splits.dev]
    console.note(f"training again on all {len(sentences_of(documents)):,} sentences, dev's too")
    examples = fit(documents)
    refit.keep(engine)
    carry_scope(engine, examples, scale)
    engine.run = engine.run.noting(held_none_out=True)


def _plain_examples(engine: KerasEngine, documents: Sequence[Document], kind: str) -> Examples:
    examples = DocumentExamples if engine.description.in_context else SentenceExamples
    return examples(engine, documents, kind)


def _check_coverage(engine: KerasEngine, documents: Sequence[Document]) -> None:
    sample, name = coverage.sample_of(sentences_of(documents)), engine.run.vocabulary_name
    console.warn(*coverage.vocabulary_warnings(engine.tokenizer, sample, name))


def _training_examples(engine: KerasEngine, job: Job, documents: Sequence[Document]) -> Examples:
    config, copies = engine.run.config, count_copies(engine.run.config, documents)
    if source := job.distillation:
        examples = DistilledDocuments if engine.description.in_context else DistilledSentences
        return examples(engine, documents, lambda _: RunTeacher(source, engine), copies)
    # A teacher of a small update would know less than the model does.
    if engine.run.manifest.small_update or not copies:
        return _plain_examples(engine, documents, "training texts")
    console.note(f"a linear teacher labels {copies} augmented samples of each text an epoch")

    def teacher_of(own: Examples) -> LinearTeacher:
        teacher = LinearTeacher(
            engine.run.vocabulary.spellings, own.ids, own.targets, own.objective
        )
        if not (config.vectors or config.freeze):  # a checkpoint's weights then replace them
            teacher.start_embeddings(engine.model.encoder, config.seed, bool(config.init))
        return teacher

    return DistilledSentences(engine, documents, teacher_of, copies)


def _announce(job: Job, device: Hardware) -> None:
    config = job.config
    sizes = {name: len(sentences_of(split)) for name, split in vars(job.splits).items()}
    console.note(str(device))
    console.note(
        f"model {config.model}, encoder {config.encoder}{' (frozen)' if config.freeze else ''}, "
        f"{len(job.labels)} labels; sentences: "
        + ", ".join(f"{size:,} {name}" for name, size in sizes.items() if size)
    )
    for note in job.notes:
        console.note(note)
    console.warn(*job.warnings)


def _build(
    job: Job, folder: Path, started: Run | None, device: Hardware
) -> tuple[Run, LossTermModel]:
    """The run and its model: as the last checkpoint has them, or else new."""
    config = job.config.model_copy(update={"precision": device.precision})
    keras.utils.set_random_seed(config.seed)
    with device.building():
        if started and partial.has_checkpoint(folder):
            model = factory.rebuild_model(started)
            state.load_model(started, model)  # now, as a frozen encoder runs before the loop
            uncalibrated = started.noting(scope=None, offsets=None, thresholds=None)
            return replace(uncalibrated, config=config, scope=None), model
        pieces, model = start_model(job)
    return Run(folder, _manifest(job, pieces, model, device), config, pieces), model


def _with_epochs(run: Run, examples: int, batch_size: int) -> Run:
    if batch_size < run.config.batch_size:
        console.note(
            f"long texts: {batch_size} a batch, for batch_tokens {run.config.batch_tokens}"
        )
    epochs = count_epochs(run.config, examples, batch_size, len(run.manifest.labels))
    return replace(run, config=run.config.model_copy(update={"epochs": epochs}))


def _with_id(run: Run) -> Run:
    """The id follows from the job, so that a repeat writes the very same weights file."""
    manifest, settings = run.manifest, run.config.model_dump(exclude={*PLACES, *OUTPUTS})
    start = manifest.start_fingerprint, manifest.encoder
    return run.noting(run_id=files.digest([settings, manifest.data_fingerprint, start]))


def _manifest(job: Job, pieces: Vocabulary, model: LossTermModel, device: Hardware) -> Manifest:
    counts = count_labels(job.splits.train)
    left_open = [k for k, v in resuming.AUTOMATIC.items() if getattr(job.config, k) == v]
    return Manifest(
        format_version=FORMAT_VERSION,
        package_version=__version__,
        labels=job.labels,
        temperature=1.0,
        attention_beats_random=None,
        run_id=None,  # until its epochs are counted
        sentences=len(sentences_of(job.splits.train)),
        label_counts=[counts.get(label, 0) for label in job.labels],
        data_fingerprint=job.data_fingerprint,
        text_columns=job.layout.text,
        label_column=job.layout.label,
        id_column=job.layout.document,
        headings=job.headings,
        tokenizer=TokenizerSettings.of(pieces),
        encoder=factory.describe_encoder(job.config, model.encoder),
        start_fingerprint=job.start_fingerprint,
        backend=device.backend,
        automatic=[*left_open, *["encoder"] * job.chose_encoder],
        **job.lineage,
    )
