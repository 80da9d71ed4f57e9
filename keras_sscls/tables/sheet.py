"""The rows of `predict --by-document`, laid out for reading."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from keras_sscls.tables.review import CITED, ORIGIN, Review
from keras_sscls.tables.table import Column, Table

_WRAPS = {"id": 14, "title": 36, "year": 8, "doi": 18, "duplicate_of": 15, ORIGIN: 14}
_SENTENCES, _OTHER = 70, 18  # characters


def gather(path: Path, review: Review, rows: Iterable[Mapping[str, Any]]) -> Table:
    table = Table(path)
    for row in rows:
        table.append(row)
    cited = [name for name in CITED if name in table.columns]
    wraps = {name: _WRAPS.get(name, _OTHER) for name in ("id", *cited)}
    wraps |= dict.fromkeys(review.columns().values(), _SENTENCES) | {ORIGIN: _WRAPS[ORIGIN]}
    table.columns = {name: Column(name) for name in wraps} | table.columns
    for name, column in table.columns.items():
        column.wrap = wraps.get(str(name), _OTHER)
    return table
