"""Counting what some sources hold, a record at a time."""

from collections import Counter
from typing import Any

from keras_sscls.core.documents import Document, labels_of
from keras_sscls.data.corpus import Corpus, Stream
from keras_sscls.data.datasets.selection import Selection
from keras_sscls.data.literature.articles import NoAbstractsError


class Census:
    """The counts so far.

    Attributes:
        documents: Those with text, of the sources that were held whole. Of abstracts, those
            that a training would use.
        selection: What became of the abstracts.
        refusals: The message for each export that has no abstract at all.
    """

    def __init__(self) -> None:
        self.documents: list[Document] = []
        self.selection = Selection()
        self.refusals: list[str] = []
        self._formats: list[str] = []
        self._totals = {"records": 0, "documents": 0, "sentences": 0}
        self._labels: Counter[str] = Counter()
        self._skipped: Counter[str] = Counter()

    def add(self, source: Corpus | Stream) -> None:
        """The places of the records that it skips go into the source's notes."""
        self._formats.append(source.format)
        try:
            for record in source.records:
                if (counted := self._count(record)) and isinstance(source, Corpus):
                    self.documents.append(counted)
        except NoAbstractsError as error:
            self.refusals.append(str(error))
        if isinstance(source, Corpus):
            source.note_skipped(skipped := source.skipped())
            self._skipped.update({reason: len(records) for reason, records in skipped.items()})
        self._totals["records"] += len(source.damaged)
        self._skipped["damage"] += len(source.damaged)

    def to_dict(self) -> dict[str, Any]:
        """The fields of `sscls data inspect --json`, but for its warnings."""
        return {
            "format": ", ".join(dict.fromkeys(self._formats)),
            **self._totals,
            "labels": dict(sorted(self._labels.items())),
            "skipped": dict(+self._skipped),
            **({"headings": self.selection.to_dict()} if self.selection.abstracts else {}),
        }

    def _count(self, record: Document) -> Document | None:
        self._totals["records"] += 1
        if not record.has_text:
            self._skipped["no abstract"] += bool(record.article)
            return None
        self._totals["documents"] += 1
        self._totals["sentences"] += len(record.sentences)
        used = self.selection.take(record) if record.article else record
        self._labels.update(labels_of([used]) if used else ())
        return used
