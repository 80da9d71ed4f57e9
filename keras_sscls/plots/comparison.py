"""Pictures that set several models side by side."""

import statistics
from collections.abc import Mapping, Sequence

from keras_sscls.core.printable import printable
from keras_sscls.plots import colours
from keras_sscls.plots.attention import draw_heatmaps
from keras_sscls.plots.document import draw_maps
from keras_sscls.plots.document_view import DocumentView
from keras_sscls.plots.heatmap import Heatmap
from keras_sscls.plots.picture import Picture, chart
from keras_sscls.plots.sheet import MARGIN, Sheet


def models_figure(views: Mapping[str, Heatmap | DocumentView]) -> Picture:
    """Each model's attention on one text or document, under its name."""
    sheet = Sheet()
    for name, view in views.items():
        sheet.write(MARGIN, sheet.y + 6, name, bold=True, color=colours.LINES[1])
        sheet.y += 18
        if isinstance(view, Heatmap):
            draw_heatmaps(sheet, [view])
        else:
            draw_maps(sheet, view)
        sheet.y += MARGIN
    sheet.y -= MARGIN
    return sheet.finish()


def sweep_figure(
    panels: Mapping[str, Mapping[float, Sequence[float]]], setting: str, score: str
) -> Picture:
    """For each corpus, every seed's score at each value of a setting, and a line by their means."""
    figure, row = chart(f"{score}, by {setting}", len(panels))
    for axes, (corpus, points) in zip(row, panels.items(), strict=True):
        values = sorted(points)
        axes.plot(values, [statistics.fmean(points[x]) for x in values], color=colours.LINES[1])
        for x in values:
            axes.plot([x] * len(points[x]), points[x], "o", color=colours.LINES[1], ms=4)
        axes.set(xlabel=setting, ylabel=score, xticks=values)
        axes.set_title(printable(corpus), fontsize=10, parse_math=False)
    return figure
