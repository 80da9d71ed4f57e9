"""The views of some texts that an audit's linear models learn from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from keras_sscls.core import console, machine, startup
from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.words import split_words
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.registry.encoders import encoder_kind
from keras_sscls.training.setup import language, settings

_TOKENS, _CHARACTERS = 256, 2000  # of each text
_MOST_FEATURES = 50_000
_UNSPACED = 12  # characters a word, from which a script has no spaces
_NEIGHBOURS = 0.4  # the weight of the sentences beside one
_COSINES = 8  # that encode its position


def choose_encoders(named: str | None, documents: Sequence[Document]) -> list[str]:
    """The pretrained ones among which a training would choose, if none is `named`."""
    config = settings.configure({}, {"model": "pooled"})
    choice = language.Choice(named)
    if not named:
        choice = language.choose_encoder(config, documents, (), documents)
    if choice.reason:
        console.note(f"chose --encoder {choice.encoder}, since {choice.reason}")
    names = filter(None, [choice.encoder or config.encoder, choice.rival])
    return [name for name in names if encoder_kind(name).takes_weights]


def encoder_vectors(name: str, documents: Sequence[Document]) -> np.ndarray:
    """Centred and at one scale, so that one cost suits every encoder [S, D]."""
    checkpoint, texts = Checkpoint(name).with_weights(), sentences_of(documents)
    console.note(f"reading {len(texts):,} texts with {name}")
    startup.import_tensorflow()
    from keras_sscls.models import hardware
    from keras_sscls.training.linear import frozen

    tokens = min(_TOKENS, checkpoint.architecture.max_positions)
    config = settings.configure({}, {"model": "pooled", "encoder": name, "max_tokens": tokens})
    with hardware.detect("auto").building():
        vectors = frozen.sentence_vectors(config, checkpoint, texts)
    machine.release_freed_memory()
    vectors -= vectors.mean(axis=0)
    return np.asarray(vectors / max(float(np.sqrt(vectors.var(axis=0).sum())), 1e-3))


def tf_idf(documents: Sequence[Document]) -> Any:
    """Of words and their pairs or, in a script with no spaces, of short runs of characters."""
    words = [split_words(text[:_CHARACTERS], lowercase=True) for text in sentences_of(documents)]
    sizes = np.array([len(word) for own in words for word in own] or [0])
    is_unspaced = sizes @ sizes > _UNSPACED * sizes.sum()  # the mean over the characters
    units: Any = {"analyzer": "char_wb", "ngram_range": (2, 4)}
    if not is_unspaced:
        units = {"token_pattern": r"\S+", "ngram_range": (1, 2)}
    counter = TfidfVectorizer(
        sublinear_tf=True, max_features=_MOST_FEATURES, dtype=np.float32, **units
    )
    try:
        return counter.fit_transform(map(" ".join, words))
    except ValueError as error:
        raise SsclsError("the data has no word in it. Check --text-column.") from error


def with_context(features: Any, documents: Sequence[Document]) -> Any:
    """Beside each sentence's, those of the one before and the one after, and its position."""
    sizes = np.array([len(document.sentences) for document in documents])
    index = np.concatenate([np.arange(size) for size in sizes])
    before = sparse.diags(_NEIGHBOURS * (index[1:] > 0), -1, dtype="float32")
    position = (index + 0.5) / np.repeat(sizes, sizes)
    cosines = np.cos(np.outer(position, np.pi * np.arange(1, _COSINES + 1))) / np.sqrt(_COSINES / 2)
    parts = [features, before @ features, before.T @ features, cosines.astype("float32")]
    return sparse.hstack(parts, "csr") if sparse.issparse(features) else np.hstack(parts)
