"""A list of labels that was saved as text: by pandas, NumPy, JSON or Spark."""

import ast
import json
import re
from collections.abc import Collection
from contextlib import suppress

from keras_sscls.core.documents import LabelSet
from keras_sscls.data.readers.cells import LIST_LITERAL

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMBER = r"-?\d++(?:\.\d*+)?+"
_ITEM = re.compile(f"{_QUOTED}|{_NUMBER}")
_ITEMS = rf"\s*+(?:(?:{_ITEM.pattern})\s*+,?+\s*+)*+"  # NumPy writes no commas
_LIST = re.compile(rf"\[{_ITEMS}\]|\((?=['\")]|\d+,){_ITEMS}\)|\{{{_ITEMS}\}}|set\(\)")
_NUMPY_SCALAR = re.compile(rf"np\.\w+\(({_ITEM.pattern})\)")
_BARE = re.compile(r"\[[^\[\]]*\]")


def parse(cells: Collection[str]) -> dict[str, LabelSet]:
    """Those of a column's distinct cells that are lists, each with its labels."""
    opened = {cell: cell.strip() for cell in cells if cell.lstrip().startswith((*"[({", "set("))}
    found = {cell: own for cell, text in opened.items() if (own := _items(text)) is not None}
    # `[bug]` is a label, unless its column shows that the brackets make a list.
    is_bare = len(opened) == len(cells) and all(map(_BARE.fullmatch, opened.values()))
    if is_bare and any("," in text or text == "[]" for text in opened.values()):
        return {cell: _at_commas(text) for cell, text in opened.items()} | found
    return found


def _items(text: str) -> LabelSet | None:
    text = _NUMPY_SCALAR.sub(r"\1", text)
    if _LIST.fullmatch(text):
        return tuple(filter(str.strip, map(_unquoted, _ITEM.findall(text))))
    return _at_commas(text) if LIST_LITERAL.fullmatch(text) else None


def _at_commas(text: str) -> LabelSet:
    return tuple(filter(None, (part.strip(" []'\"") for part in text.split(","))))


def _unquoted(item: str) -> str:
    if item[0] not in "'\"":
        return re.sub(r"\.0*$", "", item)
    if "\\" in item:
        for load in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return str(load(item))
    return item[1:-1]
