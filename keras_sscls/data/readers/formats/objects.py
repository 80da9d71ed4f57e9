"""Data that is already in Python."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.readers.labels.label_cells import truth_of
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.options import ReadOptions
from keras_sscls.data.readers.tables import rows


def read(source: Source, data: Iterable[Any]) -> Iterator[Document]:
    """Read a DataFrame, a dict of columns, or items: texts, dicts, or pairs.

    A pair is a text and its label or labels, or a list of sentences and a list of labels.
    """
    items = _items(data)
    if items and all(isinstance(item, Document) for item in items):
        return iter([_with_tuples(source, item) for item in items])
    return rows.to_documents(source, [(f"item {i}", _values(item)) for i, item in enumerate(items)])


def read_document(index: int, item: Any, options: ReadOptions) -> Document:
    """One unlabelled document of a list: running text, a list of sentences, or a dict."""
    if isinstance(item, Document):
        return item
    values = {"id": index + 1} | _values(item if isinstance(item, Mapping) else {"text": item})
    source = Source("the data", options, format="python")
    return next(rows.to_documents(source, [(f"item {index}", values)]))


def _with_tuples(source: Source, document: Document) -> Document:
    if all(isinstance(truth, str) for truth in document.labels or ()):
        return document
    return replace(document, labels=[truth_of(source, each) for each in document.labels or ()])


def _items(data: Any) -> list[Any]:
    if hasattr(data, "to_dicts"):  # Polars, without importing it
        return list(data.to_dicts())
    if hasattr(data, "to_pylist"):  # Arrow
        return list(data.to_pylist())
    if hasattr(data, "to_dict") and hasattr(data, "columns"):  # pandas
        return list(data.to_dict("records"))
    if isinstance(data, Mapping):
        if any(isinstance(column, str) for column in data.values()):
            return [data]
        if len({len(column) for column in data.values()}) > 1:
            raise SsclsError("the data's columns differ in length. Give one label a text.")
        return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
    return list(data)


def _values(item: Any) -> dict[str, Any]:
    if isinstance(item, Mapping):
        return {str(key): value for key, value in item.items()}
    if isinstance(item, tuple | list):
        if len(item) != 2:
            raise SsclsError(
                f"an item of the data has {len(item)} values. Give (text, label) pairs, "
                'or two lists as {"text": texts, "label": labels}.'
            )
        return {"text": item[0], "label": item[1]}
    return {"text": item}
