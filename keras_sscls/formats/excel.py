"""Workbooks: .xlsx, .xls and .ods."""

import io
import itertools
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator

import python_calamine as calamine

from keras_sscls import limits
from keras_sscls.documents import Document
from keras_sscls.errors import SsclsError, first_line, listing, suggestion
from keras_sscls.formats import grid, opening
from keras_sscls.formats.cells import SheetValue
from keras_sscls.formats.header import HEADER_SEARCH, find_header
from keras_sscls.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    opening.make_rereadable(source)
    try:
        _check_size(source)
        with source.open() as file:
            sheet = _choose_sheet(source, calamine.CalamineWorkbook.from_filelike(file))
    except calamine.PasswordError as error:
        raise SsclsError(f"{source.name} has a password. Save a copy without one.") from error
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise SsclsError(
            f"{source.name} is no workbook that can be read ({first_line(error)}). "
            "Save it again as .xlsx or CSV, with no stray cell far from the table."
        ) from error
    return grid.to_documents(source, _lines(sheet)) if sheet else iter(())


def _check_size(source: Source) -> None:
    with source.open() as file:
        packed_bytes = file.seek(0, io.SEEK_END)
        if source.first_bytes.startswith(b"PK"):
            archive = zipfile.ZipFile(file)
            if sum(part.file_size for part in archive.infolist()) > limits.unpacked_bytes(
                packed_bytes
            ):
                raise opening.too_large(source.name, packed_bytes)
            if damaged := archive.testzip():  # which also holds each part to its stated size
                raise zipfile.BadZipFile(f"{damaged} is damaged")


def _choose_sheet(source: Source, book: calamine.CalamineWorkbook) -> calamine.CalamineSheet | None:
    if source.options.sheet is not None:
        return book.get_sheet_by_name(_sheet_name(source, book.sheet_names))
    shown = [
        book.get_sheet_by_name(each.name)
        for each in book.sheets_metadata
        if each.typ == calamine.SheetTypeEnum.WorkSheet
        and each.visible == calamine.SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in shown if sheet.height]
    likely = [sheet for sheet in filled if _has_texts(source, sheet)] or filled
    if len(likely) > 1:
        raise SsclsError(
            f"{source.name} has {len(likely)} sheets that may hold the data: "
            f"{listing(repr(sheet.name) for sheet in likely)}. Name one with --sheet."
        )
    if len(filled) > 1:
        source.note(f"read the sheet {likely[0].name!r}; --sheet names another")
    return likely[0] if likely else None


def _sheet_name(source: Source, names: list[str]) -> str:
    wanted = str(source.options.sheet)
    known = {str(number): name for number, name in enumerate(names, start=1)}
    known |= {name.strip().casefold(): name for name in names}
    if name := known.get(wanted.strip().casefold()):
        return name
    raise SsclsError(
        f"{source.name} has no sheet {wanted!r}.{suggestion(wanted, names)} "
        f"Give --sheet one of {listing(map(repr, names))}, or its number from 1."
    )


def _has_texts(source: Source, sheet: calamine.CalamineSheet) -> bool:
    first_rows = [cells for _, cells in itertools.islice(_lines(sheet), HEADER_SEARCH)]
    return not find_header(first_rows, source.options).lacks_text


def _lines(sheet: calamine.CalamineSheet) -> Iterator[grid.Line]:
    """A cell that is merged down several rows stands in each of them."""
    first_row, first_column = sheet.start or (0, 0)
    merged_from = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if bottom > top and left < first_column + sheet.width:
            merged_from[top].append((left, bottom))
    carried: list[tuple[int, int, str]] = []
    for index, values in enumerate(sheet.iter_rows() if sheet.height else ()):
        if index < first_row:
            continue
        cells = [""] * first_column + [_as_cell(value) for value in values]
        if carried:
            carried = [each for each in carried if each[1] >= index]
            for column, _, cell in carried:
                cells[column] = cell
        carried += [
            (column, bottom, cells[column]) for column, bottom in merged_from.get(index, ())
        ]
        yield f"row {index + 1}", cells


def _as_cell(value: object) -> str:
    return value.replace("\r\n", "\n") if isinstance(value, str) else SheetValue.of(value)
