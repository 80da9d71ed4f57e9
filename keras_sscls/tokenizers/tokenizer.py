"""What a tokenizer gives. Ours are in `layers/wordpiece.py`, as a served graph must hold them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keras_sscls.tokenizers.vocabulary import Vocabulary


@dataclass(frozen=True)
class Tokenized:
    """Each text's token ids, and whether its end was cut off."""

    ids: list[np.ndarray]
    truncated: np.ndarray


class Tokenizer:
    """Turns raw text into token ids.

    Args:
        vocabulary: The pieces, and how to normalize text for them.
        max_tokens: Where a text is cut. Special tokens count.
        special_tokens: Whether to put [CLS] before each text and [SEP] after it.
    """

    def __init__(self, vocabulary: Vocabulary, max_tokens: int, special_tokens: bool) -> None:
        self.vocabulary, self.max_tokens = vocabulary, max_tokens
        self.special_ids = vocabulary.special_ids if special_tokens else ()

    def encode(self, texts: Sequence[str]) -> Tokenized:
        raise NotImplementedError

    def offsets(self, texts: Sequence[str]) -> list[list[tuple[int, int]]]:
        """The start and end in characters of each text's tokens, but for the special ones."""
        raise NotImplementedError

    def without_special(self, values: np.ndarray) -> np.ndarray:
        """Drop the special tokens' entries from the last axis."""
        return values[..., 1:-1] if self.special_ids else values
