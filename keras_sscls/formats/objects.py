"""Data that is already in Python."""

from collections.abc import Iterable, Mapping
from typing import Any

from keras_sscls.documents import Corpus, Document
from keras_sscls.errors import SsclsError
from keras_sscls.formats import rows
from keras_sscls.formats.source import ReadOptions, Source


def read(data: Iterable[Any], options: ReadOptions) -> Corpus:
    """Read a DataFrame, a dict of columns, or items: texts, dicts, or pairs.

    A pair is a text and its label, or a list of sentences and a list of labels.
    """
    source = Source("the data", "python", b"", options)
    items = _items(data)
    if items and all(isinstance(item, Document) for item in items):
        return Corpus(source.name, source.format, items)
    body = [(f"item {index}", _values(item)) for index, item in enumerate(items)]
    return rows.to_corpus(source, rows.keys_of(body), body)


def read_document(index: int, item: Any) -> Document:
    """One unlabelled document of a list: running text, a list of sentences, or a dict."""
    if isinstance(item, Document):
        return item
    values = {"id": index + 1} | _values(item if isinstance(item, Mapping) else {"text": item})
    source = Source("the data", "python", b"", ReadOptions(read_labels=False))
    return rows.to_corpus(source, list(values), [(f"item {index}", values)]).records[0]


def _items(data: Any) -> list[Any]:
    if hasattr(data, "to_dict") and hasattr(data, "columns"):  # pandas, without importing it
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
