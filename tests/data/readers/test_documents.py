import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import keras_sscls as sscls
from keras_sscls import Document, SsclsError
from keras_sscls.data import readers
from keras_sscls.data.text import heading_table, splitting
from tests import support

EXPECTED = [("7", ["One.", "Two."], ["aim", "study design"]), ("9", ["Three."], ["aim"])]
TABLE = "{},text,label\n7,One.,aim\n7,Two.,study design\n9,Three.,aim\n"
LABEL_TAB = "###7\naim\tOne.\nstudy design\tTwo.\n\n###9\naim\tThree.\n"


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return readers.read(tmp_path / name, readers.ReadOptions(**options))


def triples(documents):
    return [(d.id, d.sentences, d.labels) for d in documents]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *[("a.csv", TABLE.format(c)) for c in ("doc_id", "document", "PMID", "Abstract ID")],
        ("a.csv", "id,docId,sentence,label\n1,7,One.,aim\n2,9,Three.,aim\n3,7,Two.,study design"),
        ("a.csv", "doc,line_no,text,label\n7,10,Two.,study design\n9,1,Three.,aim\n7,9,One.,aim"),
        ("a.csv", TABLE.format("doc_id").replace("9,", "7,,\n,,\n9,")),
        ("a.txt", LABEL_TAB),
        ("a.tsv", "\n" + LABEL_TAB.replace("\n\n", "\n").replace("###", "### ")),
        ("a.txt", LABEL_TAB.replace("###7\n", "###7\t\n\n").replace("\n", "\r\n").encode("utf-16")),
        (
            "a.jsonl",
            "\n".join(json.dumps({"id": i, "sentences": s, "labels": y}) for i, s, y in EXPECTED),
        ),
    ],
)
def test_documents_read_with_no_flag(tmp_path, name, content):
    assert triples(read(tmp_path, name, content).labelled()) == EXPECTED


def test_a_plain_id_joins_rows_only_when_it_is_named(tmp_path):
    assert len(read(tmp_path, "a.csv", TABLE.format("id")).records) == 3
    assert triples(read(tmp_path, "a.csv", TABLE.format("id"), id_column="id").records) == EXPECTED


def test_lists_of_sentences_stay_apart_whatever_their_ids(tmp_path):
    line = json.dumps({"abstract_id": 0, "sentences": ["A.", "B."]}) + "\n"
    assert len(read(tmp_path, "a.jsonl", line * 2).records) == 2


def test_blocks_with_no_ids_or_no_labels(tmp_path):
    bare = read(tmp_path, "a.txt", LABEL_TAB.replace("###7\n", "").replace("###9\n", ""))
    assert [(d.id, d.labels) for d in bare.records] == [("1", EXPECTED[0][2]), ("2", ["aim"])]
    unlabelled = read(tmp_path, "a.txt", "###x\nOne.\nTwo.\n")
    assert triples(unlabelled.records) == [("x", ["One.", "Two."], None)]
    assert read(tmp_path, "a.txt", "### A heading\nSome text\n").format == "lines"


def test_a_blank_line_inside_a_named_document_is_pointed_out(tmp_path):
    assert not read(tmp_path, "a.txt", LABEL_TAB).notes
    [note] = read(tmp_path, "a.txt", LABEL_TAB.replace("One.\n", "One.\n \n")).notes
    assert re.search(r"\b1\b.*###id.*line 4", note)


def test_other_columns_and_rows_with_no_id_are_kept(tmp_path):
    corpus = read(tmp_path, "a.csv", "pmid,text,year,page\n7,A,2020,1\n7,B,2020,2\n,C,2021,1\n")
    assert [d.meta for d in corpus.records] == [
        {"year": "2020", "page": ["1", "2"]},
        {"year": "2021", "page": "1"},
    ]
    assert re.search(r"\b1\b.*pmid.*line 4", corpus.notes[0])


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", TABLE.format("doc_id")), ("a.txt", LABEL_TAB)],
)
def test_a_missing_label_names_its_line(tmp_path, name, content):
    content = content.replace("study design\t", "").replace("study design", "")
    with pytest.raises(SsclsError, match="line 3: "):
        read(tmp_path, name, content)
    assert read(tmp_path, name, content, read_labels=False).records[0].sentences == EXPECTED[0][1]


