"""Which column of a table holds what."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from re import Pattern

from keras_sscls.core.errors import SsclsError, quoted
from keras_sscls.data.readers import guesses, names, predicted, remembered
from keras_sscls.data.readers.cells import as_text
from keras_sscls.data.readers.guesses import Values, has_words, is_dwarfed, texts_in
from keras_sscls.data.readers.names import find_columns
from keras_sscls.data.readers.options import NO_COLUMN, ReadOptions
from keras_sscls.data.readers.source import Source

_NO_ID = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None")


@dataclass(frozen=True)
class Columns:
    text: list[str]
    label: str | None
    document: str | None  # rows with one id here are one document
    id: str | None  # the id of a row with no document's
    order: str | None
    index: str | None  # pandas' row numbers
    split: predicted.SentenceColumns | None  # if these rows are sentences that `predict` wrote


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
                f"{source.name} has no column {name!r}. Its columns are {quoted(columns)}."
            )
    label = _one_of(columns, options.label_column, options.remembered_label)
    text = find_columns(columns, options.text_column) or find_columns(
        columns, options.remembered_text
    )
    split = predicted.sentence_columns(columns)
    if split and split.text and not options.text_column:
        text = [split.text]
    guessed_text, guessed_label = not text, not label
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
    if split and (apart or split.text not in (*text, None)):
        split = None
    elif split and options.id_column:
        split = split if document == split.id else None
    elif split and (split.of_articles or not document):
        document = split.id
    spare = [c for c in others if c != document and not names.PREDICTED.match(c)]
    if guessed_text and options.remembered_text:
        remembered.check_text(source, text[0], spare, rows)
    if guessed_label and label and options.remembered_label and options.read_labels:
        remembered.check_label(source, label, spare, rows)
    headings = source.layout.columns
    unnamed = (c for c in others if names.PANDAS_INDEX.fullmatch(names.plain(headings[c])))
    index = next((column for column in unnamed if not has_words(column, rows)), None)
    order = split.index if split else named_like(names.ORDER)
    return Columns(text, label, document, _one_of(columns, "id"), order, index, split)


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
    likely = [column for column in named if has_words(column, rows)] or named
    main = names.among(likely, names.MAIN_TEXT)
    if len(likely) > 1 and not (len(main) == 1 and main[0] in own):
        raise SsclsError(
            f"{source.name} has {len(likely)} columns that may hold the text: {quoted(likely)}.\n"
            "Name the one to read with --text-column, or repeat that flag to join several."
        )
    if not likely or (likely[0] not in own and not main and is_dwarfed(likely[0], columns, rows)):
        raise _no_text_column(source, columns, rows)
    [text] = main or likely
    if passed := [column for column in likely if column != text]:
        source.note(f"the text is {text!r} and not {quoted(passed)}; --text-column names others")
    elif not main or (not own and is_dwarfed(text, columns, rows)):
        source.note(f"the text is {text!r}; --text-column names another column")
    return [text]


def _usual_label(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> str | None:
    exact = names.among(columns, names.LABEL)
    named = exact or names.like_labels(columns)
    likely = [column for column in named if texts_in(column, rows)] or named
    own = sorted(names.among(likely, names.OWN_LABEL), key=len)
    label = own[0] if own else likely[0] if len(likely) == 1 else None
    passed = [column for column in likely if column not in (label, *own)]
    if source.options.read_labels and likely:
        if not label:
            raise SsclsError(
                f"{source.name} has {len(likely)} columns that may hold the label: "
                f"{quoted(likely)}.\nName the one to read with --label-column."
            )
        if passed or not exact:
            others = f" and not {quoted(passed)}" if passed else ""
            source.note(f"the label is {label!r}{others}; --label-column names another column")
    return label


def _no_text_column(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> SsclsError:
    way_out = "Name the one that holds the text with --text-column."
    if source.format in ("csv", "tsv", "excel"):
        way_out += f" If there is no header, give numbers: {_numbers(source, rows)}."
    if source.format == "tsv" and len(columns) == 2:
        way_out += " For documents as LABEL<tab>SENTENCE, pass --format label-tab."
    return SsclsError(
        f"{source.name} has no `text` column. Its columns are {quoted(columns)}.\n{way_out}"
    )


def _numbers(source: Source, rows: Sequence[Values]) -> str:
    """The flags that would read the table if its header is a row."""
    layout = source.layout
    numbers = {name: number for number, name in enumerate(layout.columns, layout.margin + 1)}
    text, label = guesses.likeliest(list(numbers), [layout.columns, *rows])
    labelled = f" --label-column {numbers[label]}" if label and source.options.read_labels else ""
    return f"--text-column {numbers[text]}{labelled}"


def _one_of(columns: Sequence[str], *wanted: str | None) -> str | None:
    return next(
        (found[0] for name in wanted if name and (found := find_columns(columns, [name]))), None
    )
