"""Text in, predictions out."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from keras_sscls import console, datasets, formats, hardware
from keras_sscls.documents import Document, labels_of, sentences_of
from keras_sscls.errors import SsclsError, listing
from keras_sscls.inference import Results, run_model
from keras_sscls.models import factory
from keras_sscls.models.sentence_model import SentenceModel
from keras_sscls.predictions import Explanation, Prediction
from keras_sscls.storage import weights
from keras_sscls.storage.run import MANIFEST, WEIGHTS, Run, damaged
from keras_sscls.tokenizer import Tokenized, Tokenizer

Texts = str | Iterable[str] | Iterable[Document]


class Classifier:
    """A trained run. `sscls.train` and `sscls.load` make one.

    Attributes:
        model: The Keras model.
        tokenizer: What turns text into its token ids.
        labels: The labels, in the order of the model's probabilities.
        folder: The run folder.
        config: The run's settings.
    """

    def __init__(self, run: Run, model: SentenceModel) -> None:
        self._run = run
        self.model = model
        self.labels = run.manifest.labels
        self.folder = run.folder
        self.config = run.config
        framed = bool(model.encoder.frame_ids)
        self.tokenizer = Tokenizer(run.vocabulary, run.config.max_tokens, framed)

    @classmethod
    def from_run(cls, run: Run, precision: str = "auto") -> "Classifier":
        with hardware.detect(precision).building():
            try:
                encoder = factory.rebuild_encoder(run.manifest.encoder)
            except (KeyError, TypeError, ValueError) as error:
                raise damaged(run.folder / MANIFEST, error) from error
            model = factory.build_model(run.config, encoder, len(run.manifest.labels))
        weights.load(run.folder / WEIGHTS, weights.by_path(model.weights))
        return cls(run, model)

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """The run's `metrics.json`: its scores on `dev` and `test`, among others."""
        return self._run.metrics()

    def predict(self, texts: Texts) -> list[Prediction]:
        """Label each text, or each sentence of each `Document`, in order."""
        documents = _documents(texts)
        if not sentences_of(documents):
            return []
        return self._predictions(documents, *self._read(documents))

    def explain(self, texts: Texts) -> list[Explanation]:
        """Like `predict`, with the attention over each text's tokens."""
        self._run.require_attention()
        documents = _documents(texts)
        sentences = sentences_of(documents)
        if not sentences:
            return []
        tokenized, results = self._read(documents)
        assert results.attention is not None
        offsets = self.tokenizer.offsets(sentences)
        pieces, unframed = self.tokenizer.vocabulary.pieces, self.tokenizer.unframed
        explanations = []
        for row, prediction in enumerate(self._predictions(documents, tokenized, results)):
            subnet, answers = (0, []) if prediction.status == "empty" else self._votes(results, row)
            explanations.append(
                Explanation(
                    **prediction.to_dict(),
                    tokens=[pieces[token] for token in unframed(tokenized.ids[row])],
                    offsets=offsets[row],
                    attention=unframed(results.attention[row]).tolist(),
                    subnet=subnet,
                    answers=answers,
                )
            )
        return explanations

    def evaluate(self, data: formats.Data, **read_options: Any) -> dict[str, Any]:
        """Score the model on labelled data. A built-in dataset's name means its test split.

        Args:
            data: What `sscls.train` takes as `data`.
            **read_options: `format`, `encoding`, `text_column`, `label_column`, `id_column`.

        Returns:
            The fields of `sscls evaluate --json`.
        """
        documents = datasets.read_test(data, self._run.read_options(**read_options))
        truth = labels_of(documents)
        if unseen := sorted(set(truth) - set(self.labels)):
            console.warn(f"labels that the model never saw count as wrong: {listing(unseen)}")
        return self._read(documents)[1].score(truth, self.labels)

    def _read(self, documents: Sequence[Document]) -> tuple[Tokenized, Results]:
        tokenized = self.tokenizer.encode(sentences_of(documents))
        warn_of_cuts(tokenized, self.config.max_tokens)
        return tokenized, run_model(self.model, tokenized.ids)

    def _predictions(
        self, documents: Sequence[Document], tokenized: Tokenized, results: Results
    ) -> list[Prediction]:
        places = [(d.id, index, text) for d in documents for index, text in enumerate(d.sentences)]
        predictions = []
        for row, place in enumerate(places):
            empty = self.tokenizer.unframed(tokenized.ids[row]).size == 0
            probabilities = results.probabilities[row] * (not empty)
            label, confidence = self._best(probabilities)
            predictions.append(
                Prediction(
                    *place,
                    label=None if empty else label,
                    confidence=confidence,
                    probabilities=dict(zip(self.labels, probabilities.tolist(), strict=True)),
                    status="empty" if empty else "ok",
                    truncated=bool(tokenized.truncated[row]),
                )
            )
        return predictions

    def _votes(self, results: Results, row: int) -> tuple[int, list[tuple[str, float]]]:
        """The chosen subnet, and each subnet's answer if there are two."""
        if results.subnet is None or results.subnet_probabilities is None:
            return 1, []
        return int(results.subnet[row]), [self._best(p) for p in results.subnet_probabilities[row]]

    def _best(self, probabilities: np.ndarray) -> tuple[str, float]:
        return self.labels[int(probabilities.argmax())], float(probabilities.max())


def warn_of_cuts(tokenized: Tokenized, max_tokens: int, kind: str = "texts") -> None:
    if cut := int(tokenized.truncated.sum()):
        console.warn(
            f"{cut:,} of {len(tokenized.ids):,} {kind} were cut at {max_tokens} tokens; "
            "train with a larger --max-tokens to read more"
        )


def _documents(texts: Texts) -> list[Document]:
    if hasattr(texts, "columns") or isinstance(texts, dict):
        raise SsclsError('give a list of texts, or one column of the table: table["text"].')
    items = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    if any(isinstance(item, list | tuple) for item in items):
        raise SsclsError("this model labels lone sentences. Give a flat list of texts.")
    return formats.read(items, formats.ReadOptions(read_labels=False)).records
