"""Results, on standard output or in a file."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.printable import printable, printable_json, printable_lines

# `str` is for Parquet's dates and decimals.
_STRICT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


def check_suffix(out: Path, suffixes: Sequence[str] = ()) -> None:
    """`suffixes` are those that the command writes beside JSON Lines."""
    if out.suffix.lower() not in (".jsonl", ".ndjson", *suffixes):
        raise SsclsError(
            f"cannot write {out}. End its name with {', '.join(['.jsonl', *suffixes])}."
        )


def write_json_lines(records: Iterable[Mapping[str, Any]], out: Path | None) -> int:
    """Returns how many it wrote."""
    lines = (_encode(_json_line(record)) for record in records)
    if out is None:
        return sum(1 for _ in map(sys.stdout.buffer.write, lines))
    with files.replacing(out) as scratch, scratch.open("wb") as file:
        return sum(1 for _ in map(file.write, lines))


def say(line: str) -> None:
    """Print a line that may hold a user's text, such as a file's name."""
    print(printable_lines(line))


def print_json(content: Mapping[str, Any]) -> None:
    sys.stdout.buffer.write(_encode(json.dumps(content, indent=2, ensure_ascii=False)))


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], numbers: Sequence[int] = ()
) -> None:
    """Print rows as typed, with the columns at `numbers` aligned on the right."""
    columns = (
        Column(header, justify="right" if index in numbers else "left", overflow="fold")
        for index, header in enumerate(headers)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _json_line(record: Mapping[str, Any]) -> str:
    try:
        return _STRICT.encode(record)
    except ValueError:  # a NaN or an infinity, which JSON lacks: it becomes null
        loose = json.dumps(record, default=str)
        return _STRICT.encode(json.loads(loose, parse_constant=lambda _: None))


def _encode(text: str) -> bytes:
    return f"{printable_json(text)}\n".encode()
