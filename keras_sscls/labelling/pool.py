"""The texts of a file that are still to be labelled."""

from collections.abc import Sequence
from typing import NamedTuple

from keras_sscls.core import console
from keras_sscls.core.documents import Document
from keras_sscls.data.corpus import Layout
from keras_sscls.data.datasets import overlap
from keras_sscls.data.datasets.splits import text_key
from keras_sscls.data.readers import names
from keras_sscls.data.writers.table import as_cell


class Unit(NamedTuple):
    """What is labelled at once: a `document`, of which one `sentence` or all are meant."""

    document: Document
    sentence: int | None = None

    @property
    def alone(self) -> Document:
        if self.sentence is None:
            return self.document
        return Document(self.document.id, [self.document.sentences[self.sentence]])


def units_of(documents: Sequence[Document], in_context: bool, trained_on: str) -> list[Unit]:
    """Each text once, and none of those whose hashes are among `trained_on`."""
    units = [
        Unit(document, index)
        for document in documents
        for index in ([None] if in_context else range(len(document.sentences)))
    ]
    pairs = [(unit, alone) for unit in units if (alone := unit.alone).has_text]
    seen = set(map(text_key, overlap.among([alone for _, alone in pairs], trained_on)))
    distinct: dict[str, Unit] = {}
    for unit, alone in pairs:
        distinct.setdefault(text_key(alone), unit)
    if copies := len(pairs) - len(distinct):
        console.note(f"left out {copies:,} copies of other rows")
    if seen:
        console.note(f"left out {len(seen):,} texts that the model was trained or tuned on")
    return [unit for key, unit in distinct.items() if key not in seen]


def label_column(layout: Layout, named: object, trained_with: str | None) -> str:
    """The one to fill in: the file's own, or else one to add."""
    wanted = [name for name in (named, trained_with) if isinstance(name, str)]
    wanted = [name for name in wanted if not name.isdecimal() and name not in layout.text]
    return names.find(list(layout.columns), *wanted, "label") or next(iter(wanted), "label")


def unlabelled(documents: Sequence[Document], label: str) -> list[Document]:
    """A column that is filled in every row is taken to hold something else, such as old labels."""

    def is_labelled(document: Document) -> bool:
        cells = [as_cell(row.values.get(label)).strip() for row in document.rows]
        return bool(cells) and all(cells)

    filled = [document for document in documents if document.has_text]
    rest = [document for document in filled if not is_labelled(document)]
    if not rest and filled:
        console.warn(f"every row has a {label!r} already, and the sheet keeps those")
    elif len(rest) < len(filled):
        console.note(f"left out {len(filled) - len(rest):,} that have a {label!r} already")
    return rest or filled
