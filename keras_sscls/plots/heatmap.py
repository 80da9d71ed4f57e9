"""A text's words with their attention or attribution, as a record. It needs no matplotlib."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any, NamedTuple

from keras_sscls.core.documents import Truth, as_set
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Attribution, Explanation
from keras_sscls.core.predictions import Prediction, is_unknown
from keras_sscls.core.words import Span
from keras_sscls.plots import wording

LEAST_EFFECT = 0.5  # at a colorbar's end, so that noise does not look like a reason

_LINE_BREAKS = re.compile(r"(?:\r?\n)+")


class Row(NamedTuple):
    """A subnet, hop or label, with its weight on each word. Only a subnet has an answer."""

    name: str
    weights: list[float]
    answer: tuple[str, float] | None = None
    chosen: bool = False

    @property
    def unused(self) -> bool:
        return self.answer is not None and not self.chosen

    @property
    def heading(self) -> str:
        """With no answer: an unused subnet's is often sure and wrong, and is not the model's."""
        return self.name + (" (chosen)" if self.chosen else " (not used)" * self.unused)


@dataclass(frozen=True)
class Heatmap:
    """One text.

    Attributes:
        label, confidence, truncated: Those of its prediction.
        words: As they were typed.
        gaps: What stands before each word, and after the last: spaces, and what the model skips.
        rows: A row a subnet or hop or, if `signed`, a label.
        doubted: Whether the model's attention failed the deletion test.
        truth: The true label or labels, if known.
        labels: Those that a multi-label model gave, each with its probability.
        signed: Whether the weights are an attribution's effects.
    """

    label: str | None
    confidence: float
    truncated: bool
    words: list[str]
    gaps: list[str]
    rows: list[Row]
    doubted: bool = False
    truth: Truth | None = None
    labels: dict[str, float] | None = None
    signed: bool = False

    @property
    def title(self) -> str:
        title, given = wording.answer(self.label, self.confidence), {self.label}
        if self.label and self.labels is not None:
            title = wording.joined(starmap(wording.answer, self.labels.items()))
            given = {*self.labels}
        if self.truth is not None:
            true = as_set(self.truth)
            named = wording.joined(map(wording.name_of, true))
            title += ", as labelled" if given == {*true} else f", but labelled {named}"
        return title + (f"; {wording.CUT}" if self.truncated else "")

    @property
    def vmax(self) -> float:
        """The colorbar's end. A long text's weights are too small to show on one of 0 to 1."""
        used = (row for row in self.rows if not row.unused)
        weights = (abs(weight) for row in used for weight in row.weights)
        return max([LEAST_EFFECT if self.signed else 1e-6, *weights])

    @property
    def unit(self) -> str:
        return wording.EFFECT if self.signed else wording.ATTENTION

    @property
    def shown_rows(self) -> list[Row]:
        """The chosen subnet leads."""
        return sorted(self.rows, key=lambda row: row.unused)

    @property
    def deciding_row(self) -> Row:
        """That of the chosen subnet, or of the last hop."""
        return next((row for row in self.rows if row.chosen), self.rows[-1])


def without_attention(prediction: Prediction, truth: Truth | None = None) -> Heatmap:
    """Its title alone."""
    given, of = prediction.labels, prediction.probabilities
    labels = None if given is None else {label: of[label] for label in given}
    answer = prediction.label, prediction.confidence
    return Heatmap(*answer, False, [], [], [], truth=truth, labels=labels)


def heatmap_of(explanation: Explanation, truth: Truth | None = None) -> Heatmap:
    answers, gaps = explanation.answers, _gaps(explanation, explanation.word_offsets())
    (words, weights), kind = explanation.words(), "subnet" if answers else "hop"
    rows = [
        Row(f"{kind} {number}", own, answers[number - 1], number == explanation.subnet)
        if answers and not is_unknown(explanation)
        else Row(f"{kind} {number}" if len(weights) > 1 else "attention", own)
        for number, own in enumerate(weights, start=1)
    ]
    drawn = replace(without_attention(explanation, truth), words=words, gaps=gaps, rows=rows)
    return replace(drawn, truncated=explanation.truncated, doubted=explanation.doubted)


def heatmap_of_effects(found: Attribution, truth: Truth | None = None) -> Heatmap:
    """A row for each label that it explains."""

    def name(label: str) -> str:
        """The title has the probabilities of those that were given."""
        share = wording.percent(found.probabilities[label])
        return wording.effect_on(label) + f" ({share})" * (label not in found.given)

    rows = [Row(name(label), effects) for label, effects in found.by_label.items()]
    return replace(
        without_attention(found, truth),
        truncated=found.truncated,
        words=found.words,
        gaps=_gaps(found, found.offsets),
        rows=rows or [Row("no label", found.attribution)],
        signed=True,
    )


def as_list(explained: Any) -> list[Any]:
    """What `explain` gave, or one item of that."""
    return [explained] if isinstance(explained, Prediction) else list(explained)


def heatmaps_of(
    explanations: Explanation | Sequence[Explanation], labels: Sequence[Truth | None] | None = None
) -> list[Heatmap]:
    """Of the texts that are not empty. `labels` are the true ones."""
    given = as_list(explanations)
    if not all(isinstance(explanation, Explanation) for explanation in given):
        raise SsclsError(
            "this draws the attention that `explain` gives for darlm or arlm. For sdla, use "
            "document_figure, and for an attribution, attribution_figure."
        )
    return [heatmap_of(*pair) for pair in _with_truths(given, labels) if pair[0].tokens]


def heatmaps_of_effects(
    attributions: Sequence[Attribution], labels: Sequence[Truth | None] | None = None
) -> list[Heatmap]:
    """The same, of attributions."""
    pairs = _with_truths(attributions, labels)
    return [heatmap_of_effects(*pair) for pair in pairs if pair[0].offsets]


def _with_truths(
    given: Sequence[Any], labels: Sequence[Truth | None] | None
) -> Iterator[tuple[Any, Truth | None]]:
    truths = [None] * len(given) if labels is None else list(labels)
    if len(truths) != len(given):
        raise SsclsError("`labels` takes a label or None for each text.")
    return zip(given, truths, strict=True)


def _gaps(read: Explanation | Attribution, spans: Sequence[Span]) -> list[str]:
    text, ends = read.read_text, [0, *(end for _, end in spans)]
    starts = [*(start for start, _ in spans), ends[-1] if read.truncated else len(text)]
    gaps = (text[end:start] for end, start in zip(ends, starts, strict=True))
    return [_LINE_BREAKS.sub(" ↵ ", gap) for gap in gaps]
