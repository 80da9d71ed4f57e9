"""A table that is saved in any ordinary way reads back the same, whole or as a stream."""

import csv
import datetime
import gzip
import io
import json
import re

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keras_sscls import SsclsError
from keras_sscls.data import readers
from keras_sscls.data.readers.formats import json_values
from tests import support
from tests.support.saving import as_records, as_table, as_workbook, pairs

TYPED = ["NA", "null", "None", "007", "1e5", "a b"]
ROWS = [("Où est mon café?", "007"), ("None", "NA"), ("my card, again", "1e5")]
texts = st.text("ab é,;\t\"'\n|😀", max_size=12).map("x{}y".format) | st.sampled_from(TYPED)
tables = st.lists(st.tuples(texts, st.sampled_from(TYPED)), min_size=1, max_size=8)
headers = st.tuples(
    st.sampled_from(["text", " Text ", "SENTENCE", "message", "Utterance"]),
    st.sampled_from(["label", "Category ", "intent", "CLASS"]),
)


@st.composite
def untidy(draw, rows):
    """The rows under a header, as a person or pandas leaves them."""
    grid = [list(draw(headers)), *map(list, rows)]
    if draw(st.booleans()):
        grid = [row[::-1] for row in grid]
    if draw(st.booleans()):
        grid = [[str(index - 1) if index else "", *row] for index, row in enumerate(grid)]
    if draw(st.booleans()):
        grid.insert(draw(st.integers(1, len(grid))), [""] * len(grid[0]))
    titles = [[], [["Tickets of March"]], [["Feedback"], []], [["Exported", "2026-03-01"], [""]]]
    return draw(st.sampled_from(titles)) + grid


def assert_reads_back(corpus, rows):
    found = [(d.id, *d.sentences, *d.labels, d.meta) for d in corpus.documents]
    assert found == [(str(number), *row, {}) for number, row in enumerate(rows, start=1)]
    stream = readers.stream(corpus.name, readers.ReadOptions(read_labels=False))
    assert [d.sentences for d in stream.records] == [d.sentences for d in corpus.records]


@settings(max_examples=300)
@given(
    st.data(),
    tables,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["a.csv", "A.CSV", "a.tsv", "a.csv.gz", "a.txt"]),
)
def test_delimited_text(reading, data, rows, delimiter, end, quoting, encoding, name):
    if delimiter == "\t":  # a tab and a line break in one cell can look like two rows
        rows = [(text.replace("\t", "") if "\n" in text else text, label) for text, label in rows]
    first, *rest = data.draw(untidy(rows))
    quoting = csv.QUOTE_ALL if end == "\r" else quoting  # or Python leaves a line feed bare
    text = as_table(rest, first, delimiter=delimiter, lineterminator=end, quoting=quoting)
    content = (f"sep={delimiter}{end}" * data.draw(st.booleans()) + text).encode(encoding)
    assert_reads_back(reading(gzip.compress(content) if "gz" in name else content, name), rows)


@given(st.data(), tables, st.sampled_from(["xlsx", "xls", "ods"]))
def test_workbooks(reading, data, rows, suffix):
    if suffix == "ods":  # pandas writes its white space as XML, which does not keep it
        rows = [(" ".join(text.split()), label) for text, label in rows]
    content = as_workbook(suffix, Tickets=data.draw(untidy(rows)))
    assert_reads_back(reading(content, f"a.{suffix.upper()}"), rows)


@given(tables, headers, st.sampled_from(["json", "jsonl", "parquet"]), st.sampled_from([None, 2]))
def test_records(reading, rows, header, suffix, indent):
    assert_reads_back(reading(as_records(suffix, header, rows, indent), f"a.{suffix}"), rows)


@given(tables, st.integers(1, 30), st.sampled_from(["json", "jsonl"]))
def test_json_is_the_same_wherever_a_block_ends(reading, rows, block, suffix):
    content = as_records(suffix, ("text", "label"), rows, indent=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "BLOCK_CHARACTERS", block)
        corpus = reading(content, f"a.{suffix}")
    assert pairs(corpus) == rows
    starts = [n for n, line in enumerate(content.split(b"\n"), start=1) if line.strip() == b"{"]
    assert [int(d.place.split()[1]) for d in corpus.records] == starts


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_each_way_that_pandas_writes_json(reading, orient):
    content = pd.DataFrame(ROWS, columns=["text", "label"]).to_json(orient=orient)
    assert pairs(reading(content, "a.json")) == ROWS


