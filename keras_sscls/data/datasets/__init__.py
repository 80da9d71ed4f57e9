"""The built-in datasets, and any data as train, dev and test splits."""

from keras_sscls.data.datasets.catalogue import CATALOGUE
from keras_sscls.data.datasets.sources import (
    find,
    labelled,
    labelled_and_others,
    name_of,
    read,
    read_test,
    scan,
    stream,
)

__all__ = [
    "CATALOGUE",
    "find",
    "labelled",
    "labelled_and_others",
    "name_of",
    "read",
    "read_test",
    "scan",
    "stream",
]
