"""A written table keeps what its input held or hid, runs nothing, and reads back."""

import csv
import datetime
import io
import random
import re
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keras_sscls as sscls
from keras_sscls.data import readers
from tests import support
from tests.support import literature
from tests.support.predicting import LONGEST, cells_of, records_of, write, write_by_document
from tests.support.sheets import as_sheets, placed

MOMENT = 1_772_357_400_123_456_789  # 2026-03-01 09:30:00 UTC, and a fraction
hostile = st.text('=+-@＝;,\t\n" a', max_size=7).map(lambda text: f"{text}a")


def hidden_in(path):
    sheet = openpyxl.load_workbook(path).active
    ranges = [range(d.min, d.max + 1) for d in sheet.column_dimensions.values() if d.hidden]
    columns = [sheet.cell(1, column).value for each in ranges for column in each]
    return columns, [sheet.cell(r, 1).value for r, d in sheet.row_dimensions.items() if d.hidden]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_hidden_rows_and_columns_stay_hidden(tmp_path, capsys, suffix):
    rows = [["Staff"], ["", "doc", "text", "salary"]]
    rows += [["", doc, text, "9"] for doc, text in ("1a", "2b", "3c", "3d")]
    source = tmp_path / f"a.{suffix}"
    source.write_bytes(as_sheets(suffix, hidden_rows=[3, 5], hidden_columns=[3], S=placed(rows)))
    before = support.write_csv(tmp_path / "a.csv", [("0", "z", "")], ("doc", "text", "Salary"))
    assert hidden_in(write(tmp_path / "b.xlsx", before, source)) == (["Salary"], ["2", "3"])
    assert hidden_in(write_by_document(tmp_path / "c.xlsx", source)) == (["salary"], ["2", "3"])
    assert re.findall("(?i)salary", capsys.readouterr().err) == []  # as only a .csv would show it
    write(tmp_path / "b.csv", source)
    assert re.search(r"b\.csv.*'salary'\D+2\b", capsys.readouterr().err)


def test_an_articles_hidden_cells_stay_hidden(tmp_path):
    rows = [["id", "Title", "Abstract"], ["a", "One", "It rained."], ["b", "Two", "We left."]]
    source = tmp_path / "a.xlsx"
    source.write_bytes(as_sheets("xlsx", hidden_rows=[2], hidden_columns=[1], S=placed(rows)))
    assert hidden_in(write(tmp_path / "b.xlsx", source)) == (["Title", "article_title"], ["b"])
    assert hidden_in(write_by_document(tmp_path / "c.xlsx", source)) == (["title"], ["b"])


@given(st.lists(st.tuples(hostile, hostile), min_size=1), st.sampled_from(["csv", "tsv"]))
def test_no_cell_is_a_formula_under_any_delimiter(tmp_path_factory, rows, suffix):
    home = tmp_path_factory.getbasetemp()
    pq.write_table(pa.table(list(zip(*rows, strict=True)), ["text", "a;=b"]), home / "in.parquet")
    out = write(home / f"out.{suffix}", home / "in.parquet")
    for delimiter in ",;\t":
        lines = csv.reader(io.StringIO(out.read_text("utf-8-sig")), delimiter=delimiter)
        assert [cell for line in lines for cell in line if re.match(r" *[-=+@＝]", cell)] == []
    again = readers.read(out, readers.ReadOptions()).records
    assert [(d.sentences[0], d.meta["a;=b"]) for d in again] == rows


def test_by_document_keeps_each_column_of_the_input(tmp_path):
    header = ("doc_id", "text", "label", "=1", "labelled_by", "truncated", "abstained", "id")
    rows = [("d", text, "x", "one", "alice", "no", "never", text * 2) for text in ("a", "?")]
    source = support.write_csv(tmp_path / "a.csv", rows, header)
    [row] = records_of(write_by_document(tmp_path / "b.xlsx", source, labels=["=1"]))
    assert row == dict(zip(header[2:-1], rows[0][2:-1], strict=True)) | {
        **{"id": "d", "id (input)": '["aa", "??"]', "=1_2": "a", "abstained_2": "?"},
        **{"labelled_by_2": "model", "truncated_2": False},
    }


@pytest.mark.parametrize("only", [None, ["=1"]])
def test_a_sentence_with_no_label_is_kept(tmp_path, only):
    source = support.write_csv(tmp_path / "a.csv", [("a",), ("?",)], ("text",))
    rows = records_of(write_by_document(tmp_path / "b.xlsx", source, only=only))
    assert [(row["=1"], row["abstained"]) for row in rows] == [("a", ""), ("", "?")]
    rows = records_of(write(tmp_path / "c.xlsx", source))
    assert [row["predicted_label"] for row in rows] == ["=1", ""]


