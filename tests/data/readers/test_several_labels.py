"""Multi-label data as lists and as split cells, and every form against random label sets."""

import io
import json
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import keras_sscls as sscls
from keras_sscls import SsclsError
from keras_sscls.core.documents import Document
from keras_sscls.data import readers
from keras_sscls.inference import preparation
from tests import support
from tests.support.saving import as_table, as_workbook, pairs

NAMES = ["billing", "lost card", "C#", "question", "topic", "order", "Café"]


def lines(records):
    return "\n".join(map(json.dumps, records))


def truths(corpus):
    return [truth for _, truth in pairs(corpus)]


def table(cells):
    return as_table([(f"text {i}", cell) for i, cell in enumerate(cells)])


def as_parquet(frame):
    frame.to_parquet(file := io.BytesIO())
    return file.getvalue()


def forms(sets, names):
    """Each as a file's name and content. `sets` have their labels in the order of `names`."""
    rows = [(f"text number {i}", own) for i, own in enumerate(sets)]

    def sheet(one, zero):
        return [
            ["text", *names],
            *([t, *(one if n in y else zero for n in names)] for t, y in rows),
        ]

    def frame(cells):
        return pd.DataFrame(cells[1:], columns=cells[0])

    yield "a.jsonl", lines({"text": t, "labels": y} for t, y in rows)
    yield "a.jsonl", lines({"sentences": [t], "labels": [y]} for t, y in rows)
    yield "a.jsonl", lines({"text": t, "cats": {n: int(n in y) for n in names}} for t, y in rows)
    yield "a.parquet", as_parquet(pd.DataFrame(rows, columns=["text", "tags"]))
    for write in (list, tuple, json.dumps, np.array, lambda own: f"[{', '.join(own)}]"):
        yield "a.csv", as_table([(t, write(y)) for t, y in rows])
    for separator in (";", "; ", ",", ", ", "|", " | ", "#", " # ", "\n"):
        yield "a.csv", as_table([(t, separator.join(y)) for t, y in rows])
    for marks in ((1, 0), (1.0, 0.0), (True, False), ("Yes", "No"), ("x", "")):
        cells = sheet(*marks)
        yield "a.csv", frame(cells).to_csv()
        yield "a.xlsx", as_workbook("xlsx", data=cells)
        yield "a.parquet", as_parquet(frame(cells))
        yield "a.jsonl", frame(cells).to_json(orient="records", lines=True)


@pytest.mark.parametrize("seed", range(4))
def test_random_sets_read_back_from_every_form(reading, seed):
    rng = random.Random(seed)
    names = rng.sample(NAMES, rng.randint(4, len(NAMES)))
    sets = [tuple(name for name in names if rng.random() < 0.35) for _ in range(60)]
    for name, content in forms(sets, names):
        assert truths(reading(content, name)) == sets, content[:200]
        firsts = [own[0] if own else None for own in sets]
        assert truths(reading(content, name, several_labels="first")) == firsts, content[:200]
    for name, content in forms(sets[:4], names) if sum(map(bool, sets[:4])) > 2 else ():
        few = reading(content, name, several_labels="all", known_labels=names)
        assert truths(few) == sets[:4], content[:200]


@pytest.mark.parametrize("kind", [list, tuple, set, np.array])
def test_collections_from_python(kind):
    sets = [("a", "b"), ("b",), ()]
    given = [(f"text {i}", kind(own)) for i, own in enumerate(sets)]
    documents = [Document(text, [text], [own]) for text, own in given]
    for data in (given, documents, pd.DataFrame(given, columns=["text", "label"])):
        assert truths(readers.read(data, readers.ReadOptions())) == sets
    assert truths(readers.read(documents[1:2], readers.ReadOptions())) == [("b",)]


def test_lists_that_never_hold_two_are_single_label(reading):
    content = lines({"text": "t", "labels": own} for own in (["a"], [], ["b", "B"], None))
    corpus = reading(content, "a.jsonl")
    assert truths(corpus) == ["a", None, "b", None]
    assert "--several-labels all" in corpus.notes[0]
    assert truths(reading(content, "a.jsonl", several_labels="all")) == [("a",), (), ("b",), None]


@pytest.mark.parametrize(
    "write", [list, lambda bits: dict(zip("01", bits, strict=True)), lambda bits: str(list(bits))]
)
def test_a_row_of_zeros_makes_data_multi_label(reading, write):
    records = [{"text": "t", "labels": write(bits)} for bits in ((1, 0), (0, 1), (0, 0))]
    records.insert(0, {"text": "t"})
    assert truths(reading(lines(records), "a.jsonl")) == [None, ("0",), ("1",), ()]
    assert truths(reading(lines(records[:3]), "a.jsonl")) == [None, "0", "1"]


