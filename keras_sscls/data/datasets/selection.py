"""Choosing the abstracts to train on: those that their authors' headings label, deduplicated."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import listing
from keras_sscls.data.datasets import repeats
from keras_sscls.data.text import splitting

_REPEAT = "repeat(s)"
_UNMAPPED = "with a section that has no label"
_UNSTRUCTURED = f"with fewer than {splitting.MIN_HEADINGS} headings"


class Selection:
    """Takes abstracts one at a time, and counts.

    Attributes:
        used: How many it has kept.
        left_out: How many it has not, by reason.
        unmapped: In how many abstracts each heading with no label stood.
    """

    def __init__(self) -> None:
        self.used = 0
        self.left_out: Counter[str] = Counter()
        self.unmapped: Counter[str] = Counter()
        self._seen = repeats.Index()

    @property
    def abstracts(self) -> int:
        return self.used + self.left_out.total()

    def take(self, document: Document) -> Document | None:
        """An abstract with its labels, or `None` if it is left out."""
        is_structured = splitting.is_structured(document)
        if is_structured:
            unmapped = (h.text.upper() for h in document.headings or () if h and not h.label)
            self.unmapped.update(dict.fromkeys(unmapped, 1))
        labelled = document if document.labels else splitting.labelled_part(document)
        if not labelled:
            self.left_out[_UNMAPPED if is_structured else _UNSTRUCTURED] += 1
        elif (article := self._seen.mark(document).article) and article.duplicate_of:
            self.left_out[_REPEAT] += 1
        else:
            self.used += 1
            return labelled
        return None

    def filter(self, records: Iterable[Document]) -> Iterator[Document]:
        """The articles that it takes, and all other records."""
        for record in records:
            if not record.article:
                yield record
            elif record.has_text and (taken := self.take(record)):
                yield taken

    def report(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.most_common())
        return f"{self.used:,} of {self.abstracts:,} abstracts are labelled by their headings" + (
            f"; left out: {reasons}" if reasons else ""
        )

    def warnings(self) -> list[str]:
        if not self.unmapped:
            return []
        counts = (f"{heading!r} ({count:,})" for heading, count in self.unmapped.most_common())
        return [
            f"could not map {len(self.unmapped):,} heading(s) to a label: {listing(counts, 12)}; "
            "to map them, edit the table that `sscls data headings` prints, and pass --headings"
        ]

    def to_dict(self) -> dict[str, Any]:
        """The field `headings` of `sscls data inspect --json`."""
        return {
            "labelled": self.used,
            "too_few_headings": self.left_out[_UNSTRUCTURED],
            "section_with_no_label": self.left_out[_UNMAPPED],
            "repeats": self.left_out[_REPEAT],
            "unmapped": dict(self.unmapped.most_common()),
        }
