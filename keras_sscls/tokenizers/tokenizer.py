"""Text to token ids in Python. `export/tokenizer/` does the same in a served graph."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from keras_sscls.core import forks
from keras_sscls.core.words import Span
from keras_sscls.tokenizers.vocabulary import Vocabulary, characters_for

_CHUNK = 2048  # texts at a time
_FEW = 8  # texts, which are read before the library's threads have woken


@dataclass(frozen=True)
class Tokenized:
    """Each text's token ids, and whether its end was cut off."""

    ids: list[np.ndarray]
    truncated: np.ndarray


class Tokenizer:
    """Turns raw text into token ids, with the `tokenizers` library.

    Args:
        vocabulary: The pieces, and the rules for cutting a text into them.
        max_tokens: Where a text is cut. Special tokens count.
    """

    def __init__(self, vocabulary: Vocabulary, max_tokens: int) -> None:
        self.vocabulary, self.max_tokens = vocabulary, max_tokens
        self.special_ids = vocabulary.special_ids
        self.max_pieces = max_tokens - len(self.special_ids)
        self.max_characters = characters_for(max_tokens)

    def encode(self, texts: Sequence[str]) -> Tokenized:
        before, after = self.vocabulary.special_tokens
        ids: list[np.ndarray] = []
        truncated = [len(text) > self.max_characters for text in texts]
        for found in self._encodings(texts, self.vocabulary.library.encode_batch_fast):
            truncated[len(ids)] |= len(found) > self.max_pieces
            ids.append(np.array([*before, *found.ids[: self.max_pieces], *after], "int32"))
        return Tokenized(ids, np.array(truncated, dtype=bool))

    def offsets(self, texts: Sequence[str]) -> list[list[Span]]:
        """The start and end in characters of each text's tokens, but for the special ones."""
        found = self._encodings(texts, self.vocabulary.library.encode_batch)
        return [each.offsets[: self.max_pieces] for each in found]

    def without_special(self, values: np.ndarray) -> np.ndarray:
        """Drop the special tokens' entries from the last axis."""
        before, after = map(len, self.vocabulary.special_tokens)
        return values[..., before : values.shape[-1] - after]

    def _encodings(self, texts: Sequence[str], in_parallel: Callable[..., Any]) -> Iterator[Any]:
        """Of a bounded length, and with `?` for half a surrogate pair."""
        library = self.vocabulary.library
        for start in range(0, len(texts), _CHUNK):
            cut = (text[: self.max_characters] for text in texts[start : start + _CHUNK])
            chunk = [text.encode(errors="replace").decode() for text in cut]
            if len(chunk) <= _FEW or forks.is_forked():  # a fork would wait for those threads
                yield from (library.encode(text, add_special_tokens=False) for text in chunk)
            else:
                yield from in_parallel(chunk, add_special_tokens=False)
