"""Writing a table as CSV, TSV, .xlsx or Parquet. A format is one function, named in `_WRITERS`."""

import datetime
import itertools
import json
import math
import re
import tempfile
from decimal import Decimal
from pathlib import Path
from typing import Any

from keras_sscls.core import console, files
from keras_sscls.core.errors import quoted
from keras_sscls.data.readers.cells import JsonFloat, SheetValue, escape_formula
from keras_sscls.data.writers.table import Column, Table, as_cell

# `csv.writer` would leave a semicolon bare, at which many a spreadsheet cuts a .csv file too.
_QUOTED = {",": re.compile(r'[",;\t\r\n]'), "\t": re.compile(r'["\t\r\n]')}
_ROW_GROUP = 20_000  # rows of Parquet
_DIGITS = 15  # that Excel keeps
_MARKED = "#FFF2CC"
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_WIDTH = 22  # characters, so that a date and our headers show whole


def write(table: Table) -> None:
    """The file at `table.path` appears whole, or stays as it was."""
    with files.replacing(table.path) as scratch:
        _WRITERS[table.path.suffix.lower()](table, scratch)
    hidden = [column.header for column in table.columns.values() if column.hidden]
    if (hidden or table.hidden_rows) and not table.is_sheet:
        rows = [f"{len(table.hidden_rows):,} row(s)"] * bool(table.hidden_rows)
        shown = " and ".join(filter(None, [quoted(hidden), *rows]))
        console.warn(f"{table.path} shows what the input hides ({shown}); .xlsx keeps it hidden")


def _write_delimited(table: Table, path: Path) -> None:
    """So that a spreadsheet opens it safely, with any delimiter."""
    delimiter = "\t" if table.path.suffix.lower() == ".tsv" else ","

    def cell(value: object) -> str:
        text = escape_formula(as_cell(value), delimiter)
        return '"' + text.replace('"', '""') + '"' if _QUOTED[delimiter].search(text) else text

    headers = [column.header for column in table.columns.values()]
    is_ascii = table.is_ascii and "".join(headers).isascii()
    # Without a byte-order mark, Excel reads UTF-8 in the system's code page.
    with path.open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file:
        for row in itertools.chain([headers], table):
            file.write(delimiter.join(map(cell, row)) + "\r\n")


def _write_parquet(table: Table, path: Path) -> None:
    """Its columns keep the types that their source stated."""
    import pyarrow.parquet

    # Parquet's names must differ, and a source's own name for a column does.
    names = [as_cell(key) if isinstance(key, str) else c.header for key, c in table.columns.items()]
    types = [_arrow_type(column) for column in table.columns.values()]
    features = {
        name: {"_type": "ClassLabel", "names": column.class_names}
        for name, column in zip(names, table.columns.values(), strict=True)
        if column.class_names and column.types <= {int}
    }
    metadata = {"huggingface": json.dumps({"info": {"features": features}})} if features else None
    schema, rows = pyarrow.schema(zip(names, types, strict=True), metadata), iter(table)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while group := list(itertools.islice(rows, _ROW_GROUP)):
            columns = [
                [None if v is None else as_cell(v) for v in values] if kind == "string" else values
                for kind, values in zip(types, zip(*group, strict=True), strict=True)
            ]
            writer.write_table(pyarrow.table(columns, schema=schema))


def _arrow_type(column: Column) -> Any:
    if column.arrow_type is not None:
        return column.arrow_type
    if column.types in ({bool}, {int}) and column.largest < 2**63:
        return "bool" if bool in column.types else "int64"
    are_numbers = column.types and column.types <= {int, float, JsonFloat}
    return "float64" if are_numbers and column.largest <= 2**53 else "string"


def _write_xlsx(table: Table, path: Path) -> None:
    """Text is always text, and never a formula."""
    import xlsxwriter

    # After a failure a file in it is still open, and Windows cannot delete that.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(path, options)
        sheet = book.add_worksheet()
        styles = {kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
        sheet.freeze_panes(1, 0)
        wraps = any(each.wrap for each in table.columns.values())
        wrapped = book.add_format({"text_wrap": True, "valign": "top"}) if wraps else None
        if wraps:
            sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
        for column, each in enumerate(table.columns.values()):
            sheet.set_column(column, column, each.wrap or _WIDTH, wrapped, {"hidden": each.hidden})
            _write_text(sheet, 0, column, as_cell(each.header))
            if each.marks_rows:  # by a rule, which follows a row through a sort and an edit
                flag = xlsxwriter.utility.xl_rowcol_to_cell(1, column, col_abs=True)
                shade = book.add_format({"bg_color": _MARKED})
                rule = {"type": "formula", "criteria": f"={flag}=TRUE", "format": shade}
                sheet.conditional_format(1, 0, len(table), len(table.columns) - 1, rule)
        for row, values in enumerate(table, start=1):
            if row in table.hidden_rows:
                sheet.set_row(row, options={"hidden": True})
            for column, value in enumerate(values):
                _write_cell(sheet, row, column, value, styles)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error  # the OSError within


def _write_cell(sheet: Any, row: int, column: int, value: Any, styles: dict[Any, Any]) -> None:
    is_number = _is_number(value)
    value = value.value if isinstance(value, SheetValue) else value
    kind = next((kind for kind in styles if isinstance(value, kind)), None)
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif is_number:
        sheet.write_number(row, column, float(value))
    elif kind and not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900:
        sheet.write_datetime(row, column, value, styles[kind])
    elif text := as_cell(value):
        _write_text(sheet, row, column, text)


def _is_number(value: Any) -> bool:
    """Whether it is one that Excel holds with all of its digits."""
    if isinstance(value, SheetValue):
        return isinstance(value.value, int | float)
    if isinstance(value, int):
        return abs(value) < 10**_DIGITS
    if not (isinstance(value, float | Decimal) and math.isfinite(value)):
        return False
    stated = Decimal(value.text if isinstance(value, JsonFloat) else str(value))
    is_small = abs(value) < 10**_DIGITS
    if isinstance(value, float) and is_small:  # its own last digits are noise
        return stated == Decimal(str(value))
    return (is_small or isinstance(value, float)) and stated == Decimal(f"{value:.{_DIGITS}g}")


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its XML
        status = sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        status = sheet.write_string(row, column, text)
    assert not status, "`Table` refuses what a sheet cannot hold"


_WRITERS = {
    ".csv": _write_delimited,
    ".tsv": _write_delimited,
    ".xlsx": _write_xlsx,
    ".parquet": _write_parquet,
}
SUFFIXES = tuple(_WRITERS)