def test_numbers_are_labels_as_they_were_written(reading):
    rows = [["text", "label"], ["a", 3], [2026, 2.5], ["c", True], ["d", "007"]]
    for suffix in ("xlsx", "xls", "ods"):
        found = pairs(reading(as_workbook(suffix, Sheet=rows), f"a.{suffix}"))
        assert found == [("a", "3"), ("2026", "2.5"), ("c", "true"), ("d", "007")]
    content = "[" + ",".join(f'{{"text": "a", "label": {n}}}' for n in ("3.0", "1.10", "1e5")) + "]"
    assert [label for _, label in pairs(reading(content, "a.json"))] == ["3", "1.10", "1e5"]


def test_a_workbook_that_lacks_a_stretch_is_refused_by_name(reading):
    whole = as_workbook("xlsx", first=[("text", "label"), ("a b", "x")])
    for start in range(10, len(whole), 500):
        with pytest.raises(SsclsError, match=r"torn\.xlsx"):
            reading(whole[:start] + whole[start + 300 :], "torn.xlsx")


def test_sheets(reading):
    table = [["text", "label"], *ROWS]
    corpus = reading(as_workbook("xlsx", About=[["Made in March"]], Data=table), "a.xlsx")
    assert (pairs(corpus), "'Data'" in corpus.notes[0]) == (ROWS, True)
    both = as_workbook("xlsx", Train=table, Test=table[:2])
    with pytest.raises(SsclsError, match=r"'Train', 'Test'.*--sheet"):
        reading(both, "a.xlsx")
    assert [pairs(reading(both, "a.xlsx", sheet=s)) for s in ("test", "2")] == [ROWS[:1]] * 2
    with pytest.raises(SsclsError, match=r"'Dev'.*'Train', 'Test'"):
        reading(both, "a.xlsx", sheet="Dev")


def test_a_hidden_sheet_is_read_only_by_its_name(reading):
    table, file = [["text", "label"], *ROWS], io.BytesIO()
    book = openpyxl.load_workbook(io.BytesIO(as_workbook("xlsx", Data=table, Old=table[:2])))
    book["Old"].sheet_state = "hidden"
    book.save(file)
    assert pairs(reading(file.getvalue(), "a.xlsx")) == ROWS
    assert pairs(reading(file.getvalue(), "a.xlsx", sheet="Old")) == ROWS[:1]


def test_a_table_away_from_the_corner_with_a_merged_label(reading):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for place, value in {"C3": "label", "D3": "text", "C4": "x", "D4": "a", "D5": "b"}.items():
        book.active[place] = value
    book.active.merge_cells("C4:C5")
    book.save(file)
    corpus = reading(file.getvalue(), "named-wrongly.csv")
    assert (pairs(corpus), corpus.records[1].place) == ([("a", "x"), ("b", "x")], "row 5")
    assert pairs(reading(file.getvalue(), text_column="4", label_column="3"))[1] == ("a", "x")


def test_parquets_other_columns_convert(tmp_path):
    frame = pd.DataFrame({"text": ["a"], "label": [3], "day": [datetime.date(2026, 3, 1)]}, [7])
    frame.to_parquet(tmp_path / "a.parquet", index=True)
    assert json.loads(support.invoke("data", "convert", tmp_path / "a.parquet").stdout) == {
        "id": "1",
        "sentences": ["a"],
        "labels": ["3"],
        "meta": {"day": "2026-03-01"},
    }


@pytest.mark.parametrize("name", ["a.txt", "cooking.train", "data"])
def test_fasttext(reading, name):
    content = "__label__007 where is __it__?\r\n\r\nlate again __label__NA\n__label__b\tok\nbare\n"
    corpus = reading(content, name)
    assert corpus.format == "fasttext"
    assert pairs(corpus) == [
        ("where is __it__?", "007"),
        ("late again", "NA"),
        ("ok", "b"),
        ("bare", None),
    ]


def test_fasttexts_mark_within_a_word_is_text(reading):
    assert pairs(reading("__label__a set my__label__b\n", "a.txt")) == [("set my__label__b", "a")]


