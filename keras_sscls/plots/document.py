"""SDLA's picture of a document: its maps, and under them its sentences coloured by label."""

import itertools
from collections.abc import Sequence

from matplotlib.figure import Figure

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import ContextExplanation
from keras_sscls.core.printable import printable
from keras_sscls.plots.document_maps import WIDTH, draw_maps
from keras_sscls.plots.sheet import MARGIN, SMALL, Sheet, runs_leftwards
from keras_sscls.plots.views import colours, wording
from keras_sscls.plots.views.document import DocumentView, views_of

_MOST_DOCUMENTS, _MOST_SENTENCES = 20, 2000
_MOST_ROWS = 120  # of a document's text
_LONGEST_SENTENCE, _LONGEST_START = 600, 90  # characters
_SIZE, _LINE, _PAD = 9, 12, 4  # points


def check_sizes(sizes: Sequence[int]) -> None:
    """Refuse documents of these numbers of sentences, if a picture cannot hold them."""
    if not sizes:
        raise SsclsError("there is no text to plot. Give a document.")
    if len(sizes) > _MOST_DOCUMENTS or sum(sizes) > _MOST_SENTENCES:
        raise SsclsError(
            f"a picture holds at most {_MOST_DOCUMENTS} documents and {_MOST_SENTENCES:,} "
            f"sentences, not {len(sizes):,} and {sum(sizes):,}. Give fewer, or write HTML."
        )


def document_figure(
    documents: Sequence[Sequence[ContextExplanation]],
    labels: Sequence[Sequence[str] | None] | None = None,
) -> Figure:
    """Draw each document of `explain`. Its true `labels` add the supervising signal."""
    views = views_of(documents, labels)
    check_sizes([len(view.lines) for view in views])
    sheet = Sheet()
    sheet.caution(views[0].doubted)
    for view in views:
        title = f"document {printable(view.id, wording.LONGEST_LABEL)}"
        sheet.write(MARGIN, sheet.y + 6, title, bold=True)
        sheet.y += 20
        draw_maps(sheet, view)
        _draw_text(sheet, view)
        sheet.y += 2 * MARGIN
    sheet.y -= 2 * MARGIN
    return sheet.finish()


def _draw_text(sheet: Sheet, view: DocumentView) -> None:
    by_sentence = len(view.lines) <= _MOST_ROWS
    rows = _sentence_rows(view) if by_sentence else _segment_rows(view)
    shown = rows[:_MOST_ROWS]
    start = MARGIN + max(sheet.width(row[0], _SIZE) for row in shown) + _PAD
    left = start + max(sheet.width(row[1], _SIZE) for row in shown) + 2 * _PAD
    width = max(MARGIN + WIDTH - left, 300)
    for places, answer, colour, text, fault in shown:
        lines = [(line, "black") for line in sheet.wrap(text, width - 2 * _PAD, _SIZE)]
        lines += [(fault, colours.ALERT)] if fault else []
        height, middle = _LINE * len(lines) + _PAD, sheet.y + (_LINE + _PAD) / 2
        sheet.box(start, sheet.y, left - start, height, fc=colour)
        sheet.box(left, sheet.y, width, height, fc=colours.tint(colour))
        sheet.write(start - _PAD, middle, places, _SIZE, ha="right")
        sheet.write(start + _PAD, middle, answer, _SIZE)
        x, side = (left + width - _PAD, "right") if runs_leftwards(text) else (left + _PAD, "left")
        for number, (line, ink) in enumerate(lines):
            sheet.write(x, middle + number * _LINE, line, _SIZE, color=ink, ha=side)
        sheet.y += height + 1
    if not by_sentence:
        note = (
            f"The starts of {len(shown):,} of its {len(rows):,} predicted segments. "
            "HTML shows every sentence."
        )
        sheet.write(MARGIN, sheet.y + _LINE, note, SMALL, color=colours.GREY)
        sheet.y += 1.5 * _LINE


def _sentence_rows(view: DocumentView) -> list[tuple[str, ...]]:
    return [
        (
            str(line.place + 1),
            wording.answer(line.label, line.confidence),
            view.colour_of(line.label),
            printable(line.text, _LONGEST_SENTENCE),
            f"✗ labelled {wording.name_of(line.truth)}" if line.is_wrong else "",
        )
        for line in view.lines
    ]


def _segment_rows(view: DocumentView) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for label, group in itertools.groupby(view.lines, lambda line: line.label):
        first, *others = group
        places = f"{first.place + 1}" + (f"\N{EN DASH}{others[-1].place + 1}" if others else "")
        start = printable(first.text, _LONGEST_START)
        rows.append((places, wording.name_of(label), view.colour_of(label), start, ""))
    return rows
