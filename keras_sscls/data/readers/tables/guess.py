"""Guessing the text and label columns that no option names, and refusing a doubtful guess."""

from collections.abc import Sequence

from keras_sscls.core.errors import SsclsError, quoted
from keras_sscls.data.readers import labels
from keras_sscls.data.readers.cells import Values
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import names, nested, profile


def text_column(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> list[str]:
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
        only_text(source, likely)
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


def only_text(source: Source, likely: Sequence[str]) -> str:
    if len(likely) > 1:
        raise SsclsError(
            f"{source.name} has {len(likely)} columns that may hold the text: {quoted(likely)}.\n"
            "Name the one to read with --text-column, or repeat that flag to join several."
        )
    return likely[0]


def label_column(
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
    if source.is_grid:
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


def check_text(source: Source, text: str, others: Sequence[str], rows: Sequence[Values]) -> None:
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


def check_label(source: Source, label: str, others: Sequence[str], rows: Sequence[Values]) -> None:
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
