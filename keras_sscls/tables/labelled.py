"""The rows of `predict`'s inputs, each with its prediction."""

import itertools
from collections.abc import Hashable, Iterable
from pathlib import Path

from keras_sscls.corpus import Layout
from keras_sscls.documents import Article, Row
from keras_sscls.predictions import Prediction
from keras_sscls.system import console
from keras_sscls.tables.table import Column, Table

# Our columns, as their name and type: no input's column can have such a key.
_INDEX, _TEXT = ("sentence_index", "int64"), ("sentence_text", "string")
_HEADING = ("heading", "string")
_LABEL, _CONFIDENCE = ("predicted_label", "string"), ("predicted_confidence", "float64")
_CITED = [(name, "int64" if name == "year" else "string") for name in ("id", *Article._fields)]


def gather(
    path: Path, layouts: Iterable[Layout], results: Iterable[tuple[Row, list[Prediction]]]
) -> Table:
    """A row that gave several sentences is repeated for each."""
    table = Table(path)
    aliases = _add_columns(table, layouts)
    for row, predictions in results:
        own = {aliases.get(k, k): v for k, v in row.values.items()} if aliases else row.values
        if not predictions:
            table.append(own)
        for prediction in predictions:
            values: dict[Hashable, object] = {_LABEL: prediction.label}
            if prediction.status != "empty":
                values[_CONFIDENCE] = prediction.confidence
            if len(predictions) > 1 or prediction.start is not None:
                values |= {_INDEX: prediction.index, _TEXT: prediction.text}
            if prediction.heading or prediction.article:
                values[_HEADING] = prediction.heading
            if prediction.article:
                values |= zip(_CITED, (prediction.id, *prediction.article), strict=True)
                values |= {_INDEX: prediction.index, _TEXT: prediction.text}
            values.update(own)
            table.append(values)
    _put_ours_last(table)
    return table


def _add_columns(table: Table, layouts: Iterable[Layout]) -> dict[str, str]:
    """Returns the names that an earlier input has in another case, each with that name."""
    aliases: dict[str, str] = {}
    for layout in layouts:
        earlier = {str(key).casefold(): str(key) for key in table.columns.keys() - layout.columns}
        for name, heading in layout.columns.items():
            if name not in table.columns and name.casefold() in earlier:
                aliases[name] = earlier.pop(name.casefold())
            stated = layout.types.get(name)
            column = table.columns.setdefault(aliases.get(name, name), Column(heading, stated))
            if column.arrow_type != stated:
                column.arrow_type = None
    return aliases


def _put_ours_last(table: Table) -> None:
    """An input that was labelled before keeps its columns, and ours are numbered."""
    cited = [key for key in _CITED if table.columns.pop(key, None)]
    ours = [key for key in (_INDEX, _TEXT, _HEADING) if key in table.columns]
    ours += [_LABEL, _CONFIDENCE]
    for key in ours:
        table.columns.pop(key, None)
    taken = {str(key).casefold() for key in table.columns}
    suffixes = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    suffix = next(s for s in suffixes if taken.isdisjoint(name + s for name, _ in ours))
    if suffix:
        console.warn(
            f"the input has columns named as ours, so the new label is {_LABEL[0]}{suffix}"
        )
    for name, kind in cited:  # an export has a title of its own, but another may lack one
        own = f"article_{name}{suffix}" if name in taken else name
        table.columns[name, kind] = Column(own, kind)
    table.columns |= {key: Column(key[0] + suffix, key[1]) for key in ours}
