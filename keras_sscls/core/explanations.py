"""Predictions with their attention or attribution. Each draws itself in a notebook."""

from dataclasses import dataclass, field
from typing import Any

from keras_sscls.core import install
from keras_sscls.core.predictions import Prediction
from keras_sscls.core.words import group_tokens


class _Drawn:
    def _repr_html_(self) -> str | None:
        if install.PLOTS.missing():
            return None  # the notebook then shows its plain form
        from keras_sscls.plots import pages

        return pages.notebook_cell(self)


@dataclass(frozen=True)
class Explanation(Prediction, _Drawn):
    """A prediction with the attention over its tokens.

    Attributes:
        tokens: The subword tokens that the model read.
        read_text: The text after the run's clean-up, which most often is `text` itself.
        offsets: Each token's start and end in that.
        attention: For each subnet (DARLM) or hop (ARLM), a weight a token.
        subnet: The subnet that gave the label: 1 or 2, and 0 for an empty sentence.
        answers: For DARLM, each subnet's own label and its probability.
        doubted: Whether the model's attention failed the report's deletion test.
    """

    tokens: list[str]
    offsets: list[tuple[int, int]]
    attention: list[list[float]]
    subnet: int
    answers: list[tuple[str, float]]
    read_text: str = field(kw_only=True)
    doubted: bool = field(default=False, kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls predict --attention`."""
        added = {"tokens": self.tokens, "attention": self.attention, "subnet": self.subnet}
        return super().to_dict() | added

    def words(self) -> tuple[list[str], list[list[float]]]:
        """The words as they were typed, and for each subnet or hop a weight a word."""
        groups = group_tokens(self.read_text, self.offsets)
        weights = [[sum(row[i] for i in word.tokens) for word in groups] for row in self.attention]
        return [self.read_text[word.start : word.end] for word in groups], weights

    def word_offsets(self) -> list[tuple[int, int]]:
        return [(word.start, word.end) for word in group_tokens(self.read_text, self.offsets)]


@dataclass(frozen=True)
class ContextExplanation(Prediction, _Drawn):
    """SDLA's prediction, with the sentence's attention over its document.

    Attributes:
        nearby: The weight on each sentence that the model read with this one, by `index`.
        nearby_window: The probability that each of those lies in its learned window, M_a.
        document_size: The number of sentences in its document.
        read_text, doubted: As for an `Explanation`.
    """

    nearby: dict[int, float]
    nearby_window: dict[int, float]
    document_size: int
    read_text: str = field(kw_only=True)
    doubted: bool = field(default=False, kw_only=True)

    @property
    def attention(self) -> list[float]:
        """A weight for each sentence of the document."""
        return [self.nearby.get(index, 0.0) for index in range(self.document_size)]

    @property
    def learned_window(self) -> list[float]:
        """A probability for each sentence of the document."""
        return [self.nearby_window.get(index, 0.0) for index in range(self.document_size)]

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls predict --attention`."""
        return super().to_dict() | {"attention": self.attention}


@dataclass(frozen=True)
class Attribution(Prediction, _Drawn):
    """A prediction with each word's effect on a label: the drop in its log-odds without the word.

    Attributes:
        read_text: The text after the run's clean-up.
        offsets: Each word's start and end in that.
        by_label: An effect a word, for the label that was named or else for each that was given.
        context: For SDLA, the effect of each other sentence that was read with it, by `index`.
        document_size: For SDLA, the number of sentences in its document.
        explanation: The attention, if that was asked for too.
    """

    read_text: str
    offsets: list[tuple[int, int]]
    by_label: dict[str, list[float]]
    context: dict[int, float] | None = None
    document_size: int = 1
    explanation: Explanation | ContextExplanation | None = None

    @property
    def words(self) -> list[str]:
        """As they were typed."""
        return [self.read_text[start:end] for start, end in self.offsets]

    @property
    def attribution_label(self) -> str | None:
        """The label that was named, or else the predicted one. A text with no label has none."""
        return next(iter(self.by_label), None)

    @property
    def attribution(self) -> list[float]:
        """Each word's effect on that label. One above 0 speaks for it."""
        return next(iter(self.by_label.values()), [0.0] * len(self.offsets))

    @property
    def sentence_attribution(self) -> list[float] | None:
        """For SDLA, the effect on that label of each other sentence of the document."""
        if self.context is None:
            return None
        return [self.context.get(index, 0.0) for index in range(self.document_size)]

    def strongest(self, count: int) -> str:
        """The words with the largest effects, as `refund +2.1, not -0.8`."""
        pairs = sorted(zip(self.attribution, self.words, strict=True), key=lambda p: -abs(p[0]))
        return ", ".join(f"{word} {effect:+.2f}" for effect, word in pairs[:count] if effect)

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls predict --attribution`."""
        line = (self.explanation.to_dict() if self.explanation else {}) | super().to_dict()
        line |= {key: getattr(self, key) for key in ("words", "attribution", "attribution_label")}
        if self.labels is not None:
            line["attribution_by_label"] = self.by_label
        if self.context is not None:
            line["sentence_attribution"] = self.sentence_attribution
        return line


class Explanations(list[Any], _Drawn):
    """What `explain` gives, and each document in that: a plain list that draws itself."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Explanations(found) if isinstance(index, slice) else found
