"""Dividing documents into train, dev and test."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from keras_sscls.core.documents import Document, as_set

HASH_BYTES = 6


@dataclass(frozen=True)
class Splits:
    train: list[Document]
    dev: list[Document]
    test: list[Document]


def text_key(document: Document) -> str:
    """What copies of a text share, whatever their case and spacing."""
    return " ".join(" ".join(document.sentences).casefold().split())


def text_digest(document: Document) -> bytes:
    return hashlib.sha256(text_key(document).encode(errors="replace")).digest()[:HASH_BYTES]


def text_hash(document: Document) -> float:
    """A number in [0, 1) that depends on `text_key` alone."""
    return int.from_bytes(text_digest(document), "big") / 256**HASH_BYTES


def hold_out(
    documents: Sequence[Document], fraction: float
) -> tuple[list[Document], list[Document]]:
    """Split into train and dev by `text_hash`.

    Copies of a text stay together, and a text stays in its split when the file grows. The
    exception is a rare label: each label keeps a text to train on and, if it has a
    second, gets one in dev.
    """
    hashes = [text_hash(document) for document in documents]
    labels_at: defaultdict[float, set[str]] = defaultdict(set)
    for value, document in zip(hashes, documents, strict=True):
        labels_at[value].update(*map(as_set, document.labels or ()))
    texts_of: defaultdict[str, list[float]] = defaultdict(list)
    for value in sorted(labels_at):
        for label in sorted(labels_at[value]):
            texts_of[label].append(value)

    dev = {value for value in labels_at if value < fraction}
    for texts in texts_of.values():
        if dev.issuperset(texts):
            dev.remove(texts[-1])
    in_train = Counter(label for value in labels_at.keys() - dev for label in labels_at[value])
    for texts in texts_of.values():
        if dev.isdisjoint(texts):
            spare = (v for v in texts if all(in_train[label] > 1 for label in labels_at[v]))
            if (moved := next(spare, None)) is not None:
                dev.add(moved)
                in_train.subtract(labels_at[moved])

    pairs = list(zip(hashes, documents, strict=True))
    return [d for value, d in pairs if value not in dev], [d for value, d in pairs if value in dev]


def by_tenths(*groups: Iterable[Document]) -> Splits:
    """Of each ten documents in a group, the first is test and the second dev."""
    folds = [(index % 10, document) for group in groups for index, document in enumerate(group)]
    return Splits(
        train=[document for fold, document in folds if fold > 1],
        dev=[document for fold, document in folds if fold == 1],
        test=[document for fold, document in folds if fold == 0],
    )
