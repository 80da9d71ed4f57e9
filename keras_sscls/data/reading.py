"""`sscls.read`."""

from pathlib import Path
from typing import Any

from keras_sscls.core import console
from keras_sscls.core.documents import Document
from keras_sscls.data import datasets, readers
from keras_sscls.data.datasets import repeats


def read(*files: str | Path, **read_options: Any) -> list[Document]:
    """Read files as the commands do: the records with text, in order.

    An article of a literature export has its sentences and `article`, with any `duplicate_of`.

    Args:
        *files: Files of any format, or the names of built-in datasets.
        **read_options: The flags of a command that reads a file, such as `text_column`.
    """
    options, seen = readers.read_options(**read_options), repeats.Index()
    corpora = [datasets.read(file, options) for file in files]
    console.warn(*(note for corpus in corpora for note in corpus.notes))
    return [seen.mark(document) for corpus in corpora for document in corpus.documents]
