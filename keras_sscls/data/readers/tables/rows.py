"""From rows of named values to documents, whichever format held the rows."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Row
from keras_sscls.data.literature import articles, table
from keras_sscls.data.readers import cells, tools
from keras_sscls.data.readers.cells import BLANK, SAMPLE_ROWS, NamedRow, as_list, as_text, cell_text
from keras_sscls.data.readers.labels import key_of, label_cells
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.sheets import plain
from keras_sscls.data.readers.sheets.corrections import IS_PREDICTED, SheetLabels
from keras_sscls.data.readers.tables import names, nested
from keras_sscls.data.readers.tables.columns import Columns, choose_columns
from keras_sscls.data.readers.tables.grouping import TOO_MANY_SENTENCES, grouped


def to_documents(source: Source, rows: Iterable[NamedRow]) -> Iterator[Document]:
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
    tool = tools.recognize(source, [values for _, values in first[:SAMPLE_ROWS]])
    first, rows = _widened(source, tool, first, rows)
    columns = choose_columns(source, [values for _, values in first], tool)
    if _labels_another_thing(source, columns, [values for _, values in first[:SAMPLE_ROWS]]):
        columns = columns._replace(label=None)
    layout.text, layout.document = columns.text, columns.document
    layout.label = columns.label if source.options.read_labels else None
    if columns.indicators and source.options.read_labels:
        layout.indicators = list(columns.indicators.labels)
    if layout.label:  # then `first` has every row
        source.label_separator = source.label_separator or tool.separator
        first = tool.labelled(first, layout.label)
        if not columns.sheet_labels and layout.label != layout.predicted:
            first = plain.corrected(source, first, layout.label)
        first = label_cells.decode(source, first, layout.label, columns.text[0])
    if columns.sheet_labels:
        columns = _with_sheet_labels(source, columns, columns.sheet_labels, first)
    documents = _documents(source, columns, itertools.chain(first, rows))
    return grouped(source, columns, documents) if columns.document or columns.split else documents


def _labels_another_thing(source: Source, columns: Columns, rows: Sequence[cells.Values]) -> bool:
    """Whether texts to label have a column such as `topic`, which does not make them sentences."""
    options, label = source.options, columns.label
    if options.read_labels or columns.split or not (label and options.known_labels):
        return False
    if any(as_list(row.get(columns.text[0])) is not None for row in rows):
        return False
    given = (x for row in rows for x in cells.as_labels(row.get(label)) or [row.get(label)])
    found = source.layout.class_names.get(label) or list(filter(None, map(cells.value_text, given)))
    known = set(map(key_of, options.known_labels))
    return 2 * sum(key_of(each) in known for each in found) <= len(found)


def _with_sheet_labels(
    source: Source, columns: Columns, sheet_labels: SheetLabels, rows: list[NamedRow]
) -> Columns:
    """Without them, if the sheet's own label column says all."""
    if not sheet_labels.settle([values for _, values in rows], columns.label, columns.indicators):
        return columns._replace(sheet_labels=None)
    source.note_origin = sheet_labels.note
    label = columns.label or next(iter(sheet_labels.corrections), None)
    if source.options.label_column and not (label or columns.indicators):
        label = names.find(list(source.layout.columns), *source.options.label_columns)
    source.layout.label, source.layout.corrections = label, sheet_labels.corrections
    return columns._replace(label=label)


def _widened(
    source: Source, tool: tools.Tool, first: list[NamedRow], rest: Iterator[NamedRow]
) -> tuple[list[NamedRow], Iterator[NamedRow]]:
    """The rows, with a column for each nested value that the tool or a dotted path names."""
    columns = source.layout.columns
    paths = nested.named_paths(source.options, list(columns), [values for _, values in first])

    def widen(row: NamedRow) -> NamedRow:
        place, values = row
        added = tool.added(values)
        if paths:
            added = {**added, **{path: nested.value_at(values, path) for path in paths}}
        if not added:
            return row
        columns.update({name: name for name in added if name not in columns})
        return place, {**values, **added}

    return list(map(widen, first)), map(widen, rest)


def _keys_of(rows: Iterable[NamedRow]) -> dict[str, str]:
    return {key: key for _, values in rows for key in values}


def _documents(source: Source, columns: Columns, rows: Iterable[NamedRow]) -> Iterator[Document]:
    # A row as `data convert` writes it may stand among rows with `text`.
    listed = columns._replace(
        text=["sentences"], label=columns.label and "labels", sheet_labels=None
    )
    layout, count = source.layout, 0
    for number, (place, values) in enumerate(rows):
        is_converted = "sentences" in values and values.keys().isdisjoint(columns.text)
        # A row of empty cells takes no number, so that the others have those of a clean table.
        is_counted = source.format == "python" or any(map(cells.is_filled, values.values()))
        count += is_counted
        own = str(count) if is_counted else ""
        try:
            row = Row(number, place, values, place in layout.hidden_rows)
            document = _document(source, row, own, listed if is_converted else columns)
        except ValueError as error:
            raise source.error(place, error) from error
        yield articles.restore(source, document) if articles.is_converted(values) else document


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
        if columns.text[0].casefold() == "sentences" and cells.LIST_LITERAL.fullmatch(sentences[0]):
            raise ValueError("a list written as text. Save it as JSON Lines, or a row a sentence.")
    if sum(map(len, sentences)) > limits.RECORD_CHARACTERS and source.format != "python":
        raise source.too_long(row.place)
    document_id = cell_text(values, columns.document)
    used = (*columns.text, columns.document, columns.row_index)
    used += (columns.label,) if source.options.read_labels or listed is not None else ()
    used += tuple(source.layout.indicators)
    used += () if document_id else (columns.id,)
    meta = {key: value for key, value in values.items() if key not in used}
    if isinstance(meta.get("meta"), dict):  # as `data convert` writes it
        meta = meta.pop("meta") | meta
    label = values.get(columns.label) if columns.label else None
    own_labels = None
    if source.options.read_labels:
        if columns.sheet_labels:
            label, is_predicted = columns.sheet_labels.read(values)
            meta |= {IS_PREDICTED: True} if is_predicted else {}
        elif columns.indicators:
            label = columns.indicators.read(source, values)
        elif type(label) is not str and columns.label:
            label = BLANK if cells.is_blank(values, columns.label, source.is_grid) else label
        sentences, own_labels = label_cells.labelled(source, sentences, label)
    # A list, a row with a label, and a cell of a `sentence` column are sentences already.
    running = (
        listed is None
        and not (own_labels and own_labels[0])
        and cells.as_labels(label) is None
        and not (isinstance(label, Mapping | bytes) or as_text(label).strip())
        and columns.text[0].casefold() != "sentence"
    )
    own_id = document_id or cell_text(values, columns.id) or number
    return Document(own_id, sentences, own_labels, meta, rows=(row,), running=running)
