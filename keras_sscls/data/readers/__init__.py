"""Readers of users' files. `loading.py` is the way in."""

import lazy_loader

# The names of `__init__.pyi` load on first use, since `literature/` imports modules from here.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
