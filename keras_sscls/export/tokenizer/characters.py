"""A batch of texts as flat characters, and the few things that a tokenizer does to them."""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_sscls.export.tokenizer.flat import (
    bytes_of,
    count,
    indices_of,
    leads_character,
    run_numbers,
    search,
    starts_run,
)
from keras_sscls.export.tokenizer.probing import probed

_OPEN, _CLOSE = b"\xfe", b"\xff"  # no UTF-8 has them
ITSELF = -1  # in a table: the character that is being replaced


class Characters(NamedTuple):
    """N characters, in words. A text is one word until it is split.

    Attributes:
        codes: Their code points [N].
        origins: For each, the index among the batch's characters as they were typed [N].
        words: A number that rises where a word starts [N].
    """

    codes: tf.Tensor
    origins: tf.Tensor
    words: tf.Tensor

    @property
    def opens(self) -> tf.Tensor:
        """Whether each is its word's first."""
        return starts_run(self.words)

    @property
    def bounds(self) -> tf.Tensor:
        """Where each of W words starts, and where the last one ends [W + 1]."""
        return tf.concat([indices_of(self.opens), [tf.size(self.codes)]], 0)

    def take(self, indices: tf.Tensor) -> "Characters":
        return Characters(*(tf.gather(each, indices) for each in self))

    def only(self, kept: tf.Tensor) -> "Characters":
        return self.take(indices_of(kept))

    def split(self, labels: tf.Tensor) -> "Characters":
        """Start a word too wherever these labels [N] change."""
        return self._replace(words=count(self.opens | starts_run(labels)))

    def rewritten(self, table: tf.Tensor, starts: tf.Tensor, sizes: tf.Tensor) -> "Characters":
        """Put `table[start : start + size]` in the place of each."""
        rows, indices = tf.raw_ops.RaggedRange(
            starts=starts, limits=starts + sizes, deltas=1, Tsplits=tf.int32
        )
        taken = self.take(run_numbers(rows))
        codes = tf.gather(table, indices)
        return taken._replace(codes=tf.where(codes == ITSELF, taken.codes, codes))

    def prefixed(self, character: str, where: tf.Tensor) -> "Characters":
        """Put a character before each of these."""
        added = tf.cast(where, tf.int32)
        return self.rewritten(tf.constant([ord(character), ITSELF]), 1 - added, 1 + added)

    def strings(self) -> tf.Tensor:
        """Each word in UTF-8 [W]."""
        return tf.raw_ops.UnicodeEncode(
            input_values=self.codes, input_splits=self.bounds, output_encoding="UTF-8"
        )

    def matches(self, pattern: str) -> tf.Tensor:
        """The number of the match, from 1, that each is in, or else 0. None crosses a word."""
        marked = tf.strings.regex_replace(self.strings(), pattern, _OPEN + rb"\0" + _CLOSE)
        raw = bytes_of(marked)
        opened, closed = (count(raw == ord(mark)) for mark in (_OPEN, _CLOSE))
        leading = indices_of(leads_character(raw) & (raw < ord(_OPEN)))
        return tf.gather(opened * (opened - closed), leading)

    def mapped(self, changes: Mapping[str, str]) -> "Characters":
        """Replace them one by one. The graph holds only where their treatment changes."""

        def template(old: str) -> tuple[int, ...]:
            new = changes.get(old)
            return (ITSELF,) if new is None else tuple(ITSELF if c == old else ord(c) for c in new)

        runs = [(ord(next(run)), key) for key, run in itertools.groupby(probed(), template)]
        edges = np.array([edge for edge, _ in runs], "int32")
        sizes = np.array([len(key) for _, key in runs], "int32")
        table = np.array([code for _, key in runs for code in key], "int32")
        own = search(tf.constant(edges), self.codes + 1) - 1
        starts = tf.gather(np.cumsum(sizes, dtype="int32") - sizes, own)
        return self.rewritten(tf.constant(table), starts, tf.gather(sizes, own))
