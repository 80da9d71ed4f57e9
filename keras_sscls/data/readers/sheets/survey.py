"""Which of a sheet's columns a person wrote labels in."""

import re
from collections.abc import Iterable, Sequence

from keras_sscls.data.readers.cells import as_number
from keras_sscls.data.readers.labels import key_of
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.sheets.added import Sheet
from keras_sscls.data.readers.sheets.cells import TICKS, SheetCells
from keras_sscls.data.readers.tables import names, profile

_CORRECTED = "correct|corrected|correction|corrections|true|gold|fixed|revised"
_CORRECTION = re.compile(rf"{_CORRECTED}|fix|truth|groundtruth|shouldbe")
_QUALIFIER = re.compile(rf"{_CORRECTED}|right|actual|final|new|human|manual|reviewed|my")
_MARKS = TICKS | {"yes", "no", "y", "n", "x", "true", "false", "0", "1", "wrong", "?"}
_LONG_LABEL = 4  # words, on average: a column with more holds notes
_EVIDENCE = 5  # cells, none with a label of the model's, to show that a column labels another thing
_MOSTLY = 0.8


def is_correction(column: str, label_columns: Iterable[str]) -> bool:
    """By its name: `corrected`, `true_label`, `Intent (fixed)`."""
    name = names.normalize(column)
    labels = {*names.LABEL, *map(names.normalize, label_columns)}
    rests = {*map(name.removeprefix, labels), *map(name.removesuffix, labels)} - {name}
    return bool(_CORRECTION.fullmatch(name)) or any(map(_QUALIFIER.fullmatch, rests))


def are_marks(cells: Iterable[str]) -> bool:
    return _MARKS.issuperset(map(key_of, cells))


def are_short(cells: Iterable[str]) -> bool:
    """As labels are, and notes are not."""
    parts = [part for cell in cells for part in re.split(r"[;|,]", cell)]
    return sum(map(profile.count_words, parts)) <= _LONG_LABEL * len(parts)


class Survey:
    """What the names, positions and cells of a sheet's columns say of which hold labels."""

    def __init__(self, source: Source, sheet: Sheet, cells: SheetCells) -> None:
        self._options, self._sheet, self._cells = source.options, sheet, cells
        self._positions = {column: at for at, column in enumerate(source.layout.columns)}

    def sift(self, columns: Sequence[str], offered: Sequence[str]) -> tuple[list[str], list[str]]:
        """Those that hold labels, and those that look as if they might."""
        filled = [column for column in columns if self._cells.of(column)]
        named = {*offered, *names.among(filled, names.LABEL), *names.like_labels(filled)}
        named |= {c for c in filled if self._is_own(c) or self._is_correction(c)}
        likely = [c for c in filled if (c in named and self._holds_labels(c)) or self._is_typed(c)]
        others = (column for column in filled if column not in likely)
        return likely, [c for c in others if c in named or self._cells.share_known(c) >= 0.5]

    def corrections(self, likely: Sequence[str]) -> list[str]:
        """Those that correct the others, from the newest."""
        found = [column for column in likely if self._corrects(column, alone=len(likely) == 1)]
        return sorted(found, key=self._recency, reverse=True)

    def to_fill_in(self, columns: Sequence[str], offered: Sequence[str]) -> list[str]:
        """Of a sheet of suggestions, the likeliest for its label column, which may be empty."""
        usual = [*offered, *names.among(columns, names.LABEL), *names.like_labels(columns)]
        known = [c for c in columns if self._cells.share_known(c) >= 0.5 and self._has_words(c)]
        choices = (
            filter(self._is_own, columns),
            filter(self._cells.share_known, usual),
            known * (len(known) == 1),
            (column for column in usual if not self._cells.of(column)),
            usual,
        )
        return next(filter(None, map(list, map(dict.fromkeys, choices))), [])

    def is_related(self, column: str) -> bool:
        return self._is_own(column) or bool(self._cells.share_known(column))

    def is_foreign(self, column: str) -> bool:
        """Whether the input had it, with labels of another kind than the model's."""
        if self._is_later(column) or self._is_correction(column) or self._cells.share_known(column):
            return False
        is_sparse = self._is_own(column) and self._cells.share_filled(column) <= 0.5
        return self._cells.of(column).total() >= _EVIDENCE and not is_sparse

    def _is_own(self, column: str) -> bool:
        """Whether it is named as the label column: by a flag, by a run, or as `label`."""
        wanted = (*self._options.label_columns, self._options.remembered_label)
        return bool(names.find([column], *wanted)) or names.normalize(column) in names.OWN_LABEL

    def _is_correction(self, column: str) -> bool:
        return is_correction(column, self._options.wanted_labels)

    def _is_later(self, column: str) -> bool:
        """Whether it stands after the model's, where no column of the input does."""
        return self._positions[column] > self._positions[self._sheet.predicted]

    def _recency(self, column: str) -> tuple[bool, bool, int]:
        return self._is_later(column), self._is_correction(column), self._positions[column]

    def _corrects(self, column: str, alone: bool) -> bool:
        if self._is_later(column) or (alone and self._is_correction(column)):
            return True
        is_rival = self._is_own(column) and not (alone or self._sheet.suggests)
        is_named = self._is_correction(column) or is_rival
        return is_named and self._cells.share_filled(column) < 1 and not self.is_foreign(column)

    def _holds_labels(self, column: str) -> bool:
        """And not notes, marks of right and wrong, or labels of another kind."""
        if self._is_own(column) or self._cells.share_known(column) >= 0.5:
            return True
        if self.is_foreign(column) or (self._is_correction(column) and self._are_marks(column)):
            return False
        return are_short(self._cells.of(column))

    def _are_marks(self, column: str) -> bool:
        return are_marks(self._cells.of(column))

    def _is_typed(self, column: str) -> bool:
        """Whether a column of any name was added for labels. Numbers could be anything."""
        if not self._is_later(column) or self._are_marks(column):
            return False
        return self._has_words(column) and self._cells.share_known(column, all) >= _MOSTLY

    def _has_words(self, column: str) -> bool:
        return any(as_number(cell) is None for cell in self._cells.of(column))
