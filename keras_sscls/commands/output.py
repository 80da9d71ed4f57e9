"""Results: as JSON, or in words and tables."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pydantic_core
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from keras_sscls.core import console, files, install
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.printable import printable, printable_json, printable_lines
from keras_sscls.data import writers
from keras_sscls.runs.outputs import check_output

# `str` is for Parquet's dates and decimals.
_STRICT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


def check(out: Path, inputs: Iterable[object], tables: bool = True) -> None:
    """Refuse an --out that cannot be written as JSON Lines, or with `tables` as a table."""
    check_output(out, inputs)
    suffixes = writers.SUFFIXES if tables else ()
    if out.suffix.lower() not in (".jsonl", ".ndjson", *suffixes):
        raise SsclsError(
            f"cannot write {out}. End its name with {', '.join(['.jsonl', *suffixes])}."
        )
    if out.suffix.lower() == ".parquet":
        install.PARQUET.require(f"writing {out}")


def write_json_lines(records: Iterable[Mapping[str, Any]], out: Path | None, kind: str) -> None:
    """`kind` is what the note on a file calls its records."""
    _write_lines(map(_json_line, records), out, kind)


def write_predictions(records: Iterable[Mapping[str, Any]], out: Path | None) -> None:
    """The same, and several times as fast, for those that hold only JSON's own types."""
    _write_lines(map(_plain_json_line, records), out, "predictions")


def _write_lines(lines: Iterable[bytes], out: Path | None, kind: str) -> None:
    if out is None:
        sys.stdout.buffer.writelines(lines)
        return
    with files.replacing(out) as scratch, scratch.open("wb") as file:
        count = sum(1 for _ in map(file.write, lines))
    console.note(f"wrote {count:,} {kind} to {out}")


def is_table(out: Path) -> bool:
    return out.suffix.lower() in writers.SUFFIXES


def write_table(table: writers.Table) -> None:
    """In the format of its path, which may be JSON Lines."""
    if is_table(table.path):
        writers.write(table)
        console.note(f"wrote {len(table):,} rows to {table.path}")
        return
    keys = [key if isinstance(key, str) else own.header for key, own in table.columns.items()]
    write_json_lines((dict(zip(keys, row, strict=True)) for row in table), table.path, "rows")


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


def _plain_json_line(record: Mapping[str, Any]) -> bytes:
    try:
        indented = pydantic_core.to_json(record, indent=0, inf_nan_mode="null")
    except pydantic_core.PydanticSerializationError:  # half a surrogate pair, in a file's name
        return _json_line(record)
    line = indented.replace(b",\n", b", ").replace(b"\n", b"")  # spaced as `json` does it
    return line + b"\n" if line.isascii() and b"\x7f" not in line else _encode(line.decode())


def _json_line(record: Mapping[str, Any]) -> bytes:
    try:
        return _encode(_STRICT.encode(record))
    except ValueError:  # a NaN or an infinity, which JSON lacks: it becomes null
        loose = json.dumps(record, default=str)
        return _encode(_STRICT.encode(json.loads(loose, parse_constant=lambda _: None)))


def _encode(text: str) -> bytes:
    return f"{printable_json(text)}\n".encode()
