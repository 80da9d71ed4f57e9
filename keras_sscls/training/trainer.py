"""From a checked job to the files of a run."""

from pathlib import Path
from typing import Any

import keras

from keras_sscls import console, hardware, vocabulary
from keras_sscls.classifier import Classifier
from keras_sscls.documents import fingerprint, sentences_of
from keras_sscls.encoders import Encoder, TransformerEncoder, WordsEncoder
from keras_sscls.errors import SsclsError, listing
from keras_sscls.models import factory
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.storage import run as runs
from keras_sscls.storage import weights
from keras_sscls.storage.partial import CHECKPOINT
from keras_sscls.training.epochs import EpochLoop
from keras_sscls.training.examples import (
    DocumentExamples,
    SentenceExamples,
    count_examples,
)
from keras_sscls.training.job import Job
from keras_sscls.training.optimizer import count_epochs
from keras_sscls.vocabulary import Vocabulary


def train(job: Job, folder: Path) -> None:
    """Train in `folder`, going on from its checkpoint if it has one."""
    machine = hardware.detect(job.config.precision)
    sizes = {name: len(sentences_of(split)) for name, split in vars(job.splits).items()}
    epochs = count_epochs(job.config, count_examples(job.config, job.splits.train))
    chosen = {"precision": machine.precision, "epochs": epochs}
    config = job.config.model_copy(update=chosen)
    console.note(str(machine))
    console.note(
        f"model {config.model}, encoder {config.encoder}{' (frozen)' if config.freeze else ''}, "
        f"{len(job.labels)} labels; sentences: "
        + ", ".join(f"{size:,} {name}" for name, size in sizes.items() if size)
    )
    console.warn(*job.warnings)

    keras.utils.set_random_seed(config.seed)
    with machine.building():
        pieces, encoder = _start_encoder(job)
        model = factory.build_model(config, encoder, len(job.labels))
    run = runs.Run(folder, _manifest(job, pieces, encoder), config, pieces)
    if (folder / CHECKPOINT).exists():
        _check_same_job(runs.open_run(folder), run)
    run.write()

    classifier = Classifier(run, model)
    examples = DocumentExamples if config.model == "sdla" else SentenceExamples
    train_examples = examples(classifier, job.splits.train, "training texts")
    dev = examples(classifier, job.splits.dev, "dev texts")
    history = EpochLoop(model, config, train_examples, dev, folder).run()

    weights.load(folder / runs.WEIGHTS, weights.by_path(model.weights))
    test = examples(classifier, job.splits.test, "test texts") if job.splits.test else None
    scores = {"dev": dev.score(), "test": test.score() if test else None}
    metrics = {
        "best_epoch": history.best_epoch,
        "epochs": len(history.rows),
        "hardware": vars(machine),
        "note": "The dev scores come from the data used for tuning, so they run high.",
    }
    runs.write_json(folder / runs.METRICS, metrics | scores)


def _start_encoder(job: Job) -> tuple[Vocabulary, Encoder]:
    config, pretrained = job.config, job.pretrained
    options: dict[str, Any] = {"dropout": config.encoder_dropout, "name": factory.ENCODER_NAME}
    if isinstance(pretrained, Checkpoint):
        transformer = TransformerEncoder.from_checkpoint(
            pretrained, config.encoder_depth, **options
        )
        return pretrained.vocabulary, transformer
    if pretrained:
        console.note(f"vectors: {pretrained.coverage}")
        pieces, width = pretrained.vocabulary, pretrained.table.shape[1]
    else:
        texts = sentences_of(job.splits.train)
        pieces = vocabulary.learn(texts, config.vocabulary_size, config.lowercase)
        width = config.embedding_size
    # Frozen position vectors would stay noise.
    positions = config.max_tokens if config.positions and not config.freeze else 0
    encoder = WordsEncoder(len(pieces.pieces), width, positions, **options)
    if pretrained:
        encoder.build((None, None))
        encoder.tokens.embeddings.assign(pretrained.table)
    return pieces, encoder


def _manifest(job: Job, pieces: Vocabulary, encoder: Encoder) -> runs.Manifest:
    return runs.Manifest(
        labels=job.labels,
        data_fingerprint={name: fingerprint(split) for name, split in vars(job.splits).items()},
        text_columns=job.source.layout.text,
        label_column=job.source.layout.label,
        id_column=job.source.layout.document,
        tokenizer=runs.TokenizerSettings(
            style=pieces.style, lowercase=pieces.lowercase, pieces=len(pieces.pieces)
        ),
        encoder=factory.describe_encoder(encoder),
    )


def _check_same_job(started: runs.Run, now: runs.Run) -> None:
    changed = [
        f"{key} was {old!r}" for key, old in started.config if old != getattr(now.config, key)
    ]
    changed += [
        f"the {split} data differs"
        for split, old in started.manifest.data_fingerprint.items()
        if old != now.manifest.data_fingerprint[split]
    ]
    if changed:
        raise SsclsError(
            f"cannot resume {started.folder}: {listing(changed)}.\n"
            "Repeat its command as it was, or start again with --overwrite."
        )
