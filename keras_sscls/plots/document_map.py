"""SDLA's figure 3: each sentence's attention over its document, and the signal that trains it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle

from keras_sscls.errors import SsclsError
from keras_sscls.plots.text import visible
from keras_sscls.predictions import ContextExplanation
from keras_sscls.segmentation import segments

_MOST_DOCUMENTS = 20
_MOST_SENTENCES = 2000
_MOST_TICKS = 40  # a longer document has a tick for each segment that has room, and no text
_FONT_SIZE = 8
_LONGEST_LABEL, _LONGEST_TEXT = 20, 48  # characters
_CELL, _SIDES = 0.3, (2.4, 7.0)  # inches: a sentence, and the least and most of a map's side


def check_sizes(sizes: Sequence[int]) -> None:
    """Refuse documents of these numbers of sentences, if a picture cannot hold them."""
    if not sizes:
        raise SsclsError("there is no text to plot. Give a document.")
    if len(sizes) > _MOST_DOCUMENTS:
        raise SsclsError(f"a picture holds at most {_MOST_DOCUMENTS} documents. Give fewer.")
    if max(sizes) > _MOST_SENTENCES:
        raise SsclsError(
            f"a map holds at most {_MOST_SENTENCES:,} sentences, and a document has "
            f"{max(sizes):,}. Give a part of it."
        )


def document_figure(
    documents: Sequence[Sequence[ContextExplanation]],
    labels: Sequence[Sequence[str] | None] | None = None,
) -> Figure:
    """Draw a map for each document of `explain`, and beside it the signal of its true `labels`."""
    if not all(map(_is_document, documents)):
        raise SsclsError(
            "document_figure draws the list of documents that `explain` gives for sdla. "
            "For darlm or arlm, use attention_figure."
        )
    drawn = [
        (filled, [truth[sentence.index] for sentence in filled] if truth else None)
        for document, truth in zip(documents, labels or [None] * len(documents), strict=True)
        if (filled := [sentence for sentence in document if sentence.status != "empty"])
    ]
    check_sizes([len(sentences) for sentences, _ in drawn])
    sides = [float(np.clip(_CELL * len(sentences), *_SIDES)) for sentences, _ in drawn]
    heights = [side + 1.7 for side in sides]
    maps = 2 if any(truth for _, truth in drawn) else 1
    figure = Figure((3.6 + maps * (max(sides) + 1.6), sum(heights)), layout="constrained")
    panels = figure.subfigures(len(drawn), height_ratios=heights, squeeze=False)
    for panel, (sentences, truth) in zip(panels[:, 0], drawn, strict=True):
        _draw_document(panel, sentences, truth)
    return figure


def _is_document(item: object) -> bool:
    return isinstance(item, Sequence) and all(isinstance(s, ContextExplanation) for s in item)


def _draw_document(
    panel: SubFigure, sentences: Sequence[ContextExplanation], truth: Sequence[str] | None
) -> None:
    [axes] = panel.subplots(1, 2 if truth else 1, squeeze=False)
    indices = [sentence.index for sentence in sentences]
    attention = np.array([sentence.attention for sentence in sentences])[:, indices]
    predicted = [sentence.label or "" for sentence in sentences]
    title = f"document {visible(sentences[0].id, _LONGEST_LABEL)}: attention\npredicted labels"
    _draw_map(axes[0], attention, title, predicted, indices, [s.text for s in sentences])
    for start, end, _ in segments(predicted):
        box = Rectangle((start - 0.5,) * 2, end - start, end - start, fill=False, color="#d95f02")
        axes[0].add_patch(box)
    scale = panel.colorbar(axes[0].images[0], axes[0].inset_axes((1.03, 0, 0.04, 1)))
    scale.set_label("share of the row's attention", fontsize=_FONT_SIZE)
    scale.ax.tick_params(labelsize=_FONT_SIZE)
    if truth:
        signal = np.zeros_like(attention)
        for start, end, _ in segments(truth):
            signal[start:end, start:end] = 1
        _draw_map(axes[1], signal, "supervising signal\ntrue labels", truth, indices)


def _draw_map(
    axes: Axes,
    values: np.ndarray,
    title: str,
    labels: Sequence[str],
    indices: Sequence[int],
    texts: Sequence[str] = (),
) -> None:
    axes.imshow(values, cmap="Blues", vmin=0)
    axes.set_title(title, fontsize=_FONT_SIZE + 1, parse_math=False)
    ticks = _ticks(labels, indices)
    names = rows = list(ticks.values())
    if texts and len(labels) <= _MOST_TICKS:
        rows = [f"{visible(t, _LONGEST_TEXT)}  |  {n}" for t, n in zip(texts, names, strict=True)]
    style: dict[str, Any] = {"fontsize": _FONT_SIZE, "parse_math": False}
    axes.set_yticks(list(ticks), rows, **style)
    axes.set_xticks(list(ticks), names, rotation=90, **style)


def _ticks(labels: Sequence[str], indices: Sequence[int]) -> dict[float, str]:
    """Names by place. Sentences are numbered from 1."""
    names = [visible(label, _LONGEST_LABEL) for label in labels]
    if len(labels) <= _MOST_TICKS:
        return {place: f"{name} {indices[place] + 1}" for place, name in enumerate(names)}
    ticks: dict[float, str] = {}
    for start, end, _ in sorted(segments(labels), key=lambda span: span[0] - span[1]):
        middle = (start + end - 1) / 2
        if all(abs(middle - other) >= len(labels) / _MOST_TICKS for other in ticks):
            ticks[middle] = f"{names[start]} {indices[start] + 1}-{indices[end - 1] + 1}"
    return ticks
