"""Writing a figure or a page to a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Explanation
from keras_sscls.plots import pages, picture
from keras_sscls.plots.views.document import views_of
from keras_sscls.plots.views.heatmap import heatmaps_of

PICTURES = (".png", ".svg", ".pdf")


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise SsclsError(f"cannot draw {path}. End its name with {', '.join(suffixes)}.")


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write `figure` as the PNG, SVG or PDF that `path` ends with."""
    path = Path(path)
    check_suffix(path, PICTURES)
    with files.replacing(path) as scratch, scratch.open("wb") as file:
        picture.write(figure, file, path.suffix[1:].lower())


def save_page(explanations: Any, path: str | Path, labels: Sequence[Any] | None = None) -> None:
    """Write what `explain` gave, for any model, as one HTML file. `labels` are the true ones."""
    path = Path(path)
    files.check_page_name(path)
    files.check_writable(path)
    given: list[Any] = (
        [explanations] if isinstance(explanations, Explanation) else list(explanations)
    )
    of_texts = any(isinstance(each, Explanation) for each in given)
    views = heatmaps_of(given, labels) if of_texts else views_of(given, labels)
    if not views:
        raise SsclsError("there is no text to plot. Give a sentence.")
    files.write_text(path, pages.page("Attention", "heatmap" if of_texts else "document", views))
