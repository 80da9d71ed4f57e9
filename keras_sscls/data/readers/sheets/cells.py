"""A sheet's cells as labels, however a person typed them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from keras_sscls.data.readers.cells import Values, as_labels, as_number, as_text, value_text
from keras_sscls.data.readers.labels import key_of, separators, written_lists
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.sheets.added import Sheet
from keras_sscls.data.readers.tables import names

TICKS = frozenset({"ok", "correct", "✓", "✔"})  # in place of a correction, they leave the label
_NUMBER = re.compile(r"_(\d+)$")
_NO_LABEL = frozenset({"none", "no label", "no labels", "-"})
_SEPARATORS = re.compile(r"[,|\n]")  # a person's, beside the model's semicolon


def says_no_label(cell: str, known: Collection[str]) -> bool:
    """Whether a sheet's cell of multi-label data stands for none of the labels."""
    return key_of(cell) in _NO_LABEL and key_of(cell) not in map(key_of, known)


class SheetCells:
    """A sheet's cells, read in the light of the model's labels.

    Attributes:
        respelled: Each label that was typed otherwise than the model spells it, with that spelling.
    """

    def __init__(self, source: Source, sheet: Sheet, rows: Sequence[Values]) -> None:
        self._source, self._sheet, self.rows = source, sheet, rows
        self._options = source.options
        self._counts: dict[str, Counter[str]] = {}
        self._parsed: dict[str, str | list[str]] = {}
        self.respelled: dict[str, str] = {}

    def of(self, column: str) -> Counter[str]:
        """Its distinct cells that are filled, with their numbers of rows."""
        if column not in self._counts:
            texts = (stripped(row.get(column)) for row in self.rows)
            self._counts[column] = Counter(filter(None, texts))
        return self._counts[column]

    def share_filled(self, column: str) -> float:
        return self.of(column).total() / max(self._row_count, 1)

    def share_known(self, column: str, parts: Callable[[Iterable[bool]], bool] = any) -> float:
        """Of its filled cells, those that are, or whose `parts` are, labels of the model's."""
        known = (
            count
            for cell, count in self.of(column).items()
            if self.is_known(cell) or parts(map(self.is_known, self._parts(cell)))
        )
        return sum(known) / max(self.of(column).total(), 1)

    def is_known(self, label: str) -> bool:
        return loose_key(label) in self._spellings

    def predicted(self, values: Values) -> Any:
        """The model's label or labels; `None` where it abstained."""
        cell = self._label(values.get(self._sheet.predicted))
        if self._sheet.likeliest and cell is None:
            return [] if stripped(values.get(self._sheet.likeliest)) else None
        return cell

    def typed(self, column: str, values: Values) -> Any:
        """A person's label or labels; `None` for a blank, a tick, and R's `NA` in most rows."""
        text = stripped(values.get(column))
        if not text:
            return None
        is_tick = key_of(text) in TICKS and not self._sheet.suggests
        is_missing = not value_text(text) and self._fills_blanks(column, text)
        if (is_tick or is_missing) and not self.is_known(text):
            return None
        return self._label(values[column])

    @cached_property
    def is_multi_label(self) -> bool:
        sheet, rule = self._sheet, self._options.several_labels
        if sheet.likeliest or names.snake(sheet.predicted).startswith("predicted_labels"):
            return True
        if rule or not sheet.suggests:
            return rule == "all"
        cells = self.of(sheet.predicted)
        joined = separators.joined_labels(cells, None).keys() - {*self._options.known_labels}
        return bool(written_lists.parse(cells)) or any(";" in cell for cell in joined)

    @cached_property
    def _row_count(self) -> int:
        return sum(any(map(stripped, row.values())) for row in self.rows)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The model's labels by their loose keys: the run's, or else the sheet's commonest."""
        known = [*self._options.known_labels, *(self._stated_labels() or self._given_labels())]
        return {loose_key(label): label for label in reversed(known)}

    def _stated_labels(self) -> list[str]:
        """A multi-label model has a column of probabilities for each."""
        columns, number = list(self._source.layout.columns), _NUMBER.search(self._sheet.predicted)
        pattern = re.compile(rf"probability_(?!top_\d)(.+){number[0] if number else ''}")
        later = columns[columns.index(self._sheet.predicted) :] if self._sheet.likeliest else []
        return [found[1] for found in map(pattern.fullmatch, later) if found]

    def _given_labels(self) -> list[str]:
        cells = self.of(self._sheet.predicted)
        if not self.is_multi_label:
            return [cell for cell, _ in cells.most_common()]
        labels = [label for cell, _ in cells.most_common() for label in _listed(cell)]
        if self._sheet.suggests:  # and so as the model wrote them
            return labels
        return [x for x in labels if key_of(x) not in _NO_LABEL and not _SEPARATORS.search(x)]

    def _fills_blanks(self, column: str, text: str) -> bool:
        return self.share_filled(column) == 1 and self.of(column)[text] > self._row_count / 2

    def _parts(self, cell: str) -> list[str]:
        """Its labels, if it lists several. A known label stays whole."""
        splits = ([x] if self.is_known(x) else _SEPARATORS.split(x) for x in _listed(cell))
        return [part.strip() for parts in splits for part in parts if part.strip()]

    def _label(self, cell: Any) -> Any:
        text = stripped(cell)
        if not text or as_labels(cell) is not None or isinstance(cell, Mapping):
            return cell if text else None
        if text not in self._parsed:
            self._parsed[text] = self._parse(text)
        return self._parsed[text]

    def _parse(self, text: str) -> str | list[str]:
        """A multi-label cell becomes a list, unless a comma may be part of a label."""
        if not self.is_multi_label or self._options.several_labels == "keep":
            return self._spelled(text)
        parts = [] if says_no_label(text, self._spellings.values()) else self._parts(text)
        has_commas = any(map(_SEPARATORS.search, self._spellings.values()))
        if (has_commas or not self._sheet.suggests) and not all(map(self.is_known, parts)):
            return text
        self._source.states_sets = True
        return list(map(self._spelled, parts))

    def _spelled(self, label: str) -> str:
        """As the model spells it. But between 3 and 3.0, `labels.unify` chooses."""
        known = self._spellings.get(loose_key(label), label)
        if known == label or label in self._options.known_labels or self._sheet.suggests:
            return label
        is_alike = key_of(known) == key_of(label) or label in self.of(self._sheet.predicted)
        if is_alike and as_number(label) is not None:
            return label
        self.respelled[label] = known
        return known


def _listed(cell: str) -> Sequence[str]:
    """The labels of a cell that a model wrote: `a; b`, or JSON."""
    parts = written_lists.parse([cell]).get(cell, cell.split(";"))
    return [part.strip() for part in parts if part.strip()]


def stripped(cell: Any) -> str:
    """Stripped, and empty only for a blank."""
    if (listed := as_labels(cell)) is not None:
        return str(list(map(stripped, listed)))
    try:
        return as_text(cell).strip()
    except ValueError:  # an object
        return str(cell)


def loose_key(label: str) -> str:
    """Ignores case, spacing, and the zeros that a spreadsheet adds to a number or drops from it."""
    return re.sub(r"[\s_]+", " ", key_of(re.sub(r"^0+(?=\d+(\.0+)?$)", "", label.strip())))
