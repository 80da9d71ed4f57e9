"""An experiment's results: as Markdown, with its pictures, and as JSON."""

import textwrap
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from keras_sscls.core import files
from keras_sscls.experiments import pictures, tables
from keras_sscls.experiments.grid import Grid
from keras_sscls.plots import save_figure
from keras_sscls.runs.run import write_json

_TABLES = {
    "scores": tables.scores,
    "paired": tables.paired,
    "words": tables.words,
    "spans": tables.spans,
    "example_labels": tables.example_labels,
}
_PICTURES = {
    "stability": pictures.stability,
    "sweep": pictures.sweep,
    "example_attention": pictures.example_attention,
}
_LINE = 110  # characters


def write(grid: Grid, out: Path) -> str:
    """Write `NAME.md`, `NAME.json` and the pictures. Returns the Markdown, linked from here."""
    name, drawn = grid.experiment.name, {}
    for part in grid.experiment.show:
        if part in _PICTURES and (figure := _PICTURES[part](grid)):
            drawn[part] = f"{name}-{part.replace('_', '-')}.png"
            save_figure(figure, out / drawn[part])
    write_json(out / f"{name}.json", _as_json(grid))
    made = {part: _TABLES[part](grid) for part in grid.experiment.show if part in _TABLES}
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
