import csv
import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls import Document, SsclsError
from keras_sscls.data.readers import READERS, ReadOptions, read
from keras_sscls.data.readers.formats import detection
from tests import support
from tests.support.saving import as_table, pairs

ROWS = [("Où est mon café? Très déçu, vraiment", "007"), ('He said "no";\nthen left', "NA")]
cells = st.text("ab é,;\t\"'\n|😀\u2028", max_size=12).map(lambda text: f"x{text}y")
tables = st.lists(st.tuples(cells, st.sampled_from(["NA", "null", "1e5", "a b"])), min_size=1)


@given(tables, st.booleans())
def test_json_lines_read_back(reading, rows, escaped):
    lines = [json.dumps({"text": t, "label": label}, ensure_ascii=escaped) for t, label in rows]
    assert pairs(reading("\r\n\n".join(lines), "data.jsonl")) == rows


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\n" + as_table(ROWS, delimiter=";"),
        "Tickets of March,\n\n,\n" + as_table(ROWS) + ",\n\n",
        as_table(ROWS, header=(" Text ", "LABEL")),
        as_table([(i, *row) for i, row in enumerate(ROWS)], header=("", "text", "label")),
        as_table(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    ],
)
def test_untidy_tables_read_like_clean_ones(reading, text):
    assert pairs(reading(text)) == ROWS


def test_gzip_and_windows_1252(reading):
    corpus = reading(gzip.compress(as_table(ROWS * 9).encode("cp1252")), "DATA.CSV.GZ")
    assert pairs(corpus) == ROWS * 9
    assert "1252" in corpus.notes[0]


@pytest.mark.parametrize("texts", [['"Hi" he said', "b"], ['"open', "b", 'a 5 inch"']])
def test_quotes_in_an_unquoted_tsv_are_text(reading, texts):
    content = "text\tlabel\n" + "".join(f"{text}\tx\n" for text in texts)
    assert pairs(reading(content, "data.tsv")) == [(text, "x") for text in texts]


def test_named_columns_are_joined_and_the_others_kept(reading):
    corpus = reading(
        "no,subject,body,team,day\n7,Hi,Help me,ops,Mon\n",
        text_column=["subject", "body"],
        label_column="team",
        id_column="no",
    )
    assert corpus.records == [Document("7", ["Hi\nHelp me"], ["ops"], {"day": "Mon"})]


def test_json_values_become_labels_as_written(reading):
    lines = '{"text": "a", "label": 0}\n{"text": "b", "label": true}\n{"text": 5, "label": null}'
    assert pairs(reading(lines, "data.jsonl")) == [("a", "0"), ("b", "true"), ("5", None)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "words,kind\nhi,x\n", "(?s)'words', 'kind'.*--text-column"),
        ("a.csv", "text,label\nhi,x\nwell, no,y\n", r"line 3: \D*3\D+2"),
        ("a.csv", 'text,label\nhi,x\n"open,y\nmore,z\n', "line 3: .*quote"),
        ("a.csv", "note,channel\nhi,call\nyo,text\nok,mail\n", "'note', 'channel'"),
        ("a.csv", "text,Text,label\na,b,c\n", r"'text'.*'text \(2\)'"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2: .*JSON"),
        ("a.jsonl", '["a", "x"]\n[1]', "line 2 .record 1.: "),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"}', "line 3: .*JSON"),
        ("a.jsonl", '{"sentences": ["a", "b"], "labels": ["x"]}', r"line 1: \D*1\D+2"),
        ("a.jsonl", '{"text": {"a": 1}}', "line 1: .*{'a': 1}"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "caf\xe9"}', "line 2: .*utf-8.*--encoding"),
        ("a.csv.gz", gzip.compress(b"text\nhi\n", mtime=0)[:-9], r"a\.csv\.gz, line \d"),
        ("a.xlsx", b"PK\x03\x04 cut off", r"a\.xlsx .*CSV"),
        ("a.parquet", b"text,label", r"a\.parquet .*Parquet"),
        ("a.xls", b"<html><table>", r"a\.xls .*HTML"),
        ("a.docx", "words", "--format"),
    ],
)
def test_bad_files_name_the_line_and_the_cause(reading, name, content, message):
    with pytest.raises(SsclsError, match=message):
        reading(content, name)


