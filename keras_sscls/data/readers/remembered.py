"""Whether another column may stand in for one that a run was trained on."""

from collections.abc import Sequence

from keras_sscls.core.errors import SsclsError, quoted
from keras_sscls.data.readers import guesses, labels, names
from keras_sscls.data.readers.guesses import Values
from keras_sscls.data.readers.source import Source


def check_text(source: Source, text: str, others: Sequence[str], rows: Sequence[Values]) -> None:
    """`text` was chosen by its name, and `others` are the columns with no use."""
    wanted = source.options.remembered_text
    missing = [name for name in wanted if not names.find_columns([text, *others], [name])]
    if text == "sentences" and "meta" in others:  # as `data convert` writes it
        return
    named = {*names.among(others, names.TEXT), *names.ending_in(others, names.TEXT)}
    rivals = [
        column
        for column in others
        if names.find_columns(wanted, [column])
        or (column in named and guesses.has_words(column, rows))
        or (guesses.rivals_text(column, text, rows) and not names.among([column], names.LABEL))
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
        return not known.isdisjoint(map(labels.key_of, guesses.texts_in(column, rows)))

    is_new = not is_known(label) and label != "labels"  # whose cells are lists
    rivals = [
        column
        for column in others
        if not names.among([column], names.OWN_LABEL)
        and guesses.texts_in(column, rows)
        and (
            names.among([column], names.LABEL)
            or is_known(column)
            or (is_new and guesses.could_be_labels(column, rows))
        )
    ]
    if rivals:
        raise SsclsError(
            f"{source.name} has no column {source.options.remembered_label!r}, which the run was "
            f"trained on. The labels may be in {quoted([label, *rivals])}.\n"
            "Name the one to read with --label-column."
        )
