"""The tokenizers of run format 1, in `predict` and in a served graph alike.

Their ids differ from the `tokenizers` library's on ß, ², … and more, and such a run keeps them.
"""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf
import tensorflow_text

from keras_sscls.tokenizers.tokenizer import Tokenized, Tokenizer
from keras_sscls.tokenizers.vocabulary import UNKNOWN, Vocabulary, without_repeats

# One unseen character would turn a whole unspaced run into [UNK]. This stands in for it:
# as punctuation, it is a word of its own.
_UNSEEN = "\N{REVERSED QUESTION MARK}"
_CHUNK = 2048  # texts at a time


class BertWordPiece(Tokenizer):
    """BERT's tokenizer, in which lower-casing also strips accents."""

    _unknown, _strips_accents = UNKNOWN, True

    def __init__(self, vocabulary: Vocabulary, max_tokens: int) -> None:
        super().__init__(vocabulary, max_tokens)
        self._wordpiece = tensorflow_text.FastBertTokenizer(
            without_repeats([self._unknown if p == UNKNOWN else p for p in vocabulary.pieces]),
            unknown_token=self._unknown,
            token_out_type=tf.int32,
            max_bytes_per_word=4 * self.max_characters,
            lower_case_nfd_strip_accents=self._strips_accents and vocabulary.lowercase,
        )

    def __call__(self, text: tf.Tensor) -> tuple[tf.RaggedTensor, tf.Tensor]:
        """Map strings [B] to token ids [B, None], and whether each was cut [B]."""
        start = self._start_of(text)
        ids = self._wordpiece.tokenize(self._normalize(start))
        truncated = (ids.row_lengths() > self.max_pieces) | (
            tf.strings.length(start) < tf.strings.length(text)
        )
        ids = ids[:, : self.max_pieces]
        if self.special_ids:
            first, last = (tf.fill([tf.size(text), 1], value) for value in self.special_ids)
            ids = tf.concat([first, ids, last], axis=1)
        return ids, truncated

    def encode(self, texts: Sequence[str]) -> Tokenized:
        ids: list[np.ndarray] = []
        truncated: list[bool] = []
        for start in range(0, len(texts), _CHUNK):
            rows, cut = self(_tensor(texts[start : start + _CHUNK]))
            ids += np.split(rows.flat_values.numpy(), rows.row_splits.numpy()[1:-1])
            truncated += cut.numpy().tolist()
        return Tokenized(ids, np.array(truncated, dtype=bool))

    def with_offsets(self, text: tf.Tensor) -> tuple[tf.RaggedTensor, tf.RaggedTensor]:
        """Token ids [B, None] with no special one, and their offsets in characters [B, None, 2]."""
        normalized = self._normalize(self._start_of(text))
        found = self._wordpiece.tokenize_with_offsets(normalized)
        ids, *edges = (each[:, : self.max_pieces] for each in found)
        _, characters = tf.strings.unicode_decode_with_offsets(normalized, "UTF-8")
        begins = characters.to_tensor(4 * self.max_characters)  # each character's first byte
        # `tf.searchsorted` fails where no text has a token; its op alone does not.
        counted = [
            tf.raw_ops.LowerBound(sorted_inputs=begins, values=tf.cast(edge.to_tensor(), tf.int64))
            for edge in edges
        ]
        return ids, tf.RaggedTensor.from_tensor(tf.stack(counted, axis=-1), ids.row_lengths())

    def offsets(self, texts: Sequence[str]) -> list[list[tuple[int, int]]]:
        return [
            [(start, end) for start, end in row]
            for first in range(0, len(texts), _CHUNK)
            for row in self.with_offsets(_tensor(texts[first : first + _CHUNK]))[1].to_list()
        ]

    def _start_of(self, text: tf.Tensor) -> tf.Tensor:
        """Valid UTF-8 of a bounded length."""
        text = tf.strings.substr(text, 0, 4 * self.max_characters)
        text = tf.strings.unicode_transcode(text, "UTF-8", "UTF-8")
        return tf.strings.substr(text, 0, self.max_characters, unit="UTF8_CHAR")

    def _normalize(self, text: tf.Tensor) -> tf.Tensor:
        """Replace characters one for one, so that offsets still index the original."""
        return text


class LearnedWordPiece(BertWordPiece):
    """For a vocabulary that was learned from the data. It keeps every accent and mark."""

    _unknown, _strips_accents = _UNSEEN, False

    def __init__(self, vocabulary: Vocabulary, max_tokens: int) -> None:
        super().__init__(vocabulary, max_tokens)
        alphabet = sorted({ord(character) for piece in vocabulary.pieces for character in piece})
        known = "".join(rf"\x{{{code:x}}}" for code in alphabet)
        self._unseen_pattern = rf"[^{known}\p{{Z}}\p{{Cc}}\p{{Cf}}]"

    def _normalize(self, text: tf.Tensor) -> tf.Tensor:
        if self.vocabulary.lowercase:
            text = tf.strings.regex_replace(text, "İ", "i")  # its lower case is two characters
            text = tf.strings.lower(text, encoding="utf-8")
        return tf.strings.regex_replace(text, self._unseen_pattern, _UNSEEN)


def _tensor(texts: Sequence[str]) -> tf.Tensor:
    return tf.constant([text.encode(errors="replace") for text in texts], dtype=tf.string)
