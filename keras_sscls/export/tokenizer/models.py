"""The models of a `tokenizer.json`, which cut words into pieces.

Each gives its T tokens in order: their ids, and the index of each one's first character.
"""

from collections.abc import Callable

import numpy as np
import tensorflow as tf
import tensorflow_text

from keras_sscls.export.tokenizer.characters import Characters
from keras_sscls.export.tokenizer.flat import (
    after,
    before,
    bytes_of,
    count,
    indices_of,
    leads_character,
    starts_run,
)
from keras_sscls.export.tokenizer.tables import Lookup, Trie, pair
from keras_sscls.tokenizers.vocabulary import Vocabulary, without_repeats

Tokens = tuple[tf.Tensor, tf.Tensor]  # ids, and first characters

_UNKNOWN_PENALTY = 10.0  # below the lowest score, as in SentencePiece
_LONGEST_WORD = 4096  # characters
_NO_MERGE = np.iinfo("int32").max


def wordpiece(vocabulary: Vocabulary, text: Characters) -> Tokens:
    """The longest piece first. A word that cannot be spelled, or is too long, is unknown."""
    model, bounds = vocabulary.model, text.bounds
    longest = model["max_input_chars_per_word"]
    own = [p if p in model["vocab"] and "\0" not in p else "" for p in vocabulary.pieces]
    matcher = tensorflow_text.FastWordpieceTokenizer(
        without_repeats(own),
        model["continuing_subword_prefix"],
        max_bytes_per_word=4 * longest,
        token_out_type=tf.int32,
        unknown_token=model["unk_token"],
        no_pretokenization=True,
    )
    words = text.strings()
    too_long = bounds[1:] - bounds[:-1] > longest
    ids, starts, _ = matcher.tokenize_with_offsets(tf.where(too_long, b"\xff", words))
    word_starts = tf.cumsum(tf.strings.length(words), exclusive=True)
    first_bytes = tf.gather(word_starts, ids.value_rowids()) + tf.cast(starts.values, tf.int32)
    return ids.values, tf.gather(count(leads_character(bytes_of(words))) - 1, first_bytes)


