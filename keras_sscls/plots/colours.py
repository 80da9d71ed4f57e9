"""Colours that survive colour blindness and a grey print. None carries a meaning alone."""

from collections.abc import Iterable, Sequence

import matplotlib
from matplotlib.colors import to_hex, to_rgb

COLORMAP = matplotlib.colormaps["Blues"]  # one hue, ever darker
LINES = ("#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7")  # Okabe and Ito's
GREY, ALERT = "#555555", "#a33a00"
# Paul Tol's light set, which is made as a background for black text.
_LABELS = (
    *("#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb"),
    *("#99ddff", "#aaaa00", "#dddddd", "#bbcc33"),
)


def shade(share: float) -> str:
    return to_hex(COLORMAP(float(share)))


def text_colour(share: float) -> str:
    """The colour of text on that shade."""
    return "#ffffff" if share > 0.66 else "#000000"


def tint(colour: str) -> str:
    """A pale form of it, as the background of a whole sentence."""
    red, green, blue = (0.7 + 0.3 * part for part in to_rgb(colour))
    return to_hex((red, green, blue))


def of_labels(known: Sequence[str], shown: Iterable[str]) -> dict[str, str]:
    """A label keeps its colour in every document, unless the model has more labels than colours."""
    order = dict.fromkeys([*(known if len(known) <= len(_LABELS) else ()), *shown])
    return {label: _LABELS[index % len(_LABELS)] for index, label in enumerate(order)}
