"""A matplotlib figure that needs no pyplot."""

import base64
import io
import logging
import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError

SUFFIXES = (".png", ".svg", ".pdf")
_DPI, _MAX_PIXELS = 150, 80e6
# Unhinted text is as wide as it was measured. With a salt and no date, a repeat is the same.
_SETTINGS: Any = {"text.hinting": "none", "svg.hashsalt": "sscls", "svg.image_inline": True}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}

# They log every fallback font that has no bold form, and each table that a PDF drops.
for _name in ("matplotlib.font_manager", "fontTools"):
    logging.getLogger(_name).setLevel(logging.ERROR)


class Picture(Figure):
    """A figure that shows in a notebook, and can stand in a page. `description` is its alt text."""

    description = ""

    @property
    def url(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(_render(self, 'svg')).decode()}"

    def _repr_png_(self) -> bytes:
        return _render(self, "png")


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise SsclsError(f"cannot draw {path}. End its name with {', '.join(suffixes)}.")


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write `figure` as the PNG, SVG or PDF that `path` ends with."""
    path = Path(path)
    check_suffix(path, SUFFIXES)
    with files.replacing(path) as scratch:
        scratch.write_bytes(_render(figure, path.suffix[1:].lower()))


def _render(figure: Figure, kind: str) -> bytes:
    dpi = min(_DPI, math.sqrt(_MAX_PIXELS / figure.get_size_inches().prod()))
    # Publishers ask for TrueType (42), under which matplotlib mislabels an OpenType fallback font.
    falls_back = any(len(text.get_fontfamily()) > 1 for text in figure.findobj(Text))
    settings = _SETTINGS | {"pdf.fonttype": 3 if falls_back else 42}
    with matplotlib.rc_context(settings), warnings.catch_warnings(), io.BytesIO() as file:
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `Sheet` has warned of them, once
        figure.savefig(file, format=kind, dpi=dpi, metadata=_NO_DATE.get(kind))
        return file.getvalue()


def as_percent(share: float, _position: float) -> str:
    """A tick's label."""
    return f"{round(100 * share, 4):g}%"


def chart(description: str, panels: int) -> tuple[Picture, list[Axes]]:
    """A row of plain, gridded axes."""
    figure = Picture((4.8 * panels, 3.6), layout="constrained")
    figure.description = description
    [row] = figure.subplots(1, panels, squeeze=False)
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e3e3e3")
        axes.set_axisbelow(True)
    return figure, list(row)
