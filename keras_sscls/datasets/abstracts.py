"""Corpora of abstracts that come as a train, a dev and a test file in a format that we read."""

from dataclasses import replace
from pathlib import Path

from keras_sscls import formats
from keras_sscls.datasets.splits import Splits
from keras_sscls.documents import Document


def parse_label_tab(*files: Path) -> Splits:
    options = formats.ReadOptions("label-tab", "utf-8")
    return Splits(*(formats.read(file, options).records for file in files))


def parse_json_lines(*files: Path) -> Splits:
    """The ids are ours, such as `train-1`, for files that have none of use."""
    return Splits(*(_numbered(file) for file in files))


def _numbered(file: Path) -> list[Document]:
    records = formats.read(file, formats.ReadOptions("jsonl")).records
    return [replace(record, id=f"{file.stem}-{n}") for n, record in enumerate(records, start=1)]
