"""From rows of named values to documents, whichever format held the rows."""

import datetime
import math
import numbers
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from keras_sscls.documents import Corpus, Document, count_labels
from keras_sscls.errors import SsclsError, listing
from keras_sscls.formats import grouping
from keras_sscls.formats.source import ReadOptions, Source

Row = tuple[str, Mapping[str, Any]]  # where it stands ("line 7"), and its values

# Both are matched in lower case, with no spaces or punctuation: `Doc ID` is `docid`.
_DOCUMENT_COLUMN = re.compile(
    r"doc|document|pmid|pmcid|doi|"
    r"(doc|document|abstract|article|paper|case|judge?ment|pubmed|report|dialog|dialogue|"
    r"conversation)(id|no|num|number)"
)
_ORDER_COLUMN = re.compile(r"position|order|(sentence|sent|line)(id|no|num|number|index|idx)")


@dataclass(frozen=True)
class _Columns:
    text: list[str]
    label: str | None
    id: str | None
    joins: bool  # whether rows with one id are one document
    order: str | None


def text_columns(columns: Iterable[str], options: ReadOptions) -> list[str]:
    """The columns that hold the text; none if this is no header of a table of texts."""
    columns = list(columns)
    if options.text_column:
        return _find(columns, options.text_column)
    return _first_found(columns, options.remembered_text, ["text"], ["sentences"], ["sentence"])


def to_corpus(source: Source, columns: Sequence[str], rows: Sequence[Row]) -> Corpus:
    """Make a document of each row, or of the rows that share a cell of the document column."""
    if not columns:
        return Corpus(source.name, source.format, [], source.notes)
    chosen = _choose_columns(source, columns)
    members = []
    for number, (place, values) in enumerate(rows, start=1):
        try:
            document = _document(number, values, chosen, source.options.read_labels)
        except ValueError as error:
            raise SsclsError(f"{source.name}, {place}: {error}") from error
        order = _number(values.get(chosen.order)) if chosen.order else None
        members.append(grouping.Member(place, document, _id(values, chosen), order))
    records = [member.document for member in members]
    # A row with a list of sentences is a whole document, whatever its id.
    if chosen.id and chosen.joins and all(len(record.sentences) == 1 for record in records):
        records = grouping.group(source, chosen.id, members)
    return Corpus(
        source.name,
        source.format,
        records,
        source.notes + label_notes(source, records),
        list(columns),
        chosen.text,
        chosen.label if source.options.read_labels else None,
        chosen.id if chosen.joins else None,
    )


def label_notes(source: Source, records: Sequence[Document]) -> list[str]:
    return [
        f"{source.name}: labels that look alike count as different: {listing(map(repr, alike))}"
        for alike in _look_alikes(count_labels(records))
    ]


def keys_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(key for _, values in rows for key in values))


def _find(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns with these names, in any case; none unless all are there."""
    loose = {column.strip().casefold(): column for column in columns}
    found = [name if name in columns else loose.get(name.strip().casefold()) for name in names]
    return [] if None in found else [column for column in found if column is not None]


def _first_found(columns: Sequence[str], *candidates: Sequence[str]) -> list[str]:
    return next(filter(None, (_find(columns, names) for names in candidates)), [])


def _choose_columns(source: Source, columns: Sequence[str]) -> _Columns:
    options = source.options
    has = f"Its columns are {listing(repr(column[:40]) for column in columns)}."
    for name in (*options.text_column, options.label_column, options.id_column):
        if name and not _find(columns, [name]):
            raise SsclsError(f"{source.name} has no column {name!r}. {has}")
    text = text_columns(columns, options)
    if not text:
        raise SsclsError(
            f"{source.name} has no `text` column. {has}\n"
            "Name the one that holds the text with --text-column, or add a header row."
        )

    def one_of(*names: str | None) -> str | None:
        found = _first_found(columns, *([name] for name in names if name))
        return found[0] if found else None

    label = one_of(options.label_column, options.remembered_label, "label", "labels")
    others = [column for column in columns if column not in (*text, label)]

    def named_like(pattern: re.Pattern[str]) -> str | None:
        return next((c for c in others if pattern.fullmatch(re.sub(r"[\W_]", "", c.lower()))), None)

    document = one_of(options.id_column, options.remembered_id) or named_like(_DOCUMENT_COLUMN)
    own_id = document or one_of("id")
    return _Columns(text, label, own_id, bool(document), named_like(_ORDER_COLUMN))


def _document(
    number: int, values: Mapping[str, Any], columns: _Columns, labelled: bool
) -> Document:
    # A row as `data convert` writes it may stand among rows with `text`.
    if "sentences" in values and values.keys().isdisjoint(columns.text):
        columns = replace(columns, text=["sentences"], label=columns.label and "labels")
    parts = [values.get(column) for column in columns.text]
    listed = _as_list(parts[0]) if len(parts) == 1 else None
    if listed is not None:
        sentences = [_string(sentence) for sentence in listed]
    else:
        sentences = ["\n".join(filter(None, map(_string, parts)))]
    used = {*columns.text, columns.label, columns.id}
    meta = {key: value for key, value in values.items() if key not in used}
    if isinstance(meta.get("meta"), dict):  # as `data convert` writes it
        meta = meta.pop("meta") | meta
    label = values.get(columns.label) if columns.label else None
    labels = _labels(label, len(sentences)) if labelled else None
    # A list, a row with a label, and a cell of a `sentence` column are sentences already.
    running = (
        listed is None
        and _as_list(label) is None
        and not (isinstance(label, Mapping) or _string(label).strip())
        and columns.text[0].casefold() != "sentence"
    )
    return Document(_id(values, columns) or str(number), sentences, labels, meta, running=running)


def _id(values: Mapping[str, Any], columns: _Columns) -> str:
    return _string(values.get(columns.id)).strip() if columns.id else ""


def _as_list(value: Any) -> list[Any] | None:
    is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1  # NumPy's too
    return list(value) if is_list else None


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _labels(value: Any, sentences: int) -> list[str] | None:
    given = _as_list(value)
    labels = [_string(label).strip() for label in ([value] if given is None else given)]
    if not any(labels):
        return None
    if len(labels) != sentences or not all(labels):
        raise ValueError(
            f"{sum(map(bool, labels))} label(s) for {sentences} sentence(s). "
            "Give one label a sentence."
        )
    return labels


def _look_alikes(labels: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for label in labels:
        groups[unicodedata.normalize("NFKC", label).casefold().rstrip(".")].append(label)
    return [group for group in groups.values() if len(group) > 1]


def _string(value: Any) -> str:
    if isinstance(value, str):
        # JSON can hold half of a surrogate pair (a cut emoji), which no UTF-8 output can.
        return value.encode(errors="replace").decode()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):  # pandas' gaps
        return ""
    if getattr(value, "shape", None) == ():  # NumPy's scalars
        return _string(value.item())
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return "" if math.isnan(value) else str(int(value))  # pandas' 3, in a column with gaps
    if isinstance(value, numbers.Number | datetime.date):
        return str(value)
    raise ValueError(f"found {repr(value)[:40]} where text belongs. Give a string.")
