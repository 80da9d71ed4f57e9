"""The sheets that `predict`, `suggest` and `audit` write, read back with a person's labels."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import listing, quoted
from keras_sscls.data.readers import names, profile, separators, written_lists
from keras_sscls.data.readers.cells import BLANK, Values, as_labels, as_number, as_text, cell_text
from keras_sscls.data.readers.indicators import Indicators
from keras_sscls.data.readers.labels import key_of
from keras_sscls.data.readers.opening import Source

IS_PREDICTED = "label_is_predicted"  # in a document's `meta`, so that `data convert` keeps it

_NUMBER = re.compile(r"_(\d+)$")
_ALWAYS_ADDED = re.compile(r"(predicted|probability)_top_\d+(_\d+)?|predicted_attribution(_\d+)?")
_OF_PREDICT = re.compile(r"(predicted|probability)_.*|(truncated|novelty)(_\d+)?")
_OF_SUGGEST = re.compile(r"similar_\d+(_\d+)?|novelty(_\d+)?")
_OF_LINES = ("label", "confidence", "probabilities", "status")  # `predict`'s JSON Lines

_CORRECTED = "correct|corrected|correction|corrections|true|gold|fixed|revised"
_CORRECTION = re.compile(rf"{_CORRECTED}|fix|truth|groundtruth|shouldbe")
_QUALIFIER = re.compile(rf"{_CORRECTED}|right|actual|final|new|human|manual|reviewed|my")
_TICKS = frozenset({"ok", "correct", "✓", "✔"})  # in place of a correction, they leave the label
_MARKS = _TICKS | {"yes", "no", "y", "n", "x", "true", "false", "0", "1", "wrong", "?"}
_NO_LABEL = frozenset({"none", "no label", "no labels", "-"})
_SEPARATORS = re.compile(r"[,|\n]")  # a person's, beside the model's semicolon
_RISK = "Unless someone checked them, they teach its mistakes, and the dev scores run high"

_LONG_LABEL = 4  # words, on average: a column with more holds notes
_EVIDENCE = 5  # cells, none with a label of the model's, to show that a column labels another thing
_MOSTLY = 0.8


class Sheet(NamedTuple):
    """The columns of the newest pass of a model over a table.

    Attributes:
        predicted: The model's label, or its labels.
        likeliest: Of a multi-label model, the one that is blank only where it abstained.
        suggests: Whether a blank label is yet to be filled in, and does not accept the model's.
    """

    predicted: str
    likeliest: str | None = None
    suggests: bool = False

    @property
    def is_json_lines(self) -> bool:
        return self.predicted in names.OWN_LABEL


def find_sheet(columns: Sequence[str]) -> Sheet | None:
    """An audit of `predict`'s table is that table still."""
    predicted, suggested = _predicted(columns), _suggested(columns)
    if not (predicted and suggested):
        return predicted or suggested or _json_lines(columns)
    is_newer = columns.index(suggested.predicted) > columns.index(predicted.predicted)
    return suggested if is_newer and not _numbered(columns, "similar_1") else predicted


def added_columns(columns: Sequence[str]) -> set[str]:
    """Those of every pass, which hold no text, label or id of the input's."""
    patterns = [_ALWAYS_ADDED, *[_OF_PREDICT] * bool(_predicted(columns))]
    added = set()
    if suggested := _suggested(columns):
        patterns.append(_OF_SUGGEST)
        labels, scores = _numbered(columns, "suggested_label"), _numbered(columns, "score")
        added = {suggested.predicted, scores[max(scores)]}
        added |= {own[n] for own in (labels, scores) for n in labels.keys() & scores.keys()}
    if _json_lines(columns):
        added |= {*_OF_LINES, "labels", "heading"}
    if names.is_own_output(columns) and _numbered(columns, "sentence_text"):
        added |= {*_numbered(columns, "heading").values()}
    return added | {c for c in columns if any(p.fullmatch(names.snake(c)) for p in patterns)}


