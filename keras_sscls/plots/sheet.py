"""A figure that is laid out by its text, in points, from the top down."""

import re
import unicodedata
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from keras_sscls.core import console
from keras_sscls.core.printable import printable
from keras_sscls.plots import colours, wording
from keras_sscls.plots.picture import Picture

MARGIN = 12
SIZE, SMALL = 10, 8  # of fonts
HINTED = 1.05  # a screen, or a plain `savefig`, may draw text this much wider than it measures
_COLORBAR_HEIGHT = 7
_PARAGRAPH_WIDTH = 560
_DEFAULT_FONT = "DejaVu Sans"  # it comes with matplotlib


class Sheet:
    """Every text goes through `write`, which shows it as typed. The figure grows to hold it all.

    Args:
        doubted: Whether to start with the caution about the model's attention.

    Attributes:
        y: The height at which the next part may start.
    """

    def __init__(self, doubted: bool = False) -> None:
        self._figure = Picture()
        self._page = self._figure.add_axes((0, 0, 1, 1))
        self._page.set_axis_off()
        self._bounds: dict[Axes, Bbox] = {}
        self._right = 0.0
        self._missing: dict[str, None] = {}
        self.y = float(MARGIN)
        if doubted:
            self.paragraph(wording.CAUTION, colours.ALERT)

    def width(self, text: str, size: float = SIZE, bold: bool = False) -> float:
        text = printable(text)
        font = _font(text, size, bold)
        with warnings.catch_warnings(action="ignore"):  # `finish` warns of missing glyphs
            return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]

    def write(
        self, x: float, y: float, text: str, size: float = SIZE, bold: bool = False, **style: Any
    ) -> float:
        """Write one line whose middle is at height `y`. Text that starts at `x` returns its end."""
        text = printable(text)
        # A character with no shape, such as a joiner, needs no glyph.
        self._missing |= {c: None for c in text if c.isprintable() and not family_with(c)}
        if "rotation" not in style:
            y += 0.35 * size
        font = _font(text, size, bold)
        self._page.text(x, y, text, fontproperties=font, parse_math=False, usetex=False, **style)
        end = x if "ha" in style else x + HINTED * self.width(text, size, bold)
        self._right = max(self._right, end)
        return end

    def note(self, x: float, y: float, text: str) -> float:
        return self.write(x, y, text, SMALL, color=colours.GREY)

    def wrap(self, text: str, width: float, size: float = SIZE) -> list[str]:
        """Lines that fit `width`. They break at spaces, or anywhere in a run too long for one."""
        lines, used = [""], 0.0
        for word in re.findall(r" *[^ ]+", printable(text)):
            for part in [word] if self.width(word, size) <= width else word:
                needed = self.width(part, size)
                if used + needed > width and lines[-1]:
                    lines.append("")
                    used = 0.0
                lines[-1] += part if lines[-1] else part.lstrip()
                used += needed
        return lines

    def paragraph(self, text: str, colour: str = colours.GREY) -> None:
        for line in self.wrap(text, _PARAGRAPH_WIDTH, SMALL + 1):
            self.write(MARGIN, self.y + 6, line, SMALL + 1, color=colour)
            self.y += 13
        self.y += 6

    def box(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        style.setdefault("lw", 0)
        self._page.add_artist(Rectangle((x, y), width, height, **style))
        self._right = max(self._right, x + width)

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        axes = self._figure.add_axes((0, 0, 1, 1))
        self._bounds[axes] = Bbox.from_bounds(x, y, width, height)
        axes.tick_params(labelsize=SMALL - 1, length=2, pad=2)
        axes.spines[:].set(linewidth=0.5, color=colours.GREY)
        self._right = max(self._right, x + width)
        return axes

    def colorbar(self, x: float, y: float, width: float, vmax: float, signed: bool = False) -> None:
        """From 0, or if `signed` from `-vmax`, to `vmax`. Its middle is at height `y`."""
        low, high = wording.scale_ends(vmax, signed)
        left = self.note(x, y, low) + 3
        bar = self.axes(left, y - _COLORBAR_HEIGHT / 2, width, _COLORBAR_HEIGHT)
        shades = ScalarMappable(Normalize(), colours.SIGNED if signed else colours.COLORMAP)
        self._figure.colorbar(shades, bar, orientation="horizontal", ticks=[])
        bar.spines[:].set_linewidth(0.5)
        self.note(left + width + 3, y, high)

    def finish(self) -> Picture:
        width, height = self._right + MARGIN, self.y + MARGIN
        self._figure.set_size_inches(width / 72, height / 72)
        self._page.set(xlim=(0, width), ylim=(height, 0))
        for axes, box in self._bounds.items():
            corner = box.x0 / width, 1 - box.y1 / height
            axes.set_position((*corner, box.width / width, box.height / height))
        if self._missing:
            console.warn(
                f"no installed font has {' '.join(list(self._missing)[:5])} "
                f"({len(self._missing):,} character(s)), so the picture shows boxes; write HTML "
                "instead (--out FILE.html, or save_page), or install a font such as Noto Sans"
            )
        return self._figure


def is_rtl(text: str) -> bool:
    """Whether its first letter is of a right-to-left script, such as Arabic or Hebrew."""
    strong = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return next(strong, "L") != "L"


def _font(text: str, size: float, bold: bool) -> FontProperties:
    """The default family, then a fallback for each character which that lacks."""
    families = list(dict.fromkeys([_DEFAULT_FONT, *filter(None, map(family_with, text))]))
    return FontProperties(family=families, weight="bold" if bold else "normal", size=size)


@cache
def family_with(character: str) -> str | None:
    """The first font family that has a glyph for it."""
    code = ord(character)
    if _open(_DEFAULT_FONT).get_char_index(code):
        return _DEFAULT_FONT
    return next((name for name in installed_families() if _open(name).get_char_index(code)), None)


@cache
def _open(family: str) -> FT2Font:
    return font_manager.get_font(font_manager.findfont(FontProperties(family=[family])))


@cache
def installed_families() -> list[str]:
    """Sans-serif first. matplotlib's own list lacks any installed since its first use."""
    manager, paths = font_manager.fontManager, set(font_manager.findSystemFonts())
    for path in sorted(paths - {font.fname for font in manager.ttflist}):
        with suppress(OSError, RuntimeError):  # damaged, or bitmaps such as colour emoji
            manager.addfont(path)
    # Apple's font of last resort has a box for every character.
    names = {font.name for font in manager.ttflist if font.fname in paths} - {".LastResort"}
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))
