"""What an engine gives, and what those that run in this process share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.core.vectors import unit_length
from keras_sscls.core.words import Span
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.registry.tokenizers import build_tokenizer
from keras_sscls.runs.description import Description
from keras_sscls.runs.exports import Export
from keras_sscls.runs.run import Run
from keras_sscls.tasks.task import LABEL_IDS, Outputs, by_document
from keras_sscls.tokenizers import coverage
from keras_sscls.tokenizers.tokenizer import Tokenizer


class Engine:
    """Runs a model's prediction graph. `name` is what a message calls that model."""

    name: object

    @property
    def description(self) -> Description:
        raise NotImplementedError

    def predict(self, documents: Sequence[Document], explain: bool, clean: bool = True) -> Outputs:
        """The columns that its task makes predictions of, or explanations.

        Texts that have had their clean-up are not to be `clean`ed again, which may change them.
        """
        raise NotImplementedError

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """The encoder's vector of each text [N, D], of length 1, or 0 for an empty text."""
        raise NotImplementedError

    def offsets(self, texts: Sequence[str]) -> list[list[Span]]:
        """Where the tokens lie that it reads of these texts, which have had their clean-up."""
        raise NotImplementedError

    def coverage_warnings(self, sample: Sequence[str]) -> list[str]:
        """Whether its vocabulary suits these texts. A served model keeps that to itself."""
        return []

    def knows_letters(self, texts: Sequence[str]) -> bool:
        """Whether its vocabulary has at least half of theirs."""
        return True


class LocalEngine(Engine):
    """An engine in this process. A subclass runs the stages of `models/graph/` on arrays.

    It is made as `cls(source, precision)`.

    Attributes:
        settles_ties: Whether one that rounds reads a near tie again, with no rounding.
    """

    settles_ties = True
    model: Any  # Keras's, in the engine that `in_keras` gives

    def __init__(self, source: Run | Export) -> None:
        self.source, self.name = source, source.name
        self.tokenizer = build_tokenizer(source.vocabulary, source.description.max_tokens)

    def encode(self, ids: Sequence[np.ndarray]) -> Outputs:
        """What the model makes of each sentence alone."""
        raise NotImplementedError

    def label(self, encoded: Outputs, sizes: np.ndarray) -> Outputs:
        """The final numbers, from that of the sentences of documents of these `sizes`."""
        raise NotImplementedError

    def in_keras(self) -> "LocalEngine":
        """Itself, if it is Keras's, or else a new engine of the same weights."""
        raise NotImplementedError

    @property
    def run(self) -> Run:
        if isinstance(self.source, Export):
            raise SsclsError(self.source.lack)
        return self.source

    @run.setter
    def run(self, run: Run) -> None:
        self.source = run

    @property
    def description(self) -> Description:
        return self.source.description

    def predict(self, documents: Sequence[Document], explain: bool, clean: bool = True) -> Outputs:
        texts = cleaned(sentences_of(documents), self.description.clean_up if clean else ())
        tokenized = self.tokenizer.encode(texts)
        outputs = self.forward(tokenized.ids, [len(each.sentences) for each in documents])
        outputs["label_names"] = [self.description.labels] * len(texts)
        outputs["truncated"] = tokenized.truncated
        if not explain:
            return outputs
        outputs["read_text"] = texts
        if self.description.in_context:
            return outputs | _over_sentences(documents, outputs)
        pieces, bare = self.tokenizer.vocabulary.pieces, self.tokenizer.without_special
        return outputs | {
            "tokens": [[pieces[token] for token in bare(ids)] for ids in tokenized.ids],
            "offsets": self.offsets(texts),
            "attention": [bare(weights).tolist() for weights in outputs["attention"]],
        }

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        ids = self.tokenizer.encode(cleaned(texts, self.description.clean_up)).ids
        vectors = self.forward(ids, [1] * len(ids))["vectors"].astype("float32")
        vectors[[len(own) <= len(self.tokenizer.special_ids) for own in ids]] = 0
        return unit_length(vectors)

    def offsets(self, texts: Sequence[str]) -> list[list[Span]]:
        return self.tokenizer.offsets(texts)

    def forward(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> Outputs:
        """The graph's outputs, for the sentences of documents of these `sizes`."""
        encoded, filled = self.encode(ids), Filled(ids, sizes, self.tokenizer)
        return encoded | filled.spread(self.label(filled.select(encoded), filled.sizes))

    def coverage_warnings(self, sample: Sequence[str]) -> list[str]:
        name = self.source.vocabulary_name
        return coverage.vocabulary_warnings(self.tokenizer, sample, name, "Train on it with")

    def knows_letters(self, texts: Sequence[str]) -> bool:
        return coverage.knows_letters(self.tokenizer, cleaned(texts, self.description.clean_up))


class Filled:
    """The sentences that are not empty, and the `sizes` of their documents.

    An empty one is left out, so that it changes nothing for its neighbours.
    """

    def __init__(
        self, ids: Sequence[np.ndarray], sizes: Sequence[int], tokenizer: Tokenizer
    ) -> None:
        self._mask = [len(own) > len(tokenizer.special_ids) for own in ids]
        self._has_all, self.sizes = all(self._mask), np.array(sizes, "int32")
        if not self._has_all:
            owners = np.repeat(np.arange(len(sizes)), sizes)
            self.sizes = np.bincount(owners[self._mask], minlength=len(sizes)).astype("int32")

    def select(self, encoded: Outputs) -> Outputs:
        given = {name: values for name, values in encoded.items() if name != "attention"}
        return given if self._has_all else {name: own[self._mask] for name, own in given.items()}

    def spread(self, selected: Outputs) -> Outputs:
        """A row for every sentence. That of an empty one has no label, and zeros."""
        if self._has_all:
            return selected
        outputs = {}
        for name, values in selected.items():
            blank = NO_LABEL if name in LABEL_IDS else 0
            outputs[name] = np.full((len(self._mask), *values.shape[1:]), blank, values.dtype)
            outputs[name][self._mask] = values
        return outputs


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
