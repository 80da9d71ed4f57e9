"""Which column of a table holds what."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from re import Pattern
from statistics import fmean
from typing import Any

from keras_sscls.errors import SsclsError, listing
from keras_sscls.formats import names
from keras_sscls.formats.cells import as_number, as_text
from keras_sscls.formats.options import NO_COLUMN, ReadOptions
from keras_sscls.formats.source import SAMPLE_ROWS, Source

Values = Mapping[str, Any]


_NO_ID = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None")
_LONG_LABEL = 25  # characters


@dataclass(frozen=True)
class Columns:
    text: list[str]
    label: str | None
    document: str | None  # rows with one id here are one document
    id: str | None  # the id of a row with no document's
    order: str | None
    index: str | None  # pandas' row numbers


class Naming(IntEnum):
    """How plainly some cells name a text column: as `text`, `title`, `ticket text` or not."""

    CLEAR = 0
    LESSER = 1
    LOOSE = 2
    NONE = 3


def text_naming(cells: Sequence[str], options: ReadOptions) -> Naming:
    if options.text_column:
        return Naming.CLEAR if find_columns(cells, options.text_column) else Naming.NONE
    if find_columns(cells, options.remembered_text) or names.among(cells, names.MAIN_TEXT):
        return Naming.CLEAR
    if names.abstracts(cells):
        return Naming.CLEAR
    if names.among(cells, names.TEXT):
        return Naming.LESSER
    return Naming.LOOSE if names.ending_in(cells, names.TEXT) else Naming.NONE


def names_text(cells: Sequence[str], options: ReadOptions) -> bool:
    return text_naming(cells, options) != Naming.NONE


def names_label(cells: Sequence[str], options: ReadOptions) -> bool:
    named = options.label_column or options.remembered_label
    return bool(_one_of(cells, named) or names.among(cells, names.LABEL))


def choose_columns(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> Columns:
    options = source.options
    apart = (options.id_column or options.remembered_id) == NO_COLUMN
    label_column = options.label_column if options.read_labels else None
    for name in (*options.text_column, label_column, None if apart else options.id_column):
        if name and not find_columns(columns, [name]):
            raise SsclsError(
                f"{source.name} has no column {name!r}. Its columns are {_quoted(columns)}."
            )
    label = _one_of(columns, options.label_column, options.remembered_label)
    text = find_columns(columns, options.text_column) or find_columns(
        columns, options.remembered_text
    )
    text = text or _usual_text(source, [c for c in columns if c != label], rows)
    label = label or _usual_label(source, [c for c in columns if c not in text], rows)
    others = [column for column in columns if column not in (*text, label)]

    def named_like(pattern: Pattern[str]) -> str | None:
        """Of several, the fullest."""
        named = [column for column in others if pattern.fullmatch(names.plain(column))]
        filled = {column: sum(bool(id_in(row, column)) for row in rows) for column in named}
        return max(filter(filled.get, named), key=filled.__getitem__, default=None)

    document = _one_of(columns, options.id_column, options.remembered_id)
    document = None if apart else document or named_like(names.DOCUMENT)
    headings = source.layout.columns
    unnamed = (c for c in others if names.PANDAS_INDEX.fullmatch(names.plain(headings[c])))
    index = next((column for column in unnamed if not _has_words(column, rows)), None)
    return Columns(text, label, document, _one_of(columns, "id"), named_like(names.ORDER), index)


def id_in(row: Values, column: str | None) -> str:
    """The row's id in that column; empty if it has none."""
    try:
        text = as_text(row.get(column)).strip() if column else ""
    except ValueError:  # a list or an object
        return ""
    return "" if text in _NO_ID else text


def _usual_text(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> list[str]:
    named = names.among(columns, names.TEXT)
    own = names.among(named, names.OWN_TEXT)
    if {"text", "sentences"} <= set(own) and not any(
        "text" in r and "sentences" in r for r in rows
    ):
        named.remove("sentences")  # rows of both kinds, as in the output of `data convert`
    if not own:
        named += [c for c in names.ending_in(columns, names.TEXT) if c not in named]
    likely = [column for column in named if _has_words(column, rows)] or named
    main = names.among(likely, names.MAIN_TEXT)
    if len(likely) > 1 and not (len(main) == 1 and main[0] in own):
        raise SsclsError(
            f"{source.name} has {len(likely)} columns that may hold the text: {_quoted(likely)}.\n"
            "Name the one to read with --text-column, or repeat that flag to join several."
        )
    if not likely or (likely[0] not in own and not main and _is_dwarfed(likely[0], columns, rows)):
        raise _no_text_column(source, columns)
    [text] = main or likely
    if passed := [column for column in likely if column != text]:
        source.note(f"the text is {text!r} and not {_quoted(passed)}; --text-column names others")
    elif not main or (not own and _is_dwarfed(text, columns, rows)):
        source.note(f"the text is {text!r}; --text-column names another column")
    return [text]


def _usual_label(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> str | None:
    exact = names.among(columns, names.LABEL)
    named = exact or names.ending_in([c for c in columns if "predicted" not in c], names.LABEL)
    likely = [column for column in named if any(_texts(column, rows))] or named
    own = sorted(names.among(likely, names.OWN_LABEL), key=len)
    label = own[0] if own else likely[0] if len(likely) == 1 else None
    passed = [column for column in likely if column not in (label, *own)]
    if source.options.read_labels and likely:
        if not label:
            raise SsclsError(
                f"{source.name} has {len(likely)} columns that may hold the label: "
                f"{_quoted(likely)}.\nName the one to read with --label-column."
            )
        if passed or not exact:
            others = f" and not {_quoted(passed)}" if passed else ""
            source.note(f"the label is {label!r}{others}; --label-column names another column")
    return label


def _no_text_column(source: Source, columns: Sequence[str]) -> SsclsError:
    way_out = "Name the one that holds the text with --text-column."
    if source.format in ("csv", "tsv", "excel"):
        way_out += " If there is no header, give numbers: --text-column 1 --label-column 2."
    if source.format == "tsv" and len(columns) == 2:
        way_out += " For documents as LABEL<tab>SENTENCE, pass --format label-tab."
    return SsclsError(
        f"{source.name} has no `text` column. Its columns are {_quoted(columns)}.\n{way_out}"
    )


def _is_dwarfed(column: str, columns: Sequence[str], rows: Sequence[Values]) -> bool:
    """Whether it looks like labels beside a text, as `question` does in a file with no header."""
    lengths = {c: fmean([len(text) for text in _texts(c, rows)] or [0]) for c in columns}
    return lengths[column] < min(_LONG_LABEL, max(lengths.values()) / 2)


def _has_words(column: str, rows: Sequence[Values]) -> bool:
    return any(text.strip() and as_number(text) is None for text in _texts(column, rows))


def _texts(column: str, rows: Sequence[Values]) -> Iterable[str]:
    spread = rows[:: len(rows) // SAMPLE_ROWS + 1]
    return (str(row[column]) for row in spread if row.get(column) is not None)


def find_columns(columns: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The columns with these names, in any case; none unless all are there."""
    loose = {column.strip().casefold(): column for column in columns}
    found = [name if name in columns else loose.get(name.strip().casefold()) for name in wanted]
    return [] if None in found else [column for column in found if column is not None]


def _one_of(columns: Sequence[str], *wanted: str | None) -> str | None:
    return next(
        (found[0] for name in wanted if name and (found := find_columns(columns, [name]))), None
    )


def _quoted(columns: Iterable[str]) -> str:
    return listing((repr(column[:40]) for column in columns), 20)