def test_rows_are_sorted_only_by_numbers_that_do_not_repeat(tmp_path):
    table = "doc_id,sentence_id,text\n1,1,A\n1,2,B\n1,1,C\n1,2,D\n2,2,F\n2,1,E\n"
    corpus = read(tmp_path, "a.csv", table)
    assert [d.sentences for d in corpus.records] == [list("ABCD"), list("EF")]
    assert re.search(r"\b1\b.*'2'", corpus.notes[0])


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "doi,pmid,text\n,1,A\n,1,B\nx,2,C\n", [("1", "AB"), ("2", "C")]),
        ("a.csv", "id,doi,text\nr,NA,A\ns,NA,B\nt,x,C\n", [("r", "A"), ("s", "B"), ("x", "C")]),
        ("a.jsonl", '{"id": "r", "doc": {"page": 1}, "text": "A"}', [("r", "A")]),
        (
            "a.jsonl",
            '{"doc": 1, "text": "A"}\n{"doc": 1, "text": "B"}\n{"doc": 2, "sentences": ["C", "D"]}',
            [("1", "AB"), ("2", "CD")],
        ),
    ],
)
def test_which_rows_are_joined(tmp_path, name, content, expected):
    records = read(tmp_path, name, content).records
    assert [(d.id, "".join(d.sentences)) for d in records] == expected


@pytest.mark.parametrize("option", ["id_column", "remembered_id"])
def test_rows_can_be_kept_apart(tmp_path, option):
    records = read(tmp_path, "a.csv", TABLE.format("doc"), **{option: "none"}).records
    assert [(d.id, d.meta["doc"]) for d in records] == [("1", "7"), ("2", "7"), ("3", "9")]


@pytest.mark.parametrize(
    ("name", "content", "facts"),
    [
        ("a.csv", "sentences,labels\n\"['A.', 'B.']\",\"['x', 'y']\"", "line 2: .*JSON Lines"),
        ("a.jsonl", '{"sentences": ["A.", "B."], "labels": ["x", ""]}', "line 1: .*sentence 2"),
        ("a.txt", "x\tA.\nB.\n\nx\tC.\ny\tD.\ny\tE.\n", "line 2: "),
        ("a.txt", "x\tA.\ny\tB.\n", "--format label-tab"),
        ("a.tsv", "x\tA.\ny\tB.\n\nx\tC.\n", "--format label-tab"),
    ],
)
def test_a_misread_layout_names_its_cause(tmp_path, name, content, facts):
    with pytest.raises(SsclsError, match=facts):
        read(tmp_path, name, content).labelled()


WRAPPED = "Falls are common among those who live\nalone. We enrolled 80 patients."


@pytest.mark.parametrize(
    ("content", "options", "texts"),
    [
        (
            f"{WRAPPED}\n \n\n{WRAPPED}\n".replace("\n", "\r\n"),
            {"splits_text": True},
            [WRAPPED.replace("\n", " ")] * 2,
        ),
        (WRAPPED, {}, WRAPPED.split("\n")),
        (WRAPPED, {"splits_text": True, "format": "lines"}, WRAPPED.split("\n")),
        ("It rained all day. We left before dark.\nSo.", {"splits_text": True}, None),
        ("A. \n  B.\n\nC.\n", {"format": "paragraphs"}, ["A. B.", "C."]),
    ],
)
def test_wrapped_lines_are_joined_for_a_model_that_splits_text(tmp_path, content, options, texts):
    records = read(tmp_path, "a.txt", content, **options).records
    assert [d.sentences[0] for d in records] == (texts or content.split("\n"))


def test_a_sentence_and_its_label_may_both_be_blank():
    corpus = readers.read([(["A.", " ", "B."], ["x", "", "z"])], readers.ReadOptions())
    assert triples(corpus.records) == [("1", ["A.", "B."], ["x", "z"])]


