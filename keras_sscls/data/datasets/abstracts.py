"""Corpora of abstracts that come as a train, a dev and a test file in a format that we read."""

from dataclasses import replace
from pathlib import Path

from keras_sscls.core.documents import Document
from keras_sscls.data import readers
from keras_sscls.data.datasets.splits import Splits


def parse_label_tab(*files: Path) -> Splits:
    options = readers.ReadOptions("label-tab", "utf-8")
    return Splits(*(readers.read(file, options).records for file in files))


def parse_json_lines(*files: Path) -> Splits:
    """The ids are ours, such as `train-1`, for files that have none of use."""
    return Splits(*(_numbered(file) for file in files))


def _numbered(file: Path) -> list[Document]:
    records = readers.read(file, readers.ReadOptions("jsonl")).records
    return [replace(record, id=f"{file.stem}-{n}") for n, record in enumerate(records, start=1)]
