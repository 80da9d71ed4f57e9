"""An experiment's results: as Markdown, with its pictures, and as JSON."""

import textwrap
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from matplotlib.figure import Figure

from keras_sscls.core import files
from keras_sscls.experiments import tables
from keras_sscls.experiments.experiment import HEADINGS, scale_of
from keras_sscls.experiments.grid import Grid
from keras_sscls.plots import comparison, heatmap, history, save_figure, wording
from keras_sscls.plots.document_view import DocumentView, Line
from keras_sscls.runs.run import write_json

_LINE = 110  # characters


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
        if values := [scale_of(name) * value for value in row.values(name).values()]:
            panels.setdefault(row.corpus, {})[getattr(row.trials[0].config, setting)] = values
    return comparison.sweep_figure(panels, setting, HEADINGS[name]) if panels else None


def example_attention(grid: Grid) -> Figure | None:
    views = {
        f"{row.variant}, on {row.corpus} (id {row.plan.example})": view
        for row in grid.rows
        if row.example and (view := _view(row.example))
    }
    return comparison.models_figure(views) if views else None


def _view(example: Mapping[str, Any]) -> heatmap.Heatmap | DocumentView | None:
    if stored := example.get("heatmap"):
        return heatmap.Heatmap(**stored | {"rows": [_row(*row) for row in stored["rows"]]})
    if "attention" not in example:
        return None
    parts = (example[key] for key in ("predicted", "attention", "window", "truth"))
    lines = [
        Line(index, "", label, 1.0, dict(enumerate(attention)), dict(enumerate(window)), truth)
        for index, (label, attention, window, truth) in enumerate(zip(*parts, strict=True))
    ]
    return DocumentView("", lines, example["labels"])


def _row(name: str, weights: list[float], answer: Any, chosen: bool) -> heatmap.Row:
    """As in the paper's figure, each subnet has its own answer and its colours."""
    named = f"{name}: {wording.answer(*answer)}" if answer else name
    return heatmap.Row(named, weights, chosen=chosen)


_TABLES = (tables.scores, tables.paired, tables.words, tables.spans, tables.example_labels)
_PICTURES = (stability, sweep, example_attention)  # each is `None` until one of its runs is done


def write(grid: Grid, out: Path) -> str:
    """Write `NAME.md`, `NAME.json` and the pictures. Returns the Markdown, linked from here."""
    name, show, drawn = grid.experiment.name, grid.experiment.show, {}
    for draw in _PICTURES:  # `show` names tables and pictures by their functions
        if (part := draw.__name__) in show and (figure := draw(grid)):
            drawn[part] = f"{name}-{part.replace('_', '-')}.png"
            save_figure(figure, out / drawn[part])
    write_json(out / f"{name}.json", _as_json(grid))
    made = {table.__name__: table(grid) for table in _TABLES if table.__name__ in show}
    files.write_text(out / f"{name}.md", _as_markdown(grid, made, drawn))
    return _as_markdown(grid, made, {part: (out / file).as_posix() for part, file in drawn.items()})


def _as_markdown(grid: Grid, made: dict[Any, str], links: dict[Any, str]) -> str:
    experiment = grid.experiment
    changed = ", ".join(f"{key}={value}" for key, value in grid.given.items())
    parts = [f"### {experiment.title}", _paragraph(experiment.about)]
    for part in experiment.show:
        if part in made:
            parts.append(made[part])
        elif part in links:
            parts.append(f"![{tables.as_text(experiment.title)}]({quote(links[part])})")
        else:
            parts.append(f"The picture: {tables.NOT_RUN}.")
    parts += [
        _paragraph(experiment.differs, "**How ours differs.** "),
        _paragraph(tables.as_text(changed), "**But these runs have:** "),
        _paragraph(_machines(grid), "Run on: "),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _paragraph(text: str, lead: str = "") -> str:
    return text and textwrap.fill(
        lead + text, _LINE, break_long_words=False, break_on_hyphens=False
    )


def _machines(grid: Grid) -> str:
    def described(own: dict[str, Any]) -> str:
        cpu = f"{own['cores']} core(s) of {own['processor']}"
        return f"{cpu if own['device'] == 'CPU' else own['device']}, {own['precision']}"

    records = {row.trials[s].name: own for row in grid.rows for s, own in row.finished.items()}
    counts = Counter(described(record.hardware) for record in records.values())
    return "; ".join(f"{machine} ({count} run(s))" for machine, count in counts.items())


def _as_json(grid: Grid) -> dict[str, Any]:
    rows = [
        {
            "corpus": row.corpus,
            "variant": row.variant,
            "paper": row.paper,
            "target": row.target,
            "runs": [
                {"seed": seed, "record": row.records.path_of(row.trials[seed]).name}
                | record.model_dump()
                for seed, record in row.finished.items()
            ],
        }
        for row in grid.rows
    ]
    return {"experiment": grid.experiment.name, "changed": dict(grid.given), "rows": rows}
