"""Each row's label in a sheet, and the note on how many are the model's own."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import listing, quoted
from keras_sscls.data.readers.cells import BLANK, Values, as_labels
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.sheets.added import Sheet
from keras_sscls.data.readers.sheets.cells import SheetCells, loose_key, stripped
from keras_sscls.data.readers.sheets.survey import Survey
from keras_sscls.data.readers.tables import names
from keras_sscls.data.readers.tables.indicators import Indicators

IS_PREDICTED = "label_is_predicted"  # in a document's `meta`, so that `data convert` keeps it
_RISK = "Unless someone checked them, they teach its mistakes, and the dev scores run high"


def note_origin(source: Source, documents: list[Document]) -> None:
    """Say how many labels are a model's own, also where `data convert` took them from a sheet."""
    layout = source.layout
    runs_high = ", so a score on them runs high" * (source.options.split != "train")
    if source.note_origin:
        source.note_origin(documents)
    if source.note_origin and IS_PREDICTED not in layout.columns:
        return
    if layout.label and layout.label == layout.predicted:
        source.note(
            f"the labels in {layout.label!r} are a model's own, unless corrected{runs_high}"
        )
    elif layout.label and (count := _count_predicted(documents)):
        source.note(f"up to {count:,} labels are a model's own ({IS_PREDICTED}){runs_high}")


def _count_predicted(documents: Iterable[Document]) -> int:
    marks = ((d.meta.get(IS_PREDICTED), len(d.sentences)) for d in documents if d.labels)
    every = (mark for own, size in marks for mark in (own if type(own) is list else [own] * size))
    return sum(stripped(mark).casefold() == "true" for mark in every)


