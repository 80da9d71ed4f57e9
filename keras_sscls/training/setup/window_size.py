"""The `max_tokens` that suits some data: a window that holds nearly every text whole."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.settings import WINDOW_SIZES, Config
from keras_sscls.core.words import split_words
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.runs.config import Parts
from keras_sscls.tokenizers.coverage import sample_of
from keras_sscls.tokenizers.tokenizer import Tokenizer
from keras_sscls.tokenizers.vocabulary import characters_for
from keras_sscls.training.setup.warm_start import WarmStart

_HELD = 0.99  # of the texts
_PIECES_PER_WORD = 1.3  # of a vocabulary that is yet to be learned


def with_max_tokens(
    config: Config, train: Sequence[Document], start: object, asked: Mapping[str, Any]
) -> Config:
    """`start` is what the encoder starts from, which may have a vocabulary and few positions."""
    if config.max_tokens:
        return config
    size = _window_for(sentences_of(train), start, config)
    chosen = {"max_tokens": size, "token_limit": config.text_tokens}
    if size == WINDOW_SIZES[-1] and config.batch_tokens and "batch_tokens" not in asked:
        chosen["batch_tokens"] = 2 * config.batch_tokens  # or a batch would have very few texts
    return config.model_copy(update=chosen)


def _window_for(texts: Sequence[str], start: object, config: Config) -> int:
    sample, largest = sample_of(texts), WINDOW_SIZES[-1]
    if isinstance(start, Checkpoint | WarmStart):
        vocabulary = start.vocabulary if isinstance(start, Checkpoint) else start.run.vocabulary
        lengths = [float(len(ids)) for ids in Tokenizer(vocabulary, largest).encode(sample).ids]
    else:
        cut = (text[: characters_for(largest)] for text in sample)
        lengths = [_PIECES_PER_WORD * len(split_words(text, lowercase=False)) for text in cut]
    size = next((size for size in WINDOW_SIZES if size >= np.quantile(lengths, _HELD)), largest)
    positions = _positions(start, config)
    return min(size, positions) if isinstance(positions, int) else size


def _positions(start: object, config: Config) -> object:
    kind = Parts.of(config).encoder
    if isinstance(start, WarmStart) and kind.pretrained:
        return start.run.manifest.encoder.get("max_positions")
    if isinstance(start, Checkpoint) and kind.pretrained:
        return start.architecture.max_positions if kind.takes_weights else start.stated_positions
    return None