def test_a_fasttext_line_with_no_label(reading):
    content = "__label__a __label__b p\nq\n__label__c|d r\n"
    assert truths(reading(content, "a.txt")) == [("a", "b"), (), ("c|d",)]


def test_class_labels_in_lists(reading):
    features = {"labels": {"feature": {"names": ["x", "y", "z"], "_type": "ClassLabel"}}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    columns = {"text": list("pqrs"), "labels": [[2, 0], [], [1], [-1]]}
    pq.write_table(pa.table(columns, metadata=metadata), file := io.BytesIO())
    assert truths(reading(file.getvalue(), "a.parquet")) == [("z", "x"), (), ("y",), None]
    numbered = reading(file.getvalue(), "a.parquet", known_labels=list("012"))
    assert truths(numbered) == [("2", "0"), (), ("1",), None]


def test_pandas_reads_a_blank_cell_as_nan():
    frame = pd.read_csv(io.StringIO(table(["a;b", "", "b;c", "c;a"])))
    assert truths(readers.read(frame, readers.ReadOptions()))[:2] == [("a", "b"), ()]


def test_class_numbers_in_cells(reading):
    expected = [("1", "104"), ("104",), ("2", "1"), ("2",)]
    assert truths(reading(table(["[1, 104]", "[104]", "[  2   1]", "[2.]"]))) == expected
    assert truths(reading(table(["1,104", "104", "2,1", "2.0"]))) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["Bread, cakes and pies", "Washington, D.C.", "C#", "1,000", "2,000", "C++", "[bug]"],
        ["Salem, OR", "Portland, OR", "Portland, ME", "Bangor, ME"],
        ["hardware|printer", "hardware|screen", "software|crash", "hardware"],
        ["Food (hot, cold)", "Drink (cold, hot)"],
    ],
)
def test_labels_that_hold_a_separator_stay_whole(reading, cells):
    corpus = reading(table(cells * 5))
    assert (truths(corpus), corpus.notes) == (cells * 5, [])


def test_stray_cells_do_not_change_the_task(reading):
    cells = ["a", "b", "c"] * 15 + ["a; b", "c; a", "b; new"]
    corpus = reading(table(cells))
    assert truths(corpus) == cells
    [note] = corpus.notes
    assert "'b; new'" in note
    assert "--several-labels all" in note


@pytest.mark.parametrize("separator", ["; ", ", "])
@pytest.mark.parametrize("rule", [None, "all"])
def test_a_label_with_a_comma_among_split_cells(reading, separator, rule):
    sets = [("Bread, cakes", "tea"), ("Bread, cakes",), ("tea", "jam"), ("jam", "Bread, cakes")]
    assert truths(reading(table(map(separator.join, sets)), several_labels=rule)) == sets


def test_a_runs_labels_guide_the_split(reading):
    known = {"known_labels": ["Bread, cakes", "tea", "a|b"], "several_labels": "all"}
    content = table(["tea, bread, cakes", "a|b", "Bread, cakes"])
    expected = [("tea", "Bread, cakes"), ("a|b",), ("Bread, cakes",)]
    assert truths(reading(content, **known)) == expected


@pytest.mark.parametrize("cells", [["a; b", "b; a", "a", "b"], ["['a', 'b']", "['b', 'a']", "[]"]])
def test_cells_can_stay_one_label_each(reading, cells):
    [note] = reading(table(cells)).notes
    assert "--several-labels keep" in note
    assert truths(reading(table(cells), several_labels="keep")) == cells
    assert truths(reading(table(cells), known_labels=cells)) == cells


@pytest.mark.parametrize(
    ("pattern", "blank"),
    [
        ("s.ss.s", ()),
        ("ssss.", ()),
        ("ssss...", None),
        (".s.s..ss", ()),
        ("s.ss....", None),
        ("....ssss", None),
        ("s.s....ss", None),
    ],
)
def test_blank_cells_are_empty_sets_unless_the_sheet_is_unfinished(reading, pattern, blank):
    split = iter(["a;b", "b;c", "c;a", "a"])
    corpus = reading(table(next(split) if mark == "s" else " " for mark in pattern))
    found = {truth for truth, mark in zip(truths(corpus), pattern, strict=True) if mark == "."}
    assert found == {blank}
    assert any(f"{pattern.count('.')} blank row" in note for note in corpus.notes) == (blank == ())


