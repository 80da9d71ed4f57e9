"""Joining the rows that share an id into documents."""

from array import array
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Truth, sentences_of, truths_of
from keras_sscls.core.spool import Spool
from keras_sscls.data.readers import cells
from keras_sscls.data.readers.cells import BLANK, cell_text
from keras_sscls.data.readers.labels import label_sets
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables.columns import Columns

TOO_MANY_SENTENCES = (
    f"the document is over the limit of {limits.DOCUMENT_SENTENCES:,} sentences. Split it; "
    "--id-column none keeps a table's rows apart."
)


def grouped(source: Source, columns: Columns, parts: Iterable[Document]) -> Iterator[Document]:
    """Join the rows that share an id, wherever they stand. A row with none stays alone.

    A first pass finds each document's last row, so the second holds only those still open.
    """
    kept: Any = Spool() if source.streams else []
    hashes, sizes, keyless, first_keyless = array("q"), array("q"), 0, ""
    for key, part in _keyed(columns, parts):
        kept.append((key, part))
        hashes.append(hash(key))
        sizes.append(len(part.sentences))
        if len(part.sentences) == 1 and part.has_text and not _has_key(columns, part):
            keyless, first_keyless = keyless + 1, first_keyless or part.place
    if 0 < keyless < len(hashes) and not columns.split:
        source.note(
            f"{keyless:,} row(s) have no {columns.document} (first: {first_keyless}), so each is "
            "a document of its own; to join them to one, fill it in on every row"
        )
    _, group_of, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    rows_in = counts[group_of]
    shared = int((rows_in > 1).sum())
    in_context = ((rows_in == 1) & (np.asarray(sizes) == 1)).sum() < sum(sizes) / 2
    moved, first_joined = [], ""
    for members in _groups(source, kept, rows_in):
        if len(members) == 1:  # beside joined rows it is a sentence, and not a whole text
            yield replace(members[0], running=False) if shared and in_context else members[0]
            continue
        ordered = _in_order(columns, members)
        moved += [members[0].id] if ordered != members else []
        first_joined = first_joined or members[0].id
        yield from _joined(source, columns, ordered)
    if moved and not source.layout.predicted:  # a sheet is there to be sorted
        source.note(
            f"the rows of {len(moved):,} document(s) (first: {moved[0]!r}) were sorted by the "
            "column that numbers them; rename it to keep the file's order"
        )
    if shared and not in_context and not columns.split:
        source.note(
            f"most rows stand alone, but {shared:,} that share a {columns.document} were joined "
            f"(first: {first_joined!r}); --id-column none keeps them apart"
        )


def _has_key(columns: Columns, part: Document) -> bool:
    column = columns.split.index if columns.split else columns.document
    return bool(cell_text(part.rows[0].values, column))


def _keyed(columns: Columns, parts: Iterable[Document]) -> Iterator[tuple[Hashable, Document]]:
    """A row that lists a whole document's sentences stands alone, whatever its id.

    In `predict`'s output two records may share an id. The second begins where an index repeats.
    """
    latest: dict[Hashable, tuple[int, set[str]]] = {}  # a record's first row, and its indices
    for part in parts:
        row = part.rows[0]
        if len(part.sentences) != 1 or not _has_key(columns, part):
            yield row.number, part
        elif not columns.split:
            yield part.id, part
        else:
            marks = (columns.document, *columns.split.origin)
            record = hash(tuple(cell_text(row.values, column) for column in marks))
            index = cell_text(row.values, columns.split.index)
            if record not in latest or index in latest[record][1]:
                latest[record] = row.number, set()
            latest[record][1].add(index)
            yield latest[record][0], part


def _groups(
    source: Source, parts: Iterable[tuple[Hashable, Document]], rows_in: np.ndarray
) -> Iterator[list[Document]]:
    """Each document's rows, in the order of their first. `rows_in` counts each row's group."""
    waiting: OrderedDict[Hashable, list[Document]] = OrderedDict()
    for key, part in parts:
        if rows_in[part.rows[0].number] > limits.DOCUMENT_SENTENCES:
            raise source.error(part.place, TOO_MANY_SENTENCES)
        waiting.setdefault(key, []).append(part)
        while (
            waiting
            and len(first := next(iter(waiting.values()))) == rows_in[first[0].rows[0].number]
        ):
            yield waiting.popitem(last=False)[1]
    yield from waiting.values()  # only if two ids had one hash


def _in_order(columns: Columns, members: list[Document]) -> list[Document]:
    """Sorted, unless a number is missing or repeats, as one within paragraphs does."""
    if not columns.order:
        return members
    numbered = {cells.as_number(part.rows[0].values.get(columns.order)): part for part in members}
    numbers = sorted(number for number in numbered if number is not None)
    return [numbered[number] for number in numbers] if len(numbers) == len(members) else members


def _joined(source: Source, columns: Columns, parts: list[Document]) -> Iterator[Document]:
    """A sheet's gaps are no error.

    A sentence on which the model abstained is left out of its document, and a document that a
    person has not finished is unlabelled.
    """
    gaps = [part for part in parts if part.has_text and not part.labels]
    kept = [part for part in parts if part.labels]
    if not (columns.sheet_labels and gaps and kept):
        yield _join(source, parts)
    elif columns.sheet_labels.accepts:
        yield _join(source, kept)
        yield from (replace(part, running=False) for part in gaps)
    else:
        yield _join(source, [replace(part, labels=None) for part in parts])


def _join(source: Source, parts: list[Document]) -> Document:
    truths: list[Truth] | None = None
    if any(part.labels not in (None, [BLANK]) for part in parts):
        kept = [part for part in parts if part.has_text or any(part.labels or ())]
        unlabelled = next((part for part in kept if not part.labels), None)
        if unlabelled and not source.options.partly_labelled:
            raise label_sets.partly_labelled(source, unlabelled.place, unlabelled.id)
        if kept and not unlabelled:
            parts, truths = kept, truths_of(kept)
    meta = {}  # a column's one value, or a list with each row's where they differ
    for name in dict.fromkeys(name for part in parts for name in part.meta):
        values = [part.meta.get(name) for part in parts]
        meta[name] = values[0] if len(set(map(repr, values))) == 1 else values
    rows = tuple(part.rows[0] for part in parts)
    return Document(parts[0].id, sentences_of(parts), truths, meta, rows=rows)
