"""SDLA's figure of a document: its maps, and under them its sentences coloured by label."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import ContextExplanation
from keras_sscls.core.printable import printable
from keras_sscls.plots import colours, wording
from keras_sscls.plots.attention import check_words, draw_words, left_of_words
from keras_sscls.plots.document_view import DocumentView, Line, Map, views_of
from keras_sscls.plots.heatmap import Heatmap, Row
from keras_sscls.plots.sheet import MARGIN, SIZE, Sheet, is_rtl
from keras_sscls.tasks.sequential import segments

_MAX_DOCUMENTS, _MAX_SENTENCES = 20, 2000
_MAX_ROWS, _MAX_IN_BAND = 120, 150  # rows of a document's text; sentences
_LONGEST_SENTENCE, _LONGEST_START = 600, 90  # characters
# Lengths are in points.
_WIDTH, _BAND, _SIZE, _LINE, _PAD = 690, 54, 9, 12, 4
_AXIS, _STRIP, _BETWEEN = 18, 7, 16  # the room for numbers; a strip of labels; the gap of two maps
_UNSMOOTHED: dict[str, Any] = {"aspect": "auto", "interpolation": "none"}


def check_sizes(sizes: Sequence[int]) -> None:
    """Refuse documents of these numbers of sentences, if a picture cannot hold them."""
    if not sizes:
        raise SsclsError("there is no text to plot. Give a document.")
    if len(sizes) > _MAX_DOCUMENTS or sum(sizes) > _MAX_SENTENCES:
        raise SsclsError(
            f"a picture holds at most {_MAX_DOCUMENTS} documents and {_MAX_SENTENCES:,} "
            f"sentences, not {len(sizes):,} and {sum(sizes):,}. Give fewer, or write HTML."
        )


def document_figure(
    documents: Sequence[Sequence[ContextExplanation]],
    labels: Sequence[Sequence[str] | None] | None = None,
) -> Figure:
    """Draw each document of `explain`. Its true `labels` add the supervising signal."""
    views = views_of(documents, labels)
    check_sizes([len(view.lines) for view in views])
    check_words([line.words for view in views for line in view.lines if line.words])
    sheet = Sheet(views[0].doubted)
    if views[0].signed:
        sheet.paragraph(f"{wording.HOW_TO_READ} {wording.HOW_TO_READ_MAP}")
    for view in views:
        title = f"document {printable(view.id, wording.LONGEST_LABEL)}"
        sheet.write(MARGIN, sheet.y + 6, title, bold=True)
        sheet.y += 20
        draw_maps(sheet, view)
        (_draw_words if view.signed else _draw_text)(sheet, view)
        sheet.y += 2 * MARGIN
    sheet.y -= 2 * MARGIN
    return sheet.finish()


def _draw_words(sheet: Sheet, view: DocumentView) -> None:
    """Each sentence's attribution, on one scale."""
    heatmaps, vmax = [_numbered(line) for line in view.lines], view.word_vmax
    left, middle = left_of_words(sheet, heatmaps), sheet.y + 6
    end = sheet.note(sheet.write(left, middle, "each word") + 8, middle, f"{wording.EFFECT}:")
    sheet.colorbar(end + 4, middle, 70, vmax, signed=True)
    sheet.y += 18
    for line, heatmap in zip(view.lines, heatmaps, strict=True):
        draw_words(sheet, heatmap, left, vmax)
        for text, colour in ((line.note, colours.GREY), (line.mistake, colours.ALERT)):
            if text:
                sheet.write(left, sheet.y - _PAD, text, _SIZE, color=colour)
                sheet.y += _LINE


def _numbered(line: Line) -> Heatmap:
    """A sentence with no label is one word with no effect."""
    words = line.words or Heatmap(
        None, 0, False, [line.text], ["", ""], [Row("", [0])], signed=True
    )
    name = f"{line.position + 1}  {wording.answer(line.label, line.confidence)}"
    return replace(words, rows=[words.rows[0]._replace(name=name)])


def _draw_text(sheet: Sheet, view: DocumentView) -> None:
    by_sentence = len(view.lines) <= _MAX_ROWS
    rows = _sentence_rows(view) if by_sentence else _segment_rows(view)
    shown = rows[:_MAX_ROWS]
    start = MARGIN + max(sheet.width(row[0], _SIZE) for row in shown) + _PAD
    left = start + max(sheet.width(row[1], _SIZE) for row in shown) + 2 * _PAD
    width = max(MARGIN + _WIDTH - left, 300)
    for numbers, answer, colour, text, mistake in shown:
        lines = [(line, "black") for line in sheet.wrap(text, width - 2 * _PAD, _SIZE)]
        lines += [(mistake, colours.ALERT)] if mistake else []
        height, middle = _LINE * len(lines) + _PAD, sheet.y + (_LINE + _PAD) / 2
        sheet.box(start, sheet.y, left - start, height, fc=colour)
        sheet.box(left, sheet.y, width, height, fc=colours.tint(colour))
        sheet.write(start - _PAD, middle, numbers, _SIZE, ha="right")
        sheet.write(start + _PAD, middle, answer, _SIZE)
        x, side = (left + width - _PAD, "right") if is_rtl(text) else (left + _PAD, "left")
        for number, (line, text_colour) in enumerate(lines):
            sheet.write(x, middle + number * _LINE, line, _SIZE, color=text_colour, ha=side)
        sheet.y += height + 1
    if not by_sentence:
        note = f"The starts of {len(shown):,} of its {len(rows):,} predicted segments."
        sheet.note(MARGIN, sheet.y + _LINE, f"{note} HTML shows every sentence.")
        sheet.y += 1.5 * _LINE


