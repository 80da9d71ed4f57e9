"""A text's words with each subnet's or hop's weights, as a record. It needs no matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import NamedTuple

from keras_sscls.core.documents import Truth, as_set
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Explanation
from keras_sscls.core.predictions import Prediction, is_unknown
from keras_sscls.plots import wording


class Row(NamedTuple):
    """A subnet or hop: its weight on each word, its prediction, and whether it was chosen."""

    name: str
    weights: list[float]
    answer: tuple[str, float] | None = None
    chosen: bool = False

    @property
    def heading(self) -> str:
        answer = f": {wording.answer(*self.answer)}" if self.answer else ""
        return f"{self.name}{answer}{' ◀ chosen' if self.chosen else ''}"


@dataclass(frozen=True)
class Heatmap:
    """One text.

    Attributes:
        label, confidence, truncated: Those of its prediction.
        words: As they were typed.
        gaps: What stands before each word, and after the last: spaces, and what the model skips.
        rows: A row a subnet or hop.
        doubted: Whether the model's attention failed the deletion test.
        truth: The true label or labels, if known.
        labels: Those that a multi-label model gave, each with its probability.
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
        return title + ("; the model read only this start of the text" if self.truncated else "")

    @property
    def vmax(self) -> float:
        """The colorbar's end. A long text's weights are too small to show on one of 0 to 1."""
        return max(1e-6, *(weight for row in self.rows for weight in row.weights))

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
    text, answers, spans = explanation.read_text, explanation.answers, explanation.word_offsets()
    ends = [0, *(end for _, end in spans)]
    starts = [*(start for start, _ in spans), ends[-1] if explanation.truncated else len(text)]
    gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]
    (words, weights), kind = explanation.words(), "subnet" if answers else "hop"
    rows = [
        Row(f"{kind} {number}", own, answers[number - 1], number == explanation.subnet)
        if answers and not is_unknown(explanation)
        else Row(f"{kind} {number}", own)
        for number, own in enumerate(weights, start=1)
    ]
    drawn = replace(without_attention(explanation, truth), words=words, gaps=gaps, rows=rows)
    return replace(drawn, truncated=explanation.truncated, doubted=explanation.doubted)


def heatmaps_of(
    explanations: Explanation | Sequence[Explanation], labels: Sequence[Truth | None] | None = None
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
    return [heatmap_of(*pair) for pair in zip(given, truths, strict=True) if pair[0].tokens]
