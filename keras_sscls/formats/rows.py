"""From rows of named values to documents, whichever format held the rows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from keras_sscls.documents import Corpus, Document, count_labels
from keras_sscls.errors import SsclsError, listing
from keras_sscls.formats import grouping
from keras_sscls.formats.cells import as_list, as_number, as_text
from keras_sscls.formats.columns import Columns, choose_columns, id_in
from keras_sscls.formats.source import Source

Row = tuple[str, Mapping[str, Any]]  # where it stands ("line 7"), and its values

_WRITTEN_LIST = re.compile(r"\[['\"].*['\"]\]$", re.DOTALL)


def to_corpus(source: Source, columns: Sequence[str], rows: Sequence[Row]) -> Corpus:
    """Make a document of each row, or of the rows that share a cell of the document column."""
    if not columns:
        return Corpus(source.name, source.format, [], source.notes)
    chosen = choose_columns(source, columns, [values for _, values in rows])
    members = []
    for number, (place, values) in enumerate(rows, start=1):
        document_id = id_in(values, chosen.document)
        try:
            document = _document(number, document_id, values, chosen, source.options.read_labels)
        except ValueError as error:
            raise SsclsError(f"{source.name}, {place}: {error}") from error
        order = as_number(values.get(chosen.order)) if chosen.order else None
        key = document_id if len(document.sentences) == 1 else None
        members.append(grouping.Member(place, document, key, order))
    records = [member.document for member in members]
    if chosen.document:
        records = grouping.group(source, chosen.document, members)
    return Corpus(
        source.name,
        source.format,
        records,
        source.notes + label_notes(source, records),
        list(columns),
        chosen.text,
        chosen.label if source.options.read_labels else None,
        chosen.document,
    )


def label_notes(source: Source, records: Sequence[Document]) -> list[str]:
    return [
        f"{source.name}: labels that look alike count as different: {listing(map(repr, alike))}"
        for alike in _look_alikes(count_labels(records))
    ]


def keys_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(key for _, values in rows for key in values))


def _document(
    number: int, document_id: str, values: Mapping[str, Any], columns: Columns, labelled: bool
) -> Document:
    # A row as `data convert` writes it may stand among rows with `text`.
    if "sentences" in values and values.keys().isdisjoint(columns.text):
        columns = replace(columns, text=["sentences"], label=columns.label and "labels")
    parts = [values.get(column) for column in columns.text]
    listed = as_list(parts[0]) if len(parts) == 1 else None
    if listed is not None:
        sentences = [as_text(sentence) for sentence in listed]
    elif columns.text[0].casefold() == "sentences" and _WRITTEN_LIST.match(as_text(parts[0])):
        raise ValueError("a list written as text. Save it as JSON Lines, or a row a sentence.")
    else:
        sentences = ["\n".join(filter(None, map(as_text, parts)))]
    used = {*columns.text, columns.label, columns.document, None if document_id else columns.id}
    meta = {key: value for key, value in values.items() if key not in used}
    if isinstance(meta.get("meta"), dict):  # as `data convert` writes it
        meta = meta.pop("meta") | meta
    label = values.get(columns.label) if columns.label else None
    labels = None
    if labelled:
        sentences, labels = _labelled(sentences, label)
    # A list, a row with a label, and a cell of a `sentence` column are sentences already.
    running = (
        listed is None
        and as_list(label) is None
        and not (isinstance(label, Mapping) or as_text(label).strip())
        and columns.text[0].casefold() != "sentence"
    )
    own_id = document_id or id_in(values, columns.id) or str(number)
    return Document(own_id, sentences, labels, meta, running=running)


def _labelled(sentences: list[str], value: Any) -> tuple[list[str], list[str] | None]:
    """The sentences and their labels, less any that is blank in both, as a blank row is."""
    given = as_list(value)
    labels = [as_text(label).strip() for label in ([value] if given is None else given)]
    if not any(labels):
        return sentences, None
    if len(labels) != len(sentences):
        raise ValueError(
            f"{len(labels)} label(s) for {len(sentences)} sentence(s). Give one label a sentence."
        )
    pairs = list(zip(sentences, labels, strict=True))
    for number, (sentence, label) in enumerate(pairs, start=1):
        if sentence.strip() and not label:
            raise ValueError(f"sentence {number} has no label. Give one label a sentence.")
    return [sentence for sentence, label in pairs if label], list(filter(None, labels))


def _look_alikes(labels: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for label in labels:
        groups[unicodedata.normalize("NFKC", label).casefold().rstrip(".")].append(label)
    return [group for group in groups.values() if len(group) > 1]
