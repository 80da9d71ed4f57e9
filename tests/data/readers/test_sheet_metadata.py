"""A stray cell is found before a sheet is read."""

import io
import re
import zipfile

import pytest

from keras_sscls import SsclsError
from keras_sscls.core import limits
from tests.support.saving import pairs
from tests.support.sheets import as_sheets, placed

ROWS = [("a", "x"), ("b", "y")]
TABLE = placed([("text", "label"), *ROWS])


def edited(content, part, pattern, replacement):
    file, old = io.BytesIO(), zipfile.ZipFile(io.BytesIO(content))
    with zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            body, count = re.subn(pattern, replacement, old.read(name), count=1)
            assert count or name != part
            new.writestr(name, body if name == part else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize(
    ("suffix", "place", "name"),
    [
        *((suffix, (2**20 - 1, 25), "Z1048576") for suffix in ("xlsx", "ods")),
        *((suffix, (5000, 2**14 - 1), "XFD5001") for suffix in ("xlsx", "ods")),
        ("xls", (2**16 - 1, 255), "IV65536"),
    ],
)
def test_a_stray_cell_is_refused_by_its_name(reading, suffix, place, name):
    for sheets in ({"Notes": TABLE | {place: "?"}}, {"Data": TABLE, "Notes": {place: "?"}}):
        with pytest.raises(SsclsError, match=f"{name}.*'Notes'"):
            reading(as_sheets(suffix, **sheets), f"a.{suffix}")


def test_a_stray_cell_on_another_sheet_is_no_fault_where_that_need_not_be_read(reading):
    content = as_sheets("xlsx", Notes={(0, 0): "a", (2**20 - 1, 25): "?"}, Data=TABLE)
    assert pairs(reading(content, "a.xlsx", sheet="Data")) == ROWS


def test_the_cells_count_and_not_the_stated_dimension(reading):
    part, stated = "xl/worksheets/sheet1.xml", rb'<dimension ref="[^"]*"'
    small = edited(as_sheets("xlsx", S=TABLE), part, stated, b'<dimension ref="A1:XFD1048576"')
    styled = edited(small, part, b"</sheetData>", rb'<row r="999999"><c r="ZZ999999"/></row>\g<0>')
    assert pairs(reading(styled, "a.xlsx")) == ROWS
    stray = as_sheets("xlsx", S=TABLE | {(999_999, 26): "?"})
    with pytest.raises(SsclsError, match="AA1000000"):
        reading(edited(stray, part, stated, b'<dimension ref="A1:B3"'), "a.xlsx")


def test_a_long_gap_is_cut_short(reading):
    corpus = reading(as_sheets("xlsx", S=TABLE | {(200_000, 0): "c"}), "a.xlsx")
    assert (len(corpus.records), corpus.records[-1].place) == (1003, "row 200001")


def test_a_merged_label_stands_in_each_row_of_an_ods_file(reading):
    content = as_sheets("ods", S=placed([("text", "label"), ("a", "x"), ("b",)]))
    cell = rb"(<table:table-cell)([^>]*><text:p>x<)"
    merged = edited(content, "content.xml", cell, rb'\1 table:number-rows-spanned="2"\2')
    assert pairs(reading(merged, "a.ods")) == [("a", "x"), ("b", "x")]


def test_a_wide_table_of_mostly_empty_cells_has_no_stray_one(reading, monkeypatch):
    monkeypatch.setattr(limits, "SPARSE_CELLS", 1000)
    cells = {(0, 0): "text"} | {(0, n): f"c{n}" for n in range(1, 401)}
    cells |= {(n, column): "x" for n in range(1, 801) for column in (0, n % 400 + 1)}
    assert len(reading(as_sheets("xlsx", S=cells), "a.xlsx").records) == 800
