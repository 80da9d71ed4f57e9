from typing import Any

import keras
from keras import ops

from keras_sscls import losses
from keras_sscls.data.text.pico import ELEMENTS, UNKNOWN
from keras_sscls.encoders import Encoder
from keras_sscls.layers import CRF, DynamicLocalAttention, SpanClassifierHead, sentence_vectors
from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.masking import Tensor, masked_mean, zero_padding
from keras_sscls.models.train_step import LossTermModel, Outputs, with_added_loss

_LEAST_MARGINAL = 1e-12


@keras.saving.register_keras_serializable(package="keras_sscls")
class SDLA(LossTermModel):
    """The Span-based Dynamic Local Attention model (Shang et al., 2021).

    Two BiLSTMs put a document's sentences in context, each sentence attends within a window
    of its own choosing, and a CRF over both labels them all together.

    Args:
        encoder: The layer that gives each token a vector.
        num_labels: The number of labels, K.
        pooling: A sentence's vector is the `mean` of its tokens', or the first (`cls`).
        units: The size of each direction of each LSTM.
        dropout: The dropout rate before, between and after the LSTMs.
        local_attention: Whether to have `DynamicLocalAttention` at all.
        window_form, project_values: Those of `DynamicLocalAttention`.
        attention_weight, span_weight: The two λ of equation 13.
        sentence_norm: Whether to layer-normalize the sentence vectors.
        sentence_places: Whether the LSTMs are told where each sentence stands in its document.
        shortcut: Whether a sentence's own vector adds to its emissions, past the LSTMs.
        pico: Whether to tell, from its vector, which PICO elements a sentence of an abstract's
            methods has. The paper has none of these last four.

    Inputs:
        token_ids, padding_mask: [B, N, T], padded on the right in N and in T. A sentence
            with no real token is padding. The labels are [B, N], and a sample weight is [B].
            Labels may also be a teacher's marginals [B, N, K], for the model's own to approach.

    Outputs:
        tags: The best path, by Viterbi's algorithm [B, N].
        probabilities: The CRF's marginals [B, N, K].
        emissions: [B, N, K].
        sentence_mask: Which sentences are real [B, N].
        attention, attention_scores, window: [B, N, N], with `local_attention`.
        span_logits: [B, N, N, K + 1], unless `span_weight` is 0.
        pico_logits: [B, N, 3], with `pico`.

    Example:

    ```python
    model = sscls.models.SDLA(sscls.encoders.WordsEncoder(100, 16), num_labels=3, units=8)
    token_ids = np.random.randint(1, 100, size=(8, 6, 5))  # documents, sentences, tokens
    inputs = {"token_ids": token_ids, "padding_mask": np.ones_like(token_ids)}
    model.compile("adam", metrics=["sparse_categorical_accuracy"])
    model.fit(inputs, np.random.randint(3, size=(8, 6)))
    ```
    """

    term_names = ("loss_crf", "loss_attention", "loss_span")

    def __init__(
        self,
        encoder: Encoder,
        num_labels: int,
        *,
        pooling: str = "mean",
        units: int = 200,
        dropout: float = 0.3,
        local_attention: bool = True,
        window_form: str = "log",
        project_values: bool = True,
        attention_weight: float = 0.3,
        span_weight: float = 0.3,
        sentence_norm: bool = True,
        sentence_places: bool = True,
        shortcut: bool = True,
        pico: bool = False,
        **kwargs: Any,
    ) -> None:
        self.encoder = encoder
        self.attention_weight, self.span_weight = attention_weight, span_weight
        self.pooling = sentence_vectors.TokenPooling(pooling, name="pooling")
        self.norm = (
            keras.layers.LayerNormalization(epsilon=1e-6, name="norm") if sentence_norm else None
        )
        self.places = keras.layers.Dense(encoder.width, name="places") if sentence_places else None
        self.context_1, self.context_2 = _bilstm(units, "context_1"), _bilstm(units, "context_2")
        self.hidden_dropout = HashedDropout(dropout, name="hidden_dropout")
        self.attention = (
            DynamicLocalAttention(window_form, project_values, name="local_attention")
            if local_attention
            else None
        )
        self.labels = keras.layers.Dense(num_labels, dtype="float32", name="labels")
        self.shortcut = (
            keras.layers.Dense(num_labels, use_bias=False, dtype="float32", name="shortcut")
            if shortcut
            else None
        )
        self.pico = (
            keras.layers.Dense(len(ELEMENTS), dtype="float32", name="pico") if pico else None
        )
        self.spans = SpanClassifierHead(num_labels, name="spans") if span_weight else None
        self.crf = CRF(num_labels, name="crf")

        inputs = {
            name: keras.Input((None, None), dtype="int32", name=name)
            for name in ("token_ids", "padding_mask")
        }
        mask = ops.any(ops.cast(inputs["padding_mask"], "bool"), axis=-1)
        flatten = sentence_vectors.FlattenDocuments()
        vectors = self.encode({name: flatten(tokens) for name, tokens in inputs.items()})
        vectors = sentence_vectors.RegroupDocuments()(vectors, mask)
        outputs = self.tag(vectors, mask, sentence_vectors.relative_positions(mask))

        super().__init__(inputs=inputs, outputs=outputs, **kwargs)
        self.input_spec = None  # or Keras would refuse the other form that `call` takes

    def encode(self, tokens: dict[str, Tensor]) -> Tensor:
        """Each sentence's vector [S, D], from the encoder's arguments for S sentences."""
        return self.pooling(self.encoder(**tokens), tokens["padding_mask"])

    def contextualize(
        self, vectors: Tensor, mask: Tensor, positions: Tensor
    ) -> tuple[Tensor, Outputs]:
        """H, and the outputs that the CRF and the span head have no part in."""
        vectors = zero_padding(vectors, mask)
        vectors = hidden = self.hidden_dropout(self.norm(vectors) if self.norm else vectors)
        if self.places:
            hidden = hidden + self.places(sentence_vectors.position_encoding(positions))
        for layer in (self.context_1, self.context_2):  # equation 1
            hidden = self.hidden_dropout(layer(hidden, mask=mask))
        outputs = {}
        if self.attention:
            local = self.attention(hidden, mask=mask)
            hidden = ops.concatenate([hidden, local["attended"]], axis=-1)
            outputs = {name: local[name] for name in ("attention", "window")}
            outputs["attention_scores"] = local["scores"]
        if self.pico:
            outputs["pico_logits"] = self.pico(vectors)
        emissions = self.labels(hidden)
        if self.shortcut:
            emissions = emissions + self.shortcut(vectors)
        return hidden, outputs | {"emissions": zero_padding(emissions, mask)}

    def tag(self, vectors: Tensor, mask: Tensor, positions: Tensor) -> Outputs:
        """The model's outputs, from sentence vectors [B, N, D]."""
        hidden, outputs = self.contextualize(vectors, mask, positions)
        if self.spans:
            outputs["span_logits"] = self.spans(hidden, mask=mask)
        return outputs | {
            "tags": self.crf.decode(outputs["emissions"], mask),
            "probabilities": self.crf.marginals(outputs["emissions"], mask),
            "sentence_mask": mask,
        }

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Outputs:
        """Training has a form of input that spends nothing on padded sentences.

        There, `layout` [B, N] indexes S sentences, with -1 for padding, and `positions` [B, N]
        is where each stands in its whole document. `sentences` holds the encoder's
        arguments for them or, if that is frozen, what `encode` gave.

        Optional `emission_offsets` [K] are added to the emissions that the loss reads. With
        -log w, the model learns emissions that favour each label by its weight w. A loss draws
        the sentences' vectors to any `teacher_vectors` [S, D], and another learns any
        `pico_targets` [B, N, 3].
        """
        if not (isinstance(inputs, dict) and "layout" in inputs):
            return dict(super().call(inputs, training=training))
        sentences, layout = inputs["sentences"], inputs["layout"]
        vectors = self.encode(sentences) if isinstance(sentences, dict) else sentences
        rows = ops.maximum(layout, 0)
        outputs = self.tag(ops.take(vectors, rows, axis=0), layout >= 0, inputs["positions"])
        if "teacher_vectors" in inputs:
            errors = losses.vector_loss(vectors, inputs["teacher_vectors"])
            errors = masked_mean(ops.take(errors, rows)[..., None], layout >= 0)[:, 0]
            outputs = with_added_loss(outputs, losses.VECTOR_WEIGHT * errors)
        if "pico_targets" in inputs:
            errors = _pico_loss(inputs["pico_targets"], outputs["pico_logits"])
            outputs = with_added_loss(outputs, masked_mean(errors[..., None], layout >= 0)[:, 0])
        if "emission_offsets" in inputs:
            offsets = ops.cast(inputs["emission_offsets"], "float32")
            outputs["emissions"] = zero_padding(outputs["emissions"] + offsets, layout >= 0)
        return outputs

    def loss_terms(
        self, labels: Tensor, outputs: Outputs, sample_weight: Tensor = None
    ) -> dict[str, Tensor]:
        """Equation 13. Each term is a mean: over sentences, over pairs, and over spans."""
        mask = outputs["sentence_mask"]
        weights = _sentence_weights(mask, sample_weight)
        if len(labels.shape) == 3:
            log_marginals = ops.log(ops.maximum(outputs["probabilities"], _LEAST_MARGINAL))
            log_p, labels = ops.sum(labels * log_marginals, axis=(1, 2)), ops.argmax(labels, -1)
        else:
            log_p = self.crf.log_likelihood(outputs["emissions"], labels, mask)
        sentences = ops.maximum(ops.sum(ops.cast(weights > 0, "float32")), 1.0)
        terms = dict.fromkeys(self.term_names, ops.zeros(()))
        terms["loss_crf"] = -ops.sum(log_p * weights[:, 0]) / sentences
        if self.attention:
            scores = outputs["attention_scores"]
            loss = self.attention.supervision_loss(scores, labels, mask, sample_weight)
            terms["loss_attention"] = self.attention_weight * loss
        if self.spans:
            loss = self.spans.span_loss(outputs["span_logits"], labels, mask, sample_weight)
            terms["loss_span"] = self.span_weight * loss
        return terms

    def compute_metrics(
        self, x: Any, y: Tensor, y_pred: Any, sample_weight: Tensor = None
    ) -> dict[str, Tensor]:
        """Metrics count the real sentences alone."""
        weights = _sentence_weights(y_pred["sentence_mask"], sample_weight)
        return super().compute_metrics(x, y, y_pred, weights)


def _bilstm(units: int, name: str) -> keras.layers.Bidirectional:
    lstm = keras.layers.LSTM(units, return_sequences=True, use_cudnn=False, name="lstm")
    return keras.layers.Bidirectional(lstm, name=name)


def _pico_loss(targets: Tensor, logits: Tensor) -> Tensor:
    targets = ops.cast(targets, "float32")
    errors = ops.binary_crossentropy(targets, logits, from_logits=True)
    return ops.sum(ops.where(ops.equal(targets, UNKNOWN), 0.0, errors), axis=-1)


def _sentence_weights(mask: Tensor, sample_weight: Tensor) -> Tensor:
    weights = ops.cast(mask, "float32")
    if sample_weight is None:
        return weights
    return weights * ops.reshape(ops.cast(sample_weight, "float32"), (-1, 1))
