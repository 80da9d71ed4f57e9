"""What an engine gives, and what those that run in this process share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.runs.description import Description
from keras_sscls.runs.run import Run
from keras_sscls.tasks.task import Outputs, by_document
from keras_sscls.tokenizers import coverage
from keras_sscls.tokenizers.tokenizer import Tokenizer


class Engine:
    """Runs a model's prediction graph. `name` is what a message calls that model."""

    name: object

    @property
    def description(self) -> Description:
        raise NotImplementedError

    def predict(self, documents: Sequence[Document], explain: bool) -> Outputs:
        """The columns that its task makes predictions of, or explanations."""
        raise NotImplementedError

    def coverage_warnings(self, sample: Sequence[str]) -> list[str]:
        """Whether its vocabulary suits these texts. A served model keeps that to itself."""
        return []


class LocalEngine(Engine):
    """An engine of a run folder. A subclass runs the stages of `models.graph.Graph` on arrays.

    It is made as `cls(run, precision)`, and its `model` is the run's Keras model.
    """

    model: Any

    def __init__(self, run: Run, tokenizer: Tokenizer) -> None:
        self.run, self.tokenizer, self.name = run, tokenizer, run.folder

    def encode(self, ids: Sequence[np.ndarray]) -> Outputs:
        raise NotImplementedError

    def score(self, encoded: Outputs, sizes: np.ndarray) -> Outputs:
        raise NotImplementedError

    def decode(self, scores: Outputs, sizes: np.ndarray, temperature: float) -> Outputs:
        raise NotImplementedError

    @property
    def description(self) -> Description:
        return self.run.description

    def predict(self, documents: Sequence[Document], explain: bool) -> Outputs:
        texts = sentences_of(documents)
        tokenized = self.tokenizer.encode(texts)
        encoded = self.encode(tokenized.ids)
        outputs = self.decoder(documents, tokenized.ids, encoded)(self.run.manifest.temperature)
        outputs["label_names"] = [self.run.manifest.labels] * len(texts)
        outputs["truncated"] = tokenized.truncated
        if not explain:
            return outputs
        if self.description.in_context:
            return outputs | _over_sentences(documents, outputs)
        pieces, bare = self.tokenizer.vocabulary.pieces, self.tokenizer.without_special
        return outputs | {
            "tokens": [[pieces[token] for token in bare(ids)] for ids in tokenized.ids],
            "offsets": self.tokenizer.offsets(texts),
            "attention": [bare(weights).tolist() for weights in encoded["attention"]],
        }

    def decoder(
        self, documents: Sequence[Document], ids: Sequence[np.ndarray], encoded: Outputs
    ) -> Callable[[float], Outputs]:
        """Score these once, and return what gives their outputs at any temperature.

        An empty sentence is left out, so that it changes nothing for its neighbours.
        """
        filled = np.array([len(own) > len(self.tokenizer.special_ids) for own in ids])
        owners = np.repeat(np.arange(len(documents)), [len(d.sentences) for d in documents])
        sizes = np.bincount(owners[filled], minlength=len(documents)).astype("int32")
        given = {name: values[filled] for name, values in encoded.items() if name != "attention"}
        scores = self.score(given, sizes)

        def decode(temperature: float) -> Outputs:
            outputs = {}
            for name, values in (scores | self.decode(scores, sizes, temperature)).items():
                blank = NO_LABEL if name == "label_id" else 0
                outputs[name] = np.full((len(ids), *values.shape[1:]), blank, values.dtype)
                outputs[name][filled] = values
            return outputs

        return decode

    def coverage_warnings(self, sample: Sequence[str]) -> list[str]:
        name = self.run.config.vectors or self.run.config.encoder
        return coverage.vocabulary_warnings(self.tokenizer, sample, name, "Train on it with")


def _over_sentences(documents: Sequence[Document], outputs: Outputs) -> Outputs:
    """Each sentence's weights by the others' indices. Its `bounds` count no empty sentence."""
    columns: Outputs = {"nearby": [], "nearby_window": []}
    for rows in by_document(range(len(outputs["bounds"])), documents):
        indices = np.flatnonzero(outputs["bounds"][rows, 1]).tolist()
        for row in rows:
            others = indices[slice(*outputs["bounds"][row])]
            for column, name in (("nearby", "attention"), ("nearby_window", "window")):
                columns[column].append(dict(zip(others, outputs[name][row].tolist(), strict=False)))
    return columns
