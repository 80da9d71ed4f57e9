"""From what `predict` is given to the documents that a model reads, here or in a server."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from keras_sscls.core import console, limits
from keras_sscls.core.documents import Document, has_context, lone
from keras_sscls.core.errors import SsclsError
from keras_sscls.data import readers
from keras_sscls.data.readers.cells import as_text
from keras_sscls.data.readers.formats import objects
from keras_sscls.data.readers.options import NO_COLUMN
from keras_sscls.data.text import markup, splitting
from keras_sscls.data.text.heading_table import HeadingTable
from keras_sscls.runs.description import Description

Texts = str | Iterable[str | Sequence[str] | Document]


def read_options(description: Description, **flags: Any) -> readers.ReadOptions:
    """The options of these flags, which look first for the model's own columns."""
    flags["headings"] = flags.get("headings") or description.headings
    if implies_all := description.multi_label and not flags.get("several_labels"):
        flags["several_labels"] = "all"
    return replace(
        readers.read_options(**flags),
        splits_text=description.in_context,
        remembered_text=description.text_columns,
        remembered_label=description.label_column,
        remembered_id=description.id_column,
        known_labels=description.labels,
        implies_all=implies_all,
    )


def text_options(description: Description, **flags: Any) -> readers.ReadOptions:
    """The same, for texts to label, whose own labels are of no use."""
    return replace(read_options(description, **flags), read_labels=False)


def prepare(texts: Texts, description: Description) -> list[Document]:
    """For a model that reads documents, running text is split into sentences."""
    if description.in_context:
        options = text_options(description)
        documents = [
            split(d, description, options.heading_table) for d in _documents(texts, options)
        ]
        warn_of_lone_sentences(documents)
        return documents
    return lone_texts(texts, description)


def lone_texts(texts: Texts, description: Description) -> list[Document]:
    """None is split, and no rows are joined."""
    by_columns = partial(text_options, description, id_column=NO_COLUMN)  # a row a text
    if hasattr(texts, "columns"):
        return _read(texts, by_columns())
    items = _items(texts)
    if all(isinstance(item, str) for item in items):  # the reader's work would be a tenth of a call
        return lone(map(as_text, items))
    if any(isinstance(item, list | tuple) for item in items):
        raise SsclsError("this takes lone sentences, and not documents. Give a flat list of texts.")
    are_rows = any(isinstance(item, Mapping) for item in items)
    return _read(items, by_columns() if are_rows else readers.ReadOptions(read_labels=False))


def split(document: Document, description: Description, headings: HeadingTable) -> Document:
    """Running text as its sentences. Those of an HTML page are of the text that it shows."""
    text = document.sentences[0] if document.running and description.reads_html else ""
    if markup.is_html(text) and markup.has_layout(text):
        lines = map(markup.settled, markup.shown_text(text).splitlines())
        document = replace(document, sentences=["\n\n".join(lines)])
    return splitting.split(document, headings)


def warn_of_lone_sentences(documents: Sequence[Document]) -> None:
    filled = [document for document in documents if document.has_text]
    if len(filled) > 2 and not has_context(filled):
        console.warn(
            "most sentences stand alone, so SDLA has no context to read. Give a document as one "
            "text or list; join a table's rows with a doc_id column, and a text file's lines "
            "with --format paragraphs"
        )


def warn_of_cuts(cut: int, total: int, description: Description, kind: str = "texts") -> None:
    if not cut:
        return
    way_out = "; to read more, train again with no --max-tokens"
    if description.max_tokens == limits.TEXT_TOKENS:
        way_out = f" or {description.max_characters:,} characters, the most that a model reads"
    console.warn(
        f"{cut:,} of {total:,} {kind} were cut at {description.max_tokens:,} tokens{way_out}"
    )


def count_html(texts: Iterable[str], description: Description) -> int:
    """Those whose tags a run of 0.1.0 will read as words."""
    return 0 if description.clean_up is not None else sum(map(markup.is_html, texts))


def warn_of_html(count: int, total: int) -> None:
    if count:
        console.warn(
            f"{count:,} of {total:,} texts are HTML, and this model reads their tags as words, "
            "which spoils their labels. Train it again, or give it plain text"
        )


def warn_of_unknown(unknown: int, total: int, outcome: str = "") -> None:
    if unknown:
        console.warn(
            f"{unknown:,} of {total:,} texts have no word that the model knows, "
            f"so they get no label{outcome}"
        )


def _documents(texts: Texts, options: readers.ReadOptions) -> list[Document]:
    if hasattr(texts, "columns"):
        return _read(texts, options)
    if isinstance(texts, Mapping):
        raise SsclsError("give a list of documents, or a DataFrame with a row a sentence.")
    plain = readers.ReadOptions(
        read_labels=False,
        headings=options.headings,
        remembered_text=options.remembered_text,
        known_labels=options.known_labels,
    )
    return [objects.read_document(*pair, plain) for pair in enumerate(_items(texts))]


def _read(texts: Texts, options: readers.ReadOptions) -> list[Document]:
    corpus = readers.read(texts, options)
    console.warn(*corpus.notes)
    return corpus.records


def _items(texts: Texts) -> list[Any]:
    if isinstance(texts, dict):
        raise SsclsError('give a list of texts, or one column of the table: table["text"].')
    return list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
