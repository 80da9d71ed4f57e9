"""From rows of named values to documents, whichever format held the rows."""

import datetime
import math
import numbers
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from keras_sscls.documents import Corpus, Document, count_labels
from keras_sscls.errors import SsclsError, listing
from keras_sscls.formats.source import ReadOptions, Source

Row = tuple[str, Mapping[str, Any]]  # where it stands ("line 7"), and its values


@dataclass(frozen=True)
class _Columns:
    text: list[str]
    label: str | None
    id: str | None


def text_columns(columns: Iterable[str], options: ReadOptions) -> list[str]:
    """The columns that hold the text; none if this is no header of a table of texts."""
    columns = list(columns)
    if options.text_column:
        return _find(columns, options.text_column)
    return _first_found(columns, options.remembered_text, ["text"], ["sentences"])


def to_corpus(source: Source, columns: Sequence[str], rows: Sequence[Row]) -> Corpus:
    """Make a document of each row."""
    if not columns:
        return Corpus(source.name, source.format, [], source.notes)
    chosen = _choose_columns(source, columns)
    records = []
    for number, (place, values) in enumerate(rows, start=1):
        try:
            records.append(_document(number, values, chosen))
        except ValueError as error:
            raise SsclsError(f"{source.name}, {place}: {error}") from error
    notes = source.notes + [
        f"{source.name}: labels that look alike count as different: {listing(map(repr, alike))}"
        for alike in _look_alikes(count_labels(records))
    ]
    return Corpus(
        source.name, source.format, records, notes, list(columns), chosen.text, chosen.label
    )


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
    return _Columns(text, label if options.read_labels else None, one_of(options.id_column, "id"))


def _document(number: int, values: Mapping[str, Any], columns: _Columns) -> Document:
    # A row as `data convert` writes it may stand among rows with `text`.
    if "sentences" in values and values.keys().isdisjoint(columns.text):
        columns = _Columns(["sentences"], columns.label and "labels", columns.id)
    parts = [values.get(column) for column in columns.text]
    if len(parts) == 1 and isinstance(parts[0], list | tuple):
        sentences = [_string(sentence) for sentence in parts[0]]
    else:
        sentences = ["\n".join(filter(None, map(_string, parts)))]
    used = {*columns.text, columns.label, columns.id}
    meta = {key: value for key, value in values.items() if key not in used}
    if isinstance(meta.get("meta"), dict):  # as `data convert` writes it
        meta = meta.pop("meta") | meta
    given_id = _string(values.get(columns.id)).strip() if columns.id else ""
    labels = _labels(values.get(columns.label), len(sentences)) if columns.label else None
    return Document(given_id or str(number), sentences, labels, meta)


def _labels(value: Any, sentences: int) -> list[str] | None:
    given = value if isinstance(value, list | tuple) else [value]
    labels = [_string(label).strip() for label in given]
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
