"""CSV and TSV that a spreadsheet opens safely, with any delimiter."""

import itertools
import re
from pathlib import Path

from keras_sscls.data.readers import formulas
from keras_sscls.data.writers.table import Table, as_cell

# `csv.writer` would leave a semicolon bare, at which many a spreadsheet cuts a .csv file too.
_QUOTED = {",": re.compile(r'[",;\t\r\n]'), "\t": re.compile(r'["\t\r\n]')}


def write(table: Table, path: Path) -> None:
    delimiter = "\t" if table.path.suffix.lower() == ".tsv" else ","
    headings = [column.heading for column in table.columns.values()]
    is_ascii = table.is_ascii and "".join(headings).isascii()
    # Without a byte-order mark, Excel reads UTF-8 in the system's code page.
    with path.open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file:
        for row in itertools.chain([headings], table):
            file.write(delimiter.join(_cell(value, delimiter) for value in row) + "\r\n")


def _cell(value: object, delimiter: str) -> str:
    text = formulas.escape(as_cell(value), delimiter)
    return '"' + text.replace('"', '""') + '"' if _QUOTED[delimiter].search(text) else text
