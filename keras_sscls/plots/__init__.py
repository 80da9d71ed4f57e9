"""Figures and HTML pages, from plain records. They need no display."""

import lazy_loader

# The names of `__init__.pyi` load on first use, because matplotlib is slow to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
