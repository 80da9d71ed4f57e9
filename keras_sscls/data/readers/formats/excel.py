"""Workbooks: .xlsx, .xls and .ods."""

import errno
import io
import itertools
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, NamedTuple

import python_calamine as calamine
from lxml import etree

from keras_sscls.core import limits
from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, first_line, listing, suggestion
from keras_sscls.data.readers.cells import SheetValue
from keras_sscls.data.readers.formats import sheet_metadata
from keras_sscls.data.readers.formats.sheet_metadata import Cell, Metadata
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import grid

_DAMAGE = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, etree.LxmlError)
_WORKBOOK_PARTS = ("[content_types].xml", "xl/", "xl\\", "content.xml")
_LONGEST_GAP = 1000  # empty rows that are kept between two with values


class _Sheet(NamedTuple):
    cells: calamine.CalamineSheet
    info: Metadata
    merged: Sequence[tuple[Cell, Cell]]


def read(source: Source) -> Iterator[Document]:
    source.make_seekable()
    try:
        with source.open() as file:
            sheet = _choose_sheet(source, _load(source, file))
    except calamine.PasswordError as error:
        raise SsclsError(f"{source.name} has a password. Save a copy without one.") from error
    except (*_DAMAGE, RuntimeError, ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno != errno.EINVAL:  # a seek before its start
            raise
        raise SsclsError(
            f"{source.name} is no workbook that can be read ({first_line(error)}). "
            "Save it again as .xlsx or CSV."
        ) from error
    if not sheet:
        return iter(())
    source.layout.hidden_rows = {_place(row) for row in sheet.info.hidden_rows}
    return grid.to_documents(source, _lines(sheet), hidden=sheet.info.hidden_columns)


def _load(source: Source, file: IO[bytes]) -> list[_Sheet]:
    """The sheets to choose from. To open .xls or .ods is to read all of its sheets."""
    archive = _archive(source, file) if source.first_bytes.startswith(b"PK") else None
    is_ods = bool(archive and "content.xml" in archive.namelist())
    infos = sheet_metadata.of_ods(archive) if archive else sheet_metadata.of_xls(file)
    _refuse_strays(source, infos)
    file.seek(0)
    book = calamine.CalamineWorkbook.from_filelike(file)
    names = _candidates(source, book)
    if archive and not is_ods:
        infos = {name: sheet_metadata.of_xlsx(archive, name) for name in names}
        _refuse_strays(source, infos, ", or name another sheet with --sheet" * (len(names) > 1))
    sheets = []
    for name in names:
        cells = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        own = infos.get(name, Metadata())
        sheets.append(_Sheet(cells, own, own.merged if is_ods else cells.merged_cell_ranges))
    return sheets


def _archive(source: Source, file: IO[bytes]) -> zipfile.ZipFile:
    packed_bytes, archive = file.seek(0, io.SEEK_END), zipfile.ZipFile(file)
    parts = archive.namelist()
    if not any(part.lower().startswith(_WORKBOOK_PARTS) for part in parts):
        raise SsclsError(
            f"{source.name} is a ZIP archive: unpack it, and give the file or folder within. "
            f"It holds {listing(parts, 3)}."
        )
    if sum(part.file_size for part in archive.infolist()) > limits.unpacked_bytes(packed_bytes):
        raise source.too_large(packed_bytes)
    if damaged := archive.testzip():  # which also holds each part to its stated size
        raise zipfile.BadZipFile(f"{damaged} is damaged")
    return archive


def _refuse_strays(source: Source, infos: Mapping[str, Metadata], or_else: str = "") -> None:
    if sum(each.excess for each in infos.values()) > limits.SPARSE_CELLS:
        name = max(infos, key=lambda name: infos[name].excess)
        raise SsclsError(
            f"{source.name} has a stray cell far from the table: {infos[name].stray} on the "
            f"sheet {name!r}. Delete it{or_else}."
        )


def _candidates(source: Source, book: calamine.CalamineWorkbook) -> list[str]:
    if source.options.sheet is not None:
        return [_sheet_name(source, book.sheet_names)]
    return [
        each.name
        for each in book.sheets_metadata
        if each.typ == calamine.SheetTypeEnum.WorkSheet
        and each.visible == calamine.SheetVisibleEnum.Visible
    ]


def _choose_sheet(source: Source, sheets: Sequence[_Sheet]) -> _Sheet | None:
    filled = [sheet for sheet in sheets if sheet.cells.height]
    likely = [sheet for sheet in filled if _has_texts(source, sheet)] or filled
    if len(likely) > 1:
        raise SsclsError(
            f"{source.name} has {len(likely)} sheets that may hold the data: "
            f"{listing(repr(sheet.cells.name) for sheet in likely)}. Name one with --sheet."
        )
    if len(filled) > 1:
        source.note(f"read the sheet {likely[0].cells.name!r}; --sheet names another")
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


def _has_texts(source: Source, sheet: _Sheet) -> bool:
    first_rows = [cells for _, cells in itertools.islice(_lines(sheet), grid.HEADER_SEARCH)]
    return not grid.find_header(first_rows, source.options).lacks_text


def _lines(sheet: _Sheet) -> Iterator[grid.CellRow]:
    """A cell that is merged down several rows stands in each of them."""
    first_row, first_column = sheet.cells.start or (0, 0)
    merged_from = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged:
        if bottom > top and left < first_column + sheet.cells.width:
            merged_from[top].append((left, bottom))
    carried: list[tuple[int, int, str]] = []
    gap = 0
    for index, values in enumerate(sheet.cells.iter_rows()):
        gap = gap + 1 if values.count("") == len(values) else 0
        if index < first_row or gap > _LONGEST_GAP:
            continue
        cells = [""] * first_column + [_as_cell(value) for value in values]
        if carried:
            carried = [each for each in carried if each[1] >= index]
            for column, _, cell in carried:
                cells[column] = cell
        carried += [(left, bottom, cells[left]) for left, bottom in merged_from.get(index, ())]
        yield _place(index), cells


def _place(row: int) -> str:
    return f"row {row + 1}"


def _as_cell(value: object) -> str:
    return value.replace("\r\n", "\n") if isinstance(value, str) else SheetValue.of(value)
