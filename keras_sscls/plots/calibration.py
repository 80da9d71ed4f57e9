"""The reliability diagram, and accuracy against coverage: what abstaining gains."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes

from keras_sscls.plots import colours, wording
from keras_sscls.plots.picture import Picture, as_percent, chart
from keras_sscls.tasks.scores import are_of_sets, check_scores

Rows = Sequence[Mapping[str, float]]

_MIN_DISTANCE = 0.09  # between two captions, as a share of the axes


def calibration_figure(scores: Mapping[str, Any]) -> Picture:
    """Draw the `calibration` and `coverage` of what `evaluate` gives, or of `metrics["test"]`."""
    check_scores(scores)
    figure, (bins, kept) = chart("Accuracy against confidence, and against coverage", 2)
    _draw_bins(bins, scores["calibration"])
    bins.set_title(f"calibration error {scores['ece']:.3f} (0 on the dashed line)", fontsize=10)
    _draw_coverage(kept, scores["coverage"], *next(iter(wording.coverage_columns(scores).items())))
    if are_of_sets(scores):
        bins.set(
            xlabel="a label's probability, in bins with their counts", ylabel="share that apply"
        )
    for axis in (bins.xaxis, bins.yaxis, kept.xaxis, kept.yaxis):
        axis.set_major_formatter(as_percent)
    return figure


def _draw_bins(axes: Axes, rows: Rows) -> None:
    most = max((row["sentences"] for row in rows), default=1)
    areas = [14 + 160 * row["sentences"] / most for row in rows]
    x, y = ([row[key] for row in rows] for key in ("confidence", "accuracy"))
    axes.plot([0, 1], [0, 1], color=colours.GREY, ls="--", lw=1)
    axes.scatter(x, y, areas, colours.LINES[1], clip_on=False)
    for row, area, *point in zip(rows, areas, x, y, strict=True):
        _caption(axes, f"{row['sentences']:,}", point, 0, math.sqrt(area) / 2 + 3, "center")
    axes.set(
        xlabel="confidence, in ten bins with their sentences",
        ylabel="accuracy",
        xlim=(0, 1.05),
        ylim=(-0.03, 1.12),
    )


def _draw_coverage(axes: Axes, rows: Rows, score: str, name: str) -> None:
    x, y = ([row[key] for row in rows] for key in ("coverage", score))
    axes.plot(x, y, color=colours.LINES[1], marker="o", markersize=4)
    axes.margins(0.12)
    axes.set(xlabel="coverage: the share that gets a label", ylabel=name)
    axes.set_title("with each --min-confidence", fontsize=10)
    axes.set_xticks([tick for tick in axes.get_xticks() if 0 <= tick <= 1 + 1e-9])
    axes.set_yticks([tick for tick in axes.get_yticks() if 0 <= tick <= 1 + 1e-9])
    last: Any = (math.inf, math.inf)
    for row, *point in zip(rows, x, y, strict=True):
        where = axes.transLimits.transform(point)
        if math.dist(where, last) > _MIN_DISTANCE:
            _caption(axes, f"{row['min_confidence']:g}", point, 2, 6, "left")
            last = where


def _caption(axes: Axes, text: str, point: Any, right: float, up: float, align: str) -> None:
    axes.annotate(text, point, (right, up), textcoords="offset points", ha=align, fontsize=8)
