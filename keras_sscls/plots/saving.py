"""Writing a figure to a file."""

import warnings
from pathlib import Path

from matplotlib.figure import Figure

from keras_sscls import console, files
from keras_sscls.errors import SsclsError

_SUFFIXES = (".png", ".svg", ".pdf")


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise SsclsError(f"cannot draw {path}. End its name with {', '.join(_SUFFIXES)}.")


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write `figure` in the format that `path` ends with."""
    path = Path(path)
    check_picture_name(path)
    with files.replacing(path) as scratch, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(scratch, dpi=150, bbox_inches="tight")  # or a long tick label is cut
    if any("missing from font" in str(warning.message) for warning in caught):
        console.warn(
            f"the font lacks some characters of {path}, which show as boxes; "
            "`sscls predict --attention` gives the weights as text"
        )