def is_predicted(column: str | None, columns: Sequence[str]) -> bool:
    """Whether it holds the labels of some pass."""
    is_label = re.fullmatch(r"((predicted|suggested)_)?labels?(_\d+)?", names.snake(column or ""))
    return bool(is_label) and column in added_columns(columns)


def _predicted(columns: Sequence[str]) -> Sheet | None:
    labels, sets = _numbered(columns, "predicted_label"), _numbered(columns, "predicted_labels")
    beside = ("predicted_confidence", "truncated")
    if not (labels or sets) or not any(_numbered(columns, name) for name in beside):
        return None
    newest = max(labels | sets)
    return Sheet(sets[newest], labels.get(newest)) if newest in sets else Sheet(labels[newest])


def _suggested(columns: Sequence[str]) -> Sheet | None:
    labels = _numbered(columns, "suggested_label")
    return (
        Sheet(labels[max(labels)], suggests=True)
        if labels and _numbered(columns, "score")
        else None
    )


def _json_lines(columns: Sequence[str]) -> Sheet | None:
    if not {"index", *_OF_LINES} <= set(columns):
        return None
    return Sheet("labels", "label") if "labels" in columns else Sheet("label")


def _numbered(columns: Sequence[str], name: str) -> dict[int, str]:
    """`name` as 1, `name_2` as 2, and so on."""
    found = ((re.fullmatch(rf"{name}(?:_(\d{{1,9}}))?", names.snake(c)), c) for c in columns)
    return {int(match[1] or 1): column for match, column in found if match}


def note_origin(source: Source, documents: list[Document]) -> None:
    """Say how many labels are a model's own, also where `data convert` took them from a sheet."""
    layout = source.layout
    runs_high = ", so a score on them runs high" * (source.options.split != "train")
    if source.note_origin:
        source.note_origin(documents)
    elif layout.label and layout.label == layout.predicted:
        source.note(
            f"the labels in {layout.label!r} are a model's own, unless corrected{runs_high}"
        )
    elif layout.label and (count := _count_predicted(documents)):
        source.note(f"up to {count:,} labels are a model's own ({IS_PREDICTED}){runs_high}")


def _count_predicted(documents: Iterable[Document]) -> int:
    marks = ((d.meta.get(IS_PREDICTED), len(d.sentences)) for d in documents if d.labels)
    return sum(m.count(True) if isinstance(m, list) else size * (m is True) for m, size in marks)


def says_no_label(cell: str, known: Collection[str]) -> bool:
    """Whether a sheet's cell of multi-label data stands for none of the labels."""
    return key_of(cell) in _NO_LABEL and key_of(cell) not in map(key_of, known)


