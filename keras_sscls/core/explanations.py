"""Predictions with the attention behind them. Each draws itself in a notebook."""

import re
from dataclasses import dataclass, field
from typing import Any

from keras_sscls.core.predictions import Prediction

_JOINERS = frozenset("-'.,:/@&_\N{RIGHT SINGLE QUOTATION MARK}")
# A long run in a script with no spaces: Thai, Lao, Tibetan, Burmese, Khmer, Chinese or kana.
_PHRASE = re.compile("(?=.{24}).*?[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")


class _Drawn:
    def _repr_html_(self) -> str | None:
        from keras_sscls.plots import pages

        return pages.notebook_cell(self)


@dataclass(frozen=True)
class Explanation(Prediction, _Drawn):
    """A prediction with the attention over its tokens.

    Attributes:
        tokens: The subword tokens that the model read.
        offsets: Each token's start and end in `text`.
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
    doubted: bool = field(default=False, kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls predict --attention`."""
        added = {"tokens": self.tokens, "attention": self.attention, "subnet": self.subnet}
        return super().to_dict() | added

    def words(self) -> tuple[list[str], list[list[float]]]:
        """The words as they were typed, and for each subnet or hop a weight a word."""
        groups = self._groups()
        weights = [[sum(row[i] for i in group) for group in groups] for row in self.attention]
        return [self.text[slice(*self._span(group))] for group in groups], weights

    def word_offsets(self) -> list[tuple[int, int]]:
        return list(map(self._span, self._groups()))

    def _groups(self) -> list[list[int]]:
        """The tokens of each word."""
        groups: list[list[int]] = []
        for index in range(len(self.tokens)):
            if groups and self._continues_word(index):
                groups[-1].append(index)
            else:
                groups.append([index])
        return [
            part
            for group in groups
            for part in (
                [[i] for i in group] if _PHRASE.match(self.text, *self._span(group)) else [group]
            )
        ]

    def _span(self, group: list[int]) -> tuple[int, int]:
        return self.offsets[group[0]][0], self.offsets[group[-1]][1]

    def _continues_word(self, index: int) -> bool:
        start, end = self.offsets[index - 1]  # empty where one character gave several tokens
        joined = self._joins(index) or self._joins(index - 1)
        return joined or start == end or self.tokens[index].startswith("##")

    def _joins(self, index: int) -> bool:
        """Whether this token is a mark within a word, as in co-op, isn't and 3.5."""
        start, end = self.offsets[index]
        return (
            self.text[start:end] in _JOINERS
            and self.text[start - 1 : start].isalnum()
            and self.text[end : end + 1].isalnum()
        )


@dataclass(frozen=True)
class ContextExplanation(Prediction, _Drawn):
    """SDLA's prediction, with the sentence's attention over its document.

    Attributes:
        nearby: The weight on each sentence that the model read with this one, by `index`.
        nearby_window: The probability that each of those lies in its learned window, M_a.
        document_size: The number of sentences in its document.
        doubted: As for an `Explanation`.
    """

    nearby: dict[int, float]
    nearby_window: dict[int, float]
    document_size: int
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