def _sentence_rows(view: DocumentView) -> list[tuple[str, ...]]:
    return [
        (
            str(line.position + 1),
            wording.answer(line.label, line.confidence),
            view.colour_of(line.label),
            printable(line.text, _LONGEST_SENTENCE),
            line.mistake,
        )
        for line in view.lines
    ]


def _segment_rows(view: DocumentView) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for label, group in itertools.groupby(view.lines, lambda line: line.label):
        first, *rest = group
        numbers = "\N{EN DASH}".join(str(line.position + 1) for line in [first, *rest[-1:]])
        start = printable(first.text, _LONGEST_START)
        rows.append((numbers, wording.name_of(label), view.colour_of(label), start, ""))
    return rows


def draw_maps(sheet: Sheet, view: DocumentView) -> None:
    """Squares side by side or, for a long document, their diagonal bands laid flat."""
    if view.radius is None:
        _draw_squares(sheet, view)
        return
    rows = range(len(view.lines))
    size = math.ceil(len(rows) / math.ceil(len(rows) / _MAX_IN_BAND))  # evenly filled bands
    for start in rows[::size]:
        _draw_bands(sheet, view, rows[start : start + size], size, view.radius)


def _draw_squares(sheet: Sheet, view: DocumentView) -> None:
    column, rows = (_WIDTH + _BETWEEN) / 3, range(len(view.lines))
    side, top = column - _AXIS - _STRIP - _BETWEEN, sheet.y + 16
    for number, own in enumerate(view.maps):
        left = MARGIN + number * column + _AXIS + _STRIP
        sheet.write(left, sheet.y + 6, own.title)
        axes = sheet.axes(left, top, side, side)
        _show(axes, own, own.cells)
        _set_ticks(axes, view, rows, 12, "xy")
        strip = _strip(view, own, rows)
        _fill(sheet.axes(left - _STRIP, top, _STRIP - 1, side), [[colour] for colour in strip])
        _fill(sheet.axes(left, top + side + 1, side, _STRIP - 1), [strip])
        for start, end, _ in segments(own.labels):
            corner, size = (start - 0.5, start - 0.5), end - start
            edge = colours.GREY if own.signed else colours.LINES[2]
            axes.add_patch(Rectangle(corner, size, size, fill=False, lw=0.8, ec=edge))
        sheet.colorbar(
            left, top + side + 30, side - (50 if own.signed else 30), own.vmax, own.signed
        )
        sheet.note(left, top + side + 42, own.unit)
    sheet.y = top + side + 56


def _draw_bands(sheet: Sheet, view: DocumentView, rows: range, size: int, radius: int) -> None:
    """A column for each attending sentence, in which those before it lie above."""
    left, width = MARGIN + _AXIS, (_WIDTH - _AXIS) * len(rows) / size
    for own in view.maps:
        middle = sheet.y + 6
        end = sheet.write(left, middle, own.title, SIZE - 1)
        if not rows.start:
            caption = f"from {radius} sentences before to {radius} after; {own.unit}:"
            end = sheet.note(end + 8, middle, caption)
            sheet.colorbar(end + 4, middle, 70, own.vmax, own.signed)
        axes = sheet.axes(left, sheet.y + 14, width, _BAND)
        _show(axes, own, own.cells[rows].T)
        _set_ticks(axes, view, rows, 16, "x")
        axes.set_yticks([0, radius, 2 * radius], [f"-{radius}", "0", f"+{radius}"])
        _fill(sheet.axes(left, sheet.y + 15 + _BAND, width, _STRIP - 1), [_strip(view, own, rows)])
        sheet.y += _BAND + 38
    sheet.y += 10


def _show(axes: Axes, own: Map, cells: np.ndarray) -> None:
    shades, vmin = (colours.SIGNED, -own.vmax) if own.signed else (colours.COLORMAP, 0)
    axes.imshow(cells, shades, vmin=vmin, vmax=own.vmax, **_UNSMOOTHED)


def _strip(view: DocumentView, own: Map, rows: range) -> list[tuple[float, ...]]:
    return [to_rgb(view.colour_of(own.labels[row])) for row in rows]


def _fill(axes: Axes, pixels: Sequence[Sequence[tuple[float, ...]]]) -> None:
    axes.imshow(pixels, **_UNSMOOTHED)
    axes.set_axis_off()


def _set_ticks(axes: Axes, view: DocumentView, rows: range, limit: int, sides: str) -> None:
    """Mark at most `limit` sentences by their numbers, beyond the strip of labels."""
    step = next(step for step in (1, 2, 5, 10) if len(rows) <= step * limit)
    ticks = [i for i, row in enumerate(rows) if (row + 1) % step == 0]
    for side in sides:
        axis = axes.xaxis if side == "x" else axes.yaxis
        axis.set_ticks(ticks, [str(view.lines[rows[i]].position + 1) for i in ticks])
        axis.set_tick_params(length=0, pad=_STRIP + 2)