@pytest.mark.parametrize(
    ("header", "marks", "none"),
    [
        (["label"], [["a;b"], ["b;c"], ["c;a"]], r"\[\]"),
        (list("abc"), [["x", "x", ""], ["", "x", "x"], ["x", "", "x"]], "0"),
    ],
)
def test_a_majority_of_scattered_blanks_is_ambiguous(reading, header, marks, none):
    blank = [""] * len(header)
    rows = [("text", *cells) for own in marks for cells in (own, blank, blank)]
    content = as_table(rows, ("text", *header))
    with pytest.raises(SsclsError, match=f"(?s)6 of 9.*delete.*{none}.*--several-labels all"):
        reading(content)
    assert truths(reading(content, several_labels="all"))[:3] == [("a", "b"), (), ()]
    assert truths(reading(content, read_labels=False)) == [None] * 9


def test_a_multi_label_run_does_not_settle_what_blanks_mean(fake_run):
    description = sscls.load(fake_run).description.model_copy(update={"task": "multi-label"})
    frame = pd.DataFrame({"text": "my pear", "label": ["a;b", "", "", "b;c", "", ""]})
    with pytest.raises(SsclsError, match="4 of 6"):
        readers.read(frame, preparation.read_options(description))
    stated = preparation.read_options(description, several_labels="all")
    assert truths(readers.read(frame, stated))[1] == ()


def test_each_sentence_of_a_document_has_a_set(reading):
    rows = [(1, "p", "a;b"), (1, "q", ""), (2, "r", "b;c"), (2, "s", "c;a")]
    corpus = reading(as_table(rows, ("doc_id", "text", "label")))
    expected = [[("a", "b"), ()], [("b", "c"), ("c", "a")]]
    assert [document.labels for document in corpus.records] == expected
    again = reading(lines(document.to_dict() for document in corpus.records), "a.jsonl")
    assert again.records == corpus.records
    listed = [{"doc_id": 1, "text": "p", "label": own} for own in (["a"], [])]
    with pytest.raises(SsclsError, match="line 2: no label, though other rows"):
        reading(lines(listed), "a.jsonl")


def test_one_multi_label_file_makes_the_others_so(tmp_path):
    files = {
        "a.jsonl": lines({"text": "t", "labels": y} for y in (["a", "b", "Bread, cakes"], ["a"])),
        "b.jsonl": lines({"text": "t", "labels": own} for own in (["A"], [])),
        "c.csv": table(["a; b", "b", "Bread, cakes"]),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    done = support.invoke("data", "convert", *(tmp_path / name for name in files))
    found = [line["labels"][0] for line in support.json_lines(done.stdout)]
    assert found[1:] == [["a"], ["a"], [], ["a", "b"], ["b"], ["Bread, cakes"]]
    assert "--several-labels" not in done.stderr


def test_converted_data_stays_multi_label_with_one_label_a_text(tmp_path):
    source, out = (
        support.write_csv(tmp_path / "a.csv", [("p", "a"), ("q", "b")]),
        tmp_path / "a.jsonl",
    )
    support.run("data", "convert", source, "--several-labels", "all", "--out", out)
    again = support.json_lines(support.invoke("data", "convert", out).stdout)
    assert [line["labels"] for line in again] == [[["a"]], [["b"]]]


def test_inspect_counts_texts(tmp_path):
    rows = [("p", ["a", "b"]), ("p", ["b", "a"]), ("q", []), ("r", ["a"]), ("s", None)]
    (path := tmp_path / "a.jsonl").write_text(lines({"text": t, "labels": y} for t, y in rows))
    summary = json.loads(support.invoke("data", "inspect", path, "--json").stdout)
    expected = {"multi_label": True, "labels_per_text": 1.25, "texts_with_none": 1}
    assert summary.items() >= (expected | {"labels": {"a": 3, "b": 2}}).items()
    assert not any("conflict" in warning for warning in summary["warnings"])
    shown = support.invoke("data", "inspect", path).stdout
    assert "multi-label: 1.25 labels a text" in shown
    assert "75.0%" in shown


@pytest.mark.parametrize(
    "cells",
    [
        ["Yes", "No", "Yes, partly", "No, partly"],
        ["1", "1,5", "2", "2,5"],
        ["food#quality", "food#price", "drinks#quality", "drinks#price"],
    ],
)
def test_facets_of_one_label_stay_whole_and_the_flag_is_named(reading, cells):
    corpus = reading(table(cells * 5))
    assert truths(corpus) == cells * 5
    assert "--several-labels all" in corpus.notes[0]
    assert max(map(len, truths(reading(table(cells * 5), several_labels="all")))) == 2
