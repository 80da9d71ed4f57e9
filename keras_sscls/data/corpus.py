"""The documents of one source, with how they were read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from keras_sscls.core.documents import Document, as_set, has_text
from keras_sscls.core.errors import SsclsError, listing

Records = TypeVar("Records")


@dataclass
class Layout:
    """The columns of a source, if it has any.

    Attributes:
        columns: Each one's name, which is unique, with its header as the source has it.
        text, label, document: Those that gave the text and the labels, and that joined rows.
        predicted: Of a sheet that `predict`, `suggest` or `audit` wrote, the model's labels.
        corrections: Those in which a person corrected `label`.
        indicators: The 0/1 columns that gave the labels, in place of `label`.
        types: Each one's Arrow type, if the source states it.
        class_names: For each that holds class numbers, the names that the source gives them.
        is_export: Whether the source is a literature export, whose records are articles.
        margin: The number of empty columns before the first.
        hidden_columns, hidden_rows: Those that a sheet hides, by name and by place.
    """

    columns: dict[str, str] = field(default_factory=dict)
    text: list[str] = field(default_factory=list)
    label: str | None = None
    document: str | None = None
    indicators: list[str] = field(default_factory=list)
    types: Mapping[str, Any] = field(default_factory=dict)
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    is_export: bool = False
    margin: int = 0
    hidden_columns: set[str] = field(default_factory=set)
    hidden_rows: set[str] = field(default_factory=set)
    predicted: str | None = None
    corrections: list[str] = field(default_factory=list)


@dataclass
class _Input(Generic[Records]):
    """What was read from one source.

    Attributes:
        name: What messages call the source.
        format: The name of the reader that read it.
        records: The documents, in the source's order, those with no text among them.
        notes: What the user should know of how it was read.
        layout: Its columns.
        damaged: The places of an export's records that could not be read, which it lacks.
    """

    name: str
    format: str
    records: Records
    notes: list[str] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)
    damaged: list[str] = field(default_factory=list)


class Stream(_Input[Iterator[Document]]):
    """A source whose records are read lazily, once."""


class Corpus(_Input[list[Document]]):
    """A source whose records are all in memory.

    Attributes:
        reread: Reads a single-label source's cells again as multi-label data, given known labels.
    """

    reread: Callable[["Corpus", set[str]], None] | None = None

    def make_multi_label(self, known: set[str]) -> None:
        """Give every labelled sentence a tuple. `known` labels guide the splitting of cells."""
        reread, self.reread = self.reread, None
        if reread and not any(record.article for record in self.records):
            reread(self, known)
            return
        self.records = [
            replace(record, labels=list(map(as_set, record.labels)))
            if record.labels and isinstance(record.labels[0], str)
            else record
            for record in self.records
        ]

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
            raise SsclsError(f"{self.name} has no labels{self._labels_hint()}")
        self.note_skipped(self.skipped())
        if gapped := [d for d in labelled if not all(map(has_text, d.sentences))]:
            blanks = sum(not has_text(sentence) for d in gapped for sentence in d.sentences)
            self.notes.append(
                f"{self.name}: skipped {blanks:,} empty sentence(s), in the documents at "
                + places_of(gapped)
            )
            return list(map(_without_blanks, labelled))
        return labelled

    def skipped(self) -> dict[str, list[Document]]:
        """The records that training leaves out, by reason. Articles are counted elsewhere."""
        skipped: dict[str, list[Document]] = {"no text": [], "no label": []}
        labelled = any(record.labels for record in self.records)
        for record in (record for record in self.records if not record.article):
            if not record.has_text:
                skipped["no text"].append(record)
            elif labelled and not record.labels:
                skipped["no label"].append(record)
        return {reason: records for reason, records in skipped.items() if records}

    def note_skipped(self, skipped: Mapping[str, Sequence[Document]]) -> None:
        self.notes += [
            f"{self.name}: skipped {len(records):,} with {reason} ({places_of(records)})"
            for reason, records in skipped.items()
        ]

    def _labels_hint(self) -> str:
        if self.format == "lines":
            return (
                ": it was read as a text a line.\nFor lines of LABEL<tab>TEXT, pass "
                "--text-column 2 --label-column 1; or, if they form documents, --format label-tab."
            )
        if self.format == "folder":
            return ". Put its files in a folder for each label."
        found = f" Its columns are {listing(self.layout.columns)}." if self.layout.columns else ""
        hint = "Put them in a column named `label`, or name theirs with --label-column."
        if self.layout.predicted:
            hint += f" Those in {self.layout.predicted!r} are a model's: copy the right ones."
        return f".{found}\n{hint}"


def places_of(documents: Sequence[Document]) -> str:
    """Such as "line 3, line 9 and 2 more"."""
    return listing((document.place for document in documents), 5)


def _without_blanks(document: Document) -> Document:
    pairs = zip(document.sentences, document.labels or (), strict=True)
    sentences, labels = zip(*(pair for pair in pairs if has_text(pair[0])), strict=True)
    return replace(document, sentences=list(sentences), labels=list(labels))
