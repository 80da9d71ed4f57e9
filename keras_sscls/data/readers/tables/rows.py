"""From rows of named values to documents, whichever format held the rows."""

import itertools
from array import array
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Row, Truth, sentences_of, truths_of
from keras_sscls.core.spool import Spool
from keras_sscls.data.literature import articles, table
from keras_sscls.data.readers import cells, tools
from keras_sscls.data.readers.cells import BLANK, SAMPLE_ROWS, NamedRow, as_list, as_text, cell_text
from keras_sscls.data.readers.labels import label_cells, label_sets
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.sheets.corrections import IS_PREDICTED, SheetLabels
from keras_sscls.data.readers.tables import names, nested
from keras_sscls.data.readers.tables.columns import Columns, choose_columns

TOO_MANY_SENTENCES = (
    f"the document is over the limit of {limits.DOCUMENT_SENTENCES:,} sentences. Split it; "
    "--id-column none keeps a table's rows apart."
)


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
    layout.text, layout.document = columns.text, columns.document
    layout.label = columns.label if source.options.read_labels else None
    if columns.indicators and source.options.read_labels:
        layout.indicators = list(columns.indicators.labels)
    if layout.label:  # then `first` has every row
        source.label_separator = source.label_separator or tool.separator
        first = tool.labelled(first, layout.label)
        first = label_cells.decode(source, first, layout.label, columns.text[0])
    if columns.sheet_labels:
        columns = _with_sheet_labels(source, columns, columns.sheet_labels, first)
    documents = _documents(source, columns, itertools.chain(first, rows))
    return _grouped(source, columns, documents) if columns.document or columns.split else documents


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
            label = BLANK if cells.is_blank(values, columns.label, source.format) else label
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


def _grouped(source: Source, columns: Columns, parts: Iterable[Document]) -> Iterator[Document]:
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
        yield from _joined(source, columns, ordered)
    if moved and not source.layout.predicted:  # a sheet is there to be sorted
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
    column = columns.split.index if columns.split else columns.document
    return bool(cell_text(part.rows[0].values, column))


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
            record = hash(tuple(cell_text(row.values, column) for column in marks))
            index = cell_text(row.values, columns.split.index)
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
    numbered = {cells.as_number(part.rows[0].values.get(columns.order)): part for part in members}
    numbers = sorted(number for number in numbered if number is not None)
    return [numbered[number] for number in numbers] if len(numbers) == len(members) else members


def _joined(source: Source, columns: Columns, parts: list[Document]) -> Iterator[Document]:
    """A sheet's gaps are no error.

    A sentence on which the model abstained is left out of its document, and a document that a
    person has not finished is unlabelled.
    """
    gaps = [part for part in parts if part.has_text and not part.labels]
    kept = [part for part in parts if part.labels]
    if not (columns.sheet_labels and gaps and kept):
        yield _join(source, parts)
    elif columns.sheet_labels.accepts:
        yield _join(source, kept)
        yield from (replace(part, running=False) for part in gaps)
    else:
        yield _join(source, [replace(part, labels=None) for part in parts])


def _join(source: Source, parts: list[Document]) -> Document:
    truths: list[Truth] | None = None
    if any(part.labels not in (None, [BLANK]) for part in parts):
        kept = [part for part in parts if part.has_text or any(part.labels or ())]
        unlabelled = next((part for part in kept if not part.labels), None)
        if unlabelled and not source.options.partly_labelled:
            raise label_sets.partly_labelled(source, unlabelled.place, unlabelled.id)
        if kept and not unlabelled:
            parts, truths = kept, truths_of(kept)
    meta = {}  # a column's one value, or a list with each row's where they differ
    for name in dict.fromkeys(name for part in parts for name in part.meta):
        values = [part.meta.get(name) for part in parts]
        meta[name] = values[0] if len(set(map(repr, values))) == 1 else values
    rows = tuple(part.rows[0] for part in parts)
    return Document(parts[0].id, sentences_of(parts), truths, meta, rows=rows)
