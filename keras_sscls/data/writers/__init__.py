"""Writers of table files. A format is one module with a `write` function, named in `formats.py`."""

from keras_sscls.data.writers.formats import SUFFIXES, write
from keras_sscls.data.writers.table import Table

__all__ = ["SUFFIXES", "Table", "write"]
