"""A label column's cells, which may encode labels as scores, one-hot lists or class numbers."""

import numbers
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from keras_sscls.core.documents import LabelSet, Truth, has_text
from keras_sscls.data.readers.cells import (
    BLANK,
    NamedClass,
    NamedRow,
    as_labels,
    as_list,
    as_text,
    decoded,
    value_text,
)
from keras_sscls.data.readers.labels import spelling
from keras_sscls.data.readers.opening import Source

_BIT = r"[01](?:\.0?)?|[Tt]rue|[Ff]alse"
_WRITTEN_BITS = re.compile(rf"\[\s*({_BIT})((,\s*|\s+)({_BIT}))+\s*\]")  # NumPy's too
_CHOSEN = 0.5  # the least score of a label that applies
_NO_CLASS = "-1"  # Hugging Face's, as in a test split whose labels are withheld


def decode(source: Source, rows: list[NamedRow], column: str, text: str) -> list[NamedRow]:
    """The rows, with a label or a list of labels in `column`. Its cells decide together."""
    cells = [values.get(column) for _, values in rows]
    names = source.layout.class_names.get(column)
    first = next((cell for cell in cells if not _is_empty(cell)), None)
    found: list[Any] | None = None
    if _scores(first) is not None:
        found = _from_scores(source, rows, column)
    elif _bits(first) and all(as_list(values.get(text)) is None for _, values in rows):
        found = _from_one_hot(source, cells, names)
    if names:
        found = list(_from_numbers(source, rows, found or cells, names))
    if found is None:
        return rows
    return [(place, {**row, column: cell}) for (place, row), cell in zip(rows, found, strict=True)]


def labelled(
    source: Source, sentences: list[str], value: Any
) -> tuple[list[str], list[Truth] | None]:
    """The sentences and their labels, less any that is blank in both, as a blank row is."""
    given = as_labels(value)
    if len(sentences) == 1:
        if given is None:
            if spelling.key_of(label := as_text(value)):
                return sentences, [label]
            return sentences, [BLANK] if isinstance(value, str) and has_text(sentences[0]) else None
        if len(given) != 1 or as_labels(given[0]) is None:
            return sentences, [_as_set(given)]
    own = [truth_of(source, entry) for entry in ([value] if given is None else given)]
    if not any(map(_is_given, own)):
        return sentences, None
    if len(own) != len(sentences):
        raise ValueError(
            f"{len(own)} label(s) for {len(sentences)} sentence(s). Give one label a sentence."
        )
    pairs = list(zip(sentences, own, strict=True))
    for number, (sentence, truth) in enumerate(pairs, start=1):
        if sentence.strip() and not _is_given(truth):
            raise ValueError(f"sentence {number} has no label. Give one label a sentence.")
    pairs = [pair for pair in pairs if _is_given(pair[1])]
    return [sentence for sentence, _ in pairs], [truth for _, truth in pairs]


def truth_of(source: Source, entry: Any) -> Truth:
    """One sentence's. A collection, as `data convert` writes, makes the data multi-label."""
    listed = as_labels(entry)
    source.states_sets |= listed is not None
    return as_text(entry) if listed is None else _as_set(listed)


def opposite(source: Source, label: str) -> str:
    """The other class of a file that only says whether `label` applies; empty for none."""
    if source.options.several_labels == "all":
        return ""
    own, known = f"not {label}", source.options.known_labels
    others = [each for each in known if spelling.key_of(each) != spelling.key_of(label)]
    if not known or spelling.key_of(own) in map(spelling.key_of, known):
        return own
    return others[0] if len(others) == 1 < len(known) else ""


def _as_set(items: Sequence[Any]) -> LabelSet:
    return tuple(filter(str.strip, map(as_text, items)))


def _is_given(truth: Truth) -> bool:
    return not isinstance(truth, str) or bool(truth.strip())


def _is_empty(cell: Any) -> bool:
    return not (isinstance(cell, Mapping) or as_labels(cell) or value_text(cell))


def _scores(cell: Any) -> dict[str, float] | None:
    """As spaCy's `cats`. Parquet gives each row the keys of all, with nulls."""
    cell = decoded(cell)
    if not isinstance(cell, Mapping):
        return None
    scores = {str(name): score for name, score in cell.items() if score is not None}
    if scores.keys() == {"cats"} and isinstance(scores["cats"], Mapping):
        return _scores(scores["cats"])
    are_scores = all(isinstance(s, numbers.Real) and 0 <= float(s) <= 1 for s in scores.values())
    return scores if are_scores else None


def _from_scores(source: Source, rows: list[NamedRow], column: str) -> list[Any]:
    every = []
    for place, values in rows:
        scores = {} if _is_empty(values.get(column)) else _scores(values[column])
        if scores is None:
            raise source.error(place, f"{column!r} must give each label a score from 0 to 1.")
        every.append(scores)
    if len(names := {name for scores in every for name in scores}) == 1:
        [name] = names
        other = opposite(source, name)
        return [[name if s[name] >= _CHOSEN else other] if s else None for s in every]
    source.states_sets |= any(scores and not any(scores.values()) for scores in every)
    return [
        sorted((n for n in s if s[n] >= _CHOSEN), key=s.__getitem__, reverse=True) if s else None
        for s in every
    ]


def _bits(cell: Any) -> list[bool] | None:
    if isinstance(cell, str) and _WRITTEN_BITS.fullmatch(cell.strip()):
        return [bit[0] in "1Tt" for bit in re.findall(_BIT, cell)]
    items = as_list(cell) or []
    are_bits = all(not isinstance(item, Collection) and item in (0, 1) for item in items)
    return list(map(bool, items)) if are_bits and len(items) > 1 else None


def _from_one_hot(
    source: Source, cells: Sequence[Any], names: Sequence[str] | None
) -> list[Any] | None:
    """Each row's positions, if all lists have one length. Others list class numbers."""
    known = set(source.options.known_labels)
    if any(isinstance(cell, str) and cell in known for cell in cells):  # a run learned the cells
        return None
    every = [[] if _is_empty(cell) else _bits(cell) for cell in cells]
    widths = {len(bits) for bits in every if bits}
    if None in every or len(widths) > 1 or (names and widths != {len(names)}):
        return None
    source.note("the labels are one-hot lists, so each is named by its position, from 0")
    source.states_sets |= any(bits and not any(bits) for bits in every)
    return [[str(i) for i, bit in enumerate(bits) if bit] if bits else None for bits in every]


def _from_numbers(
    source: Source, rows: list[NamedRow], cells: Sequence[Any], names: Sequence[str]
) -> Iterator[Any]:
    every = tuple(names)
    by_number = {str(number): NamedClass(number, every) for number in range(len(every))}
    for (place, _), cell in zip(rows, cells, strict=True):
        items = as_list(cell)
        try:
            given = map(as_text, [cell] if items is None else items)
            named = [None if own in ("", _NO_CLASS) else by_number[own] for own in given]
        except (KeyError, ValueError) as error:
            raise source.error(
                place,
                f"the label {cell!r} is none of the {len(names)} classes that the file's metadata "
                "names. Save the dataset again with all of its classes.",
            ) from error
        yield named[0] if items is None or named == [None] else named
