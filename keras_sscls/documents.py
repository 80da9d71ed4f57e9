"""The record that every reader makes and every model reads."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from keras_sscls.errors import SsclsError, listing


@dataclass(frozen=True, slots=True)
class Document:
    """Sentences that belong together. A lone sentence is a document of one.

    Attributes:
        id: The source's id, or else the record's number from 1.
        sentences: The text.
        labels: One label a sentence, or `None` where they are not known.
        meta: The other columns of the source's row.
        rows: Each sentence's row in the source, from 0, if it was joined from several.
        running: Whether its one "sentence" is running text, which SDLA splits to predict.
        offsets: Each sentence's start and end in the text that it was split from.
    """

    id: str
    sentences: list[str]
    labels: list[str] | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    rows: list[int] | None = field(default=None, compare=False)
    running: bool = field(default=False, compare=False)
    offsets: list[tuple[int, int]] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.sentences, str) or (
            self.labels is not None and len(self.labels) != len(self.sentences)
        ):
            raise SsclsError("a Document takes a list of sentences, and a label for each or None.")

    @property
    def has_text(self) -> bool:
        return any(map(_has_text, self.sentences))

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls data convert`."""
        return {name: getattr(self, name) for name in ("id", "sentences", "labels", "meta")}


@dataclass
class Corpus:
    """All the records of one source, those with no text among them.

    Attributes:
        name: What messages call the source.
        format: The name of the reader that read it.
        records: The documents, in the source's order.
        notes: What the user should know of how it was read.
        columns: The source's columns.
        text_columns: Those of them that gave the text.
        label_column: The one that gave the labels.
        id_column: The one that joined rows into documents, if one did.
    """

    name: str
    format: str
    records: list[Document]
    notes: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    text_columns: list[str] = field(default_factory=list)
    label_column: str | None = None
    id_column: str | None = None

    @property
    def documents(self) -> list[Document]:
        """The records that have text."""
        return [record for record in self.records if record.has_text]

    def require_text(self) -> list[Document]:
        if documents := self.documents:
            return documents
        raise SsclsError(f"{self.name} has no text. Check that it has rows, and --text-column.")

    def labelled(self) -> list[Document]:
        """The documents to train or score on. What is left out goes into `notes`."""
        labelled = [document for document in self.require_text() if document.labels]
        if not labelled:
            if self.format == "lines":
                raise SsclsError(
                    f"{self.name} has no labels: it was read as a text a line.\nSave it as a CSV "
                    "with `text` and `label`, or pass --format label-tab for LABEL<tab>SENTENCE."
                )
            found = f" Its columns are {listing(self.columns)}." if self.columns else ""
            raise SsclsError(
                f"{self.name} has no labels.{found}\n"
                "Put them in a column named `label`, or name theirs with --label-column."
            )
        self.notes += [
            f"{self.name}: skipped {len(ids):,} with {reason} (id {listing(ids, 5)})"
            for reason, ids in self._skipped().items()
        ]
        blank = [d.id for d in labelled for sentence in d.sentences if not _has_text(sentence)]
        if blank:
            ids = listing(dict.fromkeys(blank), 5)
            self.notes.append(f"{self.name}: skipped {len(blank):,} empty sentence(s) (id {ids})")
        return list(map(_without_blanks, labelled)) if blank else labelled

    def summary(self) -> dict[str, Any]:
        """The fields of `sscls data inspect --json`."""
        documents = self.documents
        return {
            "format": self.format,
            "records": len(self.records),
            "documents": len(documents),
            "sentences": len(sentences_of(documents)),
            "labels": count_labels(documents),
            "skipped": {reason: len(ids) for reason, ids in self._skipped().items()},
        }

    def _skipped(self) -> dict[str, list[str]]:
        """The ids of the records that training leaves out, by reason."""
        skipped = {"no text": [record.id for record in self.records if not record.has_text]}
        if labels_of(self.records):
            skipped["no label"] = [d.id for d in self.documents if not d.labels]
        return {reason: ids for reason, ids in skipped.items() if ids}


def _has_text(sentence: str) -> bool:
    return any(character.isprintable() and character != " " for character in sentence)


def _without_blanks(document: Document) -> Document:
    pairs = zip(document.sentences, document.labels or (), strict=True)
    sentences, labels = zip(*(pair for pair in pairs if _has_text(pair[0])), strict=True)
    return Document(document.id, list(sentences), list(labels), document.meta)


def has_context(documents: Iterable[Document]) -> bool:
    """Whether most of their sentences stand with others, and not alone."""
    sizes = [len(document.sentences) for document in documents]
    return sizes.count(1) < sum(sizes) / 2


def sentences_of(documents: Iterable[Document]) -> list[str]:
    return [sentence for document in documents for sentence in document.sentences]


def labels_of(documents: Iterable[Document]) -> list[str]:
    return [label for document in documents for label in document.labels or ()]


def count_labels(documents: Iterable[Document]) -> dict[str, int]:
    return dict(sorted(Counter(labels_of(documents)).items()))


def fingerprint(documents: Iterable[Document]) -> str:
    """The SHA-256 of the sentences and labels, in order."""
    digest = hashlib.sha256()
    for document in documents:
        digest.update(json.dumps([document.sentences, document.labels]).encode())
    return digest.hexdigest()
