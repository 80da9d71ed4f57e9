"""Label Studio's exports: JSON has a record a task; JSON-MIN, CSV and TSV a row an annotation."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from keras_sscls.data.readers.cells import NamedRow, Values, as_list, as_text, cell_text, decoded
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import names, profile
from keras_sscls.data.readers.tools.tool import Answer, Tool, grouped, majority

_ANNOTATIONS = ("annotations", "completions")  # the second before version 1.0
_OF_TASK = {*_ANNOTATIONS, "predictions", "total_annotations"}
_OF_ROW = frozenset({"annotationid", "annotator", "leadtime"})  # normalized, as are the next
_BOOKKEEPING = _OF_ROW | {"id", "createdat", "updatedat", "agreement", "history", "state"}


class LabelStudioTasks(Tool):
    """A task gains the fields of its `data`, and a column for each `Choices` or `Taxonomy` tag."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._fields: dict[str, None] = {}
        self._tags: dict[str, None] = {}

    def matches(self, rows: Sequence[Values]) -> bool:
        if "data" not in self.columns or _OF_TASK.isdisjoint(self.columns):
            return False
        return any(isinstance(decoded(row.get("data")), Mapping) for row in rows)

    def added(self, values: Values) -> Values:
        data = decoded(values.get("data"))
        data = data if isinstance(data, Mapping) else {}
        imported = names.among(data, names.LABEL)  # these are no annotator's: `data.label` is
        own = {key: value for key, value in data.items() if key not in imported}
        self._fields |= dict.fromkeys(key for key, value in own.items() if isinstance(value, str))
        own = {key: value for key, value in own.items() if key not in values}
        if not self.source.options.read_labels:
            return own
        answers = _answers(values)
        self._tags |= dict.fromkeys(answers)
        return own | answers

    def text_columns(self, rows: Sequence[Values]) -> list[str]:
        return [field for field in self._fields if field not in self._tags]

    def label_columns(self, rows: Sequence[Values], text: Sequence[str]) -> list[str]:
        return list(self._tags)

    def labelled(self, rows: list[NamedRow], column: str) -> list[NamedRow]:
        if column not in self._tags:
            return rows
        return self.settled(
            ([row] for row in rows),
            column,
            lambda own: majority(_answers(own[0]).get(column, ())),
            lambda task: bool(_annotations(task)),
        )


class LabelStudioTable(Tool):
    """The imported fields and the annotators' stand side by side, under any names."""

    def matches(self, rows: Sequence[Values]) -> bool:
        return _OF_ROW.issubset(map(names.normalize, self.columns))

    def text_columns(self, rows: Sequence[Values]) -> list[str]:
        def is_nested(column: str) -> bool:
            return any(isinstance(decoded(row.get(column)), Mapping) for row in rows)

        return [column for column in self._fields if not is_nested(column)]

    def label_columns(self, rows: Sequence[Values], text: Sequence[str]) -> list[str]:
        own = [c for c in self._fields if c not in text and not names.PREDICTED.match(c)]
        own = [c for c in own if any(_choices(row.get(c)) for row in rows)]
        # JSON-MIN writes the imported fields, the id, and then the annotators' fields.
        after_id = list(itertools.dropwhile(lambda column: column != "id", self.columns))
        if self.source.format in ("json", "jsonl") and "annotator" in after_id:
            own = [column for column in own if column in after_id] or own
        unannotated = [row for row in rows if not self._is_annotated(row)]
        own = [c for c in own if not any(cell_text(row, c) for row in unannotated)] or own
        return [column for column in own if profile.could_be_labels(column, rows)] or own

    def labelled(self, rows: list[NamedRow], column: str) -> list[NamedRow]:
        if names.PREDICTED.match(column):
            return rows
        is_named = bool(self.source.options.label_column)  # and so may be an imported field

        def decide(task: list[Values]) -> Answer | None:
            annotated = task if is_named else filter(self._is_annotated, task)
            return majority(_choices(row.get(column)) for row in annotated)

        key = [names.find(self.columns, "id"), *self.source.layout.text]

        def task_of(values: Values) -> tuple[str, ...]:  # two projects' exports may share ids
            marks = tuple(cell_text(values, c) for c in key)
            return marks if marks[0] else ()

        return self.settled(grouped(rows, task_of), column, decide, self._is_annotated)

    @property
    def _fields(self) -> list[str]:
        return [c for c in self.columns if names.normalize(c) not in _BOOKKEEPING]

    @cached_property
    def _of_annotation(self) -> list[str]:
        return names.among(self.columns, _OF_ROW)

    def _is_annotated(self, row: Values) -> bool:
        return any(cell_text(row, column) for column in self._of_annotation)


def _objects(value: Any) -> Iterator[Values]:
    return (item for item in as_list(decoded(value)) or () if isinstance(item, Mapping))


def _annotations(task: Values) -> list[Values]:
    """A skipped task has a cancelled annotation; ground truth beats others."""
    every = [each for key in _ANNOTATIONS for each in _objects(task.get(key))]
    kept = [each for each in every if not (each.get("was_cancelled") or each.get("skipped"))]
    return [each for each in kept if each.get("ground_truth")] or kept


def _answers(task: Values) -> dict[str, list[Answer]]:
    """Each tag's answers."""
    answers: dict[str, list[Answer]] = {}
    for annotation in _annotations(task):
        for result in _objects(annotation.get("result")):
            if choices := _choices(result.get("value")):
                answers.setdefault(str(result.get("from_name") or "label"), []).append(choices)
    return answers


def _choices(cell: Any) -> list[str]:
    """Those of a result's `value`, or of a cell. A region's choices label no whole text."""
    value = decoded(cell)
    if isinstance(value, Mapping):
        if value.get("start") is not None:
            return []
        paths = (as_list(path) or [path] for path in as_list(value.get("taxonomy")) or ())
        return _choices(value.get("choices")) + ["/".join(map(str, path)) for path in paths]
    if (items := as_list(value)) is not None:
        return [choice for item in items for choice in _choices(item)]
    return [] if isinstance(value, bytes) else list(filter(str.strip, [as_text(value)]))