class SheetLabels:
    """A sheet's labels: in each row a correction, or else an earlier label, or else the model's.

    A suggestion is never taken.

    Attributes:
        corrections: The columns that correct the others, from the newest.
        accepts: Whether a blank takes the model's label.
    """

    def __init__(self, source: Source, sheet: Sheet, rows: Sequence[Values]) -> None:
        self._source, self.sheet = source, sheet
        self._cells = SheetCells(source, sheet, rows)
        self._survey = Survey(source, sheet, self._cells)
        self.corrections: list[str] = []
        self.accepts = False
        self._passed: list[str] = []  # columns that may hold labels, and are not read
        self._given: dict[str, Callable[[Values], Any]] = {}  # a person's, by their names in notes

    def has_indicators(self, columns: Sequence[str]) -> bool:
        """Whether some are named as the model's labels. Other 0/1 columns are flags."""
        return any(map(self._cells.is_known, columns))

    def choose(self, columns: Sequence[str], offered: Sequence[str]) -> list[str]:
        """Pick the corrections among `columns`, and return those that may hold earlier labels.

        `offered` has those that the file's tool puts labels in.
        """
        named = names.find(list(self._source.layout.columns), *self._source.options.label_columns)
        likely, self._passed = self._survey.sift(columns, offered)
        found = self._survey.corrections(likely)
        earlier = [column for column in likely if column not in found]
        related = list(filter(self._survey.is_related, earlier))
        if self.sheet.suggests:
            rest = [column for column in columns if column not in found]
            earlier = related = self._survey.to_fill_in(rest, offered)
            self._passed = [column for column in self._passed if column not in related]
        if not named:
            self.corrections = found
            return related if related or found else earlier
        if unread := [column for column in found if column != named]:
            self._source.note(f"the label is {named!r}, so {quoted(unread)} corrects nothing")
        self.corrections = [named] * (named in found)
        return related if named in found else [named] * (named in columns)

    def settle(self, rows: Sequence[Values], label: str | None, binary: Indicators | None) -> bool:
        """Take the earlier labels, as `rows` have them decoded. False if those say all."""
        source, sheet = self._source, self.sheet
        columns = [*self.corrections, *filter(None, [label])]
        self._given = {repr(column): partial(self._cells.typed, column) for column in columns}
        if binary:
            self._given["its 0/1 columns"] = partial(_marked, source, binary)
        rows = [row for row in rows if any(stripped(row.get(c)) for c in source.layout.text)]
        try:
            blank = [row for row in rows if self._by_person(row) is None]
        except ValueError:  # a stray value in a 0/1 column, which is refused with its place
            return False
        if sheet.suggests:  # those are the rows on which a model is least to be trusted
            return True
        if self._given and not self.corrections:
            is_foreign = label and self._survey.is_foreign(label)
            if not blank or is_foreign or self._blanks_are_sets(rows, blank):
                return False
        self.accepts = bool(blank)
        source.states_sets |= bool(sheet.likeliest) and not source.options.several_labels
        return True

    def read(self, values: Values) -> tuple[Any, bool]:
        """A row's label or labels, `None` if it has none, and whether they are the model's."""
        if (cell := self._by_person(values)) is not None:
            return cell, False
        cell = self._cells.predicted(values) if self.accepts else None
        return cell, cell is not None

    def note(self, documents: Sequence[Document]) -> None:
        """Say where the labels of these documents came from."""
        rows = [row.values for d in documents if d.labels and d.has_text for row in d.rows]
        typed = [row for row in rows if self._by_person(row) is not None]
        own, note = len(rows) - len(typed), self._source.note
        if own:
            note(f"{self._counts(own, typed)}. {_RISK}")
        elif len(origins := self._origins(typed)) > 1:
            note("the labels are " + listing(f"{n:,} from {name}" for name, n in origins.items()))
        if self._passed and (own or self.corrections):
            note(f"no labels were read from {quoted(self._passed)}; --label-column names theirs")
        if self.sheet.suggests and self._given:
            self._note_unfilled(documents)
        if respelled := self._cells.respelled:
            note(
                "labels that differ only in case, spacing or leading zeros are one: "
                + listing(f"{old!r} is {new!r}" for old, new in respelled.items())
            )

    def _by_person(self, values: Values) -> Any:
        cells = (read(values) for read in self._given.values())
        return next((cell for cell in cells if cell is not None), None)

    def _origins(self, typed: Sequence[Values]) -> Counter[str]:
        given = self._given.items()
        return Counter(next(name for name, read in given if read(r) is not None) for r in typed)

    def _agrees(self, values: Values) -> bool:
        cells = self._by_person(values), self._cells.predicted(values)
        if any(cell is None for cell in cells):
            return False
        return _keys(cells[0]) == _keys(cells[1])

    def _blanks_are_sets(self, rows: Sequence[Values], blank: Sequence[Values]) -> bool:
        """Whether multi-label data was labelled before the model saw it, with blanks for none.

        Corrections differ from the model's labels, and earlier labels often agree with them.
        """
        filled = len(rows) - len(blank)
        if not (self.sheet.likeliest and filled) or sum(map(self._agrees, rows)) < filled / 3:
            return False
        are_none = sum(not _keys(self._cells.predicted(row)) for row in blank) > len(blank) / 2
        return filled > len(blank) or are_none

    def _counts(self, own: int, typed: Sequence[Values]) -> str:
        predicted = self.sheet.predicted
        if not typed:
            return (
                f"up to {own:,} labels are the model's own: all are from {predicted!r}, where a "
                "correction does not show"
            )
        same = sum(map(self._agrees, typed))
        return (
            f"{own:,} of {own + len(typed):,} labels are the model's own, from {predicted!r}, "
            f"with {len(typed) - same:,} corrected{f' and {same:,} confirmed' * bool(same)} in "
            + listing(self._origins(typed))
        )

    def _note_unfilled(self, documents: Sequence[Document]) -> None:
        unlabelled = [d for d in documents if d.has_text and not d.labels]
        filled = [(d, {self._by_person(r.values) is not None for r in d.rows}) for d in unlabelled]
        if any(False in own for _, own in filled):
            hint = "; for a text with none of the labels, write none" * self._cells.is_multi_label
            column = next(iter(self._given))
            self._source.note(
                f"rows with a blank {column} are left out, whatever was suggested{hint}"
            )
        if begun := [repr(document.id) for document, own in filled if len(own) > 1]:
            self._source.note(
                f"{len(begun):,} document(s) are partly labelled, and count only once every "
                f"sentence is ({listing(begun, 5)})"
            )


def _marked(source: Source, binary: Indicators, values: Values) -> list[str] | str | None:
    labels = binary.read(source, values)
    return None if labels == BLANK else labels


def _keys(cell: Any) -> set[str]:
    listed = as_labels(cell)
    return {loose_key(stripped(label)) for label in ([cell] if listed is None else listed)} - {""}