def unigram(vocabulary: Vocabulary, text: Characters) -> Tokens:
    """SentencePiece's Viterbi, in float64 as the library's is.

    TensorFlow's own op sums in float32, and so breaks the ties of a word like `aaaaaaa` otherwise.
    """
    pieces, scores = zip(*vocabulary.model["vocab"], strict=True)
    unknown, longest = vocabulary.model["unk_id"], max(map(len, pieces))
    trie, scores_of = Trie(pieces), tf.constant(np.array([-np.inf, *scores]))
    sizes_of, text = tf.constant([len(piece) for piece in pieces]), _in_short_words(text)
    bounds = text.bounds

    def forward(
        at: tf.Tensor, ends: tf.Tensor, nodes: tf.Tensor, totals: tf.Tensor, best: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        """One character of each of W words. Column j of [W, longest] is for a piece of j + 1."""
        nodes = trie.step(
            tf.pad(nodes[:, :-1], [[0, 0], [1, 0]]), tf.gather(text.codes, at)[:, None]
        )
        ids = trie.key_at(nodes)
        is_unknown = (ids < 0) & (tf.range(longest) == 0)
        lowest = tf.constant(min(scores) - _UNKNOWN_PENALTY, tf.float64)
        sums = tf.where(is_unknown, lowest, tf.gather(scores_of, ids + 1)) + totals
        total = tf.reduce_max(sums, axis=1, keepdims=True)
        column = tf.reduce_max(tf.where(sums == total, tf.range(longest), 0), axis=1)  # the longest
        best = tf.tensor_scatter_nd_update(best, at[:, None], tf.gather(ids, column, batch_dims=1))
        state = at + 1, ends, nodes, tf.concat([total, totals[:, :-1]], 1)
        left = indices_of(at + 1 < ends)
        return *(tf.gather(each, left) for each in state), best

    def backward(
        at: tf.Tensor, starts: tf.Tensor, ids: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """One piece of each word, from the character `at` which it ends."""
        piece = tf.gather(best, at)
        at -= tf.where(piece < 0, 1, tf.gather(sizes_of, tf.maximum(piece, 0)))
        ids = tf.tensor_scatter_nd_update(ids, at[:, None] + 1, tf.where(piece < 0, unknown, piece))
        left = indices_of(at >= starts)
        return tf.gather(at, left), tf.gather(starts, left), ids

    shape, none = [tf.size(bounds) - 1, longest], -tf.ones_like(text.codes)
    start = bounds[:-1], bounds[1:], -tf.ones(shape, tf.int32), tf.zeros(shape, tf.float64), none
    best = _until_empty(forward, start)[-1]
    ids = _until_empty(backward, (bounds[1:] - 1, bounds[:-1], none))[-1]
    return _tokens_in(ids, text, fused=unknown)


def bpe(vocabulary: Vocabulary, text: Characters) -> Tokens:
    """In each round, a word's pair of the lowest rank is merged wherever it stands."""
    model, ids_of = vocabulary.model, vocabulary.model["vocab"]
    prefix, suffix = model["continuing_subword_prefix"] or "", model["end_of_word_suffix"] or ""
    merges, text = model["merges"], _in_short_words(text)
    rank_of = Lookup({pair(ids_of[a], ids_of[b]): rank for rank, (a, b) in enumerate(merges)})
    merged = tf.constant([*(ids_of[a + b[len(prefix) :]] for a, b in merges), -1])

    def merge(
        ids: tf.Tensor, words: tf.Tensor, firsts: tf.Tensor, done: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        ranks = tf.where(words == after(words), rank_of(pair(ids, after(ids))), -1)
        ranks = tf.where(ranks < 0, _NO_MERGE, ranks)
        lowest = tf.gather(tf.math.segment_min(ranks, words), words)
        is_lowest = (ranks == lowest) & (lowest < _NO_MERGE)
        runs = count(starts_run(tf.cast(is_lowest, tf.int32))) - 1  # in `aaa` the pairs overlap
        positions = tf.range(tf.size(ids))
        within = positions - tf.gather(tf.math.segment_min(positions, runs), runs)
        joins = is_lowest & (within % 2 == 0)
        finished = indices_of(lowest == _NO_MERGE)
        at = tf.gather(firsts, finished)[:, None]
        done = tf.tensor_scatter_nd_update(done, at, tf.gather(ids, finished))
        ids = tf.where(joins, tf.gather(merged, tf.minimum(ranks, len(merges))), ids)
        left = indices_of((lowest < _NO_MERGE) & ~before(joins, False))
        return *(tf.gather(each, left) for each in (ids, words, firsts)), done

    alphabet = {
        pair(2 * is_inner + is_last, ord(character)): index
        for piece, index in ids_of.items()
        for is_inner in (False, True)
        for is_last in (False, True)
        for character in piece[len(prefix) * is_inner :][:1]
        if piece == prefix * is_inner + character + suffix * is_last
    }
    forms = 2 * tf.cast(~text.opens, tf.int32) + tf.cast(after(text.opens, True), tf.int32)
    ids, unknown = Lookup(alphabet)(pair(forms, text.codes)), vocabulary.unknown_id
    ids, none = ids if unknown is None else tf.where(ids < 0, unknown, ids), -tf.ones_like(ids)
    ids, firsts = _tokens_in(ids, text, fused=unknown if model["fuse_unk"] else None)
    ids = _until_empty(merge, (ids, tf.gather(count(text.opens), firsts), firsts, none))[-1]
    return _tokens_in(ids, text)


MODELS: dict[str, Callable[[Vocabulary, Characters], Tokens]] = {
    "WordPiece": wordpiece,
    "Unigram": unigram,
    "BPE": bpe,
}


def _in_short_words(text: Characters) -> Characters:
    """A loop takes a round for each character or merge of the longest."""
    starts = tf.gather(text.bounds, count(text.opens) - 1)
    return text.split((tf.range(tf.size(text.codes)) - starts) // _LONGEST_WORD)


def _until_empty(
    body: Callable[..., tuple[tf.Tensor, ...]], state: tuple[tf.Tensor, ...]
) -> tuple[tf.Tensor, ...]:
    """Each round keeps only the words that it has not finished."""
    return tf.while_loop(
        lambda first, *_: tf.size(first) > 0,
        body,
        state,
        shape_invariants=tuple(tf.TensorShape([None] * each.shape.rank) for each in state),
        parallel_iterations=1,
    )


def _tokens_in(ids: tf.Tensor, text: Characters, fused: int | None = None) -> Tokens:
    """From an id at each one's first character, and -1 elsewhere.

    Within a word, a run of the one-character token `fused` is a single token.
    """
    is_first = ids >= 0
    if fused is not None:
        is_first &= (ids != fused) | (before(ids) != fused) | text.opens
    firsts = indices_of(is_first)
    return tf.gather(ids, firsts), firsts
