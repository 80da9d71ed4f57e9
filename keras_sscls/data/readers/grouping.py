"""From a table with a row a sentence to its documents."""

from array import array
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, labels_of, sentences_of
from keras_sscls.core.spool import Spool
from keras_sscls.data.readers.cells import as_number
from keras_sscls.data.readers.columns import Columns, id_in
from keras_sscls.data.readers.source import Source

TOO_MANY_SENTENCES = (
    f"the document is over the limit of {limits.DOCUMENT_SENTENCES:,} sentences. Split it; "
    "--id-column none keeps a table's rows apart."
)


def group(source: Source, columns: Columns, parts: Iterable[Document]) -> Iterator[Document]:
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
        yield _join(source, ordered)
    if moved:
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
    return bool(
        id_in(part.rows[0].values, columns.split.index if columns.split else columns.document)
    )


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
            record = hash(tuple(id_in(row.values, column) for column in marks))
            index = id_in(row.values, columns.split.index)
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
    numbered = {as_number(part.rows[0].values.get(columns.order)): part for part in members}
    numbers = sorted(number for number in numbered if number is not None)
    return [numbered[number] for number in numbers] if len(numbers) == len(members) else members


def _join(source: Source, parts: list[Document]) -> Document:
    if source.options.partly_labelled and not all(p.labels or not p.has_text for p in parts):
        parts = [replace(part, labels=None) for part in parts]
    if any(part.labels for part in parts):
        parts = [part for part in parts if part.labels or part.has_text]
        if bare := next((part for part in parts if not part.labels), None):
            raise source.error(
                bare.place,
                f"no label, though other rows of document {bare.id!r} have one. "
                "Label or delete it, or keep rows apart: --id-column none.",
            )
    rows = tuple(part.rows[0] for part in parts)
    return Document(
        parts[0].id, sentences_of(parts), labels_of(parts) or None, _meta(parts), rows=rows
    )


def _meta(parts: Sequence[Document]) -> dict[str, Any]:
    """A column's one value, or a list with each row's where they differ."""
    names = dict.fromkeys(name for part in parts for name in part.meta)
    columns = {name: [part.meta.get(name) for part in parts] for name in names}
    return {
        name: values[0] if len(set(map(repr, values))) == 1 else values
        for name, values in columns.items()
    }
