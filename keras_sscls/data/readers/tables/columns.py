"""Which column of a table holds what: by the options, by its name, or by its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from keras_sscls.core.errors import SsclsError, quoted
from keras_sscls.data.readers.cells import Values, cell_text
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.options import NO_COLUMN
from keras_sscls.data.readers.sheets.added import Sheet, added_columns, find_sheet, is_predicted
from keras_sscls.data.readers.sheets.corrections import SheetLabels
from keras_sscls.data.readers.tables import guess, indicators, names, nested, profile
from keras_sscls.data.readers.tables.indicators import Indicators
from keras_sscls.data.readers.tools import Tool


class Columns(NamedTuple):
    text: list[str]
    label: str | None
    document: str | None  # rows with one id here are one document
    id: str | None  # the id of a row with no document's
    order: str | None
    row_index: str | None  # pandas' row numbers
    split: names.SentenceColumns | None  # if these rows are sentences that `predict` wrote
    indicators: Indicators | None  # in place of `label`, a 0/1 column for each
    sheet_labels: SheetLabels | None  # of a sheet with a model's labels, if it gives each row's


def choose_columns(source: Source, rows: Sequence[Values], tool: Tool) -> Columns:
    options, columns = source.options, list(source.layout.columns)
    apart = (options.id_column or options.remembered_id) == NO_COLUMN
    label_columns = options.label_columns if options.read_labels else []
    _check_named(
        source, [*options.text_column, *label_columns, None if apart else options.id_column], rows
    )
    sheet = find_sheet(columns)
    label = names.find(columns, *options.label_columns, options.remembered_label)
    sheet_labels = _sheet_labels(source, sheet, label, rows)
    added = _added(
        columns, label, reads_lines=bool(sheet and sheet.is_json_lines and not sheet_labels)
    )
    own = [column for column in columns if column not in added]
    may_be_binary = type(tool) is Tool and (not sheet_labels or sheet_labels.has_indicators(own))
    binary = indicators.find(source, own, rows) if may_be_binary or label_columns else None
    label = None if binary or (sheet_labels and label in added) else label
    if binary:  # whatever their names, they hold no text and no id
        columns = [column for column in columns if column not in binary.labels]
    text = names.find_all(columns, options.text_column or options.remembered_text)
    split = names.sentence_columns(columns) or _lines_of_sentences(sheet_labels, columns)
    if split and split.text and not options.text_column:
        text = [split.text]
    guessed_text, guessed_label = not text, not label
    own = [column for column in own if column in columns]
    of_input = _of_input(source, sheet, [column for column in own if column != label])
    texts = [column for column in tool.text_columns(rows) if column in of_input]
    if not text and texts and not names.has_text(texts, options):
        text = [guess.only_text(source, profile.prose(texts, rows))]
    text = text or guess.text_column(source, texts or of_input, rows)
    offered = [column for column in tool.label_columns(rows, text) if column not in added]
    own = [column for column in own if column not in text]
    if sheet_labels:
        earlier = sheet_labels.choose(own, offered)
        label = None if binary else _earlier_label(source, earlier, rows, offered)
        guessed_label = False
    elif not (label or binary):
        label = guess.label_column(source, own, rows, offered)
    others = [c for c in own if c != label and not (sheet_labels and c in sheet_labels.corrections)]
    document = names.find(columns, options.id_column, options.remembered_id)
    document = None if apart else document or _fullest(names.DOCUMENT, others, rows)
    if split and (apart or split.text not in (*text, None)):
        split = None
    elif split and options.id_column:
        split = split if document == split.id else None
    elif split and (split.of_articles or not document):
        document = split.id
    if sheet and sheet.suggests and not (apart or document or split):
        document = names.find(others, "id") if names.find(others, "sentence_index") else None
    spare = [c for c in others if c != document and not names.PREDICTED.match(c)]
    if guessed_text and options.remembered_text:
        guess.check_text(source, text[0], [c for c in spare if c in (texts or of_input)], rows)
    if guessed_label and label and options.remembered_label and options.read_labels:
        guess.check_label(source, label, [c for c in spare if c in (offered or spare)], rows)
    order = split.index if split else _fullest(names.ORDER, others, rows)
    if sheet and not split:
        order = names.last_numbered(columns, "sentence_index") or order
    if sheet:
        is_models = is_predicted(label, columns)
        source.layout.predicted = label if is_models else sheet.predicted
    own_id, index = names.find(columns, "id"), _row_index(source, others, rows)
    return Columns(text, label, document, own_id, order, index, split, binary, sheet_labels)


def _fullest(name: re.Pattern[str], columns: Sequence[str], rows: Sequence[Values]) -> str | None:
    """Of those that have such a name."""
    named = [column for column in columns if name.fullmatch(names.normalize(column))]
    filled = {column: sum(bool(cell_text(row, column)) for row in rows) for column in named}
    return max(filter(filled.get, named), key=filled.__getitem__, default=None)


def _row_index(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> str | None:
    headers = source.layout.columns
    unnamed = (c for c in columns if names.PANDAS_INDEX.fullmatch(names.normalize(headers[c])))
    return next((column for column in unnamed if not profile.has_words(column, rows)), None)


def _check_named(source: Source, named: Sequence[str | None], rows: Sequence[Values]) -> None:
    options, columns = source.options, list(source.layout.columns)
    for name in named:
        if name and not names.find_all(columns, [name]):
            found = quoted(nested.with_paths(columns, rows))
            message = f"{source.name} has no column {name!r}. Its columns are {found}."
            sheet = find_sheet(columns)
            accepts = options.accepts_predictions and sheet and not sheet.suggests
            if accepts and name in options.label_columns:
                message += "\nTo train on the model's labels, add an empty column of that name."
            raise SsclsError(message)


def _added(columns: Sequence[str], label: str | None, reads_lines: bool) -> set[str]:
    """The columns that are not to be chosen. `label` is the one that a flag or a run names."""
    added = added_columns(columns)
    if not is_predicted(label, columns):
        added -= {label}
    return added - names.OWN_LABEL if reads_lines else added


def _sheet_labels(
    source: Source, sheet: Sheet | None, label: str | None, rows: Sequence[Values]
) -> SheetLabels | None:
    """Scoring reads `predict`'s table as any other. A flag may name any pass's labels."""
    options, columns = source.options, list(source.layout.columns)
    if not (sheet and options.read_labels):
        return None
    if sheet.suggests:
        return None if is_predicted(label, columns) else SheetLabels(source, sheet, rows)
    if not options.accepts_predictions:
        return None
    if label and options.label_column and is_predicted(label, columns):
        return SheetLabels(source, sheet if label == sheet.predicted else Sheet(label), rows)
    return SheetLabels(source, sheet, rows)


def _lines_of_sentences(
    sheet_labels: SheetLabels | None, columns: Sequence[str]
) -> names.SentenceColumns | None:
    """`predict`'s JSON Lines have a line a sentence."""
    if not (sheet_labels and sheet_labels.sheet.is_json_lines and "id" in columns):
        return None
    origin = [column for column in ("source_file", "duplicate_of") if column in columns]
    return names.SentenceColumns(None, "index", "id", origin, True)


def _of_input(source: Source, sheet: Sheet | None, columns: list[str]) -> list[str]:
    """Those that may hold the text: not a person's comments, after the model's columns."""
    every = list(source.layout.columns)
    before = [c for c in columns if sheet and every.index(c) < every.index(sheet.predicted)]
    return before if names.has_text(before, source.options) else columns


def _earlier_label(
    source: Source, likely: Sequence[str], rows: Sequence[Values], offered: Sequence[str]
) -> str | None:
    """The column that a sheet's corrections correct, or else the only one that a person filled."""
    if not likely:
        return None
    named = names.find(likely, *source.options.label_columns, source.options.remembered_label)
    offered = [column for column in offered if column in likely]
    return named or guess.label_column(source, likely, rows, offered) or likely[0]
