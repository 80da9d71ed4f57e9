"""The model and the vocabulary that a training starts from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from keras_sscls.core import console
from keras_sscls.core.documents import sentences_of, texts_of
from keras_sscls.models import factory
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.pretrained.vectors import Vectors
from keras_sscls.registry.tokenizers import TOKENIZERS
from keras_sscls.runs import tokenizer_files, weights
from keras_sscls.runs.config import Parts
from keras_sscls.runs.run import WEIGHTS, Run
from keras_sscls.tokenizers import learning
from keras_sscls.tokenizers.vocabulary import Vocabulary
from keras_sscls.training.distillation.student import start_student
from keras_sscls.training.setup.job import Job
from keras_sscls.training.setup.warm_start import WarmStart

# In a warm start, each label or piece starts as the mean of some old ones, its sources.
Sources = Sequence[Sequence[int]]


def start_model(job: Job) -> tuple[Vocabulary, LossTermModel]:
    config, pretrained = job.config, job.pretrained
    if job.distillation:
        return start_student(job.distillation, job)
    if isinstance(pretrained, WarmStart):
        return _warm_start(pretrained.run, job)
    if isinstance(pretrained, Vectors):
        console.note(f"vectors: {pretrained.coverage}")
    pieces = pretrained.vocabulary if pretrained else learning.learn_under(config, job.clean_train)
    if pieces.special_ids and not Parts.of(config).encoder.pretrained:
        pieces = pieces.without_special_tokens()
    encoder = factory.start_encoder(config, pieces, pretrained)
    return pieces, factory.build_model(config, encoder, pieces, len(job.labels))


def label_sources(old: Sequence[str], new: Sequence[str]) -> Sources:
    """A new label's logit is the mean of the old ones, so at first it never wins."""
    ids = {label: index for index, label in enumerate(old)}
    return [[ids[label]] if label in ids else range(len(old)) for label in new]


def grow_array(array: np.ndarray, shape: Sequence[int], sources: Sources) -> np.ndarray:
    """Extend the axes that differ from `shape`. An entry past the sources stays the last."""
    for axis, (old, new) in enumerate(zip(array.shape, shape, strict=False)):
        if old != new and new - len(sources) in (0, 1) and sources:
            rows = np.moveaxis(array, axis, 0)
            groups = [*sources, [old - 1]][:new]  # the span head's class for any other span
            array = np.stack([rows[list(group)].mean(axis=0) for group in groups], axis)
    return array


def _warm_start(old: Run, job: Job) -> tuple[Vocabulary, LossTermModel]:
    config, pieces = job.config, tokenizer_files.upgraded(old.vocabulary)
    changes: dict[str, Any] = {"dropout": config.encoder_dropout}
    piece_sources: Sources = []
    if old.parts.tokenizer.learned and not (config.vectors or config.freeze):
        texts, least = texts_of(job.clean_train), config.min_texts
        # Less data than the old run had would call most of its pieces rare, and undo its learning.
        can_tell = len(sentences_of(job.splits.train)) >= old.manifest.train_size
        if pieces.min_texts < least and can_tell:
            pieces = learning.without_rare_pieces(pieces, texts, least)
        pieces, piece_sources = learning.grow_vocabulary(
            pieces, texts, config.vocabulary_size, least
        )
        changes["vocabulary_size"] = len(pieces.pieces)
    if TOKENIZERS[pieces.style].learned and pieces.min_texts < config.min_texts:
        more_data = ", or give all of its data too" if piece_sources else ""
        console.warn(
            f"the vocabulary of {old.name} may hold names or numbers from a single text, and "
            f"this run inherits it. To be rid of them, train without --init{more_data}"
        )
    encoder = factory.rebuild_encoder(old, **changes)
    model = factory.build_model(config, encoder, pieces, len(job.labels))
    _copy_weights(old, model, piece_sources, label_sources(old.manifest.labels, job.labels))
    console.note(
        f"warm start from {old.name}: {len(job.labels) - len(old.manifest.labels)} new label(s), "
        f"{len(pieces.pieces) - len(old.vocabulary.pieces):,} new piece(s)"
    )
    return pieces, model


def _copy_weights(old: Run, model: LossTermModel, pieces: Sources, labels: Sources) -> None:
    """By name. An axis that grew counts pieces within the encoder, and labels outside it."""
    stored = weights.read(old.folder / WEIGHTS, old.manifest.run_id)
    if stored.notes.get("labels") != len(old.manifest.labels):
        raise stored.misfit("it has another number of labels")
    variables, in_encoder = weights.by_path(model.weights), weights.by_path(model.encoder.weights)
    arrays = {
        name: grow_array(array, variables[name].shape, pieces if name in in_encoder else labels)
        for name, array in stored.arrays_for(variables).items()
        if name in variables
    }
    replace(stored, arrays=arrays).assign_to(variables)
