"""Which column of a table holds what: by the options, by its name, or by its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from keras_sscls.core.errors import SsclsError, quoted
from keras_sscls.data.readers import labels
from keras_sscls.data.readers.cells import Values, cell_text
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.options import NO_COLUMN
from keras_sscls.data.readers.sheets.added import Sheet, added_columns, find_sheet, is_predicted
from keras_sscls.data.readers.sheets.corrections import SheetLabels
from keras_sscls.data.readers.tables import indicators, names, nested, profile
from keras_sscls.data.readers.tables.indicators import Indicators
from keras_sscls.data.readers.tools import Tool


class Columns(NamedTuple):
    text: list[str]
    label: str | None
    document: str | None  # rows with one id here are one document
    id: str | None  # the id of a row with no document's
    order: str | None
    row_index: str | None  # pandas' row numbers
    split: names.SentenceColumns | None  # if these rows are sentences that `predict` wrote
    indicators: Indicators | None  # in place of `label`, a 0/1 column for each
    sheet_labels: (
        SheetLabels | None
    )  # of a sheet with a model's labels, if it gives each row's label


def choose_columns(source: Source, rows: Sequence[Values], tool: Tool) -> Columns:
    options, columns = source.options, list(source.layout.columns)
    apart = (options.id_column or options.remembered_id) == NO_COLUMN
    label_columns = options.label_columns if options.read_labels else []
    _check_named(
        source, [*options.text_column, *label_columns, None if apart else options.id_column], rows
    )
    sheet = find_sheet(columns)
    label = names.find(columns, *options.label_columns, options.remembered_label)
    sheet_labels = _sheet_labels(source, sheet, label, rows)
    added = _added(
        columns, label, reads_lines=bool(sheet and sheet.is_json_lines and not sheet_labels)
    )
    own = [column for column in columns if column not in added]
    may_be_binary = type(tool) is Tool and (not sheet_labels or sheet_labels.has_indicators(own))
    binary = indicators.find(source, own, rows) if may_be_binary or label_columns else None
    label = None if binary or (sheet_labels and label in added) else label
    if binary:  # whatever their names, they hold no text and no id
        columns = [column for column in columns if column not in binary.labels]
    text = names.find_all(columns, options.text_column or options.remembered_text)
    split = names.sentence_columns(columns) or _lines_of_sentences(sheet_labels, columns)
    if split and split.text and not options.text_column:
        text = [split.text]
    guessed_text, guessed_label = not text, not label
    own = [column for column in own if column in columns]
    of_input = _of_input(source, sheet, [column for column in own if column != label])
    texts = [column for column in tool.text_columns(rows) if column in of_input]
    if not text and texts and not names.has_text(texts, options):
        text = [_only_text(source, profile.prose(texts, rows))]
    text = text or _infer_text(source, texts or of_input, rows)
    offered = [column for column in tool.label_columns(rows, text) if column not in added]
    own = [column for column in own if column not in text]
    if sheet_labels:
        earlier = sheet_labels.choose(own, offered)
        label = None if binary else _earlier_label(source, earlier, rows, offered)
        guessed_label = False
    elif not (label or binary):
        label = _infer_label(source, own, rows, offered)
    others = [c for c in own if c != label and not (sheet_labels and c in sheet_labels.corrections)]

    def named_like(pattern: re.Pattern[str]) -> str | None:
        """Of several, the fullest."""
        named = [column for column in others if pattern.fullmatch(names.normalize(column))]
        filled = {column: sum(bool(cell_text(row, column)) for row in rows) for column in named}
        return max(filter(filled.get, named), key=filled.__getitem__, default=None)

    document = names.find(columns, options.id_column, options.remembered_id)
    document = None if apart else document or named_like(names.DOCUMENT)
    if split and (apart or split.text not in (*text, None)):
        split = None
    elif split and options.id_column:
        split = split if document == split.id else None
    elif split and (split.of_articles or not document):
        document = split.id
    if sheet and sheet.suggests and not (apart or document or split):
        document = names.find(others, "id") if names.find(others, "sentence_index") else None
    spare = [c for c in others if c != document and not names.PREDICTED.match(c)]
    if guessed_text and options.remembered_text:
        _check_text(source, text[0], [c for c in spare if c in (texts or of_input)], rows)
    if guessed_label and label and options.remembered_label and options.read_labels:
        _check_label(source, label, [c for c in spare if c in (offered or spare)], rows)
    headers = source.layout.columns
    unnamed = (c for c in others if names.PANDAS_INDEX.fullmatch(names.normalize(headers[c])))
    index = next((column for column in unnamed if not profile.has_words(column, rows)), None)
    order = split.index if split else named_like(names.ORDER)
    if sheet and not split:
        order = names.last_numbered(columns, "sentence_index") or order
    if sheet:
        is_models = is_predicted(label, columns)
        source.layout.predicted = label if is_models else sheet.predicted
    own_id = names.find(columns, "id")
    return Columns(text, label, document, own_id, order, index, split, binary, sheet_labels)


def _check_named(source: Source, named: Sequence[str | None], rows: Sequence[Values]) -> None:
    options, columns = source.options, list(source.layout.columns)
    for name in named:
        if name and not names.find_all(columns, [name]):
            found = quoted(nested.with_paths(columns, rows))
            message = f"{source.name} has no column {name!r}. Its columns are {found}."
            sheet = find_sheet(columns)
            accepts = options.accepts_predictions and sheet and not sheet.suggests
            if accepts and name in options.label_columns:
                message += "\nTo train on the model's labels, add an empty column of that name."
            raise SsclsError(message)


def _added(columns: Sequence[str], label: str | None, reads_lines: bool) -> set[str]:
    """The columns that are not to be chosen. `label` is the one that a flag or a run names."""
    added = added_columns(columns)
    if not is_predicted(label, columns):
        added -= {label}
    return added - names.OWN_LABEL if reads_lines else added


def _sheet_labels(
    source: Source, sheet: Sheet | None, label: str | None, rows: Sequence[Values]
) -> SheetLabels | None:
    """Scoring reads `predict`'s table as any other. A flag may name any pass's labels."""
    options, columns = source.options, list(source.layout.columns)
    if not (sheet and options.read_labels):
        return None
    if sheet.suggests:
        return None if is_predicted(label, columns) else SheetLabels(source, sheet, rows)
    if not options.accepts_predictions:
        return None
    if label and options.label_column and is_predicted(label, columns):
        return SheetLabels(source, sheet if label == sheet.predicted else Sheet(label), rows)
    return SheetLabels(source, sheet, rows)


def _lines_of_sentences(
    sheet_labels: SheetLabels | None, columns: Sequence[str]
) -> names.SentenceColumns | None:
    """`predict`'s JSON Lines have a line a sentence."""
    if not (sheet_labels and sheet_labels.sheet.is_json_lines and "id" in columns):
        return None
    origin = [column for column in ("source_file", "duplicate_of") if column in columns]
    return names.SentenceColumns(None, "index", "id", origin, True)


