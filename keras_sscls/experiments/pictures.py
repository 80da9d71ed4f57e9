"""An experiment's pictures. Each is `None` until a run that it shows has finished."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from keras_sscls.experiments import figures
from keras_sscls.experiments.grid import Grid
from keras_sscls.plots import comparison, heatmap, history
from keras_sscls.plots.document_view import DocumentView, Line


def stability(grid: Grid) -> Figure | None:
    curves: dict[str, dict[float, float]] = {}
    for row in grid.rows:
        if row.first and (values := row.first.history.get("stability")):
            name = row.corpus + (f", {row.variant}" if len(grid.experiment.variants) > 1 else "")
            curves[name] = dict(zip(row.first.history["epoch"], values, strict=True))
    return history.stabilities_figure(curves) if curves else None


def sweep(grid: Grid) -> Figure | None:
    name, setting = grid.experiment.scores[0], grid.swept
    assert setting
    panels: dict[str, dict[float, list[float]]] = {}
    for row in grid.rows:
        if values := [figures.scale_of(name) * value for value in row.values(name).values()]:
            panels.setdefault(row.corpus, {})[getattr(row.trials[0].config, setting)] = values
    return comparison.sweep_figure(panels, setting, figures.HEADINGS[name]) if panels else None


def example_attention(grid: Grid) -> Figure | None:
    views = {
        f"{row.variant}, on {row.corpus} (id {row.plan.example})": view
        for row in grid.rows
        if row.example and (view := _view(row.example))
    }
    return comparison.models_figure(views) if views else None


def _view(example: Mapping[str, Any]) -> heatmap.Heatmap | DocumentView | None:
    if stored := example.get("heatmap"):
        return heatmap.Heatmap(**stored | {"rows": [heatmap.Row(*row) for row in stored["rows"]]})
    if "attention" not in example:
        return None
    parts = (example[key] for key in ("predicted", "attention", "window", "truth"))
    lines = [
        Line(place, "", label, 1.0, dict(enumerate(attention)), dict(enumerate(window)), truth)
        for place, (label, attention, window, truth) in enumerate(zip(*parts, strict=True))
    ]
    return DocumentView("", lines, example["labels"])
