"""The served signatures: the tokenizer and the prediction graph, between strings and rows."""

from functools import partial
from typing import Any

import tensorflow as tf

from keras_sscls.export.markup import without_markup
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.registry.tokenizers import build_served_tokenizer
from keras_sscls.runs.run import Run
from keras_sscls.tasks.task import LABEL_IDS, Outputs

TEXT = [tf.TensorSpec([None], tf.string, name="text")]


def names_of(run: Run) -> list[str]:
    return ["serving_default", *["explain"] * run.description.attends, "embed", "describe"]


def trace(engine: KerasEngine) -> dict[str, Any]:
    """Each signature's concrete function."""
    served = (DocumentSignatures if engine.description.in_context else SentenceSignatures)(engine)
    return {
        name: tf.function(getattr(served, name), autograph=False).get_concrete_function(*TEXT)
        for name in names_of(engine.run)
    }


class Signatures:
    """From raw strings [B] to a row for each.

    A subclass defines `_label`, which is traced once and stored once for all signatures.
    """

    def __init__(self, engine: KerasEngine) -> None:
        self._run = engine.run
        self._tokenizer = build_served_tokenizer(self._run.vocabulary, self._run.config.text_tokens)
        self._special = len(self._tokenizer.special_ids)
        loop = partial(tf.while_loop, parallel_iterations=1)  # so that memory holds one group
        self._graph = engine.run.parts.task.load()(engine.run, engine.model, loop)
        self._traced = tf.function(self._label, input_signature=TEXT, autograph=False)

    def serving_default(self, text: tf.Tensor) -> Outputs:
        return self._traced(text)[0]

    def explain(self, text: tf.Tensor) -> Outputs:
        answers, outputs = self._traced(text)
        return answers | self._explain(outputs)

    def embed(self, text: tf.Tensor) -> Outputs:
        return {"embedding": tf.math.l2_normalize(self._traced(text)[1]["vectors"], axis=-1)}

    def describe(self, text: tf.Tensor) -> Outputs:
        """It takes rows like the others, or a batching server could not run it."""
        return {"description": tf.fill(tf.shape(text), self._run.description.model_dump_json())}

    def _label(self, text: tf.Tensor) -> tuple[Outputs, Outputs]:
        """The outputs of `serving_default`, and the graph's own."""
        raise NotImplementedError

    def _explain(self, outputs: Outputs) -> Outputs:
        """The outputs that `explain` adds."""
        raise NotImplementedError

    def _tokenize(self, text: tf.Tensor) -> tuple[tf.Tensor, tf.RaggedTensor, tf.Tensor]:
        """The strings after their clean-up, their token ids, and whether each was cut."""
        text, is_cut = without_markup(text) if self._run.description.reads_html else (text, False)
        ids, truncated = self._tokenizer(text)
        return text, ids, truncated | is_cut

    def _predict(
        self, ids: tf.RaggedTensor, sizes: tf.Tensor, real: tf.Tensor
    ) -> tuple[Outputs, Outputs]:
        """Label sentences [S, None], and lay them out where `real` [B] or [B, N] is true."""
        lengths = tf.cast(ids.row_lengths(), tf.int32)
        outputs = self._graph(ids.values, lengths, sizes, self._run.manifest.temperature)
        labels = self._run.manifest.labels
        named = {  # from 1, so that padding has no label either
            name: tf.gather(tf.constant(["", *labels]), _lay_out(outputs[ids] + 1, real))
            for ids, name in LABEL_IDS.items()
            if ids in outputs
        }
        outputs = {name: _lay_out(values, real) for name, values in outputs.items()}
        return named | {
            "confidence": outputs["confidence"],
            "probabilities": outputs["probabilities"],
            "label_names": tf.tile(tf.constant([labels]), [tf.shape(real)[0], 1]),
        }, outputs


