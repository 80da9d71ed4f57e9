"""From a table with a row a sentence to its documents."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from keras_sscls.documents import Document, has_context, labels_of, sentences_of
from keras_sscls.errors import SsclsError
from keras_sscls.formats.source import Source


@dataclass(frozen=True)
class Member:
    """One row.

    Attributes:
        place: Where it stands, such as "line 7".
        document: The row as a document of its own.
        key: Its cell in the document column; `None` if it lists a whole document's sentences.
        order: Its cell in a column that numbers the sentences, if that is a number.
    """

    place: str
    document: Document
    key: str | None
    order: float | None


def group(source: Source, column: str, members: Sequence[Member]) -> list[Document]:
    """Join the rows that share a key, wherever they stand. A row with none stays alone."""
    groups: dict[Hashable, list[int]] = {}
    for index, member in enumerate(members):
        groups.setdefault(member.key or index, []).append(index)
    keyless = [m.place for m in members if m.key == "" and m.document.has_text]
    if 0 < len(keyless) < len(members):
        source.notes.append(
            f"{source.name}: {len(keyless):,} row(s) have no {column} (first: {keyless[0]}), so "
            "each is a document of its own; to join them to one, fill it in on every row"
        )
    shared = [indices for indices in groups.values() if len(indices) > 1]
    if not shared:
        return [member.document for member in members]
    _put_in_order(source, members, shared)
    documents = [_join(source, members, indices) for indices in groups.values()]
    if has_context(documents):
        return documents
    source.notes.append(
        f"{source.name}: most rows stand alone, but {sum(map(len, shared)):,} that share a "
        f"{column} were joined (first: {members[shared[0][0]].key!r}); --id-column none keeps "
        "them apart"
    )
    # The others are then whole texts, as in a table where no id repeats.
    return [
        document if len(indices) > 1 else replace(members[indices[0]].document, rows=indices)
        for document, indices in zip(documents, groups.values(), strict=True)
    ]


def _put_in_order(source: Source, members: Sequence[Member], groups: list[list[int]]) -> None:
    """Sort each group, unless a number is missing or repeats, as one within paragraphs does."""
    moved = []
    for indices in groups:
        if len({members[index].order for index in indices} - {None}) == len(indices):
            before = list(indices)
            indices.sort(key=lambda index: members[index].order or 0)
            if indices != before:
                moved.append(members[before[0]].key)
    if moved:
        source.notes.append(
            f"{source.name}: the rows of {len(moved):,} document(s) (first: {moved[0]!r}) were "
            "sorted by the column that numbers them; rename it to keep the file's order"
        )


def _join(source: Source, members: Sequence[Member], indices: list[int]) -> Document:
    if any(members[index].document.labels for index in indices):
        indices = [i for i in indices if members[i].document.labels or members[i].document.has_text]
        if bare := next((members[i] for i in indices if not members[i].document.labels), None):
            raise SsclsError(
                f"{source.name}, {bare.place}: no label, though other rows of document "
                f"{bare.key!r} have one. Label or delete it, or keep rows apart: --id-column none."
            )
    parts = [members[index].document for index in indices]
    rows = [index for index in indices for _ in members[index].document.sentences]
    return Document(parts[0].id, sentences_of(parts), labels_of(parts) or None, _meta(parts), rows)


def _meta(parts: Sequence[Document]) -> dict[str, Any]:
    """A column's one value, or a list with each row's where they differ."""
    names = dict.fromkeys(name for part in parts for name in part.meta)
    columns = {name: [part.meta.get(name) for part in parts] for name in names}
    return {
        name: values[0] if len(set(map(repr, values))) == 1 else values
        for name, values in columns.items()
    }
