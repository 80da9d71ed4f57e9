"""From a checked job to the files of a run."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras

from keras_sscls.config import OUTPUTS, PLACES
from keras_sscls.core import console
from keras_sscls.core.documents import count_labels, sentences_of
from keras_sscls.core.version import __version__
from keras_sscls.models import factory, hardware
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.models.hardware import Hardware
from keras_sscls.runs import partial, publishing, weights
from keras_sscls.runs import run as runs
from keras_sscls.tokenizers import coverage
from keras_sscls.tokenizers.vocabulary import Vocabulary
from keras_sscls.training import resuming, state
from keras_sscls.training.distillation import TaughtExamples
from keras_sscls.training.epochs import EpochLoop
from keras_sscls.training.examples import (
    DocumentExamples,
    Learner,
    SentenceExamples,
    count_examples,
)
from keras_sscls.training.job import Job, count_copies
from keras_sscls.training.optimizer import count_epochs
from keras_sscls.training.start import start_model
from keras_sscls.training.summary import summarize


def train(job: Job, folder: Path, started: runs.Run | None) -> None:
    """Train in `folder`. `started` is the same job as it was begun there, if it was."""
    with console.recorded() as warnings:
        _train(job, folder, started, warnings)


def _train(job: Job, folder: Path, started: runs.Run | None, warnings: Sequence[str]) -> None:
    device = hardware.detect(job.config.precision)
    if started:
        resuming.check_same_machine(started, device.backend, device.precision)
    _announce(job, device)
    run, model = _build(job, folder, started, device)

    learner = Learner(run, model, factory.build_tokenizer(run, model))
    sample = coverage.sample_of(sentences_of(job.splits.train))
    console.warn(
        *coverage.vocabulary_warnings(
            learner.tokenizer, sample, run.config.vectors or run.config.encoder
        )
    )
    examples = DocumentExamples if run.config.model == "sdla" else SentenceExamples
    # A teacher of a small update would know less than the model does.
    copies = 0 if run.manifest.small_update else count_copies(run.config, job.splits.train)
    kind = TaughtExamples if copies else examples
    train_examples = kind(learner, job.splits.train, "training texts")
    if isinstance(train_examples, TaughtExamples) and not (run.config.vectors or run.config.freeze):
        train_examples.start_tables()  # a checkpoint's weights then take its place
    dev = examples(learner, job.splits.dev, "dev texts")
    an_epoch = (1 + copies) * count_examples(run.config, job.splits.train)
    run = _with_epochs(run, an_epoch, train_examples.batch_size)
    run = run if run.manifest.run_id else _with_id(run)
    publishing.clear_scratch(folder)
    run.write()
    history = EpochLoop(model, run, train_examples, dev).run()

    weights.load(folder / runs.WEIGHTS, weights.by_path(model.weights), run.manifest.run_id)
    test = examples(learner, job.splits.test, "test texts") if job.splits.test else None
    facts = {"best_epoch": history.best_epoch, "epochs": len(history.rows)}
    summarize(run, model, dev, test, facts | {"hardware": vars(device)}, warnings)


def _announce(job: Job, device: Hardware) -> None:
    config = job.config
    sizes = {name: len(sentences_of(split)) for name, split in vars(job.splits).items()}
    console.note(str(device))
    console.note(
        f"model {config.model}, encoder {config.encoder}{' (frozen)' if config.freeze else ''}, "
        f"{len(job.labels)} labels; sentences: "
        + ", ".join(f"{size:,} {name}" for name, size in sizes.items() if size)
    )
    console.warn(*job.warnings)


def _build(
    job: Job, folder: Path, started: runs.Run | None, device: Hardware
) -> tuple[runs.Run, EncoderModel]:
    """The run and its model: as the last checkpoint has them, or else new."""
    config = job.config.model_copy(update={"precision": device.precision})
    keras.utils.set_random_seed(config.seed)
    with device.building():
        if started and partial.has_checkpoint(folder):
            model = factory.rebuild_model(started)
            state.load_model(started, model)  # now, as a frozen encoder runs before the loop
            return replace(started, config=config), model
        pieces, model = start_model(job)
    return runs.Run(folder, _manifest(job, pieces, model, device), config, pieces), model


def _with_epochs(run: runs.Run, examples: int, batch_size: int) -> runs.Run:
    if batch_size < run.config.batch_size:
        console.note(
            f"long texts: {batch_size} a batch, for batch_tokens {run.config.batch_tokens}"
        )
    epochs = count_epochs(run.config, examples, batch_size)
    return replace(run, config=run.config.model_copy(update={"epochs": epochs}))


def _with_id(run: runs.Run) -> runs.Run:
    """The id follows from the job, so that a repeat writes the very same weights file."""
    manifest, settings = run.manifest, run.config.model_dump(exclude={*PLACES, *OUTPUTS})
    start = manifest.start_fingerprint, manifest.encoder
    return run.noting(run_id=runs.digest([settings, manifest.data_fingerprint, start]))


def _manifest(job: Job, pieces: Vocabulary, model: EncoderModel, device: Hardware) -> runs.Manifest:
    counts = count_labels(job.splits.train)
    return runs.Manifest(
        format_version=runs.FORMAT_VERSION,
        package_version=__version__,
        labels=job.labels,
        temperature=1.0,
        attention_beats_random=None,
        run_id=None,  # until its epochs are counted
        label_counts=[counts.get(label, 0) for label in job.labels],
        data_fingerprint=job.data_fingerprint,
        text_columns=job.layout.text,
        label_column=job.layout.label,
        id_column=job.layout.document,
        headings=job.headings,
        tokenizer=runs.TokenizerSettings.of(pieces),
        encoder=factory.describe_encoder(model.encoder),
        start_fingerprint=job.start_fingerprint,
        start_temperature=job.start_temperature,
        train_size=job.train_size,
        small_update=job.is_small_update,
        backend=device.backend,
        automatic=[k for k, v in resuming.AUTOMATIC.items() if getattr(job.config, k) == v],
        text_hashes=job.text_hashes,
    )
