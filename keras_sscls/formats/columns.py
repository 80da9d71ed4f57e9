"""Which column of a table holds what."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from keras_sscls.errors import SsclsError, listing
from keras_sscls.formats.cells import as_text
from keras_sscls.formats.source import ReadOptions, Source

_NO_COLUMN = "none"  # as --id-column
_NO_ID = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None")

# Both are matched in lower case, with no spaces or punctuation: `Doc ID` is `docid`.
_DOCUMENT_COLUMN = re.compile(
    r"doc|document|pmid|pmcid|doi|"
    r"(doc|document|abstract|article|paper|case|judge?ment|pubmed|report|dialog|dialogue|"
    r"conversation)(id|no|num|number)"
)
_ORDER_COLUMN = re.compile(r"position|order|(sentence|sent|line)(id|no|num|number|index|idx)")


@dataclass(frozen=True)
class Columns:
    text: list[str]
    label: str | None
    document: str | None  # rows with one id here are one document
    id: str | None  # the id of a row with no document's
    order: str | None


def text_columns(columns: Iterable[str], options: ReadOptions) -> list[str]:
    """The columns that hold the text; none if this is no header of a table of texts."""
    columns = list(columns)
    if options.text_column:
        return _find(columns, options.text_column)
    return _first_found(columns, options.remembered_text, ["text"], ["sentences"], ["sentence"])


def _find(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns with these names, in any case; none unless all are there."""
    loose = {column.strip().casefold(): column for column in columns}
    found = [name if name in columns else loose.get(name.strip().casefold()) for name in names]
    return [] if None in found else [column for column in found if column is not None]


def _first_found(columns: Sequence[str], *candidates: Sequence[str]) -> list[str]:
    return next(filter(None, (_find(columns, names) for names in candidates)), [])


def choose_columns(
    source: Source, columns: Sequence[str], rows: Sequence[Mapping[str, Any]]
) -> Columns:
    options = source.options
    has = f"Its columns are {listing(repr(column[:40]) for column in columns)}."
    apart = (options.id_column or options.remembered_id) == _NO_COLUMN
    for name in (*options.text_column, options.label_column, None if apart else options.id_column):
        if name and not _find(columns, [name]):
            raise SsclsError(f"{source.name} has no column {name!r}. {has}")
    text = text_columns(columns, options)
    if not text:
        two_tabbed = source.format == "tsv" and len(columns) == 2
        raise SsclsError(
            f"{source.name} has no `text` column. {has}\n"
            "Name the one that holds the text with --text-column, or add a header row."
            + (" For lines of LABEL<tab>SENTENCE, pass --format label-tab." if two_tabbed else "")
        )

    def one_of(*names: str | None) -> str | None:
        found = _first_found(columns, *([name] for name in names if name))
        return found[0] if found else None

    label = one_of(options.label_column, options.remembered_label, "label", "labels")
    others = [column for column in columns if column not in (*text, label)]

    def named_like(pattern: re.Pattern[str]) -> str | None:
        """Of several, the fullest."""
        named = [c for c in others if pattern.fullmatch(re.sub(r"[\W_]", "", c.lower()))]
        filled = {column: sum(bool(id_in(row, column)) for row in rows) for column in named}
        return max(filter(filled.get, named), key=filled.__getitem__, default=None)

    document = one_of(options.id_column, options.remembered_id) or named_like(_DOCUMENT_COLUMN)
    return Columns(
        text, label, None if apart else document, one_of("id"), named_like(_ORDER_COLUMN)
    )


def id_in(row: Mapping[str, Any], column: str | None) -> str:
    """The row's id in that column; empty if it has none."""
    try:
        text = as_text(row.get(column)).strip() if column else ""
    except ValueError:  # a list or an object
        return ""
    return "" if text in _NO_ID else text
