"""The sheets of `audit` and `suggest`: the input's rows, best candidates first."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from keras_sscls.core import console
from keras_sscls.core.documents import Document, Row, Truth
from keras_sscls.data.corpus import Layout
from keras_sscls.data.readers.cells import NamedClass
from keras_sscls.data.readers.sheets.added import SCORE, SIMILAR, SUGGESTED, added_columns
from keras_sscls.data.readers.sheets.corrections import IS_PREDICTED
from keras_sscls.data.readers.tables import names
from keras_sscls.data.writers.columns import FreeNames, add_columns, hidden_names
from keras_sscls.data.writers.table import Column, Table, as_cell, labels_cell

Cells = dict[Any, Any]

_INDEX, _TEXT, _LABEL = "sentence_index", "text", "label"
_SEPARATOR = re.compile(r"\s*[;,|]\s*")  # those at which a sheet's cell is split when it is read
_WIDE, _NARROW = 56, 20  # characters of a sheet's columns


class Candidate(NamedTuple):
    """A `sentence` of a document, with the label or labels `suggested` for it, and `more` cells."""

    document: Document
    sentence: int
    suggested: Truth | None = None
    score: float | None = None
    more: Mapping[str, Any] = {}

    @property
    def truth(self) -> Truth | None:
        return self.document.labels[self.sentence] if self.document.labels else None

    @property
    def row(self) -> Row | None:
        """That of its source, which may hold the whole document."""
        rows = self.document.rows
        return rows[min(self.sentence, len(rows) - 1)] if rows else None

    @property
    def is_hidden(self) -> bool:
        return bool(self.row and self.row.hidden)


def of(documents: Iterable[Document]) -> list[Candidate]:
    """Each sentence, with no suggestion."""
    return [Candidate(each, index) for each in documents for index in range(len(each.sentences))]


def gather(
    path: Path,
    layouts: Sequence[Layout],
    candidates: Sequence[Candidate],
    labels: Sequence[str],
    label_column: str | None,
) -> Table:
    """A table that trains as it is, with a row a sentence and each label in one place.

    `labels` are all that there are. `label_column` is added unless the input has it, or has a
    0/1 column for each label.
    """
    table, first = Table(path), layouts[0]
    documents = list({id(each.document): each.document for each in candidates}.values())
    if is_flat := _is_flat(layouts, documents):
        rows = _own_rows(table, layouts, candidates)
    else:
        rows = _sentence_rows(documents, candidates)
    table.columns |= {key: Column(key) for row in rows for key in row if key not in table.columns}
    dropped = _drop_earlier_passes(table, rows, layouts)
    label = label_column if is_flat and label_column and label_column not in dropped else _LABEL
    label = names.find(list(map(str, table.columns)), label) or label
    if any(len(document.sentences) > 1 for document in documents):  # so that they may be sorted
        table.columns = {_INDEX: Column(_INDEX)} | table.columns
        rows = [{_INDEX: each.sentence} | row for each, row in zip(candidates, rows, strict=True)]
    if not (is_flat and first.indicators):
        _fill_labels(table, label, zip(rows, candidates, strict=True))
    ours = _add_ours(table, [SUGGESTED, SCORE, *(key for c in candidates for key in c.more)])
    for row, each, cell in zip(rows, candidates, _suggestions(candidates, labels), strict=True):
        score = None if each.score is None else float(f"{each.score:.6g}")
        cells = {SUGGESTED: cell, SCORE: score, **each.more}
        table.append(row | {ours[name]: own for name, own in cells.items()}, each.is_hidden)
    _lay_out(table, layouts, first.text if is_flat else [_TEXT])
    return table


def _is_flat(layouts: Sequence[Layout], documents: Sequence[Document]) -> bool:
    """Whether the inputs are tables with the same roles of columns, and a row a sentence."""
    text = layouts[0].text
    if not text or len({(*own.text, own.label, *own.indicators) for own in layouts}) > 1:
        return False
    if layouts[1:] and any(own.document or own.corrections for own in layouts):
        return False  # two files may share an id
    return not any(own.indicators and own.predicted for own in layouts) and all(
        len(document.rows) == len(document.sentences)
        and not (document.offsets or document.article)
        and not any(_is_nested(row.values, text) for row in document.rows)
        for document in documents
    )


def _is_nested(values: Mapping[str, Any], text: Sequence[str]) -> bool:
    """Whether its text is not that of plain cells, or it holds another tool's annotations."""
    lists = (value for value in values.values() if isinstance(value, list))
    return (
        any(isinstance(values.get(name), list | tuple) for name in text)
        or any(isinstance(item, Mapping) for items in lists for item in items)
        or any("." in name and isinstance(values.get(name.split(".")[0]), Mapping) for name in text)
    )


