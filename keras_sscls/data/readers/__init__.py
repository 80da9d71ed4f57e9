"""Readers of users' files. A format is one module with a `read` function, named in `formats.py`."""

from keras_sscls.data.readers.formats import (
    READERS,
    Data,
    are_files,
    read,
    read_options,
    scan,
    stream,
)
from keras_sscls.data.readers.options import ReadOptions

__all__ = ["READERS", "Data", "ReadOptions", "are_files", "read", "read_options", "scan", "stream"]
