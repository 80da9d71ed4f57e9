"""Predictions with the attention behind them. Each draws itself in a notebook."""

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


class Explanations(list[Any], _Drawn):
    """What `explain` gives, and each document in that: a plain list that draws itself."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Explanations(found) if isinstance(index, slice) else found