@pytest.mark.parametrize("writer", [write, write_by_document])
def test_a_cut_text_is_marked_and_a_tweets_own_mark_stays(tmp_path, writer):
    rows = [("a", "yes"), ("a" * (LONGEST + 1), "no")]
    source = support.write_csv(tmp_path / "a.csv", rows, ("text", "truncated"))
    rows = records_of(writer(tmp_path / "b.parquet", source))
    assert [(r["truncated"], r["truncated_2"]) for r in rows] == [("yes", False), ("no", True)]
    assert {"predicted_label", "labelled_by"} & rows[0].keys()


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
@pytest.mark.parametrize("kinds", [["medline", "ris"], ["csv", "ris"]])
def test_labelled_abstracts_read_back_as_the_same_documents(tmp_path, suffix, kinds):
    """Some share a DOI, some have no id, and one stands three times in a file."""
    some = literature.papers(5)
    some[1:3] = [paper._replace(doi=some[0].doi) for paper in some[1:3]]
    some[3] = some[3]._replace(doi="", pmid="")
    inputs = [literature.write(tmp_path / f"a.{k}", k, some + [some[4]] * 2) for k in kinds]
    out = write(tmp_path / f"out.{suffix}", *inputs)
    for flags in ({}, {"text_column": "sentence_text"}):
        again = sscls.read(out, label_column="predicted_label", **flags)
        assert [(d.id, d.sentences) for d in again] == [
            (d.id, d.sentences) for d in sscls.read(*inputs)
        ]
        assert again[0].labels == [f"={len(sentence)}" for sentence in again[0].sentences]


@pytest.mark.parametrize("key", ["id", "pmid", "doi", "remark"])
def test_other_running_text_reads_back_as_its_documents(fake_documents_run, tmp_path, key):
    texts = [["One fell.", "Two ran."], ["Three sat."], ["Four won.", "Five lost.", "Six left."]]
    rows = [(n // 2, " ".join(each)) for n, each in enumerate([*texts, texts[2]], start=1)]
    rows = rows if key in ("id", "remark") else [(n, row[1]) for n, row in enumerate(rows)]
    data, out = support.write_csv(tmp_path / "a.csv", rows, (key, "text")), tmp_path / "b.csv"
    support.run("predict", fake_documents_run, data, "--out", out)
    again = sscls.read(out, label_column="predicted_label")
    assert [d.sentences for d in again] == [*texts, texts[2]]


def test_they_may_be_sorted_and_their_columns_renamed(tmp_path):
    export = literature.write(tmp_path / "a.ris", "ris", literature.papers(3))
    header, *rows = cells_of(write(tmp_path / "out.csv", export))
    random.Random(0).shuffle(rows)
    names = {"sentence_text": "text", "predicted_label": "label"}
    edited = support.write_csv(tmp_path / "b.csv", rows, [names.get(c, c) for c in header])
    assert {d.id: d.sentences for d in sscls.read(edited)} == {
        d.id: d.sentences for d in sscls.read(export)
    }


@pytest.fixture
def times(tmp_path):
    stamp = pa.timestamp("ns")
    columns = {
        "at": pa.array([MOMENT, None], stamp),
        "zoned": pa.array([MOMENT, -1], pa.timestamp("ns", "Asia/Tokyo")),
        "round": pa.array([MOMENT // 10**9 * 10**9, 0], stamp),
        "took": pa.array([10**9 + 1, -1], pa.duration("ns")),
        "clock": pa.array([1, 1000], pa.time64("ns")),
        "never": pa.array([2**62, 0], pa.timestamp("ms")),
        "list": pa.array([[MOMENT, None], []], pa.list_(stamp)),
        "struct": pa.array([{"at": MOMENT, "n": 1}, None], pa.struct({"at": stamp, "n": "int8"})),
        "map": pa.array([[("k", MOMENT)], []], pa.map_(pa.string(), stamp)),
    }
    pq.write_table(pa.table({"text": ["a", "b"], **columns}), tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


def test_nanoseconds_need_no_pandas(times, tmp_path):
    (tmp_path / "pandas.py").write_text("raise ImportError")
    done = support.spawn("data", "convert", times, env={"PYTHONPATH": str(tmp_path)})
    moment = "2026-03-01 09:30:00.123456789"
    assert support.json_lines(done.stdout)[0]["meta"] == {
        **{"at": moment, "zoned": "2026-03-01 18:30:00.123456789+09:00", "round": moment[:19]},
        **{"took": "0:00:01.000000001", "clock": "00:00:00.000000001", "never": str(2**62)},
        **{"list": [moment, None], "struct": {"at": moment, "n": 1}, "map": [["k", moment]]},
    }


def test_nanoseconds_reach_each_table(times, tmp_path):
    source = pq.read_table(times)
    written = pq.read_table(write(tmp_path / "b.parquet", times))
    assert written.select(source.column_names).equals(source)
    for name in ("b.csv", "b.xlsx"):
        row = records_of(write(tmp_path / name, times))[0]
        assert row["at"] == "2026-03-01T09:30:00.123456789"
    assert row["round"] == datetime.datetime(2026, 3, 1, 9, 30)


def test_a_number_that_excel_would_round_is_text(tmp_path):
    rounded = [Decimal(10**37 + 1), Decimal("0.1234567890123456789"), 2**63 - 1, 2.0**60]
    held = [Decimal("12.50"), 10**15 - 1, 0.25, 6.02e23]
    columns = {f"n{i}": [number] for i, number in enumerate(rounded + held)}
    pq.write_table(pa.table({"text": ["a"], **columns}), tmp_path / "a.parquet")
    cells = cells_of(write(tmp_path / "b.xlsx", tmp_path / "a.parquet"))[1]
    assert cells[1:9] == [*map(str, rounded), *held]
    (tmp_path / "a.jsonl").write_text('{"text": "a", "n": 0.1234567890123456789, "m": 1.10}')
    cells = cells_of(write(tmp_path / "b.xlsx", tmp_path / "a.jsonl"))[1]
    assert cells[1:3] == ["0.1234567890123456789", 1.1]
