"""Each subnet's or hop's most attended words, as bars."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Explanation
from keras_sscls.core.printable import printable
from keras_sscls.plots.sheet import MARGIN, SMALL, Sheet
from keras_sscls.plots.views import colours, wording, words
from keras_sscls.plots.views.heatmap import heatmaps_of

_ROW, _BAR, _FIGURES = 16, 110, 76  # points


def words_figure(explanations: Sequence[Explanation], count: int = 15) -> Figure:
    """Draw the `count` words that most often get a text's top weight, for each subnet or hop."""
    heatmaps = heatmaps_of(explanations)
    if not heatmaps:
        raise SsclsError("there is no text to plot. Give some sentences.")
    sheet = Sheet()
    sheet.caution(heatmaps[0].doubted)
    sheet.paragraph(words.caption(len(heatmaps)))
    ranked = words.most_attended(heatmaps, count)
    most = max(own[0].first for own in ranked.values())
    x, top = float(MARGIN), sheet.y
    for name, own in ranked.items():
        shown = [printable(word.typed, wording.LONGEST_LABEL) for word in own]
        left = x + max(map(sheet.width, shown)) + 6
        sheet.write(left, top + _ROW / 2, name, bold=True)
        for row, (text, word) in enumerate(zip(shown, own, strict=True), start=1):
            y, length = top + (row + 0.5) * _ROW, _BAR * word.first / most
            sheet.write(left - 6, y, text, ha="right")
            sheet.box(left, y - 5, length, 10, fc=colours.LINES[1])
            figures = f"{word.first:,} of {word.texts:,}"
            sheet.write(left + length + 4, y, figures, SMALL, color=colours.GREY)
        x = left + _BAR + _FIGURES
    sheet.y += _ROW * (1 + max(map(len, ranked.values())))
    return sheet.finish()
