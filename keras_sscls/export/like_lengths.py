"""Running a network over rows of many lengths, inside the graph."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

Tensors = dict[str, tf.Tensor]


def longest(lengths: tf.Tensor) -> tf.Tensor:
    """At least 1, so that no output has an axis of size 0."""
    return tf.maximum(tf.cast(tf.reduce_max(lengths), tf.int32), 1)


def map_rows(
    network: Callable[[tf.Tensor, tf.Tensor], Tensors],
    rows: tf.RaggedTensor,
    shapes: Mapping[str, Sequence[Any]],
    budget: int,
) -> Tensors:
    """Run `network(padded, mask)` on groups of rows of like length, each at its own width.

    So no row is padded to twice its length, and memory does not grow with the batch.

    Args:
        network: Gives outputs [rows in the group, ...].
        rows: Integers [R, None]. An empty row is skipped.
        shapes: The outputs to keep, each with the shape to which one row of it is padded.
        budget: The padded size of a group, unless one row is longer.

    Returns:
        Float32 outputs [R, *shape], which are 0 for an empty row.
    """
    lengths = tf.cast(rows.row_lengths(), tf.int32)
    order = tf.argsort(lengths, direction="DESCENDING", stable=True)
    filled = tf.math.count_nonzero(lengths, dtype=tf.int32)
    padded = rows.to_tensor()

    def step(start: tf.Tensor, results: Tensors) -> tuple[tf.Tensor, Tensors]:
        width = lengths[order[start]]
        long_enough = tf.math.count_nonzero(2 * lengths > width, dtype=tf.int32)
        end = tf.minimum(start + tf.maximum(budget // width, 1), long_enough)
        members = order[start:end]
        mask = tf.sequence_mask(tf.gather(lengths, members), width)
        outputs = network(tf.gather(padded, members)[:, :width], mask)
        return end, {name: _put(results[name], members, outputs[name]) for name in results}

    zeros = {name: tf.zeros([tf.size(lengths), *shape]) for name, shape in shapes.items()}
    _, results = tf.while_loop(
        lambda start, _: start < filled, step, (0, zeros), parallel_iterations=1
    )
    return results


def _put(results: tf.Tensor, members: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    missing = tf.concat([[0], (tf.shape(results) - tf.shape(values))[1:]], axis=0)
    values = tf.pad(tf.cast(values, tf.float32), tf.stack([0 * missing, missing], axis=1))
    return tf.tensor_scatter_nd_update(results, members[:, None], values)
