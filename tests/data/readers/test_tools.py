"""Annotation tools' exports, in the layouts of those tools' own writers."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls import SsclsError
from keras_sscls.data import readers
from tests import support
from tests.support.saving import as_table, pairs

ROWS = [(f"{text} and then some more", label) for text, label in support.topic_rows(9)]


def lines(records):
    return "\n".join(map(json.dumps, records))


def annotation(*choices, tag="kind", **flags):
    result = {"from_name": tag, "to_name": "t", "type": "choices", "value": {"choices": choices}}
    return {"id": 7, "result": [result] if choices else [], "was_cancelled": False} | flags


def tasks(*given, **data):
    """Each is a text and its annotations."""
    guess = [annotation("guess")]
    return json.dumps(
        [
            {"id": i, "annotations": own, "predictions": guess, "data": {"ask": text} | data}
            for i, (text, *own) in enumerate(given, 1)
        ]
    )


def flat(task, text, choice, **data):
    """A row of JSON-MIN."""
    own = {"kind": choice, "annotator": 1, "annotation_id": 9, "lead_time": 2.5}
    own = own if choice else dict.fromkeys(["annotator", "annotation_id", "lead_time"])
    return {"ask": text, **data, "id": task, **own, "created_at": "2026-01-05T10:00:00.123456Z"}


def as_csv(records):
    header = sorted({key for record in records for key in record})
    cells = [[record.get(key) for key in header] for record in records]
    rows = [[json.dumps(c) if isinstance(c, dict | list) else c for c in row] for row in cells]
    return as_table(rows, header, quoting=csv.QUOTE_NONNUMERIC)


def asked(text, label, answer):
    return {"text": text, "label": label, "_input_hash": len(text), "answer": answer}


def cats(text, label):
    return {"text": text, "cats": {name: float(name == label) for name in support.TOPICS}}


FLAT = [flat(i, *row) for i, row in enumerate(ROWS)]
EXPORTS = {
    "tasks.json": tasks(*((text, annotation(label)) for text, label in ROWS)),
    "min.json": json.dumps(FLAT),
    "studio.csv": as_csv(FLAT),
    "prodigy.jsonl": lines(asked(*row, "accept") for row in ROWS),
    "choice.jsonl": lines({"text": t, "accept": [y], "answer": "accept"} for t, y in ROWS),
    "spacy.jsonl": lines(cats(*row) for row in ROWS),
    "doccano.jsonl": lines({"id": 1, "text": t, "label": [y], "Comments": []} for t, y in ROWS),
    "old-doccano.csv": as_table([(1, *row) for row in ROWS], ("id", "data", "label")),
    "rasa.json": json.dumps(
        {"rasa_nlu_data": {"common_examples": [{"text": t, "intent": y} for t, y in ROWS]}}
    ),
    "nlu.yml": "nlu:\n" + "".join(f"- intent: {y}\n  examples: |\n    - {t}\n" for t, y in ROWS),
    "fasttext.csv": as_table([(f"__label__{y}", t) for t, y in ROWS[1:]], ()).replace(
        "\r\n", "__label__{1},{0}\n".format(*ROWS[0]), 1
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_works_in_the_commands_with_no_flag(name, tmp_path, fake_run):
    path, out = tmp_path / name, tmp_path / "out.csv"
    path.write_text(EXPORTS[name])
    converted = support.json_lines(support.run("data", "convert", path).stdout)
    assert [(*line["sentences"], *line["labels"]) for line in converted] == ROWS
    assert (
        json.loads(support.run("evaluate", fake_run, "--data", path, "--json").stdout)["accuracy"]
        == 1
    )
    support.run("predict", fake_run, path, "--out", out)
    assert list(pd.read_csv(out).predicted_label) == [label for _, label in ROWS]
    for column in (None, "predicted_label"):
        assert pairs(readers.read(out, readers.ReadOptions(label_column=column))) == ROWS


@pytest.mark.parametrize("name", ["tasks.json", "studio.csv", "choice.jsonl", "nlu.yml"])
def test_a_run_finds_its_own_columns_in_each_export(reading, name):
    layout = reading(EXPORTS[name], name).layout
    own = {"remembered_text": layout.text, "remembered_label": layout.label}
    for other, content in EXPORTS.items():
        assert pairs(reading(content, other, **own, known_labels=list(support.TOPICS))) == ROWS


def test_label_studios_annotations_decide(reading):
    a, b = annotation("a"), annotation("b")
    span = {"result": [{"from_name": "part", "value": {"start": 0, "end": 1, "choices": ["c"]}}]}
    content = tasks(
        ("not annotated",),
        ("was skipped", annotation("a", was_cancelled=True)),
        ("two against one", a, b, b),
        ("evenly split", a, b),
        ("ground truth", a, a, annotation("b", ground_truth=True)),
        ("one chose nothing", annotation(), a),
        ("a span", span),
        label="imported",
        source="web",
    )
    corpus = reading(content, "a.json")
    assert [label for _, label in pairs(corpus)] == [None, None, "b", None, "b", "a", None]
    assert "evenly split (line 1 (record 4))" in corpus.notes[0]
    assert pairs(reading(content, "a.json", label_column="data.label"))[0][1] == "imported"


def test_label_studios_other_tags(reading):
    both = {"result": annotation("a")["result"] + annotation("b", tag="mood")["result"]}
    with pytest.raises(SsclsError, match=r"'kind', 'mood'.\n.*--label-column"):
        reading(tasks(("x y", both)), "a.json")
    assert pairs(reading(tasks(("x y", both)), "a.json", label_column="mood")) == [("x y", "b")]
    with pytest.raises(SsclsError, match=r"'ask', 'reply'.\n.*--text-column"):
        reading(tasks(("where is my card", annotation("a")), reply="it is in the post"), "a.json")
    tree = {"result": [{"from_name": "tree", "value": {"taxonomy": [["fruit", "pear"]]}}]}
    assert pairs(reading(tasks(("x", tree))[1:-1], "one.json")) == [("x", "fruit/pear")]


@pytest.mark.parametrize(("name", "write"), [("a.json", json.dumps), ("a.csv", as_csv)])
def test_label_studios_rows_of_one_task_vote(reading, name, write):
    given = [(1, "a"), (2, "a"), (1, "b"), (1, "b"), (2, "b"), (3, None), (4, "a")]
    records = [flat(i, f"text number {i}", y, category=f"c{i % 2}") for i, y in given]
    assert [label for _, label in pairs(reading(write(records), name))] == ["b", None, None, "a"]
    assert len(reading(write(records), name, read_labels=False).records) == len(given)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", tasks(("x y", annotation("b", "a")))),
        ("a.json", json.dumps([flat(1, "x y", {"choices": ["b", "a"]})])),
        ("a.csv", as_csv([flat(1, "x y", {"choices": ["b", "a"]})])),
        ("a.csv", as_csv([flat(1, "x y", str({"choices": ["b", "a"]}))])),
        ("a.jsonl", lines([{"text": "x y", "accept": ["b", "a"], "answer": "accept"}])),
        ("a.jsonl", lines([asked("x y", "b", "accept"), asked("x y", "a", "accept")])),
        ("a.jsonl", lines([{"text": "x y", "cats": {"a": 0.6, "b": 1, "c": 0}}])),
        ("a.txt", "__label__b,__label__a x y\n"),
    ],
)
def test_several_labels_are_recognized(reading, name, content):
    assert pairs(reading(content, name)) == [("x y", ("b", "a"))]
    with pytest.raises(SsclsError, match=r"2 labels.*--several-labels"):
        reading(content, name, several_labels="keep")
    assert pairs(reading(content, name, several_labels="join")) == [("x y", "a+b")]
    assert pairs(reading(content, name, several_labels="first")) == [("x y", "b")]


def test_an_annotation_that_chose_nothing_is_an_empty_set(reading):
    skipped = annotation(was_cancelled=True)
    studio = tasks(("p", annotation("a", "b")), ("q", annotation()), ("r",), ("s", skipped))
    rows = [flat(1, "p", {"choices": ["a", "b"]}), flat(2, "q", "a") | {"kind": None}]
    rows += [flat(3, "r", None), flat(4, "s", None)]
    given = [("p", ["a", "b"], "accept"), ("q", [], "accept"), ("r", [], "ignore")]
    given += [("s", ["a"], "reject")]
    prodigy = lines({"text": t, "accept": ids, "answer": answer} for t, ids, answer in given)
    for name, content in (("a.json", studio), ("a.csv", as_csv(rows)), ("a.jsonl", prodigy)):
        found = pairs(reading(content, name, text_column="text" if "jsonl" in name else "ask"))
        assert found == [("p", ("a", "b")), ("q", ()), ("r", None), ("s", None)]


@pytest.mark.parametrize(("name", "write"), [("a.jsonl", lines), ("a.csv", as_csv)])
def test_prodigys_answers(reading, name, write):
    given = [("p", "A", "reject"), ("p", "B", "accept"), ("q", "A", "reject"), ("r", "B", "ignore")]
    given += [("s", "A", "accept"), ("s", "A", "reject")]
    corpus = reading(write([asked(*row) for row in given]), name)
    assert pairs(corpus) == [("p", "B"), ("q", None), ("r", None), ("s", None)]
    options = [{"id": 1, "text": "Good"}, {"id": "BAD", "text": "Not good"}]
    given = [("p", [1], "accept"), ("q", ["BAD"], "accept"), ("r", [1], "reject")]
    given += [("s", [], "accept")]
    records = [
        {"text": t, "options": options, "accept": ids, "answer": answer, "_view_id": "choice"}
        for t, ids, answer in given
    ]
    assert [y for _, y in pairs(reading(write(records), name))] == ["Good", "BAD", None, None]


@pytest.mark.parametrize(
    ("known", "other"),
    [([], "not A"), (["A", "not A"], "not A"), (["A", "B"], "B"), (["A", "B", "C"], None)],
)
def test_a_file_about_one_label_has_two_classes(reading, known, other):
    given = zip("pqr", ["accept", "reject", "ignore"], strict=True)
    scored = [{"text": "p", "cats": {"A": 1}}, {"text": "q", "cats": {"A": 0}}, {"text": "r"}]
    for records in ([asked(text, "A", answer) for text, answer in given], scored):
        corpus = reading(lines(records), "a.jsonl", known_labels=known)
        assert pairs(corpus) == [("p", "A"), ("q", other), ("r", None)]


def test_an_answer_that_was_edited(reading):
    assert pairs(reading(lines([asked("p", "A", "Accept")]), "a.jsonl")) == [("p", "A")]
    with pytest.raises(SsclsError, match="line 1: the answer is 'yes'"):
        reading(lines([asked("p", "A", "yes")]), "a.jsonl")


def test_label_studios_header_may_be_retyped(reading):
    header, body = EXPORTS["studio.csv"].split("\n", 1)
    assert pairs(reading(f"{header.replace('_', ' ').title()}\n{body}")) == ROWS


def test_a_column_named_answer_does_not_make_a_file_prodigys(reading):
    rows = [("p", "a", "accept"), ("q", "b", "reject")]
    assert pairs(reading(as_table(rows, ("text", "label", "answer")))) == [("p", "a"), ("q", "b")]


@pytest.mark.parametrize(
    ("cell", "first"),
    [
        ("a#b", "a"),
        ("C##a", "C#"),
        ("C#", "C#"),
        ("C# tips", "C# tips"),
        ("#a", "#a"),
        ("issue #4", "issue #4"),
        ("http://x.org/a#b", "http://x.org/a#b"),
    ],
)
@pytest.mark.parametrize("last", ["Comments", "note"])
def test_doccanos_hash(reading, cell, first, last):
    rows = [(i, "x", label, "") for i, label in enumerate([cell, "a", "b", "C", "C#", "tips"])]
    content = as_table(rows, ("id", "text", "label", last))
    assert pairs(reading(content, several_labels="first"))[0][1] == first
    assert any("several labels" in note for note in reading(content).notes) == (first != cell)


def test_only_doccanos_own_file_joins_labels_that_never_stand_alone(reading):
    for last, first in (("Comments", "faq"), ("note", "faq#fees")):
        content = as_table([(1, "x", "faq#fees", "")], ("id", "text", "label", last))
        assert pairs(reading(content, several_labels="first")) == [("x", first)]


@given(st.lists(st.integers(0, 3), min_size=1), st.sampled_from([int, float, bool]))
def test_one_hot_lists_give_their_positions(reading, classes, kind):
    vectors, expected = np.eye(4, dtype=kind)[classes], [("x", str(own)) for own in classes]
    content = lines({"text": "x", "labels": vector.tolist()} for vector in vectors)
    assert pairs(reading(content, "a.jsonl")) == expected
    assert pairs(readers.read([("x", v) for v in vectors], readers.ReadOptions())) == expected
    if kind is not bool:
        assert pairs(reading(as_table([("x", vector) for vector in vectors]))) == expected


def test_other_lists_of_ones_and_zeros_are_not_one_hot(reading):
    ids = lines({"text": "x", "labels": own} for own in ([1, 0], [0], [1]))
    assert [y for _, y in pairs(reading(ids, "a.jsonl", several_labels="first"))] == ["1", "0", "1"]
    document = lines([{"sentences": ["p", "q"], "labels": [0, 1]}])
    assert reading(document, "a.jsonl").records[0].labels == ["0", "1"]


def test_dotted_paths(reading, tmp_path, fake_run):
    record = {"turns": [{"say": "a pear"}, {"say": "b"}], "gold": {"a.b": {"name": "fruit"}}}
    flags = {"text_column": "turns.0.say", "label_column": "gold.a.b.name"}
    for name, write in (("a.jsonl", lines), ("a.csv", as_csv)):
        assert pairs(reading(write([record]), name, **flags)) == [("a pear", "fruit")]
    every = reading(lines([record]), "a.jsonl", text_column="turns.say")
    assert every.records[0].sentences == ["a pear", "b"]
    for wrong in ({}, {"text_column": "turns.0.text"}):
        with pytest.raises(SsclsError, match=r"columns are 'turns\.0\.say', 'gold\.a\.b\.name'"):
            reading(lines([record]), "a.jsonl", **wrong)
    path, out = tmp_path / "a.jsonl", tmp_path / "out.csv"
    path.write_text(lines([record]))
    support.run("predict", fake_run, path, "--text-column", "turns.0.say", "--out", out)
    assert list(pd.read_csv(out))[:4] == ["turns", "gold", "turns.0.say", "predicted_label"]


RASA = """\
version: "3.1"
nlu:
- synonym: credit
  examples: |
    - card
