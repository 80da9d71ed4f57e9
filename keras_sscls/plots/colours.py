"""Colours that survive colour blindness and a grey print. None carries a meaning alone."""

from collections.abc import Iterable, Sequence

import matplotlib
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb

COLORMAP = matplotlib.colormaps["Blues"]  # one hue, ever darker
_AGAINST, _UNUSED = matplotlib.colormaps["Oranges"], matplotlib.colormaps["Greys"]
SIGNED = LinearSegmentedColormap.from_list(
    "signed", [*_AGAINST(np.linspace(1, 0, 8))[:-1], "white", *COLORMAP(np.linspace(0, 1, 8))[1:]]
)
LINES = ("#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7")  # Okabe and Ito's
FAINT = 0.1  # of a scale: an effect against a label is underlined from here
GREY, ALERT = "#555555", "#a33a00"
# Paul Tol's light set, which is made as a background for black text.
_LABELS = (
    *("#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb"),
    *("#99ddff", "#aaaa00", "#dddddd", "#bbcc33"),
)


def shade(share: float, signed: bool = False, unused: bool = False) -> str:
    """From 0 to 1 or, if `signed`, from -1. What is `unused` stays a light grey."""
    if unused:
        return to_hex(_UNUSED(0.4 * min(float(share), 1)))
    return to_hex(SIGNED((1 + float(share)) / 2) if signed else COLORMAP(float(share)))


def text_colour(share: float, unused: bool = False) -> str:
    """The colour of text on that shade."""
    return "#444444" if unused else "#ffffff" if abs(share) > 0.66 else "#000000"


def tint(colour: str) -> str:
    """A pale form of it, as the background of a whole sentence."""
    red, green, blue = (0.7 + 0.3 * part for part in to_rgb(colour))
    return to_hex((red, green, blue))


def of_labels(known: Sequence[str], shown: Iterable[str]) -> dict[str, str]:
    """A label keeps its colour in every document, unless the model has more labels than colours."""
    order = dict.fromkeys([*(known if len(known) <= len(_LABELS) else ()), *shown])
    return {label: _LABELS[index % len(_LABELS)] for index, label in enumerate(order)}
