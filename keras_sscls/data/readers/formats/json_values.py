"""JSON: an array of records, or one record after another, as in JSON Lines."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from keras_sscls.core import limits
from keras_sscls.core.documents import Document
from keras_sscls.data.readers.cells import JsonFloat, NamedRow
from keras_sscls.data.readers.formats import rasa
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import names, rows

_DECODER = json.JSONDecoder(parse_float=JsonFloat.of, strict=False)
_START = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*".*"\s*(,\s*"|\])')
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
BLOCK_CHARACTERS = 65_536
_EXAMPLE = 'Write each record as {"text": "Where is my card?", "label": "billing"}.'


def read(source: Source) -> Iterator[Document]:
    rest = values(source, _EXAMPLE)
    first = list(itertools.islice(rest, 2))
    is_whole = source.format == "json" and len(first) == 1
    if is_whole and (inner := _records_within(source, first[0][1])) is not None:
        first = [(f"record {number}", value) for number, value in enumerate(inner, start=1)]
    named = (_named(source, *pair) for pair in itertools.chain(first, rest))
    return rows.to_documents(source, named)


def matches(source: Source) -> bool:
    start = source.first_bytes[:2000]
    return bool(_START.match(start.decode(json.detect_encoding(start), "replace")))


def _named(source: Source, place: str, value: Any) -> NamedRow:
    if not isinstance(value, dict | str):
        raise source.error(place, f"not an object. {_EXAMPLE}")
    return place, value if isinstance(value, dict) else {"text": value}


def _records_within(source: Source, whole: Any) -> list[Any] | None:
    """The records of a file that is one object: as pandas writes it, or around one array."""
    if not isinstance(whole, dict) or not whole:
        return None
    if (examples := rasa.records_within(source, whole)) is not None:
        return examples
    parts = list(whole.values())
    arrays = [k for k, v in whole.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    arrays = [
        key for key in arrays if names.has_text(list(whole[key][0]), source.options)
    ] or arrays
    if len(arrays) == 1 and "text" not in whole and not isinstance(whole.get("data"), dict):
        source.note(f"read the records under {arrays[0]!r}")
        return list(whole[arrays[0]])
    if {"columns", "data"} <= whole.keys() <= {"columns", "index", "data"}:
        return [dict(zip(map(str, whole["columns"]), row, strict=False)) for row in whole["data"]]
    if all(isinstance(part, dict) for part in parts):
        if names.has_text(list(whole), source.options):  # a column a key
            return [{name: part.get(key) for name, part in whole.items()} for key in parts[0]]
        if names.has_text(list(parts[0]), source.options):  # a record a key
            return [{"id": key} | part for key, part in whole.items()]
    are_columns = all(isinstance(p, list) and len(p) == len(parts[0]) for p in parts)
    if are_columns and not arrays and "sentences" not in whole:
        return [dict(zip(whole, row, strict=True)) for row in zip(*parts, strict=True)]
    return None


def values(source: Source, hint: str) -> Iterator[tuple[str, Any]]:
    """Each top-level value with its place; of an array, each item. `hint` ends an error."""
    source.stated_encoding = json.detect_encoding(source.first_bytes)
    with source.text() as text:
        scanner = _Scanner(source, text, hint)
        while character := scanner.peek():
            if character != "[":
                yield f"line {scanner.line}", scanner.value()
                continue
            scanner.skip()
            for number in itertools.count(1):
                if scanner.peek() == "]":
                    break
                yield f"line {scanner.line} (record {number})", scanner.value()
                if scanner.peek() == ",":
                    scanner.skip()
                elif scanner.peek() != "]":
                    raise scanner.invalid("the array is cut off, or lacks a comma")
            scanner.skip()


class _Scanner:
    """Decodes one value at a time, and holds little more than that value's text."""

    def __init__(self, source: Source, text: IO[str], hint: str) -> None:
        self._source, self._text, self._hint = source, text, hint
        self._buffer, self._at = "", 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is no space; nothing at the end."""
        while not (found := _NOT_SPACE.search(self._buffer, self._at)):
            self._advance(len(self._buffer))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found[0]

    def skip(self) -> None:
        self._at += 1

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                near_end = error.pos > len(self._buffer) - 20 or "Unterminated" in error.msg
                if near_end and self._read_more():
                    continue
                raise self.invalid(error.msg, error.pos) from error
            except RecursionError as error:
                raise self._too_deep() from error
            except ValueError as error:
                raise self.invalid("a number is too long") from error
            if end - self._at > limits.RECORD_CHARACTERS:
                raise self._source.too_long(f"line {self.line}")
            if end - self._at > 2 * limits.NESTING and _is_too_deep(value):
                raise self._too_deep()
            self._advance(end)
            return value

    def invalid(self, cause: str, position: int = 0) -> Exception:
        last = self.line + self._buffer[self._at : position].rstrip().count("\n")
        place = f"line {self.line}" if last == self.line else f"line {self.line} to {last}"
        return self._source.error(place, f"not valid JSON ({cause}). {self._hint}")

    def _too_deep(self) -> Exception:
        cause = f"the record is nested past the limit of {limits.NESTING} levels. Flatten it."
        return self._source.error(f"line {self.line}", cause)

    def _advance(self, end: int) -> None:
        self.line += self._buffer.count("\n", self._at, end)
        self._at = end

    def _read_more(self) -> bool:
        held = len(self._buffer) - self._at
        if held > limits.RECORD_CHARACTERS:
            raise self._source.too_long(f"line {self.line}")
        if more := self._text.read(max(BLOCK_CHARACTERS, held)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING + 1):
        groups = [
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        ]
        if not groups:
            return False
        level = list(itertools.chain.from_iterable(groups))
    return True
