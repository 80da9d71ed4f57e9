"""CSV and TSV that a spreadsheet opens safely."""

import csv
import re
from pathlib import Path
from typing import Any

from keras_sscls.tables.table import Table, as_cell

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"\s*[+-][\d.,]*([eE][+-]?\d+)?%?")  # a signed number, or a lone sign


def write(table: Table, path: Path) -> None:
    headings = [column.heading for column in table.columns.values()]
    is_ascii = table.is_ascii and "".join(headings).isascii()
    # Without a byte-order mark, Excel reads UTF-8 in the system's code page.
    with path.open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file:
        writer = csv.writer(file, "excel-tab" if table.path.suffix.lower() == ".tsv" else "excel")
        writer.writerow(map(_inert, headings))
        writer.writerows(map(_inert, row) for row in table)


def _inert(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text that starts like a formula."""
    text = as_cell(value)
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text
