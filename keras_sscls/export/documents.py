"""The served graph of `sdla`: a string is a document, with a sentence on each line.

The S sentences of a batch are kept in one flat list, and laid out as [B, N] at the end.
"""

from typing import NamedTuple

import tensorflow as tf

from keras_sscls.export.labeller import Labeller
from keras_sscls.export.like_lengths import Tensors, longest, map_rows
from keras_sscls.inference.windows import stride_and_margin

_GROUP_SENTENCES = 1024  # padded sentences in a group of windows


class _Sentences(NamedTuple):
    """Token ids [S, None]; `line` and `truncated` [S]; each document's `count` and `cut` [B]."""

    ids: tf.RaggedTensor
    line: tf.Tensor
    truncated: tf.Tensor
    count: tf.Tensor
    cut: tf.Tensor


class DocumentLabeller(Labeller):
    def _label(self, text: tf.Tensor) -> tuple[Tensors, Tensors]:
        sentences = self._split(text)
        mask = tf.sequence_mask(sentences.count, longest(sentences.count))
        shape = {"vectors": [self.model.encoder.width]}
        encoded = self._read_tokens(
            lambda x: {"vectors": self.model.encode(x)}, sentences.ids, shape
        )
        results = self._read_windows(encoded["vectors"], sentences.count)
        results |= {"line": sentences.line, "truncated": tf.cast(sentences.truncated, tf.int32)}
        results["known"] = tf.cast(self._has_known(sentences.ids), tf.int32)
        results = {name: _lay_out(values, mask) for name, values in results.items()}

        emissions, crf = results.pop("emissions"), self.model.crf
        marginals = crf.marginals(emissions, mask, self.run.manifest.temperature)
        known = results.pop("known") > 0
        outputs = self._answers(crf.decode(emissions, mask), marginals, mask, known)
        return outputs | {
            "count": sentences.count,
            "line": results.pop("line"),
            "sentence_truncated": results.pop("truncated") > 0,
            "truncated": sentences.cut,
        }, results

    def _explain(self, text: tf.Tensor, details: Tensors) -> Tensors:
        """Move each sentence's weights from its window [B, N, L] into its document [B, N, N]."""
        bounds = details["bounds"]
        column = tf.range(tf.shape(bounds)[1]) - bounds[..., :1]
        inside = (column >= 0) & (column < bounds[..., 1:] - bounds[..., :1])

        def move(weights: tf.Tensor) -> tf.Tensor:
            moved = tf.gather(weights, tf.where(inside, column, 0), batch_dims=2)
            return tf.where(inside, moved, 0.0)

        return {
            "attention": move(details["attention"]),
            "learned_window": move(details["window"]),
            "window": bounds,
        }

    def _split(self, text: tf.Tensor) -> _Sentences:
        """The lines within the limits that have a token."""
        limits = self.run.description
        lines = tf.strings.split(tf.strings.substr(text, 0, limits.max_document_bytes), "\n")
        numbers = tf.ragged.range(lines.row_lengths())
        written = tf.strings.length(tf.strings.strip(lines)) > 0
        lines, numbers = (tf.ragged.boolean_mask(each, written) for each in (lines, numbers))
        cut = tf.strings.length(text) > limits.max_document_bytes
        cut |= lines.row_lengths() > limits.max_sentences
        lines, numbers = (each[:, : limits.max_sentences] for each in (lines, numbers))

        ids, truncated = self._tokenizer(lines.values)
        real = ids.row_lengths() > self._frame
        numbers = tf.cast(tf.ragged.boolean_mask(numbers, lines.with_values(real)), tf.int32)
        count = tf.cast(numbers.row_lengths(), tf.int32)
        cut |= tf.reduce_any(lines.with_values(truncated), axis=1)
        ids, truncated = tf.ragged.boolean_mask(ids, real), tf.boolean_mask(truncated, real)
        return _Sentences(ids, numbers.values, truncated, count, cut)

    def _read_windows(self, vectors: tf.Tensor, count: tf.Tensor) -> Tensors:
        """Each sentence's results, from the window that `overlapping_windows` keeps it in."""
        size = self.run.config.document_window
        stride, margin = stride_and_margin(size)
        index = tf.ragged.range(count)  # of each sentence in its document
        document, index = index.value_rowids(), index.values
        places = (tf.cast(index, tf.float32) + 0.5) / tf.cast(
            tf.gather(count, document), tf.float32
        )

        starts = tf.ragged.range(0, tf.maximum(count - size, 0) + stride, stride)  # [B, None]
        ends = tf.minimum(starts + size, count[:, None])
        first = tf.cumsum(count, exclusive=True)[:, None]
        windows = tf.ragged.range((first + starts).values, (first + ends).values)

        def read(members: tf.Tensor, mask: tf.Tensor) -> Tensors:
            given = tf.gather(vectors, members), mask, tf.gather(places, members)
            return self.model.contextualize(*given)[1]

        width = longest(windows.row_lengths())
        shapes = {"emissions": [width, self.model.crf.num_tags]}
        if self.run.description.attends:
            shapes["attention"] = shapes["window"] = [width, width]
        outputs = map_rows(read, windows, shapes, _GROUP_SENTENCES)

        last = tf.cast(tf.gather(starts.row_lengths(), document), tf.int32) - 1
        number = tf.clip_by_value((index - margin) // stride, 0, last)
        window = tf.cast(tf.gather(starts.row_starts(), document), tf.int32) + number
        own = tf.stack([window, index - number * stride], axis=1)
        bounds = tf.gather(tf.stack([starts.values, ends.values], axis=1), window)
        return {name: tf.gather_nd(v, own) for name, v in outputs.items()} | {"bounds": bounds}


def _lay_out(values: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """[S, ...] to [B, N, ...], with 0 past each document's end."""
    shape = tf.concat([tf.shape(mask), tf.shape(values)[1:]], axis=0)
    spread = tf.scatter_nd(tf.cast(tf.where(mask), tf.int32), values, shape)
    return tf.ensure_shape(spread, [None, None, *values.shape[1:]])
