"""Flat tensors that hold runs of many lengths, as a batch's texts and words are."""

import tensorflow as tf


def search(ordered: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """How many of `ordered` are below each value. `tf.searchsorted` fails where there is none."""
    found = tf.raw_ops.LowerBound(sorted_inputs=ordered[None], values=tf.reshape(values, [1, -1]))
    return tf.reshape(found, tf.shape(values))


def count(flags: tf.Tensor) -> tf.Tensor:
    """How many are true, up to and with each."""
    return tf.cumsum(tf.cast(flags, tf.int32))


def indices_of(flags: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.reshape(tf.where(tf.reshape(flags, [-1])), [-1]), tf.int32)


def before(values: tf.Tensor, fill: object = -1) -> tf.Tensor:
    """Each one's left neighbour."""
    return tf.concat([[fill], values], 0)[:-1]


def after(values: tf.Tensor, fill: object = -1) -> tf.Tensor:
    return tf.concat([values, [fill]], 0)[1:]


def starts_run(labels: tf.Tensor) -> tf.Tensor:
    """Where they change, and at the first. None is negative."""
    return labels != before(labels)


def run_numbers(bounds: tf.Tensor) -> tf.Tensor:
    """For the bounds of some runs [W + 1], the run of each of their N members."""
    return search(bounds, tf.range(bounds[-1]) + 1) - 1


def bytes_of(strings: tf.Tensor) -> tf.Tensor:
    """Those of all the strings, end to end."""
    raw = tf.io.decode_raw(tf.strings.reduce_join(strings), tf.uint8)
    return tf.cast(tf.reshape(raw, [-1]), tf.int32)


def leads_character(raw: tf.Tensor) -> tf.Tensor:
    return (raw < 0x80) | (raw >= 0xC0)


def decode(strings: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The bounds of each of them [W + 1], and their code points. A bad byte reads as U+FFFD."""
    return tf.raw_ops.UnicodeDecode(input=strings, input_encoding="UTF-8", Tsplits=tf.int32)