def _of_input(source: Source, sheet: Sheet | None, columns: list[str]) -> list[str]:
    """Those that may hold the text: not a person's comments, after the model's columns."""
    every = list(source.layout.columns)
    before = [c for c in columns if sheet and every.index(c) < every.index(sheet.predicted)]
    return before if names.has_text(before, source.options) else columns


def _earlier_label(
    source: Source, likely: Sequence[str], rows: Sequence[Values], offered: Sequence[str]
) -> str | None:
    """The column that a sheet's corrections correct, or else the only one that a person filled."""
    if not likely:
        return None
    named = names.find(likely, *source.options.label_columns, source.options.remembered_label)
    offered = [column for column in offered if column in likely]
    return named or _infer_label(source, likely, rows, offered) or likely[0]


def _infer_text(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> list[str]:
    named = names.among(columns, names.TEXT)
    own = names.among(named, names.OWN_TEXT)
    both = {"text", "sentences"}
    if both <= set(own) and not any(both <= row.keys() for row in rows):
        named.remove("sentences")  # rows of both kinds, as in the output of `data convert`
    if not own:
        named += [c for c in names.ending_in(columns, names.TEXT) if c not in named]
    likely = [column for column in named if profile.has_words(column, rows)] or named
    main = names.among(likely, names.MAIN_TEXT)
    if len(likely) > 1 and not (len(main) == 1 and main[0] in own):
        _only_text(source, likely)
    if not likely or (
        likely[0] not in own and not main and profile.is_short(likely[0], columns, rows)
    ):
        raise _no_text_column(source, columns, rows)
    [text] = main or likely
    if passed := [column for column in likely if column != text]:
        source.note(f"the text is {text!r} and not {quoted(passed)}; --text-column names others")
    elif not main or (not own and profile.is_short(text, columns, rows)):
        source.note(f"the text is {text!r}; --text-column names another column")
    return [text]


def _only_text(source: Source, likely: Sequence[str]) -> str:
    if len(likely) > 1:
        raise SsclsError(
            f"{source.name} has {len(likely)} columns that may hold the text: {quoted(likely)}.\n"
            "Name the one to read with --text-column, or repeat that flag to join several."
        )
    return likely[0]


def _infer_label(
    source: Source, columns: Sequence[str], rows: Sequence[Values], offered: Sequence[str]
) -> str | None:
    """`offered` has those that the file's tool puts labels in, whatever their names."""
    exact = list(offered) or names.among(columns, names.LABEL)
    named = exact or names.like_labels(columns)
    likely = [column for column in named if profile.sample(column, rows)] or named
    own = sorted(names.among(likely, names.OWN_LABEL), key=len)
    usual = names.among(likely, names.LABEL) or likely
    label = own[0] if own else usual[0] if len(usual) == 1 else None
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
    hint = "Name the one that holds the text with --text-column."
    if source.format in ("csv", "tsv", "excel"):
        hint += f" If there is no header, give numbers: {_headerless_flags(source, rows)}."
    if source.format == "tsv" and len(columns) == 2:
        hint += " For documents as LABEL<tab>SENTENCE, pass --format label-tab."
    found = quoted(nested.with_paths(columns, rows))
    return SsclsError(f"{source.name} has no `text` column. Its columns are {found}.\n{hint}")


def _headerless_flags(source: Source, rows: Sequence[Values]) -> str:
    """The flags that would read the table if its header is a row, by the values alone."""
    layout = source.layout
    numbers = {name: number for number, name in enumerate(layout.columns, layout.margin + 1)}
    rows = [layout.columns, *rows]
    distinct = {column: set(profile.sample(column, rows)) for column in numbers}
    text = max(
        numbers,
        key=lambda c: (sum(map(profile.count_words, distinct[c])), sum(map(len, distinct[c]))),
    )
    rest = [
        column for column in numbers if column != text and profile.could_be_labels(column, rows)
    ]
    label = min(
        rest, key=lambda c: (len(distinct[c]), not profile.has_words(c, rows)), default=None
    )
    labelled = f" --label-column {numbers[label]}" if label and source.options.read_labels else ""
    return f"--text-column {numbers[text]}{labelled}"


def _check_text(source: Source, text: str, others: Sequence[str], rows: Sequence[Values]) -> None:
    """Refuse `text` in place of a run's own column, if one of the unused `others` would do too."""
    wanted = source.options.remembered_text
    missing = [name for name in wanted if not names.find_all([text, *others], [name])]
    if text == "sentences" and "meta" in others:  # as `data convert` writes it
        return
    named = {*names.among(others, names.TEXT), *names.ending_in(others, names.TEXT)}
    rivals = [
        column
        for column in others
        if names.find_all(wanted, [column])
        or (column in named and profile.has_words(column, rows))
        or (profile.could_be_text(column, text, rows) and not names.among([column], names.LABEL))
    ]
    is_part = len(missing) < len(wanted) and not names.among([text], names.OWN_TEXT)
    if rivals or is_part:
        choice = [column for column in source.layout.columns if column in (text, *rivals)]
        raise SsclsError(
            f"{source.name} has no column {quoted(missing)}, which the run was trained on. "
            f"It has text in {quoted(choice)}.\nName the one to read with --text-column, "
            "or rename it."
        )


def _check_label(source: Source, label: str, others: Sequence[str], rows: Sequence[Values]) -> None:
    """The same for `label`. The run's own labels tell which columns may hold them."""
    known = set(map(labels.key_of, source.options.known_labels))

    def is_known(column: str) -> bool:
        return not known.isdisjoint(map(labels.key_of, profile.sample(column, rows)))

    is_new = not is_known(label) and label != "labels"  # whose cells are lists
    own, named = names.among(others, names.OWN_LABEL), names.among(others, names.LABEL)
    filled = [column for column in others if column not in own and profile.sample(column, rows)]
    rivals = [
        c
        for c in filled
        if c in named or is_known(c) or (is_new and profile.could_be_labels(c, rows))
    ]
    if rivals:
        raise SsclsError(
            f"{source.name} has no column {source.options.remembered_label!r}, which the run was "
            f"trained on. The labels may be in {quoted([label, *rivals])}.\n"
            "Name the one to read with --label-column."
        )
