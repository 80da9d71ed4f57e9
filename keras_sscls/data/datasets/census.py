"""Counting what some sources hold, a record at a time."""

from collections import Counter
from typing import Any

from keras_sscls.core.documents import Document, as_set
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
        self._set_sizes: Counter[int] = Counter()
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
            **self._multi_label(),
            "skipped": dict(+self._skipped),
            **({"headings": self.selection.to_dict()} if self.selection.abstracts else {}),
        }

    def _multi_label(self) -> dict[str, Any]:
        if not (texts := self._set_sizes.total()):
            return {}
        labels = sum(size * count for size, count in self._set_sizes.items())
        return {
            "multi_label": True,
            "labelled_texts": texts,
            "labels_per_text": round(labels / texts, 3),
            "texts_with_none": self._set_sizes[0],
        }

    def _count(self, record: Document) -> Document | None:
        self._totals["records"] += 1
        if not record.has_text:
            self._skipped["no abstract"] += bool(record.article)
            return None
        self._totals["documents"] += 1
        self._totals["sentences"] += len(record.sentences)
        used = self.selection.take(record) if record.article else record
        for truth in (used and used.labels) or ():
            self._labels.update(as_set(truth))
            if not isinstance(truth, str):
                self._set_sizes[len(truth)] += 1
        return used