class _Cells:
    """A sheet's cells, read in the light of the model's labels.

    Attributes:
        respelled: Each label that was typed otherwise than the model spells it, with that spelling.
    """

    def __init__(self, source: Source, sheet: Sheet, rows: Sequence[Values]) -> None:
        self._source, self._sheet, self.rows = source, sheet, rows
        self._options = source.options
        self._counts: dict[str, Counter[str]] = {}
        self._parsed: dict[str, str | list[str]] = {}
        self.respelled: dict[str, str] = {}

    def of(self, column: str) -> Counter[str]:
        """Its distinct cells that are filled, with their numbers of rows."""
        if column not in self._counts:
            texts = (_text(row.get(column)) for row in self.rows)
            self._counts[column] = Counter(filter(None, texts))
        return self._counts[column]

    def share_filled(self, column: str) -> float:
        return self.of(column).total() / max(self._row_count, 1)

    def share_known(self, column: str, parts: Callable[[Iterable[bool]], bool] = any) -> float:
        """Of its filled cells, those that are, or whose `parts` are, labels of the model's."""
        known = (
            count
            for cell, count in self.of(column).items()
            if self.is_known(cell) or parts(map(self.is_known, self._parts(cell)))
        )
        return sum(known) / max(self.of(column).total(), 1)

    def is_known(self, label: str) -> bool:
        return _loose(label) in self._spellings

    def predicted(self, values: Values) -> Any:
        """The model's label or labels; `None` where it abstained."""
        cell = self._label(values.get(self._sheet.predicted))
        if self._sheet.likeliest and cell is None:
            return [] if _text(values.get(self._sheet.likeliest)) else None
        return cell

    def typed(self, column: str, values: Values) -> Any:
        """A person's label or labels; `None` for a blank, a tick, and R's `NA` in most rows."""
        text = _text(values.get(column))
        if not text:
            return None
        is_tick = key_of(text) in _TICKS and not self._sheet.suggests
        is_missing = not cell_text({column: text}, column) and self._fills_blanks(column, text)
        if (is_tick or is_missing) and not self.is_known(text):
            return None
        return self._label(values[column])

    @cached_property
    def is_multi_label(self) -> bool:
        sheet, rule = self._sheet, self._options.several_labels
        if sheet.likeliest or names.snake(sheet.predicted).startswith("predicted_labels"):
            return True
        if rule or not sheet.suggests:
            return rule == "all"
        cells = self.of(sheet.predicted)
        joined = separators.joined_labels(cells, None).keys() - {*self._options.known_labels}
        return "[]" in cells or any(";" in cell for cell in joined)

    @cached_property
    def _row_count(self) -> int:
        return sum(any(map(_text, row.values())) for row in self.rows)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The model's labels by their loose keys: the run's, or else the sheet's commonest."""
        known = [*self._options.known_labels, *(self._stated_labels() or self._given_labels())]
        return {_loose(label): label for label in reversed(known)}

    def _stated_labels(self) -> list[str]:
        """A multi-label model has a column of probabilities for each."""
        columns, number = list(self._source.layout.columns), _NUMBER.search(self._sheet.predicted)
        pattern = re.compile(rf"probability_(?!top_\d)(.+){number[0] if number else ''}")
        later = columns[columns.index(self._sheet.predicted) :] if self._sheet.likeliest else []
        return [found[1] for found in map(pattern.fullmatch, later) if found]

    def _given_labels(self) -> list[str]:
        cells = self.of(self._sheet.predicted)
        if not self.is_multi_label:
            return [cell for cell, _ in cells.most_common()]
        labels = (label for cell, _ in cells.most_common() for label in _listed(cell))
        return [x for x in labels if key_of(x) not in _NO_LABEL and not _SEPARATORS.search(x)]

    def _fills_blanks(self, column: str, text: str) -> bool:
        return self.share_filled(column) == 1 and self.of(column)[text] > self._row_count / 2

    def _parts(self, cell: str) -> list[str]:
        """Its labels, if it lists several. A known label stays whole."""
        splits = ([x] if self.is_known(x) else _SEPARATORS.split(x) for x in _listed(cell))
        return [part.strip() for parts in splits for part in parts if part.strip()]

    def _label(self, cell: Any) -> Any:
        text = _text(cell)
        if not text or as_labels(cell) is not None or isinstance(cell, Mapping):
            return cell if text else None
        if text not in self._parsed:
            self._parsed[text] = self._parse(text)
        return self._parsed[text]

    def _parse(self, text: str) -> str | list[str]:
        """A cell of the model's labels becomes a list. `label_sets` splits any other."""
        if not self.is_multi_label or self._options.several_labels == "keep":
            return self._spelled(text)
        parts = [] if says_no_label(text, self._spellings.values()) else self._parts(text)
        if not all(map(self.is_known, parts)):
            return text
        self._source.states_sets = True
        return list(map(self._spelled, parts))

    def _spelled(self, label: str) -> str:
        """As the model spells it. But between 3 and 3.0, `labels.unify` chooses."""
        known = self._spellings.get(_loose(label), label)
        if known == label or label in self._options.known_labels:
            return label
        is_alike = key_of(known) == key_of(label) or label in self.of(self._sheet.predicted)
        if is_alike and as_number(label) is not None:
            return label
        self.respelled[label] = known
        return known