- intent: no
  examples: |
    - from [Oslo](city) to [NYC](city:New York)
    # a comment
    - pay [now]{"entity": "time", "role": "due"}: 007 # [sic]

    - [it][{"entity": "a"}, {"entity": "b"}] broke
    no dash
- regex: zip
  examples: |
    - \\d{5}
- lookup: banks
  examples: |
    - Acme
- intent: faq/fees+greet
  metadata: {mood: calm}
  examples:
  - text: |
      hi, [fees](topic)?
    metadata: {mood: glad}
responses:
  utter_hi:
  - text: hello
"""


@pytest.mark.parametrize("name", ["nlu.yml", "nlu.YAML", "nlu"])
def test_rasas_yaml(reading, name):
    corpus = reading("\ufeff" + RASA.replace("\n", "\r\n"), name)
    assert pairs(corpus) == [
        ("from Oslo to NYC", "no"),
        ("pay now: 007 # [sic]", "no"),
        ("it broke", "no"),
        ("hi, fees?", "faq/fees+greet"),
    ]
    assert [d.place for d in corpus.records] == ["line 8", "line 10", "line 12", "line 23"]
    assert "line 13" in corpus.notes[0]
    assert "several labels" in corpus.notes[1]
    assert pairs(reading(RASA, name, several_labels="first"))[-1][1] == "faq/fees"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yml", "stories:\n- story: a\n", "no intents"),
        ("a.yml", "nlu:\n- intent: a\n  examples:\n  - [x](y) z\n", "line 4: not valid YAML"),
        ("a.yml", "nlu:\n- intent: a\n  examples: >\n    - x\n    - y\n", "line 3.*told apart"),
        ("a.yml", "nlu:\n- intent: a\n  examples:\n  - note: x\n", "line 4.*no text"),
        ("a.md", "## intent:greet\n- hey\n", "Rasa's Markdown"),
    ],
)
def test_other_yaml_is_refused_with_its_cause(reading, name, content, cause):
    with pytest.raises(SsclsError, match=cause):
        reading(content, name)


texts = st.text('ab ,;\t"\n', max_size=10).map(lambda text: f"x {text}y")


@given(
    st.lists(st.tuples(texts, st.sampled_from(["a", "b-c"])), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["a.csv", "a.tsv", "a.txt"]),
)
def test_fasttexts_lines_from_a_csv_writer(reading, rows, delimiter, quoting, name):
    first, *rest = [(f"__label__{label}", text) for text, label in rows]
    assert pairs(reading(as_table(rest, first, delimiter=delimiter, quoting=quoting), name)) == rows


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("__label__a,b x\n__label__c y\n", [("x", "a,b"), ("y", "c")]),
        ('__label__a,"x, y",\n,,\n__label__b,z,\n', [("x, y", "a"), ("z", "b")]),
        ("__label__1 , x\n__label__2 , y\n", [("x", "1"), ("y", "2")]),
        ('__label__a "x\n__label__b "y"\n', [('"x', "a"), ('"y"', "b")]),
        ('__label__a "x\n\ny"\n"__label__b p, q"\n', [("x\n\ny", "a"), ("p, q", "b")]),
    ],
)
def test_fasttexts_commas_and_quotes(reading, content, expected):
    assert pairs(reading(content, "a.txt")) == expected
