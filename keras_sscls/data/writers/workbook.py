"""An .xlsx file, in which text is always text."""

import datetime
import math
import tempfile
from decimal import Decimal
from pathlib import Path
from typing import Any

from keras_sscls.data.readers.cells import JsonFloat, SheetValue
from keras_sscls.data.writers.table import Table, as_cell

_DIGITS = 15  # that Excel keeps
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_WIDTH = 22  # characters, so that a date and our headings show whole


def write(table: Table, path: Path) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(path, options)
        sheet = book.add_worksheet()
        styles = {
            kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()
        }
        sheet.freeze_panes(1, 0)
        wraps = any(each.wrap for each in table.columns.values())
        wrapped = book.add_format({"text_wrap": True, "valign": "top"}) if wraps else None
        if wraps:
            sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
        for column, each in enumerate(table.columns.values()):
            sheet.set_column(column, column, each.wrap or _WIDTH, wrapped, {"hidden": each.hidden})
            _write_text(sheet, 0, column, as_cell(each.heading))
        for row, values in enumerate(table, start=1):
            if row in table.hidden_rows:
                sheet.set_row(row, options={"hidden": True})
            for column, value in enumerate(values):
                _write(sheet, row, column, value, styles)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error  # the OSError within


def _write(sheet: Any, row: int, column: int, value: Any, styles: dict[Any, Any]) -> None:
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
