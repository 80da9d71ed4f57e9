"""A pretrained encoder's vectors, before any training."""

from collections.abc import Sequence

import numpy as np

from keras_sscls.core.settings import Config
from keras_sscls.inference.engines.execution import gather
from keras_sscls.inference.engines.keras import Batched
from keras_sscls.models import Pooled, factory
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.registry.tokenizers import build_tokenizer


def sentence_vectors(config: Config, checkpoint: Checkpoint, texts: Sequence[str]) -> np.ndarray:
    """Of each text's first window [N, D]."""
    pieces = checkpoint.vocabulary
    model = Pooled(factory.start_encoder(config, pieces, checkpoint), 2)
    ids = build_tokenizer(pieces, config.window_tokens).encode(texts).ids
    read = Batched(lambda tokens: {"vectors": model(tokens)["sentence_vector"]}, model)
    return np.asarray(gather(read(ids), ids)["vectors"])
