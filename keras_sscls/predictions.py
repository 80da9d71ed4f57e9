"""What a classifier says of a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from keras_sscls.documents import Article, Document

# A label's id and each label's probability; `None` for an empty sentence.
Answer = tuple[int, Sequence[float]] | None

_JOINERS = frozenset("-'\N{RIGHT SINGLE QUOTATION MARK}")
_LONGEST_WORD = 24  # characters; a longer run is a phrase in a script with no spaces


@dataclass(frozen=True)
class Prediction:
    """The label of one sentence.

    Attributes:
        id: The id of its document.
        index: Its place in that document, from 0.
        text: The sentence as it was given.
        label: The likeliest label, or SDLA's on the likeliest path; `None` for an empty sentence.
        confidence: That label's probability.
        probabilities: Each label's probability.
        status: `ok`, or `empty` where the text has no token.
        truncated: Whether the model read only the start of the text.
        start, end: Its offsets in the running text that it was split from, if it was.
        heading: The author's heading that it stood under in that text, if any.
        article: For a sentence of an abstract, the article's title, year, ids and file.
    """

    id: str
    index: int
    text: str
    label: str | None
    confidence: float
    probabilities: dict[str, float]
    status: Literal["ok", "empty"]
    truncated: bool
    start: int | None = field(default=None, kw_only=True)
    end: int | None = field(default=None, kw_only=True)
    heading: str | None = field(default=None, kw_only=True)
    article: Article | None = field(default=None, kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls predict`."""
        line = {f.name: getattr(self, f.name) for f in fields(Prediction) if not f.kw_only}
        if self.start is not None:
            line |= {"start": self.start, "end": self.end}
        if self.start is not None or self.article:
            line["heading"] = self.heading
        return line | (self.article._asdict() if self.article else {})


@dataclass(frozen=True)
class ContextExplanation(Prediction):
    """SDLA's prediction, with the sentence's attention over its document.

    Attributes:
        nearby: The weight on each sentence that the model read with this one, by `index`.
        document_size: The number of sentences in its document.
    """

    nearby: dict[int, float]
    document_size: int

    @property
    def attention(self) -> list[float]:
        """A weight for each sentence of the document."""
        return [self.nearby.get(index, 0.0) for index in range(self.document_size)]

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls predict --attention`."""
        return super().to_dict() | {"attention": self.attention}


@dataclass(frozen=True)
class Explanation(Prediction):
    """A prediction with the attention behind it.

    Attributes:
        tokens: The word pieces that the model read.
        offsets: Each token's start and end in `text`.
        attention: For each subnet (DARLM) or hop (ARLM), a weight a token.
        subnet: The subnet that gave the label: 1 or 2, and 0 for an empty sentence.
        answers: For DARLM, each subnet's own label and its probability.
    """

    tokens: list[str]
    offsets: list[tuple[int, int]]
    attention: list[list[float]]
    subnet: int
    answers: list[tuple[str, float]]

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls predict --attention`."""
        added = {"tokens": self.tokens, "attention": self.attention, "subnet": self.subnet}
        return super().to_dict() | added

    def words(self) -> tuple[list[str], list[list[float]]]:
        """The words as they were typed, and for each subnet or hop a weight a word."""
        groups: list[list[int]] = []
        for index in range(len(self.tokens)):
            if groups and self._continues_word(index):
                groups[-1].append(index)
            else:
                groups.append([index])
        groups = [
            part
            for group in groups
            for part in (
                [group] if len(self._typed(group)) <= _LONGEST_WORD else [[i] for i in group]
            )
        ]
        weights = [[sum(row[i] for i in group) for group in groups] for row in self.attention]
        return [self._typed(group) for group in groups], weights

    def _typed(self, group: list[int]) -> str:
        return self.text[self.offsets[group[0]][0] : self.offsets[group[-1]][1]]

    def _continues_word(self, index: int) -> bool:
        start, end = self.offsets[index - 1]  # empty where one character gave several tokens
        joined = self._joins(index) or self._joins(index - 1)
        return joined or start == end or self.tokens[index].startswith("##")

    def _joins(self, index: int) -> bool:
        """Whether this token is a hyphen or an apostrophe within a word."""
        start, end = self.offsets[index]
        return (
            self.tokens[index] in _JOINERS
            and self.text[start - 1 : start].isalnum()
            and self.text[end : end + 1].isalnum()
        )


def prediction_of(
    document: Document, index: int, labels: Sequence[str], answer: Answer, truncated: bool
) -> Prediction:
    """The prediction for one sentence of a document."""
    tag, probabilities = answer or (0, [0.0] * len(labels))
    start, end = document.offsets[index] if document.offsets else (None, None)
    heading = document.headings[index] if document.headings else None
    return Prediction(
        document.id,
        index,
        document.sentences[index],
        label=labels[tag] if answer else None,
        confidence=probabilities[tag],
        probabilities=dict(zip(labels, probabilities, strict=True)),
        status="ok" if answer else "empty",
        truncated=bool(truncated),
        start=start,
        end=end,
        heading=heading.text if heading else None,
        article=document.article,
    )


def subnet_answers(
    labels: Sequence[str], probabilities: Sequence[Sequence[float]]
) -> list[tuple[str, float]]:
    """Each subnet's likeliest label with its probability, from [subnets, K]."""
    return [max(zip(labels, row, strict=True), key=lambda pair: pair[1]) for row in probabilities]
