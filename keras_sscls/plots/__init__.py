"""Figures and HTML pages. They need no display.

A plot is a module with a `*_figure` function, and a macro in `templates/parts.html` for its HTML.
It draws on the axes of `picture.chart` or, if text sets its layout, on a `sheet.Sheet`.
"""

import lazy_loader

from keras_sscls.core import install

# The names of `__init__.pyi` load on first use, because matplotlib is slow to import.
__getattr__, __dir__, __all__ = install.PLOTS.guard(
    "sscls.plots", lazy_loader.attach_stub(__name__, __file__)
)
