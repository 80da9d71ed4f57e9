"""A reviewer's view of the predictions: a row a document, with a column for each label."""

from collections.abc import Sequence
from typing import Any

from keras_sscls.documents import Document
from keras_sscls.errors import SsclsError, listing
from keras_sscls.predictions import Prediction
from keras_sscls.system import console
from keras_sscls.text.heading_table import HeadingTable, key_of

CITED = ("title", "year", "doi", "source_file", "duplicate_of")
ORIGIN, ABSTAINED = "labelled_by", "abstained"
_NO_LABEL = ""


class Review:
    """Makes the rows. A sentence under a heading with a label takes that, and not the model's.

    Args:
        labels: The model's. A heading's `METHODS` is the model's `method`, if it has that.
        headings: The table whose order of labels the columns follow.
        only: The labels to keep, in order.
        abstains: Whether to have a column for the sentences that got no label. Not with `only`.
    """

    def __init__(
        self,
        labels: Sequence[str],
        headings: HeadingTable,
        only: Sequence[str] | None = None,
        abstains: bool = False,
    ) -> None:
        self._only = only
        self._own = {label: _like(label, labels) or label for label in headings.labels}
        order = dict.fromkeys([*self._own.values(), *labels])
        self._shown = set(only or labels)
        self._columns = {label: _column_of(label) for label in only or order}
        self._last = {_NO_LABEL: ABSTAINED} if abstains and not only else {}

    def columns(self) -> dict[str, str]:
        """Each label's column. One that the model lacks has one once a heading has given it."""
        shown = {label: name for label, name in self._columns.items() if label in self._shown}
        return shown | self._last

    def row(self, document: Document, predictions: Sequence[Prediction]) -> dict[str, Any]:
        sentences: dict[str, list[str]] = {}
        origins = set()
        headings = document.headings or [None] * len(predictions)
        for prediction, heading in zip(predictions, headings, strict=True):
            stated = heading and heading.label and self._own.get(heading.label, heading.label)
            if stated or prediction.status != "empty":
                sentences.setdefault(stated or prediction.label or _NO_LABEL, []).append(
                    prediction.text
                )
                origins.add("headings" if stated else "model")
        if not self._only:
            self._shown.update(sentences)
        row: dict[str, Any] = {"id": document.id}
        if document.article:
            row |= {name: getattr(document.article, name) for name in CITED}
        row |= {name: " ".join(sentences.get(label, ())) for label, name in self.columns().items()}
        row[ORIGIN] = " and ".join(sorted(origins)) or (
            "no abstract" if document.article else "no text"
        )
        others = {} if document.article else document.meta
        return row | {name: value for name, value in others.items() if name not in row}


def find_labels(typed: str, labels: Sequence[str], of_headings: Sequence[str] = ()) -> list[str]:
    """The labels that `--only` names, in any case: the model's, or else the headings'."""
    names = [typed] if typed in labels else [name.strip() for name in typed.split(",")]
    found = {name: _like(name, labels) or _like(name, of_headings) for name in names if name}
    if not found or None in found.values():
        unknown = [repr(name) for name, label in found.items() if label is None]
        raise SsclsError(
            f"--only names {listing(unknown) or 'no label'}, and the model's labels are "
            f"{listing(labels, 20)}. Give some of those, with commas between."
        )
    if lacking := [label for label in found.values() if label not in labels]:
        console.warn(f"the model has no label {listing(lacking)}, so only headings will give it")
    return list(dict.fromkeys(filter(None, found.values())))


def _like(name: str, labels: Sequence[str]) -> str | None:
    alike = [label for label in labels if key_of(name) and key_of(label) == key_of(name)]
    return name if name in labels else next(iter(alike), None)


def _column_of(label: str) -> str:
    return f"{label} (label)" if label.casefold() in ("id", *CITED, ORIGIN, ABSTAINED) else label