class _Survey:
    """What the names, places and cells of a sheet's columns say of which hold labels."""

    def __init__(self, source: Source, sheet: Sheet, cells: _Cells) -> None:
        self._options, self._sheet, self._cells = source.options, sheet, cells
        self._places = {column: place for place, column in enumerate(source.layout.columns)}

    def sift(self, columns: Sequence[str], offered: Sequence[str]) -> tuple[list[str], list[str]]:
        """Those that hold labels, and those that look as if they might."""
        filled = [column for column in columns if self._cells.of(column)]
        named = {*offered, *names.among(filled, names.LABEL), *names.like_labels(filled)}
        named |= {c for c in filled if self._is_own(c) or self._is_correction(c)}
        likely = [c for c in filled if (c in named and self._holds_labels(c)) or self._is_typed(c)]
        others = (column for column in filled if column not in likely)
        return likely, [c for c in others if c in named or self._cells.share_known(c) >= 0.5]

    def corrections(self, likely: Sequence[str]) -> list[str]:
        """Those that correct the others, from the newest."""
        found = [column for column in likely if self._corrects(column, alone=len(likely) == 1)]
        return sorted(found, key=self._recency, reverse=True)

    def is_related(self, column: str) -> bool:
        return self._is_own(column) or bool(self._cells.share_known(column))

    def is_foreign(self, column: str) -> bool:
        """Whether the input had it, with labels of another kind than the model's."""
        if self._is_later(column) or self._is_correction(column) or self._cells.share_known(column):
            return False
        is_sparse = self._is_own(column) and self._cells.share_filled(column) <= 0.5
        return self._cells.of(column).total() >= _EVIDENCE and not is_sparse

    def _is_own(self, column: str) -> bool:
        """Whether it is named as the label column: by a flag, by a run, or as `label`."""
        wanted = (*self._options.label_columns, self._options.remembered_label)
        return bool(names.find([column], *wanted)) or names.normalize(column) in names.OWN_LABEL

    def _is_correction(self, column: str) -> bool:
        """By its name: `corrected`, `true_label`, `Intent (fixed)`."""
        name = names.normalize(column)
        labels = {*names.LABEL, *map(names.normalize, self._options.wanted_labels)}
        rests = {*map(name.removeprefix, labels), *map(name.removesuffix, labels)} - {name}
        return bool(_CORRECTION.fullmatch(name)) or any(map(_QUALIFIER.fullmatch, rests))

    def _is_later(self, column: str) -> bool:
        """Whether it stands after the model's, where no column of the input does."""
        return self._places[column] > self._places[self._sheet.predicted]

    def _recency(self, column: str) -> tuple[bool, bool, int]:
        return self._is_later(column), self._is_correction(column), self._places[column]

    def _corrects(self, column: str, alone: bool) -> bool:
        if self._is_later(column) or (alone and self._is_correction(column)):
            return True
        is_named = self._is_correction(column) or (self._is_own(column) and not alone)
        return is_named and self._cells.share_filled(column) < 1 and not self.is_foreign(column)

    def _holds_labels(self, column: str) -> bool:
        """And not notes, marks of right and wrong, or labels of another kind."""
        if self._is_own(column) or self._cells.share_known(column) >= 0.5:
            return True
        if self.is_foreign(column) or (self._is_correction(column) and self._are_marks(column)):
            return False
        parts = [part for cell in self._cells.of(column) for part in re.split(r"[;|,]", cell)]
        return sum(map(profile.count_words, parts)) <= _LONG_LABEL * len(parts)

    def _are_marks(self, column: str) -> bool:
        return _MARKS.issuperset(map(key_of, self._cells.of(column)))

    def _is_typed(self, column: str) -> bool:
        """Whether a column of any name was added for labels. Numbers could be anything."""
        if not self._is_later(column) or self._are_marks(column):
            return False
        are_words = any(as_number(cell) is None for cell in self._cells.of(column))
        return are_words and self._cells.share_known(column, all) >= _MOSTLY


