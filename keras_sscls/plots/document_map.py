"""SDLA's figure 3: each sentence's attention over its document, and the signal that trains it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle

from keras_sscls.errors import SsclsError
from keras_sscls.plots.document_band import FONT_SIZE, LONGEST_LABEL, Map, draw_bands
from keras_sscls.plots.text import visible
from keras_sscls.predictions import ContextExplanation
from keras_sscls.segmentation import segments

_MOST_DOCUMENTS = 20
_MOST_SENTENCES = 2000
_MOST_IN_SQUARE = 50  # sentences: a longer document is drawn as a band
_LONGEST_TEXT = 48  # characters
_BAND = (14.0, 2.6)  # inches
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
    labels = labels or [None] * len(documents)
    if len(labels) != len(documents) or any(
        truth and len(truth) != len(document)
        for document, truth in zip(documents, labels, strict=True)
    ):
        raise SsclsError("`labels` takes, for each document, a label a sentence or None.")
    drawn = [
        (filled, [truth[sentence.index] for sentence in filled] if truth else None)
        for document, truth in zip(documents, labels, strict=True)
        if (filled := [sentence for sentence in document if sentence.status != "empty"])
    ]
    check_sizes([len(sentences) for sentences, _ in drawn])
    widths, heights = zip(*(_inches(len(s), 2 if truth else 1) for s, truth in drawn), strict=True)
    figure = Figure((max(widths), sum(heights)), layout="constrained")
    panels = figure.subfigures(len(drawn), height_ratios=heights, squeeze=False)
    for panel, (sentences, truth) in zip(panels[:, 0], drawn, strict=True):
        _draw_document(panel, sentences, truth)
    return figure


def _is_document(item: object) -> bool:
    return isinstance(item, Sequence) and all(isinstance(s, ContextExplanation) for s in item)


def _inches(sentences: int, maps: int) -> tuple[float, float]:
    if sentences > _MOST_IN_SQUARE:
        return _BAND[0], maps * _BAND[1] + 0.7
    side = float(np.clip(_CELL * sentences, *_SIDES))
    return 3.6 + maps * (side + 1.6), side + 1.7


def _draw_document(
    panel: SubFigure, sentences: Sequence[ContextExplanation], truth: Sequence[str] | None
) -> None:
    indices = [sentence.index for sentence in sentences]
    attention = np.array([sentence.attention for sentence in sentences])[:, indices]
    title = f"document {visible(sentences[0].id, LONGEST_LABEL)}: attention\npredicted labels"
    maps: list[Map] = [(title, attention, [sentence.label or "" for sentence in sentences])]
    if truth:
        signal = np.zeros_like(attention)
        for start, end, _ in segments(truth):
            signal[start:end, start:end] = 1
        maps.append(("supervising signal\ntrue labels", signal, truth))
    if len(sentences) > _MOST_IN_SQUARE:
        axes, bar = draw_bands(panel, maps), (1.01, 0, 0.01, 1)
    else:
        axes, bar = _draw_squares(panel, maps, sentences), (1.03, 0, 0.04, 1)
    scale = panel.colorbar(axes.images[0], axes.inset_axes(bar))
    scale.set_label("share of a sentence's attention", fontsize=FONT_SIZE)
    scale.ax.tick_params(labelsize=FONT_SIZE)


def _draw_squares(
    panel: SubFigure, maps: Sequence[Map], sentences: Sequence[ContextExplanation]
) -> Axes:
    """Draw the maps side by side. The first, which it returns, also has the texts and segments."""
    [row] = panel.subplots(1, len(maps), squeeze=False)
    style: dict[str, Any] = {"fontsize": FONT_SIZE, "parse_math": False}
    for axes, (title, matrix, labels) in zip(row, maps, strict=True):
        axes.imshow(matrix, cmap="Blues", vmin=0)
        axes.set_title(title, fontsize=FONT_SIZE + 1, parse_math=False)
        names = [
            f"{visible(label, LONGEST_LABEL)} {sentence.index + 1}"
            for label, sentence in zip(labels, sentences, strict=True)
        ]
        axes.set_xticks(range(len(names)), names, rotation=90, **style)
        if axes is row[0]:
            texts = (visible(sentence.text, _LONGEST_TEXT) for sentence in sentences)
            names = [f"{text}  |  {name}" for text, name in zip(texts, names, strict=True)]
        axes.set_yticks(range(len(names)), names, **style)
    first: Axes = row[0]
    for start, end, _ in segments(maps[0][2]):
        size = end - start
        first.add_patch(Rectangle((start - 0.5,) * 2, size, size, fill=False, color="#d95f02"))
    return first
