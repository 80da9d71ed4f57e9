"""Readers of users' files. `formats.py` has the table of formats."""

from keras_sscls.data.readers.formats import READERS
from keras_sscls.data.readers.loading import Data, are_files, read, read_options, scan, stream
from keras_sscls.data.readers.options import ReadOptions

__all__ = ["READERS", "Data", "ReadOptions", "are_files", "read", "read_options", "scan", "stream"]
