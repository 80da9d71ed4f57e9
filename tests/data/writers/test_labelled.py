"""`predict` from a file to a file: every row and column stays, and nothing is lost."""

import datetime
import itertools
import subprocess

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keras_sscls as sscls
from keras_sscls.inference import streaming
from tests import support
from tests.support import fake_engine
from tests.support.predicting import cells_of, inputs_of, label_lengths, write
from tests.support.saving import as_table, as_workbook

HEADER = ["", "No", "Message", "note", "note"]
ROWS = [
    ["0", "007", "my old hammer", "NA", " é"],
    ["1", "1e5", "", "", "-5"],
    ["2", "", 'the red, "small"\nplum', "x", ""],
]
OURS = ["predicted_label", "predicted_confidence", "truncated"]


def label_in_parts(monkeypatch, size):
    """So many documents at a time, as a long input is."""
    parts_of = streaming.parts_of

    def smaller(documents, *arguments):
        while part := list(itertools.islice(documents, size)):
            yield from parts_of(part, *arguments)

    monkeypatch.setattr(streaming, "parts_of", smaller)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_every_row_and_column_is_kept(fake_run, tmp_path, suffix):
    source = tmp_path / "new.csv"
    source.write_text(as_table(ROWS, HEADER, delimiter=";"), encoding="utf-16", newline="")
    done = support.invoke("predict", fake_run, source, "--out", tmp_path / f"out.{suffix}")
    assert done.exit_code == 0, done.stderr
    header, *rows = cells_of(tmp_path / f"out.{suffix}")
    unique = ["column 1", "No", "Message", "note", "note (2)"]
    assert header == [*(unique if suffix == "parquet" else HEADER), *OURS]
    assert [row[:5] for row in rows] == ROWS
    assert [row[5] for row in rows] == ["tool", "", "fruit"]
    assert (0.5 < float(rows[0][6]) <= 1, rows[1][6]) == (True, "")


def test_text_that_starts_like_a_formula_stays_text(tmp_path):
    texts = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =A1", "{=A1}", "<r>a</r>", "http://a.b", "-2.5"]
    source = support.write_csv(tmp_path / "a.csv", [(t, "") for t in texts], ("text", "=B1"))
    header, *rows = cells_of(write(tmp_path / "out.tsv", source))
    assert [row[0] for row in rows] == [f"'{text}" for text in texts[:5]] + texts[5:]
    assert (header[1], rows[0][2]) == ("'=B1", "'=4")
    book = write(tmp_path / "out.xlsx", source)
    assert [row[0] for row in cells_of(book)[1:]] == texts
    kinds = {cell.data_type for row in openpyxl.load_workbook(book).active["A:C"] for cell in row}
    assert ("s" in kinds, "f" in kinds) == (True, False)


def test_numbers_and_dates_keep_their_types(tmp_path):
    day = datetime.datetime(2026, 3, 1, 9, 30)
    (tmp_path / "a.xlsx").write_bytes(as_workbook("xlsx", S=[["n", "day", "text"], [3, day, "a"]]))
    assert cells_of(write(tmp_path / "b.xlsx", tmp_path / "a.xlsx"))[1][:2] == [3, day]
    assert cells_of(write(tmp_path / "b.csv", tmp_path / "a.xlsx"))[1][:2] == ["3", str(day)]
    table = pa.table({"n": pa.array([3], "int8"), "tags": [["x"]], "day": [day], "text": ["a"]})
    pq.write_table(table, tmp_path / "a.parquet")
    written = pq.read_table(write(tmp_path / "b.parquet", tmp_path / "a.parquet"))
    assert written.drop_columns(OURS).equals(pq.read_table(tmp_path / "a.parquet"))


def test_several_files_a_late_column_and_an_earlier_prediction(tmp_path):
    lines = '{"text": "a", "n": 1}\n' * 1500 + '{"text": "b", "n": 2.5, "late": {"k": 1}}'
    (tmp_path / "a.jsonl").write_text(lines)
    second = support.write_csv(tmp_path / "b.csv", [("c", "x")], ("text", "predicted_label"))
    table = pd.read_parquet(write(tmp_path / "out.parquet", tmp_path / "a.jsonl", second))
    assert list(table) == ["text", "n", "predicted_label", "late", *(f"{c}_2" for c in OURS)]
    assert table.iloc[1500][["text", "n", "late"]].tolist() == ["b", 2.5, '{"k": 1}']
    assert table.iloc[-1][["predicted_label", "predicted_label_2"]].tolist() == ["x", "=1"]


