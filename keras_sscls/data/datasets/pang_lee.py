"""Pang and Lee's corpora (MR, SUBJ): a file a label, a sentence a line, in Windows-1252."""

from collections.abc import Sequence
from pathlib import Path

from keras_sscls.core.documents import Document
from keras_sscls.data.datasets.splits import Splits, by_tenths


def parse(labels: Sequence[str], *files: Path) -> Splits:
    return by_tenths(*(_sentences(file, label) for file, label in zip(files, labels, strict=True)))


def _sentences(path: Path, label: str) -> list[Document]:
    return [
        Document(f"{label}-{number}", [line.decode("cp1252").strip()], [label])
        for number, line in enumerate(path.read_bytes().splitlines(), start=1)
    ]
