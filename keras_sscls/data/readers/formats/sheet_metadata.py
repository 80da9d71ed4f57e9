"""What calamine does not tell of a sheet: where its cells are, and what is hidden.

It holds a sheet as a full rectangle, so the extent must be known before it reads one.
"""

import io
import posixpath
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import IO, Any

from lxml import etree

from keras_sscls.core import limits

Cell = tuple[int, int]  # its row and column, from 0

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_ROWS, _COLUMNS = 2**20, 2**14  # of the largest sheet
_TRUE = ("1", "true")


@dataclass
class Metadata:
    """One sheet.

    Attributes:
        rows, columns: Those with a value, from 0, each with the column or row of one such cell.
        cells: How many have a value.
        hidden_rows, hidden_columns: From 0.
        merged: The first and last cell of each merged range, in .ods, where calamine gives none.
    """

    rows: dict[int, int] = field(default_factory=dict)
    columns: dict[int, int] = field(default_factory=dict)
    cells: int = 0
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)

    def fill(self, rows: Collection[int], columns: Collection[int]) -> None:
        if rows and columns:
            self.rows |= dict.fromkeys(rows, max(columns))
            self.columns |= dict.fromkeys(columns, max(rows))
            self.cells += len(rows) * len(columns)

    @property
    def excess(self) -> int:
        """The cells from A1 to its last row and column, if those with a value are too few."""
        area = (max(self.rows, default=0) + 1) * (max(self.columns, default=0) + 1)
        table = len(self.rows) * len(self.columns)
        fits = min(limits.SHEET_SPREAD * table, limits.SHEET_SPARSITY * self.cells)
        return area if area > fits else 0

    @property
    def stray(self) -> str:
        """The name of the cell that stretches it most, such as Z1048576."""
        row, column = max(self.rows), max(self.columns)
        is_low = (row + 1) / len(self.rows) >= (column + 1) / len(self.columns)
        row, column = (row, self.rows[row]) if is_low else (self.columns[column], column)
        return f"{_letters(column)}{row + 1}"


def of_xlsx(archive: zipfile.ZipFile, name: str) -> Metadata:
    info, number = Metadata(), -1
    for element in _elements(archive, _part_of(archive, name), "{*}col", "{*}row"):
        is_hidden = element.get("hidden") in _TRUE or "0" in map(element.get, ("ht", "width"))
        if element.tag.endswith("row"):
            number = int(element.get("r", number + 2)) - 1
            info.fill([number], list(_filled_in(element)))
            info.hidden_rows.update([number] * is_hidden)
        elif is_hidden:
            first, last = (int(element.get(end, 1)) for end in ("min", "max"))
            info.hidden_columns.update(range(first - 1, min(last, _COLUMNS)))
    return info


def of_ods(archive: zipfile.ZipFile) -> dict[str, Metadata]:
    sheets, info, row, column = {}, Metadata(), 0, 0
    tags = [f"{_TABLE}table{part}" for part in ("", "-row", "-column")]
    for element in _elements(archive, "content.xml", *tags):
        is_hidden = element.get(f"{_TABLE}visibility") in ("collapse", "filter")
        if element.tag == tags[0]:
            sheets[element.get(f"{_TABLE}name")] = info
            info, row, column = Metadata(), 0, 0
        elif element.tag == tags[1]:
            rows = _repeated(element, "rows", row)
            filled, row = _fill_ods_row(info, element, rows), rows.stop
            info.hidden_rows.update(rows if is_hidden and filled else ())
        else:
            columns = _repeated(element, "columns", column)
            info.hidden_columns.update(columns if is_hidden else ())
            column = columns.stop
    return sheets


def of_xls(file: IO[bytes]) -> dict[str, Metadata]:
    import xlrd  # type: ignore[import-untyped]

    options = {"formatting_info": True, "ragged_rows": True, "logfile": io.StringIO()}
    try:
        book = xlrd.open_workbook(
            file_contents=file.read(), ignore_workbook_corruption=True, **options
        )
    except Exception:  # it has many kinds, and calamine names the cause or reads the file
        return {}
    sheets, blank = {}, (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)
    for sheet in book.sheets():
        sheets[sheet.name] = info = Metadata(
            hidden_rows={row for row, each in sheet.rowinfo_map.items() if each.hidden},
            hidden_columns={column for column, each in sheet.colinfo_map.items() if each.hidden},
        )
        for row in range(sheet.nrows):
            kinds = enumerate(sheet.row_types(row))
            info.fill([row], [column for column, kind in kinds if kind not in blank])
    return sheets


def _elements(archive: zipfile.ZipFile, part: str, *tags: str) -> Iterator[Any]:
    """Each is dropped once it has been seen. A part's name matches in any case."""
    parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    if part.lower() not in parts:
        return
    with archive.open(parts[part.lower()]) as file:
        options: Any = {"recover": True, "huge_tree": True, "resolve_entities": False}
        for _, element in etree.iterparse(file, tag=tags, **options):
            yield element
            element.clear()
            if (earlier := element.getprevious()) is not None:
                element.getparent().remove(earlier)


def _part_of(archive: zipfile.ZipFile, name: str) -> str:
    def targets(folder: str, owner: str, key: str) -> dict[str, str]:
        links = _elements(archive, posixpath.join(folder, f"_rels/{owner}.rels"), "{*}Relationship")
        return {
            link.get(key, "").rpartition("/")[2]: posixpath.normpath(
                posixpath.join(folder, link.get("Target", ""))
            ).lstrip("/")
            for link in links
        }

    book = targets("", "", "Type").get("officeDocument", "xl/workbook.xml")
    parts = targets(posixpath.dirname(book), posixpath.basename(book), "Id")
    for sheet in _elements(archive, book, "{*}sheet"):
        if sheet.get("name") == name:
            return next((parts.get(v, "") for k, v in sheet.items() if k.endswith("}id")), "")
    return ""


def _filled_in(row: Any) -> Iterator[int]:
    column = -1
    for cell in row:
        name = cell.get("r")
        column = _column(name.rstrip("0123456789")) if name else column + 1
        if len(cell):  # a value or a formula, and not a style alone
            yield column


def _fill_ods_row(info: Metadata, row: Any, rows: range) -> bool:
    filled: list[int] = []
    columns = range(0)
    for cell in row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
        columns = _repeated(cell, "columns", columns.stop)
        if cell.get(f"{_OFFICE}value-type") or cell.get(f"{_TABLE}formula"):
            filled += columns
            if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                last = rows.start + height - 1, columns.start
                info.merged.append(((rows.start, columns.start), last))
    info.fill(rows, filled)
    return bool(filled)


def _repeated(element: Any, kind: str, start: int) -> range:
    count = int(element.get(f"{_TABLE}number-{kind}-repeated", 1))
    return range(start, start + min(count, _ROWS if kind == "rows" else _COLUMNS))


@cache
def _column(letters: str) -> int:
    return 26 * (_column(letters[:-1]) + 1) + int(letters[-1], 36) - 10 if letters else -1


def _letters(column: int) -> str:
    return _letters(column // 26 - 1) + chr(ord("A") + column % 26) if column >= 0 else ""