def _own_rows(
    table: Table, layouts: Sequence[Layout], candidates: Sequence[Candidate]
) -> list[Cells]:
    aliases = add_columns(table, layouts)
    rows = (each.document.rows[each.sentence].values for each in candidates)
    return [{aliases.get(key, key): cell for key, cell in row.items()} for row in rows]


def _sentence_rows(documents: Sequence[Document], candidates: Sequence[Candidate]) -> list[Cells]:
    """With their documents' other columns. Those that are nested become text."""
    are_distinct = len({document.id for document in documents}) == len(documents)
    ids = {id(d): d.id if are_distinct else f"{n}-{d.id}" for n, d in enumerate(documents, 1)}
    is_joined = any(len(document.sentences) > 1 for document in documents)
    rows = []
    for each in candidates:
        document = each.document
        own: Cells = {"doc_id": ids[id(document)]} if is_joined else {"id": document.id}
        own[_TEXT] = document.sentences[each.sentence]
        others = {
            key: as_cell(cell) if isinstance(cell, list | dict) else cell
            for key, cell in ({} if document.article else document.meta).items()
            if not (
                key in own or key in (_INDEX, IS_PREDICTED) or names.among([key], names.OWN_LABEL)
            )
        }
        rows.append(own | others)
    return rows


def _drop_earlier_passes(
    table: Table, rows: Sequence[Cells], layouts: Sequence[Layout]
) -> set[str]:
    """A model's earlier answers, and their corrections, which would overrule the label column."""
    stale = {key for own in layouts for key in (*added_columns([*own.columns]), *own.corrections)}
    for key in stale - {*layouts[0].text}:
        table.columns.pop(key, None)
        for row in rows:
            row.pop(key, None)
    return stale


def _fill_labels(table: Table, label: str, pairs: Iterable[tuple[Cells, Candidate]]) -> None:
    """A cell stays as it was typed, if that reads as its label in any kind of file."""
    column = table.columns.setdefault(label, Column(label))
    classes, column.class_names = dict(enumerate(column.class_names or ())), None
    for row, each in pairs:
        cell, truth = row.get(label), each.truth
        if truth is None:
            row[label] = classes.get(cell) if classes and type(cell) is int else cell
        elif isinstance(truth, str):
            is_same = not isinstance(cell, list | tuple | NamedClass) and as_cell(cell) == truth
            row[label] = cell if is_same else truth
        elif not (isinstance(cell, str) and tuple(_SEPARATOR.split(cell.strip())) == truth):
            row[label] = list(truth)
        if truth is None or row[label] is not cell:  # a person is to type text there
            column.arrow_type = None
        mark = each.document.meta.get(IS_PREDICTED)
        if mark := mark[each.sentence] if isinstance(mark, list) else mark:
            row[IS_PREDICTED] = mark
            table.columns.setdefault(IS_PREDICTED, Column(IS_PREDICTED))


def _add_ours(table: Table, added: Sequence[str]) -> dict[str, Hashable]:
    """Their keys, which no column of the input can have. Where it has such a name, all end in 2."""
    free = FreeNames(table, (SUGGESTED, SCORE))
    if free.suffix:
        console.warn(f"the input has columns named as ours, so ours is {free.of(SUGGESTED)}")
    keys: dict[str, Hashable] = {name: (name,) for name in added}
    table.columns |= {key: Column(free.of(name)) for name, key in keys.items()}
    return keys


def _suggestions(candidates: Sequence[Candidate], labels: Sequence[str]) -> list[str | None]:
    """Sets of one label each are written as lists, or nothing would tell that they are sets."""
    sets = [each.suggested for each in candidates if isinstance(each.suggested, tuple)]
    are_listed = all(len(own) == 1 for own in sets)

    def cell(suggested: Truth | None) -> str | None:
        if suggested is None or isinstance(suggested, str):
            return suggested
        return as_cell(suggested) if are_listed or not suggested else labels_cell(suggested, labels)

    return [cell(each.suggested) for each in candidates]


def _lay_out(table: Table, layouts: Sequence[Layout], text: Sequence[str]) -> None:
    hidden = hidden_names(layouts)
    hides_text = any(name.casefold() in hidden for own in layouts for name in own.text)
    for key, column in table.columns.items():
        has_text = key in text or (isinstance(key, tuple) and key[0].startswith(SIMILAR))
        is_ours = has_text and key not in {name for own in layouts for name in own.text}
        column.hidden = hides_text if is_ours else str(key).casefold() in hidden
        column.wrap = _WIDE if has_text else _NARROW