class SheetLabels:
    """A sheet's labels: in each row a correction, or else an earlier label, or else the model's.

    Attributes:
        corrections: The columns that correct the others, from the newest.
        accepts: Whether a blank takes the model's label.
    """

    def __init__(self, source: Source, sheet: Sheet, rows: Sequence[Values]) -> None:
        self._source, self.sheet = source, sheet
        self._cells = _Cells(source, sheet, rows)
        self._survey = _Survey(source, sheet, self._cells)
        self.corrections: list[str] = []
        self.accepts = False
        self._passed: list[str] = []  # columns that may hold labels, and are not read
        self._given: dict[str, Callable[[Values], Any]] = {}  # a person's, by their names in notes

    def has_indicators(self, columns: Sequence[str]) -> bool:
        """Whether some are named as the model's labels. Other 0/1 columns are flags."""
        return any(map(self._cells.is_known, columns))

    def choose(self, columns: Sequence[str], offered: Sequence[str]) -> list[str]:
        """Pick the corrections among `columns`, and return those that may hold earlier labels.

        `offered` has those that the file's tool puts labels in.
        """
        named = names.find(list(self._source.layout.columns), *self._source.options.label_columns)
        likely, self._passed = self._survey.sift(columns, offered)
        found = self._survey.corrections(likely)
        earlier = [column for column in likely if column not in found]
        related = list(filter(self._survey.is_related, earlier))
        if not named:
            self.corrections = found
            return related if related or found else earlier
        if unread := [column for column in found if column != named]:
            self._source.note(f"the label is {named!r}, so {quoted(unread)} corrects nothing")
        self.corrections = [named] * (named in found)
        return related if named in found else [named] * (named in columns)

    def settle(self, rows: Sequence[Values], label: str | None, binary: Indicators | None) -> bool:
        """Take the earlier labels, as `rows` have them decoded. False if those say all."""
        source, sheet = self._source, self.sheet
        columns = [*self.corrections, *filter(None, [label])]
        self._given = {repr(column): partial(self._cells.typed, column) for column in columns}
        if binary:
            self._given["its 0/1 columns"] = partial(_marked, source, binary)
        rows = [row for row in rows if any(_text(row.get(c)) for c in source.layout.text)]
        try:
            blank = [row for row in rows if self._by_person(row) is None]
        except ValueError:  # a stray value in a 0/1 column, which is refused with its place
            return False
        if not source.options.accepts_predictions or (sheet.suggests and len(blank) < len(rows)):
            return sheet.suggests
        if self._given and not self.corrections:
            is_foreign = label and self._survey.is_foreign(label)
            if not blank or is_foreign or self._blanks_are_sets(rows, blank):
                return sheet.suggests
        self.accepts = bool(blank)
        source.states_sets |= bool(sheet.likeliest) and not source.options.several_labels
        return True

    def read(self, values: Values) -> tuple[Any, bool]:
        """A row's label or labels, `None` if it has none, and whether they are the model's."""
        if (cell := self._by_person(values)) is not None:
            return cell, False
        cell = self._cells.predicted(values) if self.accepts else None
        return cell, cell is not None

    def note(self, documents: Sequence[Document]) -> None:
        """Say where the labels of these documents came from."""
        rows = [row.values for d in documents if d.labels and d.has_text for row in d.rows]
        typed = [row for row in rows if self._by_person(row) is not None]
        own, note = len(rows) - len(typed), self._source.note
        if own:
            note(f"{self._counts(own, typed)}. {_RISK}")
        elif len(origins := self._origins(typed)) > 1:
            note("the labels are " + listing(f"{n:,} from {name}" for name, n in origins.items()))
        if self._passed and (own or self.corrections):
            note(f"no labels were read from {quoted(self._passed)}; --label-column names theirs")
        if self.sheet.suggests and self._given and not self.accepts:
            self._note_unfilled(documents)
        if respelled := self._cells.respelled:
            note(
                "labels that differ only in case, spacing or leading zeros are one: "
                + listing(f"{old!r} is {new!r}" for old, new in respelled.items())
            )

    def _by_person(self, values: Values) -> Any:
        cells = (read(values) for read in self._given.values())
        return next((cell for cell in cells if cell is not None), None)

    def _origins(self, typed: Sequence[Values]) -> Counter[str]:
        given = self._given.items()
        return Counter(next(name for name, read in given if read(r) is not None) for r in typed)

    def _agrees(self, values: Values) -> bool:
        cells = self._by_person(values), self._cells.predicted(values)
        if any(cell is None for cell in cells):
            return False
        return _keys(cells[0]) == _keys(cells[1])

    def _blanks_are_sets(self, rows: Sequence[Values], blank: Sequence[Values]) -> bool:
        """Whether multi-label data was labelled before the model saw it, with blanks for none.

        Corrections differ from the model's labels, and earlier labels often agree with them.
        """
        filled = len(rows) - len(blank)
        if not (self.sheet.likeliest and filled) or sum(map(self._agrees, rows)) < filled / 3:
            return False
        are_none = sum(not _keys(self._cells.predicted(row)) for row in blank) > len(blank) / 2
        return filled > len(blank) or are_none

    def _counts(self, own: int, typed: Sequence[Values]) -> str:
        predicted = self.sheet.predicted
        if not typed:
            return (
                f"up to {own:,} labels are the model's own: all are from {predicted!r}, where a "
                "correction does not show"
            )
        same = sum(map(self._agrees, typed))
        return (
            f"{own:,} of {own + len(typed):,} labels are the model's own, from {predicted!r}, "
            f"with {len(typed) - same:,} corrected{f' and {same:,} confirmed' * bool(same)} in "
            + listing(self._origins(typed))
        )

    def _note_unfilled(self, documents: Sequence[Document]) -> None:
        unlabelled = [d for d in documents if d.has_text and not d.labels]
        filled = [(d, {self._by_person(r.values) is not None for r in d.rows}) for d in unlabelled]
        if any(False in own for _, own in filled):
            hint = "; for a text with none of the labels, write none" * self._cells.is_multi_label
            column = next(iter(self._given))
            self._source.note(f"a suggestion counts only once it is copied into {column}{hint}")
        if begun := [repr(document.id) for document, own in filled if len(own) > 1]:
            self._source.note(
                f"{len(begun):,} document(s) are partly labelled, and count only once every "
                f"sentence is ({listing(begun, 5)})"
            )


def _marked(source: Source, binary: Indicators, values: Values) -> list[str] | str | None:
    labels = binary.read(source, values)
    return None if labels == BLANK else labels


def _keys(cell: Any) -> set[str]:
    listed = as_labels(cell)
    return {_loose(_text(label)) for label in ([cell] if listed is None else listed)} - {""}


def _listed(cell: str) -> Sequence[str]:
    """The labels of a cell that a model wrote: `a; b`, or JSON."""
    parts = written_lists.parse([cell]).get(cell, cell.split(";"))
    return [part.strip() for part in parts if part.strip()]


def _text(cell: Any) -> str:
    """Stripped, and empty only for a blank."""
    if (listed := as_labels(cell)) is not None:
        return str(list(map(_text, listed)))
    try:
        return as_text(cell).strip()
    except ValueError:  # an object
        return str(cell)


def _loose(label: str) -> str:
    """Ignores case, spacing, and the zeros that a spreadsheet adds to a number or drops from it."""
    return re.sub(r"[\s_]+", " ", key_of(re.sub(r"^0+(?=\d+(\.0+)?$)", "", label.strip())))
