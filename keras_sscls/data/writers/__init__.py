"""Writers of table files."""

from keras_sscls.data.writers.formats import SUFFIXES, write
from keras_sscls.data.writers.table import Table

__all__ = ["SUFFIXES", "Table", "write"]
