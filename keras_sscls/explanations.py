"""Predictions with the attention behind them. Each draws itself in a notebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from keras_sscls.errors import SsclsError
from keras_sscls.predictions import Prediction, is_unknown
from keras_sscls.views.heatmap import Heatmap, Row

if TYPE_CHECKING:
    from keras_sscls.views.document import DocumentView

_JOINERS = frozenset("-'.,:/@&_\N{RIGHT SINGLE QUOTATION MARK}")
# A long run in a script with no spaces: Thai, Lao, Tibetan, Burmese, Khmer, Chinese or kana.
_PHRASE = re.compile("(?=.{24}).*?[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")
_MOST_TEXTS, _MOST_DOCUMENTS, _MOST_SENTENCES = 50, 10, 200  # in a notebook's cell


@dataclass(frozen=True)
class Explanation(Prediction):
    """A prediction with the attention over its tokens.

    Attributes:
        tokens: The word pieces that the model read.
        offsets: Each token's start and end in `text`.
        attention: For each subnet (DARLM) or hop (ARLM), a weight a token.
        subnet: The subnet that gave the label: 1 or 2, and 0 for an empty sentence.
        answers: For DARLM, each subnet's own label and its probability.
        doubted: Whether the model's attention failed its report's test against random.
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
        heatmap = self.heatmap()
        return heatmap.words, [row.weights for row in heatmap.rows]

    def heatmap(self, truth: str | None = None) -> Heatmap:
        """What its picture shows."""
        groups = self._groups()
        spans = [self._span(group) for group in groups]
        ends = [0, *(end for _, end in spans)]
        starts = [*(start for start, _ in spans), ends[-1] if self.truncated else len(self.text)]
        rows, kind = [], "subnet" if self.answers else "hop"
        for number, weights in enumerate(self.attention, start=1):
            merged = [sum(weights[index] for index in group) for group in groups]
            rows.append(
                Row(f"{kind} {number}", merged, self.answers[number - 1], number == self.subnet)
                if self.answers and not is_unknown(self)
                else Row(f"{kind} {number}", merged)
            )
        words = [self.text[start:end] for start, end in spans]
        gaps = [self.text[end:start] for end, start in zip(ends, starts, strict=True)]
        answer = self.label, self.confidence, self.truncated
        return Heatmap(*answer, words, gaps, rows, self.doubted, truth)

    def _repr_html_(self) -> str | None:
        return Explanations([self])._repr_html_()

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
class ContextExplanation(Prediction):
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

    def _repr_html_(self) -> str | None:
        """Alone, it knows the other sentences only by their numbers."""
        if not self.nearby:
            return None
        words = [self.text if index == self.index else f"#{index + 1}" for index in self.nearby]
        row = Row(f"sentence {self.index + 1}", list(self.nearby.values()))
        answer = self.label, self.confidence, self.truncated
        heatmap = Heatmap(*answer, words, [" "] * (len(words) + 1), [row], self.doubted)
        return _fragment("heatmap", [heatmap], False)


class Explanations(list[Any]):
    """What `explain` gives, and each document in that: a plain list that draws itself."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Explanations(found) if isinstance(index, slice) else found

    def _repr_html_(self) -> str | None:
        if self and isinstance(self[0], Explanation):
            return _fragment("heatmap", heatmaps_of(self[:_MOST_TEXTS]), len(self) > _MOST_TEXTS)
        documents = [self] if self and isinstance(self[0], ContextExplanation) else self
        shown = [document[:_MOST_SENTENCES] for document in documents[:_MOST_DOCUMENTS]]
        is_cut = sum(map(len, shown)) < sum(map(len, documents))
        return _fragment("document", views_of(shown), is_cut)


def heatmaps_of(
    explanations: Explanation | Sequence[Explanation], labels: Sequence[str | None] | None = None
) -> list[Heatmap]:
    """Of the texts that are not empty. `labels` are the true ones."""
    given = [explanations] if isinstance(explanations, Explanation) else list(explanations)
    if not all(isinstance(explanation, Explanation) for explanation in given):
        raise SsclsError(
            "this draws what `explain` gives for darlm or arlm. For sdla, use document_figure."
        )
    truths = [None] * len(given) if labels is None else list(labels)
    if len(truths) != len(given):
        raise SsclsError("`labels` takes a label or None for each text.")
    return [each.heatmap(truth) for each, truth in zip(given, truths, strict=True) if each.tokens]


def views_of(documents: Sequence[Any], labels: Sequence[Any] | None = None) -> "list[DocumentView]":
    """Of one document, or of those in a list that are not empty. `labels` are the true ones."""
    from keras_sscls.views.document import DocumentView, Line

    if documents and _is_document(documents):
        documents, labels = [documents], [labels]
    if not all(map(_is_document, documents)):
        raise SsclsError(
            "this draws the list of documents that `explain` gives for sdla. "
            "For darlm or arlm, use attention_figure."
        )
    given = [None] * len(documents) if labels is None else labels
    labels = [None if truth is None else list(map(str, truth)) for truth in given]
    if len(labels) != len(documents) or any(
        truth and len(truth) != len(document)
        for document, truth in zip(documents, labels, strict=True)
    ):
        raise SsclsError("`labels` takes, for each document, a label a sentence or None.")
    views = []
    for document, truths in zip(documents, labels, strict=True):
        lines = [
            Line(s.index, s.text, s.label, s.confidence, s.nearby, s.nearby_window, truth)
            for s, truth in zip_longest(document, truths or ())
            if s.status != "empty"
        ]
        if lines:
            first = document[0]
            views.append(DocumentView(first.id, lines, list(first.probabilities), first.doubted))
    return views


def _is_document(item: object) -> bool:
    return isinstance(item, Sequence) and all(isinstance(s, ContextExplanation) for s in item)


def _fragment(part: str, views: Sequence[Any], is_cut: bool) -> str | None:
    from keras_sscls import pages  # which imports matplotlib, and `predict` need not wait for that

    note = "Only the first are shown: sscls.plots.save_page writes them all." if is_cut else ""
    return pages.fragment(part, views, note) if views else None
