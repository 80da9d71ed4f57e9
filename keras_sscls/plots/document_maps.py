"""A document's maps: squares side by side or, for a long one, their diagonal bands laid flat."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle

from keras_sscls.plots.sheet import MARGIN, SIZE, SMALL, Sheet
from keras_sscls.plots.views import colours
from keras_sscls.plots.views.document import DocumentView, Map
from keras_sscls.tasks.segmentation import segments

# Lengths are in points.
WIDTH = 690
_AXIS, _STRIP, _BETWEEN = 18, 7, 16  # the room for numbers; a strip of labels; the gap of two maps
_BAND = 54
_STRETCH = 150  # the most sentences in one band


def draw_maps(sheet: Sheet, view: DocumentView) -> None:
    if view.reach is None:
        _draw_squares(sheet, view)
        return
    stretches = -(-len(view.lines) // _STRETCH)
    size = -(-len(view.lines) // stretches)
    for start in range(0, len(view.lines), size):
        _draw_bands(sheet, view, range(start, min(start + size, len(view.lines))), size)


def _draw_squares(sheet: Sheet, view: DocumentView) -> None:
    column, rows = (WIDTH + _BETWEEN) / 3, range(len(view.lines))
    side, top = column - _AXIS - _STRIP - _BETWEEN, sheet.y + 16
    for number, own in enumerate(view.maps):
        left = MARGIN + number * column + _AXIS + _STRIP
        sheet.write(left, sheet.y + 6, own.title)
        axes = sheet.axes(left, top, side, side)
        _shade(axes, own.cells, own.top)
        _number(axes, view, rows, 12, "xy")
        strip = _strip(view, own, rows)
        _show(sheet.axes(left - _STRIP, top, _STRIP - 1, side), [[colour] for colour in strip])
        _show(sheet.axes(left, top + side + 1, side, _STRIP - 1), [strip])
        for start, end, _ in segments([label or "" for label in own.labels]):
            corner, size = (start - 0.5, start - 0.5), end - start
            axes.add_patch(Rectangle(corner, size, size, fill=False, lw=0.8, ec=colours.LINES[2]))
        sheet.scale(left, top + side + 30, side - 30, own.top)
        sheet.write(left, top + side + 42, own.meaning, SMALL, color=colours.GREY)
    sheet.y = top + side + 56


def _draw_bands(sheet: Sheet, view: DocumentView, rows: range, size: int) -> None:
    """A column for each attending sentence, in which those before it lie above."""
    assert view.reach
    left, width = MARGIN + _AXIS, (WIDTH - _AXIS) * len(rows) / size
    for own in view.maps:
        middle = sheet.y + 6
        end = sheet.write(left, middle, own.title, SIZE - 1)
        if not rows.start:
            meaning = f"from {view.reach} sentences before to {view.reach} after; {own.meaning}:"
            end = sheet.write(end + 8, middle, meaning, SMALL, color=colours.GREY)
            sheet.scale(end + 4, middle, 70, own.top)
        axes = sheet.axes(left, sheet.y + 14, width, _BAND)
        _shade(axes, own.cells[rows].T, own.top)
        _number(axes, view, rows, 16, "x")
        axes.set_yticks([0, view.reach, 2 * view.reach], [f"-{view.reach}", "0", f"+{view.reach}"])
        _show(sheet.axes(left, sheet.y + 15 + _BAND, width, _STRIP - 1), [_strip(view, own, rows)])
        sheet.y += _BAND + 38
    sheet.y += 10


def _shade(axes: Axes, cells: np.ndarray, top: float) -> None:
    axes.imshow(cells, colours.SHADES, vmin=0, vmax=top, aspect="auto", interpolation="none")


def _strip(view: DocumentView, own: Map, rows: range) -> list[tuple[float, ...]]:
    return [to_rgb(view.colour_of(own.labels[row])) for row in rows]


def _show(axes: Axes, pixels: Sequence[Sequence[tuple[float, ...]]]) -> None:
    axes.imshow(pixels, aspect="auto", interpolation="none")
    axes.set_axis_off()


def _number(axes: Axes, view: DocumentView, rows: range, most: int, sides: str) -> None:
    """Mark at most `most` sentences by their numbers, beyond the strip of labels."""
    step = next(step for step in (1, 2, 5, 10) if len(rows) <= step * most)
    marks = {row - rows.start: view.lines[row].place + 1 for row in rows if (row + 1) % step == 0}
    for side in sides:
        axis = axes.xaxis if side == "x" else axes.yaxis
        axis.set_ticks(list(marks), list(map(str, marks.values())))
        axis.set_tick_params(length=0, pad=_STRIP + 2)
