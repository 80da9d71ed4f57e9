"""Workbooks with cells at given places, and with hidden rows and columns."""

import io

import openpyxl
import xlwt
from odf import opendocument, table, text
from openpyxl.utils import get_column_letter


def placed(rows):
    return {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row)}


def as_sheets(suffix, hidden_rows=(), hidden_columns=(), **sheets):
    """Each sheet is its strings by row and column, from 0."""
    file = io.BytesIO()
    build = {"xlsx": _xlsx, "xls": _xls, "ods": _ods}[suffix]
    build(sheets, hidden_rows, hidden_columns).save(file)
    return file.getvalue()


def _xlsx(sheets, hidden_rows, hidden_columns):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for (row, column), cell in cells.items():
            sheet.cell(row + 1, column + 1, cell)
        for row in hidden_rows:
            sheet.row_dimensions[row + 1].hidden = True
        for column in hidden_columns:
            sheet.column_dimensions[get_column_letter(column + 1)].hidden = True
    return book


def _xls(sheets, hidden_rows, hidden_columns):
    book = xlwt.Workbook()
    for name, cells in sheets.items():
        sheet = book.add_sheet(name)
        for place, cell in cells.items():
            sheet.write(*place, cell)
        for each in (*map(sheet.row, hidden_rows), *map(sheet.col, hidden_columns)):
            each.hidden = True
    return book


def _ods(sheets, hidden_rows, hidden_columns):
    def shown(index, hidden):
        return "collapse" if index in hidden else "visible"

    book = opendocument.OpenDocumentSpreadsheet()
    for name, cells in sheets.items():
        sheet, last_row, last_column = table.Table(name=name), -1, -1
        for column in range(max(hidden_columns, default=0) + 1):
            sheet.addElement(table.TableColumn(visibility=shown(column, hidden_columns)))
        for (row, column), value in sorted(cells.items()):
            if row > last_row + 1:
                sheet.addElement(gap := table.TableRow(numberrowsrepeated=row - last_row - 1))
                gap.addElement(table.TableCell())
            if row > last_row:
                sheet.addElement(line := table.TableRow(visibility=shown(row, hidden_rows)))
                last_column = -1
            if column > last_column + 1:
                line.addElement(table.TableCell(numbercolumnsrepeated=column - last_column - 1))
            line.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text=value))
            last_row, last_column = row, column
        book.spreadsheet.addElement(sheet)
    return book
