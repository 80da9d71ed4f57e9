"""The rows of `predict`'s inputs, each with its prediction."""

import itertools
from collections.abc import Hashable, Iterable
from pathlib import Path

from keras_sscls import console
from keras_sscls.corpus import Layout
from keras_sscls.documents import Row
from keras_sscls.predictions import Prediction
from keras_sscls.tables.table import Column, Table

# Our columns, as their name and type: no input's column can have such a key.
_INDEX, _TEXT = ("sentence_index", "int64"), ("sentence_text", "string")
_LABEL, _CONFIDENCE = ("predicted_label", "string"), ("predicted_confidence", "float64")


def gather(
    path: Path, layouts: Iterable[Layout], results: Iterable[tuple[Row, list[Prediction]]]
) -> Table:
    """A row that gave several sentences is repeated for each."""
    table = Table(path)
    for layout in layouts:
        for name, heading in layout.columns.items():
            column = table.columns.setdefault(name, Column(heading, layout.types.get(name)))
            if column.arrow_type != layout.types.get(name):
                column.arrow_type = None
    for row, predictions in results:
        if not predictions:
            table.append(row.values)
        for prediction in predictions:
            values: dict[Hashable, object] = {_LABEL: prediction.label}
            if prediction.status != "empty":
                values[_CONFIDENCE] = prediction.confidence
            if len(predictions) > 1 or prediction.start is not None:
                values |= {_INDEX: prediction.index, _TEXT: prediction.text}
            values.update(row.values)
            table.append(values)
    _put_ours_last(table)
    return table


def _put_ours_last(table: Table) -> None:
    """An input that was labelled before keeps its columns, and ours are numbered."""
    ours = [*([_INDEX, _TEXT] if _TEXT in table.columns else []), _LABEL, _CONFIDENCE]
    for key in ours:
        table.columns.pop(key, None)
    taken = {str(key).casefold() for key in table.columns}
    suffixes = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    suffix = next(s for s in suffixes if taken.isdisjoint(name + s for name, _ in ours))
    if suffix:
        console.warn(
            f"the input has columns named as ours, so the new label is {_LABEL[0]}{suffix}"
        )
    table.columns |= {key: Column(key[0] + suffix, key[1]) for key in ours}