class SentenceSignatures(Signatures):
    """A string is a sentence."""

    def _label(self, text: tf.Tensor) -> tuple[Outputs, Outputs]:
        text, ids, truncated = self._tokenize(text)
        real = ids.row_lengths() > self._special
        sizes = tf.cast(real, tf.int32)
        answers, outputs = self._predict(tf.ragged.boolean_mask(ids, real), sizes, real)
        if "novelty" in outputs:
            answers["novelty"] = tf.where(real, outputs["novelty"], 1.0)
        return answers | {"truncated": truncated}, outputs | {"read_text": text}

    def _explain(self, outputs: Outputs) -> Outputs:
        ids, offsets = self._tokenizer.with_offsets(outputs["read_text"])
        width = _longest(ids.row_lengths())
        pieces = tf.gather(tf.constant(self._run.vocabulary.pieces), ids)
        # [CLS] goes, and so does [SEP], which would stand in a shorter text's padding.
        attention = tf.pad(outputs["attention"], [[0, 0], [0, 0], [0, 1]])
        attention = attention[:, :, len(self._run.vocabulary.special_tokens[0]) :][:, :, :width]
        is_token = tf.sequence_mask(ids.row_lengths(), width)[:, None]
        passed_on = {"subnet", "subnet_probabilities"}
        passed_on |= {"read_text"} if self._run.description.reads_html else set()
        return {
            "tokens": pieces.to_tensor("", shape=tf.stack([-1, width])),
            "offsets": offsets.to_tensor(shape=tf.stack([-1, width, 2])),
            "attention": tf.where(is_token, attention, 0.0),
        } | {name: outputs[name] for name in outputs.keys() & passed_on}


class DocumentSignatures(Signatures):
    """A string is a document, with a sentence on each line."""

    def _label(self, text: tf.Tensor) -> tuple[Outputs, Outputs]:
        """Of the lines within the limits that have a token."""
        limits = self._run.description
        lines = tf.strings.split(tf.strings.substr(text, 0, limits.max_document_bytes), "\n")
        numbers = tf.ragged.range(lines.row_lengths())
        written = tf.strings.length(tf.strings.strip(lines)) > 0
        lines, numbers = (tf.ragged.boolean_mask(each, written) for each in (lines, numbers))
        cut = tf.strings.length(text) > limits.max_document_bytes
        cut |= lines.row_lengths() > limits.max_sentences
        lines, numbers = (each[:, : limits.max_sentences] for each in (lines, numbers))

        _, ids, truncated = self._tokenize(lines.values)
        real = ids.row_lengths() > self._special
        numbers = tf.cast(tf.ragged.boolean_mask(numbers, lines.with_values(real)), tf.int32)
        count = tf.cast(numbers.row_lengths(), tf.int32)
        cut |= tf.reduce_any(lines.with_values(truncated), axis=1)
        mask = tf.sequence_mask(count, _longest(count))
        answers, outputs = self._predict(tf.ragged.boolean_mask(ids, real), count, mask)
        if "pico" in outputs:
            answers["pico"] = outputs["pico"]
        truncated = tf.cast(tf.boolean_mask(truncated, real), tf.int32)
        return answers | {
            "count": count,
            "line": _lay_out(numbers.values, mask),
            "sentence_truncated": _lay_out(truncated, mask) > 0,
            "truncated": cut,
        }, outputs

    def _explain(self, outputs: Outputs) -> Outputs:
        """Move each sentence's weights from its window [B, N, L] into its document [B, N, N]."""
        bounds = outputs["bounds"]
        column = tf.range(tf.shape(bounds)[1]) - bounds[..., :1]
        inside = (column >= 0) & (column < bounds[..., 1:] - bounds[..., :1])

        def move(weights: tf.Tensor) -> tf.Tensor:
            moved = tf.gather(weights, tf.where(inside, column, 0), batch_dims=2)
            return tf.where(inside, moved, 0.0)

        return {
            "attention": move(outputs["attention"]),
            "learned_window": move(outputs["window"]),
            "window": bounds,
        }


def _longest(lengths: tf.Tensor) -> tf.Tensor:
    """At least 1, so that no output has an axis of size 0."""
    return tf.maximum(tf.cast(tf.reduce_max(lengths), tf.int32), 1)


def _lay_out(values: tf.Tensor, real: tf.Tensor) -> tf.Tensor:
    """[S, ...] to [*real's shape, ...], with 0 where that is false."""
    shape = tf.concat([tf.shape(real), tf.shape(values)[1:]], axis=0)
    spread = tf.scatter_nd(tf.cast(tf.where(real), tf.int32), values, shape)
    return tf.ensure_shape(spread, [None] * real.shape.rank + list(values.shape[1:]))