@pytest.mark.parametrize(
    "data",
    [
        [("a", 1), ("b", None)],
        iter([{"text": "a", "label": 1}, {"text": "b"}]),
        {"text": ["a", "b"], "label": ["1", ""]},
        pd.DataFrame({"text": ["a", "b"], "label": [1, None]}),
        pd.DataFrame({"text": ["a", "b"], "label": pd.array([1, None], dtype="Int64")}),
        {"text": np.array(["a", "b"]), "label": pd.array([1, None], dtype="Int64")},
        {"text": ["a", "b"], "label": np.array([1, np.nan], "float32")},
    ],
)
def test_python_objects(data):
    assert pairs(read(data, ReadOptions())) == [("a", "1"), ("b", None)]


def test_an_empty_row_keeps_its_place(reading):
    assert pairs(reading('text\nfirst\n""\nthird\n')) == [
        ("first", None),
        ("", None),
        ("third", None),
    ]


def test_converted_rows_may_stand_among_others(reading):
    lines = '{"text": "a", "label": "x"}\n{"sentences": ["b"], "labels": ["y"]}'
    assert pairs(reading(lines, "data.jsonl")) == [("a", "x"), ("b", "y")]


def test_labels_are_no_fault_where_they_are_not_read(reading):
    corpus = reading('{"text": "a", "labels": ["x", "y"]}', "data.jsonl", read_labels=False)
    assert pairs(corpus) == [("a", None)]


@pytest.mark.parametrize("item", [b"bytes", np.array([["a b"]]), object()])
def test_only_text_and_numbers_are_text(item):
    with pytest.raises(SsclsError, match="item 0: "):
        read([item], ReadOptions())


def test_a_trailing_separator_adds_no_column(reading):
    assert reading("text,label,\nhi,x,\n").records == [Document("1", ["hi"], ["x"], {})]


def test_labels_that_look_alike_are_told(reading):
    corpus = reading("text,label\na,bug\nb,Bug\nc,bug.\nd,ｂｕｇ\ne,other\n")
    assert re.findall("'(.*?)'", corpus.notes[1]) == ["bug", "bug.", "ｂｕｇ"]


def test_what_convert_writes_reads_back_the_same(tmp_path):
    rows = [("t1", "hi", "x", "Mon"), ("t2", " ", "x", ""), ("t3", "yo", "", "Tue")]
    table = support.write_csv(tmp_path / "a.csv", rows, ("id", "text", "label", "day"))
    first = support.invoke("data", "convert", table)
    assert support.json_lines(first.stdout) == [
        {"id": "t1", "sentences": ["hi"], "labels": ["x"], "meta": {"day": "Mon"}},
        {"id": "t3", "sentences": ["yo"], "labels": None, "meta": {"day": "Tue"}},
    ]
    assert re.findall(r"line \d", first.stderr) == ["line 3"]
    assert support.invoke("data", "convert", "-", stdin=first.stdout).stdout == first.stdout
    summary = json.loads(support.invoke("data", "inspect", table, "--json").stdout)
    assert "line 4" in summary.pop("warnings")[1]
    assert summary == {
        "format": "csv",
        "records": 3,
        "documents": 2,
        "sentences": 2,
        "labels": {"x": 1},
        "skipped": {"no text": 1, "no label": 1},
    }


@given(st.text("a\x1b\x7f\x85\x9b\u2028\u202e\u2066\\\n", max_size=6).map("x{}y".format))
def test_json_output_holds_no_raw_control_character(text):
    line = json.dumps({"text": text, "label": text, text: text})
    converted = support.run("data", "convert", "-", stdin=line).stdout
    summary = support.run("data", "inspect", "-", "--json", stdin=line).stdout
    table = support.run("data", "inspect", "-", stdin=line)
    assert (converted + summary + table.output).replace("\n", "").replace("─", "").isprintable()
    assert json.loads(converted) == Document("1", [text], [text], {text: text}).to_dict()
    assert json.loads(summary)["labels"] == {text: 1}


def test_a_row_of_the_table_is_all_that_a_format_needs(reading, monkeypatch):
    def read_reversed(source):
        return (Document("1", [line[::-1]]) for line in source.lines())

    own = detection.Format(read_reversed, [".rev"], aliases=["rev"], magic=(b"!!",))
    monkeypatch.setitem(READERS, "reversed", own)
    assert pairs(reading("ih", "a.rev")) == pairs(reading("ih", format="REV")) == [("hi", None)]
    assert reading("!!ih", "a.csv").format == "reversed"


def test_no_two_formats_share_a_name_or_an_ending():
    keys = [key for name, own in READERS.items() for key in (name, *own.aliases, *own.suffixes)]
    assert len(set(keys)) == len(keys)
