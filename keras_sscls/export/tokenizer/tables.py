"""Look-ups in constants. Unlike a hash table, they need no initializer."""

from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from keras_sscls.export.tokenizer.flat import search


class Lookup:
    """From int64 keys to int32 values, or -1."""

    def __init__(self, entries: Mapping[int, int]) -> None:
        keys = sorted(entries)
        self._keys = tf.constant(np.array([*keys, np.iinfo("int64").max], "int64"))
        self._values = tf.constant(np.array([*map(entries.__getitem__, keys), -1], "int32"))

    def __call__(self, keys: tf.Tensor) -> tf.Tensor:
        at = search(self._keys, keys)
        return tf.where(tf.gather(self._keys, at) == keys, tf.gather(self._values, at), -1)


class Trie:
    """Of some strings, by code points. Node 0 is the root, and -1 is past any of them."""

    def __init__(self, keys: Sequence[str]) -> None:
        starts = dict.fromkeys(key[:end] for key in keys for end in range(1, len(key) + 1))
        nodes = {start: node for node, start in enumerate(["", *starts])}
        self._edges = Lookup({pair(nodes[s[:-1]], ord(s[-1])): nodes[s] for s in starts})
        numbers = np.full(1 + len(nodes), -1, "int32")
        numbers[[1 + nodes[key] for key in keys]] = range(len(keys))
        self._numbers = tf.constant(numbers)

    def step(self, nodes: tf.Tensor, codes: tf.Tensor) -> tf.Tensor:
        return self._edges(pair(nodes, codes))

    def key_at(self, nodes: tf.Tensor) -> tf.Tensor:
        """The number of the string that ends at each, or -1."""
        return tf.gather(self._numbers, nodes + 1)


def pair(first: tf.Tensor | int, second: tf.Tensor | int) -> tf.Tensor | int:
    """One key of a `Lookup` for two numbers, each from -1 to 2**31 - 2."""
    if not isinstance(first, int):
        first, second = tf.cast(first, tf.int64), tf.cast(second, tf.int64)
    return (first + 1) * 2**31 + (second + 1)


def positions_in(keys: Sequence[str], strings: tf.Tensor) -> tf.Tensor:
    """Of each string among a few distinct keys, or -1."""
    found = tf.unique(tf.concat([tf.constant(keys), tf.reshape(strings, [-1])], 0)).idx[len(keys) :]
    return tf.reshape(tf.where(found < len(keys), found, -1), tf.shape(strings))
