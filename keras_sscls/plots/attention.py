"""The heatmap of a sentence's attention: a column a word, and a row a subnet or hop."""

import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

from keras_sscls.errors import SsclsError
from keras_sscls.plots.text import visible
from keras_sscls.predictions import Explanation

_MOST_TEXTS = 50

# Lengths are in points, and y runs down the page.
_FONT_SIZE = 10
_ROW = 22
_GAP = 10
_MARGIN = 14
_LINE_WIDTH = 560
_SCALE_HEIGHT = 44
_LONGEST_LABEL, _LONGEST_WORD = 40, 60  # characters
_COLOURS = matplotlib.colormaps["Blues"]


def check_count(texts: int) -> None:
    if not texts:
        raise SsclsError("there is no text to plot. Give a sentence.")
    if texts > _MOST_TEXTS:
        raise SsclsError(f"a picture holds at most {_MOST_TEXTS} texts. Give fewer.")


def attention_figure(explanations: Explanation | Sequence[Explanation]) -> Figure:
    """Draw each explanation's words, shaded by each subnet or hop, the chosen one marked."""
    given = [explanations] if isinstance(explanations, Explanation) else explanations
    if not all(isinstance(explanation, Explanation) for explanation in given):
        raise SsclsError(
            "attention_figure draws what `explain` gives for darlm or arlm. "
            "For sdla, use document_figure."
        )
    drawn = [explanation for explanation in given if explanation.tokens]
    check_count(len(drawn))

    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    names = [name for explanation in drawn for name in _row_names(explanation)]
    left = _MARGIN + max(_text_width(name, "bold") for name in names) + _GAP
    right, y = left + 200, float(_MARGIN)
    for explanation in drawn:
        edge, y = _draw_sentence(axes, explanation, left, y)
        right = max(right, edge)

    width, height = right + _MARGIN, y + _SCALE_HEIGHT
    figure.set_size_inches(width / 72, height / 72)
    axes.set(xlim=(0, width), ylim=(height, 0))
    scale = figure.add_axes((left / width, (_SCALE_HEIGHT - 8) / height, 160 / width, 8 / height))
    figure.colorbar(ScalarMappable(Normalize(0, 1), _COLOURS), scale, orientation="horizontal")
    scale.set_xlabel("share of attention", fontsize=_FONT_SIZE - 2)
    scale.tick_params(labelsize=_FONT_SIZE - 2)
    return figure


def _draw_sentence(
    axes: Axes, explanation: Explanation, left: float, y: float
) -> tuple[float, float]:
    """Draw from height `y`. Return the right edge, and the height where the next may start."""
    cut = ", from the start of the text only" if explanation.truncated else ""
    title = f"{_answer(explanation.label, explanation.confidence)}{cut}"
    _write(axes, _MARGIN, y, title, weight="bold")
    right = _MARGIN + _text_width(title, "bold")
    y += _ROW

    typed, weights = explanation.words()
    words = [visible(word, _LONGEST_WORD) for word in typed]
    widths = [_text_width(word) + _GAP for word in words]
    for line in _wrap(widths):
        for row, name in enumerate(_row_names(explanation)):
            chosen = _is_chosen(explanation, row)
            _write(axes, _MARGIN, y, name, weight="bold" if chosen else "normal")
            x = left
            for index in line:
                _draw_word(axes, x, y, widths[index], words[index], weights[row][index])
                x += widths[index]
            if chosen:
                axes.add_patch(Rectangle((left, y), x - left, _ROW, fill=False, lw=1.2, zorder=2))
            right, y = max(right, x), y + _ROW
        y += _GAP
    return right, y + _GAP


def _draw_word(axes: Axes, x: float, y: float, width: float, word: str, weight: float) -> None:
    axes.add_patch(Rectangle((x, y), width, _ROW, facecolor=_COLOURS(weight), edgecolor="white"))
    _write(axes, x + width / 2, y, word, ha="center", color="white" if weight > 0.6 else "black")


def _write(axes: Axes, x: float, y: float, text: str, **style: Any) -> None:
    axes.text(x, y + 0.67 * _ROW, text, fontsize=_FONT_SIZE, parse_math=False, **style)


def _row_names(explanation: Explanation) -> list[str]:
    if not explanation.answers:
        return [f"hop {row + 1}" for row in range(len(explanation.attention))]
    return [
        f"subnet {row + 1}: {_answer(*answer)}{' ◀ chosen' if _is_chosen(explanation, row) else ''}"
        for row, answer in enumerate(explanation.answers)
    ]


def _is_chosen(explanation: Explanation, row: int) -> bool:
    return bool(explanation.answers) and row + 1 == explanation.subnet


def _answer(label: str | None, probability: float) -> str:
    return f"{visible(label or '', _LONGEST_LABEL)} ({probability:.0%})"


def _wrap(widths: Sequence[float]) -> list[list[int]]:
    lines: list[list[int]] = [[]]
    for index, width in enumerate(widths):
        if lines[-1] and sum(widths[i] for i in lines[-1]) + width > _LINE_WIDTH:
            lines.append([])
        lines[-1].append(index)
    return lines


def _text_width(text: str, weight: str = "normal") -> float:
    font = FontProperties(size=_FONT_SIZE, weight=weight)
    with warnings.catch_warnings(action="ignore"):  # saving tells of missing glyphs, once
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
