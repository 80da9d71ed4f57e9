"""Text to token ids in Python. `export/tokenizer/` does the same in a served graph."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from keras_sscls.core import forks
from keras_sscls.core.words import Span
from keras_sscls.tokenizers.vocabulary import Vocabulary, characters_for
from keras_sscls.tokenizers.word_cache import WordCache, as_bytes, reads_by_word

_CHUNK = 512  # texts at a time
_FEW = 8  # texts, which are read before the library's threads have woken
_ID = np.dtype("int32")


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
        (before, after), most = self._special_bytes, _ID.itemsize * self.max_pieces
        ids: list[np.ndarray] = []
        truncated: list[bool] = []
        for start in range(0, len(texts), _CHUNK):
            chunk = texts[start : start + _CHUNK]
            for text, own in zip(chunk, self._pieces(chunk), strict=True):
                truncated.append(len(text) > self.max_characters or len(own) > most)
                ids.append(np.frombuffer(bytearray(before + own[:most] + after), _ID))
        return Tokenized(ids, np.array(truncated, dtype=bool))

    def offsets(self, texts: Sequence[str]) -> list[list[Span]]:
        """The start and end in characters of each text's tokens, but for the special ones."""
        found = self._encodings(texts, self.vocabulary.library.encode_batch)
        return [each.offsets[: self.max_pieces] for each in found]

    def without_special(self, values: np.ndarray) -> np.ndarray:
        """Drop the special tokens' entries from the last axis."""
        before, after = map(len, self.vocabulary.special_tokens)
        return values[..., before : values.shape[-1] - after]

    @cached_property
    def _special_bytes(self) -> list[bytes]:
        return list(map(as_bytes, self.vocabulary.special_tokens))

    @cached_property
    def _cache(self) -> WordCache | None:
        return WordCache() if reads_by_word(self.vocabulary) else None

    def _pieces(self, texts: Sequence[str]) -> list[bytes]:
        def encode(texts: Sequence[str]) -> Iterator[Any]:
            return self._encodings(texts, self.vocabulary.library.encode_batch_fast)

        if self._cache:
            return self._cache.look_up([text[: self.max_characters] for text in texts], encode)
        return [as_bytes(each.ids) for each in encode(texts)]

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
