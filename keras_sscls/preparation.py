"""From what `predict` is given to the documents that a model reads, here or in a server."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from keras_sscls import console, formats
from keras_sscls.description import Description
from keras_sscls.documents import Document, has_context
from keras_sscls.errors import SsclsError
from keras_sscls.formats import objects
from keras_sscls.text import sentences

Texts = str | Iterable[str | Sequence[str] | Document]


def prepare(texts: Texts, description: Description) -> list[Document]:
    """For a model that reads documents, running text is split into sentences."""
    if description.in_context:
        documents = list(map(sentences.split, _documents(texts, description)))
        warn_of_lone_sentences(documents)
        return documents
    by_columns = description.read_options(read_labels=False, id_column="none")  # a row a text
    if hasattr(texts, "columns"):
        return formats.read(texts, by_columns).records
    items = _items(texts)
    if any(isinstance(item, list | tuple) for item in items):
        raise SsclsError("this model labels lone sentences. Give a flat list of texts.")
    are_rows = any(isinstance(item, Mapping) for item in items)
    return formats.read(
        items, by_columns if are_rows else formats.ReadOptions(read_labels=False)
    ).records


def warn_of_lone_sentences(documents: Sequence[Document]) -> None:
    if sum(document.has_text for document in documents) > 2 and not has_context(documents):
        console.warn(
            "most sentences stand alone, so SDLA has no context to read. Give a document as one "
            "text or list; join a table's rows with a doc_id column, and a text file's lines "
            "with --format paragraphs"
        )


def warn_of_cuts(cut: int, total: int, max_tokens: int, kind: str = "texts") -> None:
    if cut:
        console.warn(
            f"{cut:,} of {total:,} {kind} were cut at {max_tokens} "
            "tokens; train with a larger --max-tokens to read more"
        )


def _documents(texts: Texts, description: Description) -> list[Document]:
    if hasattr(texts, "columns"):
        corpus = formats.read(texts, description.read_options(read_labels=False))
        console.warn(*corpus.notes)
        return corpus.records
    if isinstance(texts, Mapping):
        raise SsclsError("give a list of documents, or a DataFrame with a row a sentence.")
    return [objects.read_document(*pair) for pair in enumerate(_items(texts))]


def _items(texts: Texts) -> list[Any]:
    if isinstance(texts, dict):
        raise SsclsError('give a list of texts, or one column of the table: table["text"].')
    return list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
