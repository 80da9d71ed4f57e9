"""The student that a distillation starts from."""

from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA

from keras_sscls.core import console
from keras_sscls.core.documents import sentences_of
from keras_sscls.core.vectors import unit_length
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.models import factory
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.runs import tokenizer_files, weights
from keras_sscls.runs.run import WEIGHTS
from keras_sscls.tokenizers import pruning
from keras_sscls.tokenizers.vocabulary import Vocabulary
from keras_sscls.training.distillation.source import Distillation
from keras_sscls.training.setup.job import Job

_WHITENING = 0.25  # a fine-tuned teacher has nearly all of its variance in a few directions


class Embeddings(NamedTuple):
    """One for each piece, and the `width` of the vectors that are to be made of them."""

    table: np.ndarray
    width: int


def start_student(source: Distillation, job: Job) -> tuple[Vocabulary, LossTermModel]:
    """A piece's embedding is what the teacher makes of it alone, as in model2vec."""
    config, pieces = job.config, _vocabulary(source, job)
    console.note(f"{source.run.name} embeds {len(pieces.pieces):,} pieces")
    vectors = source.engine.encode(source.inputs(source.ids_of(pieces)[:, None]))["vectors"]
    in_context = source.run.description.in_context
    table = _reduced(unit_length(vectors), np.array(pieces.known), config.embedding_size)
    width = vectors.shape[1] if in_context else config.channels
    encoder = factory.start_encoder(config, pieces, Embeddings(table, width))
    model = factory.build_model(config, encoder, pieces, len(job.labels))
    if in_context:
        own, stored = weights.by_path(model.weights), source.run.folder / WEIGHTS
        context = {k: own[k] for k in own.keys() - weights.by_path(encoder.weights).keys()}
        weights.read(stored, source.run.manifest.run_id).assign_to(context)
    return pieces, model


def _vocabulary(source: Distillation, job: Job) -> Vocabulary:
    config = job.config
    pieces = tokenizer_files.upgraded(source.run.vocabulary).without_special_tokens()
    if len(pieces.pieces) <= config.vocabulary_size:
        return pieces
    texts = [
        *sentences_of(job.clean_train),
        *cleaned(sentences_of(source.unlabelled), config.clean_up),
    ]
    ids = source.engine.tokenizer.encode(texts).ids
    return pruning.pruned(pieces, config.vocabulary_size, ids, config.min_texts)


def _reduced(vectors: np.ndarray, known: np.ndarray, size: int) -> np.ndarray:
    fitted = vectors[known] if known.sum() > 1 else vectors
    pca = PCA(min(size, *fitted.shape), svd_solver="covariance_eigh").fit(fitted)
    deviations = np.sqrt(pca.explained_variance_.clip(1e-12))
    return np.asarray(pca.transform(vectors) / deviations**_WHITENING)
