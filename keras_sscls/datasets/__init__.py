"""Data by name or by file, and its train, dev and test splits."""

import re
from pathlib import Path

from keras_sscls import console, formats
from keras_sscls.datasets.catalogue import CATALOGUE, Dataset
from keras_sscls.datasets.splits import Splits
from keras_sscls.documents import Corpus, Document
from keras_sscls.errors import SsclsError, suggestion

__all__ = ["CATALOGUE", "Dataset", "Splits", "find", "read", "read_test"]


def find(data: object) -> Dataset | None:
    """The built-in dataset that `data` names. A file of the same name is `./NAME`."""
    return CATALOGUE.get(data) if isinstance(data, str) else None


def read(data: formats.Data, options: formats.ReadOptions, split: str | None = None) -> Corpus:
    """Read a file, Python objects, or a built-in dataset (one `split` of it, or all)."""
    if dataset := find(data):
        splits = dataset.load()
        records = getattr(splits, split) if split else splits.train + splits.dev + splits.test
        return Corpus(str(data), "built-in", records)
    if isinstance(data, str) and re.fullmatch(r"\w[\w-]*", data) and not Path(data).exists():
        raise SsclsError(
            f"{data} is neither a file nor a built-in dataset.{suggestion(data, CATALOGUE)}\n"
            f"The datasets are {', '.join(CATALOGUE)}."
        )
    return formats.read(data, options)


def read_test(data: formats.Data, options: formats.ReadOptions) -> list[Document]:
    """The labelled documents to score on: of a built-in dataset, its test split."""
    corpus = read(data, options, "test")
    documents = corpus.labelled()
    console.warn(*corpus.notes)
    return documents
