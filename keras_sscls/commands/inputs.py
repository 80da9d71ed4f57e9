"""The texts that `predict` and `plot` are given."""

from collections.abc import Sequence
from dataclasses import replace

from keras_sscls import console, datasets, formats
from keras_sscls.documents import Document


def read_documents(
    sources: Sequence[str], texts: Sequence[str], options: formats.ReadOptions
) -> list[Document]:
    """The records of each file (of a dataset, its test split), then each `--text`."""
    options = replace(options, read_labels=False)
    corpora = [datasets.read(source, options, "test") for source in sources]
    corpora.append(formats.read(texts, formats.ReadOptions()))
    console.warn(*(message for corpus in corpora for message in corpus.notes))
    return [record for corpus in corpora for record in corpus.records]
