"""A reviewer's view of the predictions: a row a document, with a column for each label."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from keras_sscls.core import console
from keras_sscls.core.documents import Document, Heading
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.core.predictions import Prediction
from keras_sscls.data.corpus import Layout
from keras_sscls.data.text import pico
from keras_sscls.data.text.heading_table import HeadingTable, key_of
from keras_sscls.data.writers.columns import hidden_names, suffixes
from keras_sscls.data.writers.table import Column, Table

ARTICLE_FIELDS = ("title", "year", "doi", "source_file", "duplicate_of")
INPUT_SUFFIX = " (input)"  # ends the name of an input's column that cannot keep its own
_ORIGIN, _ABSTAINED, _TRUNCATED, _UNSURE = "labelled_by", "abstained", "truncated", "unsure"
_NO_LABEL = ""
SURE = 0.5  # a label below this is more likely wrong than right, and marks its abstract
HAS_ELEMENT = 0.5  # given that the sentence is of the methods
_WRAPS = {"id": 14, "title": 36, "year": 8, "doi": 18, "duplicate_of": 15}
_SENTENCES, _BRIEF, _OTHER = 70, 14, 18  # characters


class Review:
    """Makes the rows. A sentence under a heading with a label takes that, and not the model's.

    Args:
        labels: The model's. A heading's `METHODS` is the model's `method`, if it has that.
        headings: The table whose order of labels the columns follow.
        layouts: The inputs'. Their columns keep their names, and ours are numbered.
        only: The labels to keep, in order.
        elements: The model's PICO elements. Their columns repeat sentences of the methods.
        abstains: Whether to have the column of sentences with no label before one is seen.
        can_read: Whether the model can read a document's sentences. If not, the row is unsure.

    Attributes:
        has_marks: Whether it has the column `unsure`: for an export, or a model of abstracts.
    """

    def __init__(
        self,
        labels: Sequence[str],
        headings: HeadingTable,
        layouts: Sequence[Layout],
        only: Sequence[str] | None = None,
        elements: Sequence[str] = (),
        abstains: bool = False,
        can_read: Callable[[Sequence[str]], bool] = lambda _: True,
    ) -> None:
        self._only, self._can_read = only, can_read
        self.has_marks = bool(elements) or any(layout.is_export for layout in layouts)
        self._own = {label: _matching_label(label, labels) or label for label in headings.labels}
        order = dict.fromkeys([*self._own.values(), *labels, *elements])
        self._shown = {*(only or (*labels, *elements)), *[_NO_LABEL] * (abstains and not only)}
        names = {label: _column_of(label) for label in only or order} | {_NO_LABEL: _ABSTAINED}
        taken = {name for layout in layouts for name in _meta_columns(layout)}

        def free(name: str) -> str:
            numbered = (name + suffix for suffix in suffixes())
            return next(n for n in numbered if n not in taken and (n == name or n not in order))

        self._columns = {label: free(name) for label, name in names.items()}
        self.origin, self.truncated, self.unsure = map(free, (_ORIGIN, _TRUNCATED, _UNSURE))
        self._ours = {"id", *self._columns.values(), self.origin, self.truncated}
        self._ours |= {self.unsure} if self.has_marks else set()
        wanted = (*map(_column_of, only or labels), _ORIGIN)
        if clashes := [free(name) for name in wanted if name in taken]:
            console.warn(f"the input has columns named as ours, so ours are {listing(clashes)}")

    def columns(self) -> dict[str, str]:
        """Each label's column. One that the model lacks has one once a heading has given it."""
        return {label: name for label, name in self._columns.items() if label in self._shown}

    def row(self, document: Document, predictions: Sequence[Prediction]) -> dict[str, Any]:
        sentences: dict[str, list[str]] = {}
        origins, is_unsure = set(), False
        headings = document.headings or [None] * len(predictions)
        for prediction, heading in zip(predictions, headings, strict=True):
            stated = heading and heading.label and self._own.get(heading.label, heading.label)
            if stated or prediction.status != "empty":
                unlabelled = [_NO_LABEL] * (prediction.status == "abstained")
                given = [stated] if stated else prediction.given or unlabelled
                for label in dict.fromkeys([*given, *elements_of(prediction, heading, given)]):
                    sentences.setdefault(label, []).append(prediction.text)
                origins.add("headings" if stated else "model")
                is_unsure |= not stated and not (prediction.given and prediction.confidence >= SURE)
        self._shown.update(sentences.keys() & {_NO_LABEL} if self._only else sentences)
        row: dict[str, Any] = {"id": document.id}
        if document.article:
            row |= {name: getattr(document.article, name) for name in ARTICLE_FIELDS}
        row |= {name: " ".join(sentences.get(label, ())) for label, name in self.columns().items()}
        row[self.origin] = " and ".join(sorted(origins)) or (
            "no abstract" if document.article else "no text"
        )
        row[self.truncated] = any(prediction.truncated for prediction in predictions)
        if self.has_marks:
            row[self.unsure] = is_unsure or (
                "model" in origins and not self._can_read(document.sentences)
            )
        for name, value in () if document.article else document.meta.items():
            row[name + INPUT_SUFFIX if name in self._ours else name] = value
        return row


