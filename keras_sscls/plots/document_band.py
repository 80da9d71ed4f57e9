"""The map of a long document: only its diagonal band, laid flat, over a strip of its labels."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from keras_sscls.plots.text import visible

FONT_SIZE = 8
LONGEST_LABEL = 20  # characters
_MOST_IN_LEGEND = 20  # the palette's size; further labels repeat its colours

Map = tuple[str, np.ndarray, Sequence[str]]  # a title, a matrix [N, N] and N labels


def draw_bands(panel: SubFigure, maps: Sequence[Map]) -> Axes:
    """Draw the maps one under another. The first, which it returns, sets how wide a band is."""
    rows, columns = np.nonzero(maps[0][1])
    reach = max(1, int(np.abs(rows - columns).max(initial=0)))
    names = sorted({label for _, _, labels in maps for label in labels})
    palette = matplotlib.colormaps["tab10" if len(names) <= 10 else "tab20"]
    colours = {name: palette(index % palette.N) for index, name in enumerate(names)}
    axes = panel.subplots(2 * len(maps), sharex=True, height_ratios=[7, 1] * len(maps))
    for (title, matrix, labels), band, strip in zip(maps, axes[::2], axes[1::2], strict=True):
        ends = (0.5, len(labels) + 0.5)
        extent = (*ends, reach + 0.5, -reach - 0.5)
        options = {"aspect": "auto", "interpolation": "nearest"}
        band.imshow(_band(matrix, reach), cmap="Blues", vmin=0, extent=extent, **options)
        band.set_title(title.replace("\n", ", over the "), fontsize=FONT_SIZE + 1, parse_math=False)
        band.set_ylabel("sentences before (-) or after", fontsize=FONT_SIZE)
        band.tick_params(labelsize=FONT_SIZE)
        strip.imshow([[colours[label] for label in labels]], extent=(*ends, 0, 1), **options)
        strip.set_yticks([])
        strip.tick_params(labelsize=FONT_SIZE)
    axes[-1].set_xlabel("sentence", fontsize=FONT_SIZE)
    shown = names[:_MOST_IN_LEGEND]
    legend = panel.legend(
        [Patch(color=colours[name]) for name in shown],
        [visible(name, LONGEST_LABEL) for name in shown],
        loc="outside lower center",
        ncols=7,
        fontsize=FONT_SIZE,
        frameon=False,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    first: Axes = axes[0]
    return first


def _band(matrix: np.ndarray, reach: int) -> np.ndarray:
    """Column i is row i of the matrix, from i - reach to i + reach."""
    places = np.arange(len(matrix))
    padded = np.pad(matrix, ((0, 0), (reach, reach)))
    return padded[places, places + np.arange(2 * reach + 1)[:, None]]
