"""The README's chart of accuracy against speed, from `bench.py`'s records."""

from collections.abc import Sequence
from pathlib import Path

from bench_tables import SYSTEMS, Record, student_figures
from matplotlib.figure import Figure

_OURS, _THEIRS = "#1f5fa8", "#6b6b6b"


def draw(records: Sequence[Record], path: Path) -> None:
    figures = student_figures(records)
    figure = Figure((7, 3.9), 150, layout="constrained")
    axes = figure.subplots()
    for name, (scores, rate) in figures.items():
        accuracy, is_ours = 100 * sum(scores.values()) / len(scores), "sscls" in SYSTEMS[name]
        colour, is_left = _OURS if is_ours else _THEIRS, name in ("default", "student")
        axes.plot(rate, accuracy, "o" if is_ours else "s", color=colour, markersize=8)
        axes.annotate(
            f"{SYSTEMS[name]}\n{accuracy:.1f}%, {float(f'{rate:.2g}'):,.0f}/s",
            (rate, accuracy),
            (0, 9) if is_left else (0, -9),
            textcoords="offset points",
            ha="center",
            va="bottom" if is_left else "top",
            color=colour,
            fontsize=9,
        )
    axes.set(xscale="log", xlabel="sentences a second, from a file to a file")
    axes.set_ylabel(f"mean test accuracy (%)\non {', '.join(scores)}")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.12, 0.22)
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Software": None})
