"""The model and the vocabulary that a training starts from."""

from dataclasses import replace
from typing import Any

from keras_sscls.core import console
from keras_sscls.core.documents import sentences_of, texts_of
from keras_sscls.encoders import Encoder, TransformerEncoder, WordsEncoder
from keras_sscls.models import factory
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.pretrained.vectors import Vectors
from keras_sscls.runs import weights
from keras_sscls.runs.run import WEIGHTS, Run
from keras_sscls.tokenizers import vocabulary
from keras_sscls.tokenizers.vocabulary import Vocabulary
from keras_sscls.training import growth
from keras_sscls.training.job import Job
from keras_sscls.training.warm_start import Origin


def start_model(job: Job) -> tuple[Vocabulary, EncoderModel]:
    if isinstance(job.pretrained, Origin):
        return _go_on_from(job.pretrained.run, job)
    pieces, encoder = _start_encoder(job)
    return pieces, factory.build_model(job.config, encoder, len(job.labels))


def _start_encoder(job: Job) -> tuple[Vocabulary, Encoder]:
    config, pretrained = job.config, job.pretrained
    options: dict[str, Any] = {"dropout": config.encoder_dropout, "name": factory.ENCODER_NAME}
    if isinstance(pretrained, Checkpoint):
        transformer = TransformerEncoder.from_checkpoint(
            pretrained, config.encoder_depth, **options
        )
        return pretrained.vocabulary, transformer
    if isinstance(pretrained, Vectors):
        console.note(f"vectors: {pretrained.coverage}")
        pieces, width = pretrained.vocabulary, pretrained.table.shape[1]
    else:
        texts = texts_of(job.splits.train)
        pieces = vocabulary.learn(texts, config.vocabulary_size, config.lowercase, config.min_texts)
        width = config.embedding_size
    # Frozen position and pair vectors would stay noise.
    positions = config.max_tokens if config.positions and not config.freeze else 0
    buckets = 0 if config.freeze else config.pair_buckets
    encoder = WordsEncoder(len(pieces.pieces), width, positions, pair_buckets=buckets, **options)
    if isinstance(pretrained, Vectors):
        encoder.build((None, None))
        encoder.tokens.embeddings.assign(pretrained.table)
    return pieces, encoder


def _go_on_from(old: Run, job: Job) -> tuple[Vocabulary, EncoderModel]:
    config, pieces = job.config, old.vocabulary
    changes: dict[str, Any] = {"dropout": config.encoder_dropout}
    piece_sources: growth.Sources = []
    if config.encoder == "words" and not (config.vectors or config.freeze):
        texts, least = texts_of(job.splits.train), config.min_texts
        # Less data than the old run had would call most of its pieces rare, and undo its learning.
        can_tell = len(sentences_of(job.splits.train)) >= old.manifest.train_size
        if pieces.min_texts < least and can_tell:
            pieces = growth.without_rare_pieces(pieces, texts, least)
        pieces, piece_sources = growth.grow_vocabulary(pieces, texts, config.vocabulary_size, least)
        changes["vocabulary_size"] = len(pieces.pieces)
    if pieces.style == "words" and pieces.min_texts < config.min_texts:
        more_data = ", or give all of its data too" if piece_sources else ""
        console.warn(
            f"the vocabulary of {old.folder} may hold names or numbers from a single text, and "
            f"this run inherits it. To be rid of them, train without --init{more_data}"
        )
    model = factory.build_model(config, factory.rebuild_encoder(old, **changes), len(job.labels))
    _copy_weights(old, model, piece_sources, growth.label_sources(old.manifest.labels, job.labels))
    console.note(
        f"going on from {old.folder}: {len(job.labels) - len(old.manifest.labels)} new label(s), "
        f"{len(pieces.pieces) - len(old.vocabulary.pieces):,} new piece(s)"
    )
    return pieces, model


def _copy_weights(
    old: Run, model: EncoderModel, pieces: growth.Sources, labels: growth.Sources
) -> None:
    """By name. An axis that grew counts pieces within the encoder, and labels outside it."""
    stored = weights.read(old.folder / WEIGHTS, old.manifest.run_id)
    if stored.notes.get("labels") != len(old.manifest.labels):
        raise stored.misfit("it has another number of labels")
    variables, in_encoder = weights.by_path(model.weights), weights.by_path(model.encoder.weights)
    arrays = {
        name: growth.grow_array(
            stored.arrays[name], variables[name].shape, pieces if name in in_encoder else labels
        )
        for name in variables.keys() & stored.arrays.keys()
    }
    replace(stored, arrays=arrays).assign_to(variables)
