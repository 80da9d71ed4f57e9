"""From rows of named values to documents, whichever format held the rows."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Row
from keras_sscls.data.literature import converted, table
from keras_sscls.data.readers import grouping, labels
from keras_sscls.data.readers.cells import WRITTEN_LIST, as_list, as_text, is_filled
from keras_sscls.data.readers.columns import Columns, choose_columns, id_in
from keras_sscls.data.readers.grouping import TOO_MANY_SENTENCES
from keras_sscls.data.readers.source import SAMPLE_ROWS, Named, Source


def to_documents(source: Source, rows: Iterable[Named]) -> Iterator[Document]:
    """Make a document of each row, or of the rows that share a cell of the document column.

    The columns are chosen at once: those of `source.layout`, or else the rows' keys.
    """
    rows, layout = iter(rows), source.layout
    first = list(itertools.islice(rows, SAMPLE_ROWS))
    are_stated = bool(layout.columns)
    layout.columns = layout.columns or _keys_of(first)
    export = table.choose(list(layout.columns), source.options)
    if not (source.streams or (export and export.abstract)):
        first += rows
        layout.columns = layout.columns if are_stated else _keys_of(first)
        export = table.choose(list(layout.columns), source.options)
    if export:
        return table.to_documents(source, export, itertools.chain(first, rows))
    if not layout.columns:
        return iter(())
    columns = choose_columns(source, list(layout.columns), [values for _, values in first])
    layout.text, layout.document = columns.text, columns.document
    layout.label = columns.label if source.options.read_labels else None
    documents = _documents(source, columns, itertools.chain(first, rows))
    return (
        grouping.group(source, columns, documents)
        if columns.document or columns.split
        else documents
    )


def _keys_of(rows: Iterable[Named]) -> dict[str, str]:
    return {key: key for _, values in rows for key in values}


def _documents(source: Source, columns: Columns, rows: Iterable[Named]) -> Iterator[Document]:
    # A row as `data convert` writes it may stand among rows with `text`.
    listed = replace(columns, text=["sentences"], label=columns.label and "labels")
    layout, count = source.layout, 0
    for number, (place, values) in enumerate(rows):
        is_converted = "sentences" in values and values.keys().isdisjoint(columns.text)
        # A row of empty cells takes no number, so that the others have those of a clean table.
        filled = any(map(is_filled, values.values()))
        count += filled or source.format == "python"
        own = str(count) if filled or source.format == "python" else ""
        try:
            row = Row(number, place, values, place in layout.hidden_rows)
            document = _document(source, row, own, listed if is_converted else columns)
        except ValueError as error:
            raise source.error(place, error) from error
        yield converted.restore(source, document) if converted.is_article(values) else document


def _document(source: Source, row: Row, number: str, columns: Columns) -> Document:
    values = row.values
    parts = [values.get(column) for column in columns.text]
    listed = as_list(parts[0]) if len(parts) == 1 else None
    if listed is not None:
        if len(listed) > limits.DOCUMENT_SENTENCES:
            raise ValueError(TOO_MANY_SENTENCES)
        sentences = [as_text(sentence) for sentence in listed]
    else:
        sentences = ["\n".join(filter(None, map(as_text, parts)))]
        if columns.text[0].casefold() == "sentences" and WRITTEN_LIST.fullmatch(sentences[0]):
            raise ValueError("a list written as text. Save it as JSON Lines, or a row a sentence.")
    if sum(map(len, sentences)) > limits.RECORD_CHARACTERS and source.format != "python":
        raise source.too_long(row.place)
    document_id = id_in(values, columns.document)
    used = (*columns.text, columns.document, columns.index)
    used += (columns.label,) if source.options.read_labels or listed is not None else ()
    used += () if document_id else (columns.id,)
    meta = {key: value for key, value in values.items() if key not in used}
    if isinstance(meta.get("meta"), dict):  # as `data convert` writes it
        meta = meta.pop("meta") | meta
    label = values.get(columns.label) if columns.label else None
    own_labels = None
    if source.options.read_labels:
        sentences, own_labels = _labelled(source, sentences, label)
    # A list, a row with a label, and a cell of a `sentence` column are sentences already.
    running = (
        listed is None
        and not own_labels
        and as_list(label) is None
        and not (isinstance(label, Mapping | bytes) or as_text(label).strip())
        and columns.text[0].casefold() != "sentence"
    )
    own_id = document_id or id_in(values, columns.id) or number
    return Document(own_id, sentences, own_labels, meta, rows=(row,), running=running)


def _labelled(
    source: Source, sentences: list[str], value: Any
) -> tuple[list[str], list[str] | None]:
    """The sentences and their labels, less any that is blank in both, as a blank row is."""
    given = as_list(value)
    if len(sentences) == 1:
        label = (
            as_text(value) if given is None else labels.one_of(source, list(map(as_text, given)))
        )
        return sentences, [label] if label.strip() else None
    own = [as_text(label) for label in ([value] if given is None else given)]
    if not "".join(own).strip():
        return sentences, None
    if len(own) != len(sentences):
        raise ValueError(
            f"{len(own)} label(s) for {len(sentences)} sentence(s). Give one label a sentence."
        )
    pairs = list(zip(sentences, own, strict=True))
    for number, (sentence, label) in enumerate(pairs, start=1):
        if sentence.strip() and not label.strip():
            raise ValueError(f"sentence {number} has no label. Give one label a sentence.")
    pairs = [pair for pair in pairs if pair[1].strip()]
    return [sentence for sentence, _ in pairs], [label for _, label in pairs]
