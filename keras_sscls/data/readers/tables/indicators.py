"""Tables with a 0/1 column for each label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from keras_sscls.core.errors import SsclsError, quoted
from keras_sscls.data.readers.cells import BLANK, Values, as_number, cell_text, is_blank, value_text
from keras_sscls.data.readers.labels import key_of
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import names, profile

_ONES = ("1", "true", "wahr", "vrai", "yes", "y", "x", "✓", "✔")
_ZEROS = ("0", "false", "falsch", "faux", "no", "n")
_BITS = dict.fromkeys(_ONES, True) | dict.fromkeys(_ZEROS, False)
_DECIMAL_COMMA = re.compile(r",0{1,2}$")
_TYPOS = 0.05  # of a column's filled cells; with more, it holds counts or the like
_MOST_FLAGS = 3  # 0/1 columns beside one of classes; with more, all are labels

_UNNAMED = re.compile(r"(?i)|unnamed: ?\d+|__index_level_\d+__")
_NUMBERING = re.compile(r"id|index|idx|(sentence|sent|line|row)(id|no|num|number|index|idx)")
_OF_PREDICT = re.compile(r"(?i)(predicted|probability)_.*|truncated(_\d+)?")
_NOVELTY = re.compile(r"novelty(_\d+)?")
_FLAG = re.compile(r"(?i:is|has)([\W_]|[A-Z])")
# The last word of a column that holds a text's origin or a remark, and not its class.
_INCIDENTAL = re.compile(
    r"(?i)(.*([\W_]|(?-i:(?<=[a-z])(?=[A-Z]))))?(id|date|day|month|time|at|by|source|url|file|"
    r"author|user|username|annotator|lang|language|locale|split|set|notes?|remarks?)\s*"
)
# A column of such a name holds classes, even if they are 0 and 1.
_OF_CLASSES = re.compile(r"(?i)(.*[\W_])?labels?|class(es|ification)?|categor(y|ies)")


class Indicators(NamedTuple):
    """A table's label columns.

    Attributes:
        labels: Each column's label, which is its header.
        writes_zeros: False where a blank stands for 0.
    """

    labels: dict[str, str]
    writes_zeros: bool

    def read(self, source: Source, values: Values) -> list[str] | str | None:
        """A row's labels, or `BLANK`, or `None` if it is unlabelled."""
        bits = {}
        for column in self.labels:
            if text := cell_text(values, column):
                if (bit := _bit(text)) is None:
                    raise ValueError(
                        f"the column {column!r} has {text[:40]!r} where 0 or 1 belongs. Correct "
                        "it, or repeat --label-column to name each label's column."
                    )
                bits[column] = bit
        if not bits:
            is_typed = any(is_blank(values, column, source.is_grid) for column in self.labels)
            return BLANK if is_typed and not self.writes_zeros else None
        source.states_sets |= not any(bits.values())
        return [self.labels[column] for column, bit in bits.items() if bit]


class _Tally(NamedTuple):
    ones: int
    zeros: int
    others: int

    @property
    def is_binary(self) -> bool:
        """But for a typo or two."""
        bits = self.ones + self.zeros
        return 2 * self.others < bits and self.others <= max(2, _TYPOS * (bits + self.others))


