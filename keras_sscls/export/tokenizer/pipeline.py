"""From strings to tokens, in the library's order: added tokens, normalizer, words, pieces."""

import tensorflow as tf

from keras_sscls.export.tokenizer.added_tokens import Found, take_added
from keras_sscls.export.tokenizer.characters import Characters
from keras_sscls.export.tokenizer.flat import after, decode, indices_of, run_numbers, search
from keras_sscls.export.tokenizer.models import MODELS
from keras_sscls.export.tokenizer.normalizers import NORMALIZERS
from keras_sscls.export.tokenizer.pre_tokenizers import PRE_TOKENIZERS
from keras_sscls.tokenizers.tokenizer import Tokenizer
from keras_sscls.tokenizers.vocabulary import Vocabulary


class ServedTokenizer(Tokenizer):
    """It is traced once, however often a graph calls it."""

    def __init__(self, vocabulary: Vocabulary, max_tokens: int) -> None:
        super().__init__(vocabulary, max_tokens)
        strings = [tf.TensorSpec([None], tf.string)]
        self._traced = tf.function(self._tokenize, input_signature=strings, autograph=False)

    def __call__(self, text: tf.Tensor) -> tuple[tf.RaggedTensor, tf.Tensor]:
        """Map strings [B] to token ids [B, None], and whether each was cut [B]."""
        ids, _, truncated = self._traced(text)
        first, last = (
            tf.tile(tf.constant([side], tf.int32), [tf.size(text), 1])
            for side in self.vocabulary.special_tokens
        )
        return tf.concat([first, ids, last], axis=1) if self.special_ids else ids, truncated

    def with_offsets(self, text: tf.Tensor) -> tuple[tf.RaggedTensor, tf.RaggedTensor]:
        """Token ids [B, None] with no special one, and their offsets in characters [B, None, 2]."""
        return self._traced(text)[:2]

    def _tokenize(self, strings: tf.Tensor) -> tuple[tf.RaggedTensor, tf.RaggedTensor, tf.Tensor]:
        bounds, codes = decode(tf.strings.substr(strings, 0, 4 * self.max_characters + 4))
        rows, origins = run_numbers(bounds), tf.range(tf.size(codes))
        text = Characters(codes, origins, rows)
        text = text.only(origins - tf.gather(bounds, rows) < self.max_characters)

        ids, firsts, lasts = self._tokens(text)
        rows = tf.gather(rows, firsts)
        splits = search(rows, tf.range(tf.size(bounds)))
        offsets = tf.stack([firsts, lasts + 1], axis=1) - tf.gather(bounds, rows)[:, None]
        kept = indices_of(tf.range(tf.size(ids)) - tf.gather(splits, rows) < self.max_pieces)
        truncated = splits[1:] - splits[:-1] > self.max_pieces
        truncated |= bounds[1:] - bounds[:-1] > self.max_characters
        splits = tf.cast(search(kept, splits), tf.int64)
        ids = tf.RaggedTensor.from_row_splits(tf.gather(ids, kept), splits, validate=False)
        return ids, ids.with_values(tf.gather(offsets, kept)), truncated

    def _tokens(self, text: Characters) -> Found:
        vocabulary = self.vocabulary
        text, typed = take_added(vocabulary.library, text, normalized=False)
        for step in vocabulary.steps("normalizer"):
            text = NORMALIZERS[step["type"]](step, text)
        text, normalized = take_added(vocabulary.library, text, normalized=True)
        for step in vocabulary.steps("pre_tokenizer"):
            text = PRE_TOKENIZERS[step["type"]](step, text)
        ids, firsts = MODELS[vocabulary.model["type"]](vocabulary, text)
        lasts = after(firsts, tf.size(text.codes)) - 1
        own = ids, tf.gather(text.origins, firsts), tf.gather(text.origins, lasts)
        if not (typed or normalized):
            return own
        columns = zip(own, *typed, *normalized, strict=True)
        ids, firsts, lasts = (tf.concat(each, 0) for each in columns)
        order = tf.argsort(firsts, stable=True)
        return tf.gather(ids, order), tf.gather(firsts, order), tf.gather(lasts, order)
