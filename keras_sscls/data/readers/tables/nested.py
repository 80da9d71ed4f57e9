"""Dotted paths into nested records, such as `data.text` or `messages.0.content`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from keras_sscls.data.readers.cells import Values, as_list, decoded
from keras_sscls.data.readers.options import ReadOptions
from keras_sscls.data.readers.tables import names

_SHOWN_DEPTH, _SHOWN_ROWS = 3, 20


def value_at(value: Any, path: str) -> Any:
    """`None` if there is none. In a list, a number picks an item, and a name that of each item."""
    if not path:
        return value
    value = decoded(value)
    step, _, rest = path.partition(".")
    if isinstance(value, Mapping):
        # A key may have dots of its own.
        keys = [key for key in value if f"{path}.".startswith(f"{key}.")]
        key = max(keys, key=lambda key: len(str(key)), default=None)
        return None if key is None else value_at(value[key], path[len(str(key)) + 1 :])
    items = as_list(value) or []
    if step.isdecimal():
        return value_at(items[int(step)], rest) if int(step) < len(items) else None
    found = [each for item in items if (each := value_at(item, path)) is not None]
    return [part for each in found for part in _as_items(each)] or None


def named_paths(options: ReadOptions, columns: Sequence[str], rows: Sequence[Values]) -> list[str]:
    """The columns that the options name, which are no column but lead somewhere in these rows."""
    named = (
        *(options.text_column or options.remembered_text),
        *(options.wanted_labels if options.read_labels else ()),
        options.id_column or options.remembered_id,
    )
    paths = (name for name in named if name and "." in name and not names.find(columns, name))
    return [path for path in paths if any(value_at(row, path) is not None for row in rows)]


def with_paths(columns: Iterable[str], rows: Sequence[Values]) -> list[str]:
    """For a message: the columns, with the paths into any that is nested in its place."""
    return list(
        dict.fromkeys(
            path
            for column in columns
            for path in [
                path
                for row in rows[:_SHOWN_ROWS]
                for path in _paths(column, row.get(column), _SHOWN_DEPTH)
                if path != column
            ]
            or [column]
        )
    )


def _as_items(value: Any) -> list[Any]:
    items = as_list(value)
    return [value] if items is None else items


def _paths(path: str, value: Any, depth: int) -> Iterator[str]:
    if depth and isinstance(value, list) and value and isinstance(value[0], Mapping):
        yield from _paths(f"{path}.0", value[0], depth)
    elif depth and isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _paths(f"{path}.{key}", inner, depth - 1)
    else:
        yield path