def elements_of(prediction: Prediction, heading: Heading | None, given: Sequence[str]) -> list[str]:
    """The PICO columns of a sentence that is `given` these labels. A heading comes first."""
    if prediction.pico is None or pico.SECTION not in given:
        return []
    if stated := pico.stated_by(heading):
        return [stated]
    least = HAS_ELEMENT * prediction.probabilities[pico.SECTION]
    return [element for element, value in prediction.pico.items() if value > least]


def find_labels(typed: str, labels: Sequence[str], of_headings: Sequence[str] = ()) -> list[str]:
    """The labels that `--only` names, in any case: the model's, or else the headings'."""
    names = [typed] if typed in labels else [name.strip() for name in typed.split(",")]
    found = {
        name: _matching_label(name, labels) or _matching_label(name, of_headings)
        for name in names
        if name
    }
    if not found or None in found.values():
        unknown = [repr(name) for name, label in found.items() if label is None]
        raise SsclsError(
            f"--only names {listing(unknown) or 'no label'}, and the model's labels are "
            f"{listing(labels, 20)}. Give some of those, with commas between."
        )
    if lacking := [label for label in found.values() if label not in labels]:
        console.warn(f"the model has no label {listing(lacking)}, so only headings will give it")
    return list(dict.fromkeys(filter(None, found.values())))


def _matching_label(name: str, labels: Sequence[str]) -> str | None:
    alike = [label for label in labels if key_of(name) and key_of(label) == key_of(name)]
    return name if name in labels else next(iter(alike), None)


def _column_of(label: str) -> str:
    is_ours = label.casefold() in ("id", *ARTICLE_FIELDS, _ORIGIN, _ABSTAINED, _TRUNCATED, _UNSURE)
    return f"{label} (label)" if is_ours else label


def _meta_columns(layout: Layout) -> set[str]:
    return set() if layout.is_export else layout.columns.keys() - {*layout.text, layout.document}


def gather(
    path: Path,
    review: Review,
    layouts: Sequence[Layout],
    results: Iterable[tuple[Document, list[Prediction]]],
) -> Table:
    """A document is hidden if any of its rows was, since its row holds them all."""
    table = Table(path)
    for document, predictions in results:
        table.append(review.row(document, predictions), any(row.hidden for row in document.rows))
    of_article = [name for name in ARTICLE_FIELDS if name in table.columns]
    ours = dict.fromkeys(review.columns().values(), _SENTENCES)
    marks = [review.unsure] * review.has_marks
    ours |= dict.fromkeys([review.origin, review.truncated, *marks], _BRIEF)
    wraps = {name: _WRAPS.get(name, _OTHER) for name in ("id", *of_article)} | ours
    table.columns = {name: Column(name) for name in wraps} | table.columns
    hidden = hidden_names(layouts)
    for name, column in table.columns.items():
        column.wrap = wraps.get(str(name), _OTHER)
        column.hidden = (
            name not in ours and str(name).removesuffix(INPUT_SUFFIX).casefold() in hidden
        )
    for name in marks:
        table.columns[name].marks_rows = True
    if joined := [layout for layout in layouts if layout.document]:
        table.columns["id"].hidden = any(each.document in each.hidden_columns for each in joined)
    return table
