"""An experiment's tables, as Markdown."""

import re
import statistics
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest

from keras_sscls.core.printable import printable
from keras_sscls.experiments.experiment import HEADINGS, scale_of
from keras_sscls.experiments.grid import Grid, Row
from keras_sscls.tasks.scores import mean_interval

NOT_RUN = "not run"
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")

Cells = list[str]


def scores(grid: Grid) -> str:
    """Our mean and spread of each score, with the paper's figure and any target beside it."""
    columns = [
        ["corpus", *(row.corpus for row in grid.rows)],
        ["model", *(row.variant for row in grid.rows)],
        ["seeds", *map(_seeds, grid.rows)],
    ]
    for name in grid.experiment.scores:
        ours = (_summary(r.values(name).values(), scale_of(name)) for r in grid.rows)
        columns.append([HEADINGS[name], *ours])
        for source in ("paper", "target"):
            stated = [_stated(getattr(row, source).get(name)) for row in grid.rows]
            columns += [[source, *stated]] if any(stated) else []
    return _table(list(zip(*columns, strict=True)))


def paired(grid: Grid) -> str:
    """The first variant's difference from each other one, seed by seed."""
    name, (first, *others) = grid.experiment.scores[0], grid.experiment.variants
    scale = scale_of(name)
    lines = [[f"{first} minus", "corpus", "pairs", "mean", "95% interval", "by seed"]]
    for other in others:
        for corpus, rows in grid.by_corpus.items():
            values = {row.variant: row.values(name) for row in rows}
            if {first, other} <= values.keys():
                ours, theirs = values[first], values[other]
                differences = [scale * (ours[s] - theirs[s]) for s in ours if s in theirs]
                lines.append(
                    [other, corpus, *_difference(differences), ", ".join(map(_signed, differences))]
                )
    return (
        f"{_table(lines)}\n\nThe difference is in {HEADINGS[name]}. "
        "Its interval is Student's, over the pairs of like seeds.\n"
        "It does not allow for the sampling of the texts that are scored."
    )


def words(grid: Grid) -> str:
    lines = [["corpus", "model", "attention of", "ours", "paper"]]
    for row in grid.rows:
        found = row.first.attention.get("words") if row.first else None
        for part in dict.fromkeys([*(found or ()), *row.paper]) or [""]:
            ours = NOT_RUN if found is None else " ".join(found.get(part, ()))
            lines.append([row.corpus, row.variant, part, ours, _stated(row.paper.get(part))])
    return _table(lines)


def spans(grid: Grid) -> str:
    """`paper` gives a label's span score under its name, and its mean length as `NAME length`."""
    header = ["corpus", "model", "seeds", "label", "true length", "paper"]
    lines = [[*header, "span precision", "paper", "span F1"]]
    for row in grid.rows:
        runs = [record.test.get("per_label", {}) for record in row.finished.values()]
        stated = [key for key in row.paper if not key.endswith(" length")]
        true = {k: v for k, v in (runs[0] if runs else {}).items() if v.get("span_support")}
        for label in dict.fromkeys([*stated, *true]) or [""]:
            own = [run[label] for run in runs if label in true]
            length = [each["support"] / each["span_support"] for each in own[:1]]
            cells = [row.corpus, row.variant, _seeds(row), label, _summary(length, 1)]
            cells.append(_stated(row.paper.get(f"{label} length")))
            precision, f1 = ([each[key] for each in own] for key in ("span_precision", "span_f1"))
            cells += [_summary(precision), _stated(row.paper.get(label))]
            lines.append([*cells, _summary(f1)])
    return _table(lines)


def example_labels(grid: Grid) -> str:
    """`paper` gives the labels of the first sentences, with commas between, as `labels`."""
    tables = []
    for corpus, rows in grid.by_corpus.items():
        truth: Cells = next((row.example["truth"] for row in rows if row.example), [])
        numbers = range(1, len(truth) + 1)
        columns = [[f"sentence of {corpus}'s {rows[0].plan.example}", *map(str, numbers)]]
        columns.append(["true label", *truth])
        for row in rows:
            columns.append([row.variant, *(row.example["predicted"] if row.example else [NOT_RUN])])
            if stated := row.paper.get("labels"):
                columns.append(["paper", *str(stated).split(", ")])
        tables.append(_table(list(zip_longest(*columns, fillvalue=""))))
    return "\n\n".join(tables)


def as_text(text: object) -> str:
    """So that Markdown shows it as typed."""
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _seeds(row: Row) -> str:
    done, asked = len(row.finished), len(row.trials)
    return str(done) if done == asked else f"{done} of {asked}" if done else NOT_RUN


def _summary(values: Collection[float], scale: float = 100) -> str:
    """The mean and, of several, the sample's standard deviation."""
    if not values:
        return ""
    spread = f" ± {scale * statistics.stdev(values):.1f}" if len(values) > 1 else ""
    return f"{scale * statistics.fmean(values):.1f}{spread}"


def _stated(figure: float | str | None) -> str:
    return f"{figure:.1f}" if isinstance(figure, float) else figure or ""


def _difference(differences: Sequence[float]) -> Cells:
    if len(differences) < 2:
        return ["1", _signed(differences[0]), ""] if differences else [NOT_RUN, "", ""]
    mean, low, high = map(_signed, (statistics.fmean(differences), *mean_interval(differences)))
    return [str(len(differences)), mean, f"{low} to {high}"]


def _signed(value: float) -> str:
    return f"{value:+z.1f}"


def _table(lines: Sequence[Iterable[object]]) -> str:
    header, *rows = ([as_text(cell) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *rows))
