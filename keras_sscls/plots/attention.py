"""The heatmap of a text: a column a word, and a row a subnet, a hop or a label."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Explanation
from keras_sscls.core.printable import printable
from keras_sscls.plots import colours, wording
from keras_sscls.plots.heatmap import Heatmap, heatmaps_of
from keras_sscls.plots.sheet import MARGIN, Sheet, is_rtl

_MAX_TEXTS, _MAX_WORDS = 50, 6500
_ROW, _GAP, _TIGHT, _LINE_WIDTH = 20, 10, 1.2, 520  # points
_WIDEST_CELL = 60  # characters


class _Cell(NamedTuple):
    """`word` is its index among the words, or `None` for what the model skips."""

    text: str
    width: float
    middle: float  # of its text, from the side at which the line starts
    word: int | None


def check_count(texts: int) -> None:
    if not texts:
        raise SsclsError("there is no text to plot. Give a sentence.")
    if texts > _MAX_TEXTS:
        raise SsclsError(f"a picture holds at most {_MAX_TEXTS} texts. Give fewer, or write HTML.")


def check_words(heatmaps: Sequence[Heatmap]) -> None:
    if sum(len(heatmap.words) for heatmap in heatmaps) > _MAX_WORDS:
        raise SsclsError(
            f"a picture holds at most {_MAX_WORDS:,} words. Give fewer, or write HTML."
        )


def attention_figure(
    explanations: Explanation | Sequence[Explanation], labels: Sequence[str | None] | None = None
) -> Figure:
    """Draw each text's words, shaded by each subnet or hop. `labels` are the true ones."""
    return heatmaps_figure(heatmaps_of(explanations, labels))


def heatmaps_figure(heatmaps: Sequence[Heatmap]) -> Figure:
    check_count(len(heatmaps))
    check_words(heatmaps)
    sheet = Sheet(heatmaps[0].doubted)
    if heatmaps[0].signed:
        sheet.paragraph(wording.HOW_TO_READ)
    draw_heatmaps(sheet, heatmaps)
    return sheet.finish()


def draw_heatmaps(sheet: Sheet, heatmaps: Sequence[Heatmap]) -> None:
    """Each under its title, with a scale of its own."""
    left = left_of_words(sheet, heatmaps)
    for heatmap in heatmaps:
        middle = sheet.y + _ROW / 2
        end = sheet.write(MARGIN, middle, heatmap.title, bold=True)
        end = sheet.note(max(left, end + 2 * _GAP), middle, f"{heatmap.unit}:")
        sheet.colorbar(end + 4, middle, 70, heatmap.vmax, heatmap.signed)
        sheet.y += _ROW
        draw_words(sheet, heatmap, left, heatmap.vmax)
        sheet.y += _GAP
    sheet.y -= 2 * _GAP


def left_of_words(sheet: Sheet, heatmaps: Sequence[Heatmap]) -> float:
    """Past the widest heading."""
    widths = (sheet.width(row.heading, bold=row.chosen) for each in heatmaps for row in each.rows)
    return MARGIN + max(widths) + _GAP


def draw_words(sheet: Sheet, heatmap: Heatmap, left: float, vmax: float) -> None:
    rtl = is_rtl("".join(heatmap.words))
    for number, line in enumerate(_wrap(_cells(sheet, heatmap))):
        cells = _in_visual_order(line, rtl)
        for row in heatmap.shown_rows:
            x, middle = left, sheet.y + _ROW / 2
            if not number or len(heatmap.rows) > 1:
                ink = colours.GREY if row.unused else "black"
                sheet.write(MARGIN, middle, row.heading, bold=row.chosen, color=ink)
            for text, width, offset, word in cells:
                colour = colours.GREY
                if word is not None:
                    share = row.weights[word] / vmax
                    colour = colours.text_colour(share, row.unused)
                    fill = colours.shade(share, heatmap.signed, row.unused)
                    sheet.box(x, sheet.y, width, _ROW, fc=fill, ec="white", lw=1)
                    if share < -colours.FAINT:
                        sheet.box(x + 2, sheet.y + _ROW - 3.5, width - 4, 0.8, fc=colour)
                sheet.write(x + offset, middle, text, ha="center", color=colour)
                x += width
            outline = {"ec": "black", "lw": 1} if row.chosen else {}
            sheet.box(left, sheet.y, x - left, _ROW, fill=False, zorder=2, **outline)
            sheet.y += _ROW
        sheet.y += _GAP if len(heatmap.rows) > 1 else 0
    sheet.y += _GAP if len(heatmap.rows) == 1 else 0


def _cells(sheet: Sheet, heatmap: Heatmap) -> Iterator[_Cell]:
    """A cell has room at a side where a space was typed, so that `$5` does not read as `$ 5`."""
    parts: list[tuple[str, int | None]] = [(f" {heatmap.gaps[0]}", None)]
    for index, word in enumerate(heatmap.words):
        parts += [(word, index), (heatmap.gaps[index + 1], None)]
    typed, end = "".join(text for text, _ in parts) + " ", 0
    for text, word_index in parts:
        end += len(text)
        if bare := text.strip(" "):
            start, shown = typed.index(bare, end - len(text)), printable(bare, _WIDEST_CELL)
            sides = typed[start - 1], typed[start + len(bare)]
            before, after = (_GAP / 2 if side == " " else _TIGHT for side in sides)
            width = sheet.width(shown)
            yield _Cell(shown, before + width + after, before + width / 2, word_index)


def _in_visual_order(line: list[_Cell], rtl: bool) -> list[_Cell]:
    """From left to right. A run of words in the other direction keeps its own order."""
    own = [is_rtl(c.text) if any(map(str.isalnum, c.text)) else None for c in line]

    def is_reversed(index: int) -> bool:
        before, after = (
            next((each for each in side if each is not None), rtl)
            for side in (own[index::-1], own[index:])
        )
        return before if before == after else rtl

    runs = []
    for reverse, indices in itertools.groupby(range(len(line)), is_reversed):
        run = [line[index] for index in indices]
        runs.append([c._replace(middle=c.width - c.middle) for c in run[::-1]] if reverse else run)
    return [cell for run in (runs[::-1] if rtl else runs) for cell in run]


def _wrap(cells: Iterator[_Cell]) -> list[list[_Cell]]:
    lines: list[list[_Cell]] = [[]]
    for cell in cells:
        if lines[-1] and sum(each.width for each in lines[-1]) + cell.width > _LINE_WIDTH:
            lines.append([])
        lines[-1].append(cell)
    return lines