def test_training_skips_an_empty_sentence_and_says_so():
    corpus = readers.read([(["A.", " ", "B."], ["x", "y", "z"])], readers.ReadOptions())
    assert triples(corpus.labelled()) == [("1", ["A.", "B."], ["x", "z"])]
    [note] = corpus.notes
    assert re.search(r"\b1\b.*item 0", note)


SENTENCE = st.text("ab é,\"'#.", min_size=1).map(str.strip).filter(bool)
ROWS = st.lists(st.tuples(SENTENCE, st.sampled_from(["x", "y z"])), min_size=1, max_size=4)


@given(st.lists(ROWS, min_size=1, max_size=4))
def test_every_layout_converts_to_the_same(documents):
    table = io.StringIO()
    rows = [(i, *row) for i, document in enumerate(documents) for row in document]
    csv.writer(table).writerows([("doc_id", "text", "label"), *rows])
    blocks = "\n".join(
        f"###{i}\n" + "".join(f"{label}\t{text}\n" for text, label in document)
        for i, document in enumerate(documents)
    )
    converted = support.invoke(
        "data", "convert", "-", "--format=csv", stdin=table.getvalue()
    ).stdout
    lines = support.json_lines(converted)
    assert [list(zip(d["sentences"], d["labels"], strict=True)) for d in lines] == documents
    assert support.invoke("data", "convert", "-", stdin=blocks).stdout == converted
    assert support.invoke("data", "convert", "-", stdin=converted).stdout == converted


@pytest.mark.parametrize(
    ("name", "content", "sentences"),
    [
        ("a.txt", "It rained. We left.\n", 2),
        ("a.csv", "text\nIt rained. We left.\n", 2),
        ("a.csv", "pmid,text\n1,It rained. We left.\n2,So.\n", 2),
        ("a.csv", "pmid,text\n1,It rained. We left.\n2,A.\n3,B.\n4,C.\n4,C.\n", 2),
        ("a.csv", "text,label\nIt rained. We left.,x\n", 1),
        ("a.csv", "doc_id,text\n1,It rained. We left.\n2,So.\n2,Then.\n", 1),
        ("a.jsonl", '{"sentences": ["It rained. We left."]}', 1),
    ],
)
def test_only_running_text_is_split(tmp_path, name, content, sentences):
    record = read(tmp_path, name, content, read_labels=False).records[0]
    assert len(splitting.split(record, heading_table.built_in()).sentences) == sentences


@given(st.lists(st.sampled_from(["It rained.", "é", " ", "\n", "\n\n", "Dr.", "?", "😀", "\r\n"])))
def test_offsets_index_the_original_and_no_text_is_lost(parts):
    text = "A" + "".join(parts)
    document = splitting.split(Document("1", [text], running=True), heading_table.built_in())
    assert [text[start:end] for start, end in document.offsets] == document.sentences
    assert "".join("".join(document.sentences).split()) == "".join(text.split())


def test_only_the_first_tab_ends_a_label(tmp_path):
    [document] = read(tmp_path, "a.txt", "###7\nresult\tAge:\t54 years.\n").records
    assert (document.labels, document.sentences) == (["result"], ["Age:\t54 years."])


@pytest.mark.parametrize(
    ("column", "cells", "sentences"),
    [
        ("topic", ["geriatrics", "methods", "oncology"], 2),
        ("tags", [["falls"], ["falls", "age"], []], 2),
        ("topic", ["Results", "methods", "other"], 1),
        ("label", [["RESULTS"], ["METHODS"], ["METHODS"]], 1),
    ],
)
def test_only_the_runs_labels_make_a_row_a_sentence(write_fake_run, column, cells, sentences):
    run = write_fake_run("sdla", ["METHODS", "RESULTS"])
    rows = [{"text": "My hammer broke. My goat left.", column: cell} for cell in cells]
    done = support.run("predict", run, "-", stdin="\n".join(map(json.dumps, rows)))
    assert len(support.json_lines(done.stdout)) == sentences * len(rows)
    assert len(sscls.load(run).predict(rows)[0]) == sentences