def test_columns_of_another_case_an_empty_one_and_huge_numbers(tmp_path):
    first = support.write_csv(tmp_path / "a.csv", [("1", "", "a")], ("ID", "", "Text"))
    (tmp_path / "b.jsonl").write_text(f'{{"text": "b", "id": 2, "n": {10**22}}}')
    rows = cells_of(write(tmp_path / "out.parquet", first, tmp_path / "b.jsonl"))
    assert [row[:4] for row in rows] == [
        ["ID", "column 2", "Text", "n"],
        ["1", "", "a", ""],
        ["2", "", "b", str(10**22)],
    ]


def test_a_row_that_is_split_is_repeated_for_each_sentence(tmp_path):
    text = "It rained. We left."
    source = support.write_csv(tmp_path / "a.csv", [("7", text)], ("id", "text"))
    assert [row[:4] for row in cells_of(write(tmp_path / "b.csv", source, model="sdla"))] == [
        ["id", "text", "sentence_index", "sentence_text"],
        ["7", text, "0", "It rained."],
        ["7", text, "1", "We left."],
    ]


@given(
    st.lists(st.tuples(st.sampled_from(["", "a", "b", "c"]), st.integers(0, 9)), min_size=1),
    st.integers(1, 5),
)
def test_mingled_documents_come_out_in_input_order(tmp_path_factory, rows, part):
    path = tmp_path_factory.getbasetemp() / "mingled.csv"
    texts = [f"t{number}" for number in range(len(rows))]
    support.write_csv(
        path, [(*r, t) for r, t in zip(rows, texts, strict=True)], ("doc", "order", "text")
    )
    with pytest.MonkeyPatch.context() as patch:
        label_in_parts(patch, part)
        results = inputs_of([path, path], "sdla").label(label_lengths)
        assert [(row.values["text"], own[0].text) for row, own in results] == [
            (t, t) for t in texts
        ] * 2


@pytest.mark.parametrize(
    ("last", "out", "fact"),
    [('"open', "out.csv", "line 32: "), ("a" * 40_000, "out.xlsx", "32,767")],
)
def test_a_late_failure_leaves_the_output_as_it_was(
    fake_run, tmp_path, monkeypatch, last, out, fact
):
    label_in_parts(monkeypatch, 5)
    monkeypatch.setattr("keras_sscls.data.readers.tables.grid.SAMPLE_ROWS", 5)
    monkeypatch.setattr("keras_sscls.data.readers.tables.rows.SAMPLE_ROWS", 5)
    (tmp_path / "a.csv").write_text("id,text\n" + "1,my goat\n" * 30 + f"2,{last}\n")
    (tmp_path / out).write_text("before")
    done = support.invoke("predict", fake_run, tmp_path / "a.csv", "--out", tmp_path / out)
    assert (done.exit_code, fact in done.stderr) == (1, True), done.stderr
    assert (tmp_path / out).read_text() == "before"
    assert len(list(tmp_path.iterdir())) == 2


def test_python_takes_a_table_or_dicts(fake_run):
    classifier = sscls.load(fake_run)
    rows = [
        {"doc_id": n % 2, "Message": text} for n, text in enumerate(["a saw", "a plum", "a goat"])
    ]
    for given_rows in (pd.DataFrame(rows), iter(rows)):
        assert [p.label for p in classifier.predict(given_rows)] == ["tool", "fruit", "animal"]


def test_an_endless_input_ends_quietly_when_the_pipe_closes(fake_run):
    command = 'yes my old hammer | "$@" | head -n 1; echo "${PIPESTATUS[1]}"'
    arguments = ["bash", "-c", command, "-", *fake_engine.SSCLS, "predict", fake_run]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=300)
    line, status = done.stdout.splitlines()
    assert (support.json_lines(line)[0]["label"], status, done.stderr) == ("tool", "0", "")
