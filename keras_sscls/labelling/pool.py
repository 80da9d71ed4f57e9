"""The texts of a file that are still to be labelled."""

from collections.abc import Sequence

from keras_sscls.core import console
from keras_sscls.core.documents import Document
from keras_sscls.data.corpus import Layout
from keras_sscls.data.datasets import overlap
from keras_sscls.data.datasets.splits import text_key
from keras_sscls.data.readers.sheets.added import added_columns
from keras_sscls.data.readers.tables import names
from keras_sscls.data.writers import candidates
from keras_sscls.data.writers.table import as_cell
from keras_sscls.runs.description import Description


def label_column(
    layout: Layout, documents: Sequence[Document], named: object, description: Description
) -> str:
    """The one to fill in: the file's own, or else one to add."""
    wanted = [name for name in (named, description.label_column) if isinstance(name, str)]
    wanted = [name for name in wanted if not name.isdecimal() and name not in layout.text]
    rows, known = [row.values for each in documents for row in each.rows], {*description.labels}
    usual = names.among(layout.columns, names.LABEL)
    in_use = [name for name in usual if any(as_cell(row.get(name)) in known for row in rows)]
    found = names.find(list(layout.columns), *wanted, "label", *in_use)
    return found or next(iter(wanted), "label")


def unlabelled(documents: Sequence[Document], layout: Layout, label: str) -> list[Document]:
    """A column that is filled in every row is taken to hold something else, such as old labels."""
    if label in added_columns(list(layout.columns)):  # as in `predict`'s JSON Lines
        return list(documents)
    blanks = ("", "-1") if label in layout.class_names else ("",)  # Hugging Face's for none

    def is_labelled(document: Document) -> bool:
        cells = [as_cell(row.values.get(label)).strip() for row in document.rows]
        return bool(cells) and not any(cell in blanks for cell in cells)

    filled = [document for document in documents if document.has_text]
    rest = [document for document in filled if not is_labelled(document)]
    if not rest and filled:
        console.warn(f"every row has a {label!r} already, and the sheet keeps those")
    elif len(rest) < len(filled):
        console.note(f"left out {len(filled) - len(rest):,} that have a {label!r} already")
    return rest or filled


def new_texts(documents: Sequence[Document], in_context: bool, trained_on: str) -> list[Document]:
    """What is labelled at once, whole documents or lone sentences, and each only once.

    It leaves out those whose hashes are among `trained_on`.
    """
    units = documents if in_context else [own for each in documents for own in _apart(each)]
    units = [unit for unit in units if unit.has_text]
    seen = set(map(text_key, overlap.among(units, trained_on)))
    distinct: dict[str, Document] = {}
    for unit in units:
        distinct.setdefault(text_key(unit), unit)
    if copies := len(units) - len(distinct):
        console.note(f"left out {copies:,} copies of other rows")
    if seen:
        console.note(f"left out {len(seen):,} texts that the model was trained or tuned on")
    return [unit for key, unit in distinct.items() if key not in seen]


def _apart(document: Document) -> list[Document]:
    if len(document.sentences) == 1:
        return [document]
    return [
        Document(
            f"{document.id}-{each.sentence + 1}",
            [document.sentences[each.sentence]],
            meta=document.meta,
            rows=(each.row,) if each.row else (),
            article=document.article,
        )
        for each in candidates.of([document])
    ]