def find(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> Indicators | None:
    """Those that the options name, or else those of `columns`, if none is a label column."""
    options, headers = source.options, source.layout.columns
    if options.label_column:
        chosen = names.find_all(list(headers), options.label_columns)
        tallies = {column: _tally(column, rows) for column in chosen} if chosen[1:] else {}
    elif len(headers) < 2 or names.find(columns, options.remembered_label):
        return None
    else:
        tallies = _infer(source, columns, rows)
    labels = {column: headers[column].strip() or column for column in tallies}
    writes_zeros = any(own.zeros for own in tallies.values())
    fullest = max(map(sum, tallies.values()), default=0)
    gapped = [column for column, own in tallies.items() if 0 < sum(own) < fullest]
    if writes_zeros and gapped and options.read_labels:
        source.note(f"the empty cells of {quoted(gapped)} count as 0 in a row that has others")
    return Indicators(labels, writes_zeros) if labels else None


def _infer(source: Source, columns: Sequence[str], rows: Sequence[Values]) -> dict[str, _Tally]:
    candidates = _candidates(source, columns)
    named = names.among(columns, names.LABEL) or names.like_labels(columns)
    named = [column for column in named if profile.sample(column, rows)]
    known = set(map(key_of, source.options.known_labels))
    of_run = [c for c in candidates if key_of(c) in known and _may_be_binary(c, rows)]
    holds_names = not all(_may_be_binary(column, rows) for column in named)
    if (holds_names or names.among(named, names.OWN_LABEL)) and len(of_run) < 2:
        return {}
    tallies = {c: _tally(c, rows) for c in candidates if _may_be_binary(c, rows)}
    binary = {c: own for c, own in tallies.items() if own.is_binary and own.ones < len(rows)}
    rivals: list[str] = []
    if of_run[1:] or (of_run and source.options.several_labels == "all"):
        is_training = source.options.split == "train"  # a warm start, which may bring new labels
        added = binary.keys() - names.among(named, names.OWN_LABEL) if is_training else ()
        chosen = {c: own for c, own in tallies.items() if c in of_run or c in added}
    else:
        is_sheet = len(binary) > 1 and any(own.ones for own in binary.values())
        if not is_sheet or _is_label_column(source, named, binary):
            return {}
        chosen = binary
        if source.options.read_labels:
            rivals = _rivals([c for c in candidates if c not in tallies], rows)
        if rivals and sum(not _FLAG.match(column) for column in binary) <= _MOST_FLAGS:
            raise SsclsError(
                f"{source.name} may have its labels in {quoted(rivals)}, or in the 0/1 columns "
                f"{quoted(binary)}.\nName the one to read with --label-column, or repeat that "
                "flag for each 0/1 column."
            )
    passed = rivals + [c for c, own in tallies.items() if c not in chosen and own.ones]
    if source.options.read_labels and (passed or chosen.keys() - of_run):
        source.note(
            f"the labels are the 0/1 columns {quoted(chosen)}"
            + f" and not {quoted(passed)}" * bool(passed)
            + "; --label-column, which may repeat, names others"
        )
    return chosen


def _rivals(columns: Sequence[str], rows: Sequence[Values]) -> list[str]:
    """Those that could well be the label column, as `Department`: a few names, which repeat."""
    texts = {*names.among(columns, names.TEXT), *names.ending_in(columns, names.TEXT)}

    def holds_classes(column: str) -> bool:
        cells = profile.sample(column, rows)
        are_names = any(map(profile.count_words, cells)) and len(set(cells)) < len(cells)
        return are_names and profile.could_be_labels(column, rows)

    return [c for c in columns if not (c in texts or _INCIDENTAL.fullmatch(c)) and holds_classes(c)]


def _is_label_column(source: Source, named: Sequence[str], binary: Iterable[str]) -> bool:
    """Whether a 0/1 column such as `target` holds two classes, and is not one label of several."""
    if len(named) != 1:
        return False
    others = [column for column in binary if column not in named and not _FLAG.match(column)]
    if _OF_CLASSES.fullmatch(named[0]) or not others:
        return True
    if len(others) <= _MOST_FLAGS and source.options.read_labels:
        source.note(
            f"{named[0]!r} holds the classes; if it and {quoted(others)} are a label each, "
            "name them all with --label-column"
        )
    return len(others) <= _MOST_FLAGS


def _candidates(source: Source, columns: Sequence[str]) -> list[str]:
    """The columns whose names leave it open that they are labels."""
    options, headers = source.options, source.layout.columns
    given = (*options.text_column, *options.remembered_text, options.id_column)
    taken = {names.find(list(headers), name) for name in (*given, options.remembered_id)}
    is_predicted = any(column.startswith("predicted_") for column in headers)

    def is_reserved(column: str) -> bool:
        name = names.normalize(column)
        return bool(
            name in names.OWN_TEXT
            or _UNNAMED.fullmatch(headers[column].strip())
            or _NUMBERING.fullmatch(name)
            or (names.DOCUMENT.fullmatch(name) and name.endswith("id"))
            or _OF_PREDICT.fullmatch(column)
            or (is_predicted and _NOVELTY.fullmatch(column))
        )

    return [column for column in columns if column not in taken and not is_reserved(column)]


def _may_be_binary(column: str, rows: Sequence[Values]) -> bool:
    """By a sample, so that a large table's other columns cost nothing."""
    texts = list(filter(value_text, profile.sample(column, rows)))
    return 2 * sum(_bit(text) is not None for text in texts) >= len(texts)


def _bit(text: str) -> bool | None:
    if (bit := _BITS.get(text.lower())) is not None:
        return bit
    number = as_number(_DECIMAL_COMMA.sub("", text))
    return bool(number) if number in (0, 1) else None


def _tally(column: str, rows: Sequence[Values]) -> _Tally:
    texts = filter(None, (cell_text(row, column) for row in rows))
    counts = Counter(_bit(text) for text in texts)
    return _Tally(counts[True], counts[False], counts[None])
