"""Which installed fonts a text needs."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_USUAL = "DejaVu Sans"  # it comes with matplotlib


def families_for(text: str) -> list[str]:
    """The usual font, then any that has a character which that lacks."""
    return list(dict.fromkeys([_USUAL, *filter(None, map(_family_with, text))]))


def missing_from(text: str) -> list[str]:
    """The characters that no font has. Those with no shape, such as joiners, need none."""
    return [each for each in text if each.isprintable() and not _family_with(each)]


@cache
def _family_with(character: str) -> str | None:
    if _open(_USUAL).get_char_index(ord(character)):
        return _USUAL
    return next((name for name in _installed() if _open(name).get_char_index(ord(character))), None)


@cache
def _open(family: str) -> FT2Font:
    return font_manager.get_font(
        font_manager.findfont(font_manager.FontProperties(family=[family]))
    )


@cache
def _installed() -> list[str]:
    """Families, sans-serif first. matplotlib's own list lacks any installed since its first use."""
    manager, paths = font_manager.fontManager, set(font_manager.findSystemFonts())
    for path in sorted(paths - {font.fname for font in manager.ttflist}):
        with suppress(OSError, RuntimeError):  # damaged, or bitmaps such as colour emoji
            manager.addfont(path)
    # Apple's font of last resort has a box for every character.
    names = {font.name for font in manager.ttflist if font.fname in paths} - {".LastResort"}
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))