def test_a_folder_for_each_label(tmp_path):
    files = {"Bug/1.txt": "It\r\nbroke\r\n".encode("utf-16"), "bug/2": b"b", "bug/3.TXT": b""}
    files |= {"007/a.txt": "é".encode(), "007/.DS_Store": b"\0", "007/a.pdf": b"", "README": b"hi"}
    for name, content in files.items():
        (tmp_path / "data" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "data" / name).write_bytes(content)
    corpus = readers.read(tmp_path / "data", readers.ReadOptions())
    assert pairs(corpus) == [("é", "007"), ("It\nbroke", "bug"), ("b", "bug"), ("", "bug")]
    assert re.search(r"\b2\b.*README, 007/a.pdf", corpus.notes[0])
    assert pairs(readers.read(tmp_path / "data/007", readers.ReadOptions())) == [("é", None)]
    with pytest.raises(SsclsError, match="data/007 "):
        readers.read(tmp_path, readers.ReadOptions())


@pytest.mark.parametrize(
    "content",
    [
        as_table(ROWS * 4000).encode(),
        gzip.compress(as_table(ROWS * 4000, delimiter="\t").encode()),
        as_records("json", ("text", "label"), ROWS * 4000),
        as_records("parquet", ("text", "label"), ROWS * 4000),
    ],
    ids=["csv", "gzip", "json", "parquet"],
)
@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_pipe_reads_like_a_file(content, name):
    done = support.spawn("data", "convert", name, input=content, text=False)
    lines = support.json_lines(done.stdout.decode())
    assert [(*line["sentences"], *line["labels"]) for line in lines] == ROWS * 4000


def test_a_lone_column_keeps_its_commas_and_its_empty_cells(reading):
    corpus = reading('message\nwell, no\n\n"Hi" he said; ok\n')
    assert [text for text, _ in pairs(corpus)] == ["well, no", "", '"Hi" he said; ok']


def test_a_quote_late_in_a_long_tsv_is_text(reading):
    rows = [('"quoted"', "x")] + [("plain", "x")] * 20_000 + [('"Hi" he said', "y")]
    content = "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in rows)
    assert pairs(reading(content, "a.tsv")) == rows


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'Export\ntext\tlabel\n"a\tx\nb\nc 5"\ty\t\n', ['"a', "b", 'c 5"']),
        ("a.txt", "May\n\ntext\tlabel\na\tx\nb\ty\n", ["a", "b"]),
        ("a.csv", "Tickets May\ntext\na\nb\n", ["a", "b"]),
        ("a.csv", "Title,May tickets\nAuthor,Bob\n\ntext,date\na,1\n", ["a"]),
        ("a.csv", "Subject:,May\nCategory:,all\n\nmessage,queue\na,x\n", ["a"]),
        ("a.csv", "\ufefftext,label\na,x\n\ufeffText,Label\nb,y\n", ["a", "b"]),
        ("a.csv", '"text","label"\n"1","a","x"\n"2","b","y"\n', ["a", "b"]),
        ("a.csv", "text\na, b\nc, d\n", ["a, b", "c, d"]),
        ("a.txt", "Quick question, hi\na, b\nc, d\n", ["Quick question, hi", "a, b", "c, d"]),
        ("a.json", '{"message": "OK", "results": [{"text": "a"}], "links": [{"n": 1}]}', ["a"]),
        ("a.json", '{"messages": [{"text": "a"}, {"text": "b"}]}', ["a", "b"]),
        ("a.json", '{"text": ["a", "b"], "label": ["x", "y"]}', ["a", "b"]),
        ("a.json", '{"text": "a", "spans": [{"text": "b"}]}', ["a"]),
    ],
)
def test_what_stands_around_the_records(reading, name, content, texts):
    assert [text for text, _ in pairs(reading(content, name))] == texts


def test_joined_files_and_spaces_after_commas(reading):
    corpus = reading('id, text, label\n1, "a, b", x\nid, text, label\n2, c, y\n')
    assert pairs(corpus) == [("a, b", "x"), ("c", "y")]
    assert re.search(r"\b1\b.*line 3", corpus.notes[0])
    assert pairs(reading("text,label\n  indented,x\n")) == [("  indented", "x")]
