"""A document with its labels, and SDLA's maps of it (the paper's figure 3), as a record."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Attribution, ContextExplanation
from keras_sscls.core.predictions import Prediction
from keras_sscls.plots import colours, wording
from keras_sscls.plots.heatmap import LEAST_EFFECT, Heatmap, heatmap_of_effects
from keras_sscls.tasks.sequential import segments

_MAX_IN_SQUARE = 50  # sentences
_FAINT = 0.005  # a weight below this does not show


class Line(NamedTuple):
    """A sentence. `attention` and `window` hold a weight for each nearby sentence's position.

    That of an attribution has their `effects` instead, and a heatmap of its `words`.
    """

    position: int
    text: str
    label: str | None
    confidence: float
    attention: dict[int, float]
    window: dict[int, float]
    truth: str | None = None
    effects: dict[int, float] | None = None
    words: Heatmap | None = None

    @property
    def is_wrong(self) -> bool:
        return self.truth is not None and self.label not in (None, self.truth)

    @property
    def mistake(self) -> str:
        return f"✗ labelled {wording.name_of(self.truth)}" if self.is_wrong else ""

    @property
    def note(self) -> str:
        """What its shaded `words` do not tell."""
        if not self.words:
            return ""
        shaded = self.words.rows[0].name
        notes = [f"shaded {shaded}"] * (shaded != wording.effect_on(self.label))
        return "; ".join(notes + [wording.CUT] * self.words.truncated)


class Map(NamedTuple):
    """A row for each sentence. Its colorbar shows `unit`, from 0 or `-vmax` to `vmax`."""

    title: str
    unit: str
    cells: np.ndarray
    vmax: float
    labels: list[str | None]
    signed: bool = False

    def visible(self, row: int) -> list[tuple[int, float]]:
        return [pair for pair in enumerate(self.cells[row].tolist()) if abs(pair[1]) >= _FAINT]


@dataclass(frozen=True)
class DocumentView:
    """A document, or a slice of one.

    Attributes:
        id: The document's.
        lines: Its sentences that are not empty.
        labels: The model's.
        doubted: Whether the model's attention failed the deletion test.
    """

    id: str
    lines: Sequence[Line]
    labels: Sequence[str]
    doubted: bool = False

    @cached_property
    def radius(self) -> int | None:
        """For a long document, how far its maps go to each side of the diagonal; else `None`."""
        if len(self.lines) <= _MAX_IN_SQUARE:
            return None
        distances = [
            abs(column - row)
            for rows in self._weights
            for row, weights in enumerate(rows)
            for column, weight in weights.items()
            if abs(weight) >= _FAINT
        ]
        return max([3, *distances])

    @cached_property
    def maps(self) -> list[Map]:
        """There are none without attention or effects."""
        if not any(line.attention or line.effects for line in self.lines):
            return []
        predicted, true = [line.label for line in self.lines], [line.truth for line in self.lines]
        attention, window, effects = map(self._cells, self._weights)
        if self.signed:
            vmax = max(float(np.abs(effects).max()), LEAST_EFFECT)
            return [Map("each other sentence", wording.EFFECT, effects, vmax, predicted, True)]
        # In a long document, a few sentences that attend only to themselves would pale the rest.
        vmax = max(float(np.quantile(attention.max(axis=1), 0.9 if self.radius else 1)), _FAINT)
        unit = wording.ATTENTION + (" (the darkest may be more)" if self.radius else "")
        maps = [
            Map("attention", unit, attention, vmax, predicted),
            Map("learned window", "chance of lying in it", window, 1.0, predicted),
        ]
        if None not in true:
            spans = [range(start, end) for start, end, _ in segments(true)]
            signal = self._cells([dict.fromkeys(span, 1.0) for span in spans for _ in span])
            maps.append(Map("supervising signal", "in one true segment", signal, 1, true))
        return maps

    @property
    def signed(self) -> bool:
        """Whether it shows an attribution."""
        return any(line.words for line in self.lines)

    @cached_property
    def word_vmax(self) -> float:
        """The end of the one scale of that attribution's words."""
        return max(line.words.vmax for line in self.lines if line.words)

    @cached_property
    def _colours(self) -> dict[str, str]:
        shown = [label for line in self.lines for label in (line.label, line.truth) if label]
        return colours.of_labels(self.labels, shown)

    def colour_of(self, label: str | None) -> str:
        return self._colours.get(label or "", "#ffffff")

    @cached_property
    def _weights(self) -> list[list[dict[int, float]]]:
        """Each line's attention, window and effects, by row and not by position."""
        row_of = {line.position: row for row, line in enumerate(self.lines)}
        own = ((line.attention, line.window, line.effects or {}) for line in self.lines)
        return [
            [{row_of[key]: w for key, w in each.items() if key in row_of} for each in weights]
            for weights in zip(*own, strict=True)
        ]

    def _cells(self, rows: Sequence[dict[int, float]]) -> np.ndarray:
        """The square [N, N], or its diagonal band [N, 2 radius + 1]."""
        width = len(rows) if self.radius is None else 2 * self.radius + 1
        cells = np.zeros((len(rows), width))
        for row, weights in enumerate(rows):
            first = 0 if self.radius is None else row - self.radius
            cells[row] = [weights.get(column, 0.0) for column in range(first, first + width)]
        return cells


def views_of(documents: Sequence[Any], labels: Sequence[Any] | None = None) -> list[DocumentView]:
    """Of one document, or of those in a list that are not empty. `labels` are the true ones."""
    if documents and _is_document(documents):
        documents, labels = [documents], [labels]
    if not all(map(_is_document, documents)):
        raise SsclsError(
            "this draws the list of documents that `explain` gives for sdla. "
            "For darlm or arlm, use attention_figure."
        )
    given = [None] * len(documents) if labels is None else labels
    labels = [[] if truth is None else list(map(str, truth)) for truth in given]
    if len(labels) != len(documents) or any(
        truths and len(truths) != len(document)
        for document, truths in zip(documents, labels, strict=True)
    ):
        raise SsclsError("`labels` takes, for each document, a label a sentence or None.")
    views = []
    for document, truths in zip(documents, labels, strict=True):
        pairs = zip_longest(document, truths)
        if lines := [line_of(*pair) for pair in pairs if pair[0].status != "empty"]:
            first, doubted = document[0], getattr(document[0], "doubted", False)
            views.append(DocumentView(first.id, lines, list(first.probabilities), doubted))
    return views


def line_of(sentence: ContextExplanation | Attribution, truth: str | None) -> Line:
    answer = sentence.index, sentence.read_text, sentence.label, sentence.confidence
    if isinstance(sentence, ContextExplanation):
        return Line(*answer, sentence.nearby, sentence.nearby_window, truth)
    words = heatmap_of_effects(sentence) if sentence.by_label else None
    return Line(*answer, {}, {}, truth, sentence.context, words)


def are_lone(items: Sequence[Any]) -> bool:
    """Whether what `explain` gave is of lone texts, and not of a document or a list of those."""
    return all(isinstance(each, Prediction) and not _is_in_context(each) for each in items)


def _is_in_context(item: object) -> bool:
    is_attribution = isinstance(item, Attribution) and item.context is not None
    return is_attribution or isinstance(item, ContextExplanation)


def _is_document(item: object) -> bool:
    return isinstance(item, Sequence) and all(map(_is_in_context, item))
