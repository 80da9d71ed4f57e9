"""What the classifiers of sentences and of documents share."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from keras_sscls import console, datasets, formats
from keras_sscls.documents import Document, labels_of, sentences_of
from keras_sscls.errors import SsclsError, listing
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.predictions import Prediction
from keras_sscls.storage.run import Run
from keras_sscls.tokenizer import Tokenized, Tokenizer

Texts = str | Iterable[str | Sequence[str] | Document]


class Classifier:
    """A trained run. `sscls.train` and `sscls.load` make one.

    Attributes:
        model: The Keras model.
        tokenizer: What turns text into its token ids.
        labels: The labels, in the order of the model's probabilities.
        folder: The run folder.
        config: The run's settings.
    """

    def __init__(self, run: Run, model: EncoderModel) -> None:
        self._run = run
        self.model = model
        self.labels = run.manifest.labels
        self.folder = run.folder
        self.config = run.config
        framed = bool(model.encoder.frame_ids)
        self.tokenizer = Tokenizer(run.vocabulary, run.config.max_tokens, framed)

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """The run's `metrics.json`: its scores on `dev` and `test`, among others."""
        return self._run.metrics()

    def predict(self, texts: Texts) -> list[Any]:
        """Label texts, in order.

        For `sdla` an item is a document (running text, a list of sentences or a `Document`)
        and gives a list of `Prediction`. For the other models each text, or each sentence of
        a `Document`, gives one `Prediction`.
        """
        raise NotImplementedError

    def explain(self, texts: Texts) -> list[Any]:
        """Like `predict`, with attention: an `Explanation`, or SDLA's `ContextExplanation`."""
        raise NotImplementedError

    def evaluate(self, data: formats.Data, **read_options: Any) -> dict[str, Any]:
        """Score the model on labelled data. A built-in dataset's name means its test split.

        Args:
            data: What `sscls.train` takes as `data`.
            **read_options: `format`, `encoding`, `text_column`, `label_column`, `id_column`.

        Returns:
            The fields of `sscls evaluate --json`.
        """
        documents = datasets.read_test(data, self._run.read_options(**read_options))
        if unseen := sorted(set(labels_of(documents)) - set(self.labels)):
            console.warn(f"labels that the model never saw count as wrong: {listing(unseen)}")
        return self._score(documents)

    def tokenize(self, documents: Sequence[Document], kind: str = "texts") -> Tokenized:
        """The token ids of all their sentences, with a warning that counts those cut."""
        tokenized = self.tokenizer.encode(sentences_of(documents))
        if cut := int(tokenized.truncated.sum()):
            console.warn(
                f"{cut:,} of {len(tokenized.ids):,} {kind} were cut at {self.config.max_tokens} "
                "tokens; train with a larger --max-tokens to read more"
            )
        return tokenized

    def _score(self, documents: Sequence[Document]) -> dict[str, Any]:
        raise NotImplementedError

    def _is_empty(self, ids: np.ndarray) -> bool:
        return self.tokenizer.unframed(ids).size == 0

    def _prediction(
        self, document: Document, index: int, truncated: bool, answer: tuple[int, np.ndarray] | None
    ) -> Prediction:
        """`answer` is a label's id and each label's probability; `None` for an empty sentence."""
        tag, probabilities = answer or (0, np.zeros(len(self.labels)))
        start, end = document.offsets[index] if document.offsets else (None, None)
        return Prediction(
            document.id,
            index,
            document.sentences[index],
            label=self.labels[tag] if answer else None,
            confidence=float(probabilities[tag]),
            probabilities=dict(zip(self.labels, probabilities.tolist(), strict=True)),
            status="ok" if answer else "empty",
            truncated=bool(truncated),
            start=start,
            end=end,
        )


def items_of(texts: Texts) -> list[Any]:
    if hasattr(texts, "columns") or isinstance(texts, dict):
        raise SsclsError('give a list of texts, or one column of the table: table["text"].')
    return list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
