"""Corrections beside a label column, in a table whose labels are no model's."""

import re
from collections.abc import Collection

from keras_sscls.data.readers.cells import NamedRow, value_text
from keras_sscls.data.readers.labels import key_of
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.sheets import survey
from keras_sscls.data.readers.sheets.cells import TICKS, stripped

# `gold_label` or `new_category` may as well be a second set of labels, and `correct` a mark.
_SAYS_SO = re.compile(r"(?i)corrected|correction|fixed|revised")


def corrected(source: Source, rows: list[NamedRow], label: str) -> list[NamedRow]:
    """The rows, with each correction in the column `label`. Of two, the later column counts."""
    others = [c for c in source.layout.columns if c not in (label, *source.layout.text)]
    for column in (c for c in others if survey.is_correction(c, [label])):
        given = (stripped(values.get(label)) for _, values in rows)
        known = set(map(key_of, {*given, *source.options.known_labels}))
        cells = (stripped(values.get(column)) for _, values in rows)
        typed = {at: cell for at, cell in enumerate(cells) if _is_typed(cell, known)}
        if not typed:
            continue
        is_partial = len(typed) < sum(bool(stripped(row.get(label))) for _, row in rows)
        if source.options.label_column or not _corrects(column, typed.values(), known, is_partial):
            if not survey.are_marks(typed.values()) or _SAYS_SO.search(column):
                source.note(f"the label is {label!r} and not {column!r}; --label-column names it")
            continue
        source.note(
            f"{len(typed):,} label(s) are from {column!r}, which corrects {label!r}; "
            f"--label-column {label!r} reads that alone"
        )
        source.layout.corrections.insert(0, column)
        rows = [
            (place, {**values, label: values[column]} if at in typed else values)
            for at, (place, values) in enumerate(rows)
        ]
    return rows


def _is_typed(cell: str, known: Collection[str]) -> bool:
    """And no blank, tick or `NA`."""
    key = key_of(cell)
    return bool(key) and (key in known or (key not in TICKS and bool(value_text(cell))))


def _corrects(
    column: str, cells: Collection[str], known: Collection[str], is_partial: bool
) -> bool:
    are_known = 2 * sum(key_of(cell) in known for cell in cells) >= len(cells)
    are_marks = survey.are_marks(cells)
    if _SAYS_SO.search(column):  # a bare `corrected` may hold a mark, or a corrected text
        is_bare = _SAYS_SO.fullmatch(column.strip())
        if are_marks:
            return are_known and not is_bare
        return are_known or (survey.are_short(cells) and not is_bare)
    return is_partial and are_known and not are_marks
