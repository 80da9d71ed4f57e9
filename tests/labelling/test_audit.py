"""`sscls audit` finds labels that were made wrong, and its sheet trains as it is."""

import json
import random
from collections import Counter

import pandas as pd
import pytest
import xlsxwriter

from keras_sscls.core.documents import as_set
from keras_sscls.data import datasets, readers
from keras_sscls.labelling.audit import overlaps
from tests import support
from tests.support import TOPICS, invoke, run

WRONG = (3, 40, 77, 100, 131)
NEXT = dict(zip(TOPICS, [*list(TOPICS)[1:], next(iter(TOPICS))], strict=True))
ROWS = support.topic_rows(180)
NOISY = [(text, NEXT[label] if n in WRONG else label) for n, (text, label) in enumerate(ROWS)]


def audit(data, out, *flags):
    return run("audit", "--data", data, "--out", out, "--encoder", "words", *flags)


def trained_on(*paths):
    """Each document's sentences and sets of labels, in any order of the documents."""
    corpora = [datasets.read(path, readers.ReadOptions(), "train") for path in paths]
    return Counter(
        (tuple(d.sentences), tuple(frozenset(as_set(truth)) for truth in d.labels))
        for d in datasets.labelled(corpora)
    )


def test_wrong_labels_come_first_with_the_right_one_and_rows_that_disagree(tmp_path):
    rows = [(n, text, label, "=1+1") for n, (text, label) in enumerate([*NOISY, ("a saw", "")])]
    data = support.write_csv(tmp_path / "a.csv", rows, ("no", "Body", "Intent", "note"))
    done = audit(data, tmp_path / "b.xlsx")
    sheet = pd.read_excel(tmp_path / "b.xlsx", engine="calamine")
    similar = [f"similar_{rank}" for rank in (1, 2, 3)]
    assert list(sheet) == ["no", "Body", "Intent", "note", "suggested_label", "score", *similar]
    assert sorted(sheet.no) == list(range(181))
    assert sorted(sheet.no[:5]) == list(WRONG)
    assert sheet.score[:-1].is_monotonic_decreasing
    assert sheet.score[4] > 0.5 > sheet.score[10]
    assert (sheet.no[180], set(sheet.note)) == (180, {"=1+1"})
    for _, row in sheet[:5].iterrows():
        assert row.suggested_label == ROWS[row.no][1]
        for label, _, rest in (cell.partition(" (line ") for cell in row[similar]):
            line, _, text = rest.partition("): ")
            assert (text, label) == NOISY[int(line) - 2]
            assert label != row.Intent
    assert f"{sum(sheet.score > 0.5)} of 180" in done.stdout


def test_an_encoder_s_vectors_join_in(tmp_path, tiny_bert):
    data = support.write_csv(tmp_path / "a.csv", NOISY)
    run("audit", "--data", data, "--out", tmp_path / "b.csv", "--encoder", tiny_bert)
    assert set(pd.read_csv(tmp_path / "b.csv").text[:5]) == {ROWS[n][0] for n in WRONG}


def test_labels_that_overlap_are_named(tmp_path):
    rng = random.Random(0)
    rows = [(text, rng.choice(["fruit", "food"]) if x == "fruit" else x) for text, x in ROWS]
    done = audit(support.write_csv(tmp_path / "a.csv", rows), tmp_path / "b.csv")
    shares = {tuple(x.split()[:2]): x.split()[-1] for x in done.stdout.splitlines() if "%" in x}
    assert next(iter(shares)) == ("food", "fruit")
    assert [float(share[:-1]) > 25 for share in shares.values()].count(True) == 1
    truth, given = ([(x,) for x in labels] for labels in ("aaaabbbbcc", "aabbabbbac"))
    assert overlaps(truth, given) == [(("a", "b"), (2, 1), 3 / 8)]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_a_missing_label_and_a_spare_one_are_found_in_multi_label_data(tmp_path):
    rows = [{"text": text, "labels": labels} for text, labels in support.topic_sets(300)]
    true = {row["text"]: row["labels"] for row in rows}
    lacking = next(row for row in rows if len(row["labels"]) == 2)
    spare = next(row for row in rows if not row["labels"])
    lacking["labels"], spare["labels"] = lacking["labels"][:1], ["tool"]
    audit(write_lines(tmp_path / "a.jsonl", rows), tmp_path / "b.csv")
    first = pd.read_csv(tmp_path / "b.csv")[:2]
    assert dict(zip(first.text, first.suggested_label, strict=True)) == {
        lacking["text"]: "; ".join(sorted(true[lacking["text"]])),
        spare["text"]: "[]",
    }


def test_a_sentence_s_neighbours_count_in_a_document(tmp_path):
    rng = random.Random(0)
    labels = [rng.choice(list(TOPICS)) for _ in range(120)]
    documents = [
        ([f"Here is one {number}.", f"A {rng.choice(TOPICS[label])}."], [label, label])
        for number, label in enumerate(labels)
    ]
    documents[7][1][0] = NEXT[labels[7]]
    audit(support.write_documents(tmp_path / "a.csv", documents), tmp_path / "b.csv")
    first = pd.read_csv(tmp_path / "b.csv").iloc[0]
    assert (first.doc_id, first.sentence_index, first.suggested_label) == ("d7", 0, labels[7])


DOCUMENTS = support.topic_documents([4, 1, 7] * 5)
SETS = support.topic_sets(40)


def in_folder(path):
    for number, (text, label) in enumerate(ROWS[:30]):
        (path / label).mkdir(parents=True, exist_ok=True)
        (path / label / f"{number}.txt").write_text(text)


def as_label_studio(path):
    def task(number, text, label):
        result = {"from_name": "topic", "type": "choices", "value": {"choices": [label]}}
        return {"id": number, "data": {"text": text}, "annotations": [{"result": [result]}]}

    path.write_text(json.dumps([task(n, *row) for n, row in enumerate(ROWS[:30])]))


INPUTS = {
    "plain.csv": lambda path: support.write_csv(path, ROWS[:30], ("Description", "gold_label")),
    "scored.csv": lambda p: support.write_csv(
        p, [(*row, 3) for row in ROWS[:30]], ("text", "label", "score")
    ),
    "documents.csv": lambda path: support.write_documents(path, DOCUMENTS),
    "documents.jsonl": lambda path: write_lines(
        path, [{"id": 1, "sentences": s, "labels": x, "year": [1]} for s, x in DOCUMENTS]
    ),
    "sets.jsonl": lambda path: write_lines(path, [{"text": t, "labels": x} for t, x in SETS]),
    "sets.csv": lambda path: support.write_csv(path, [(t, "; ".join(x)) for t, x in SETS]),
    "spaces.csv": lambda p: support.write_csv(p, [(t, " ".join(x)) for t, x in SETS]),
    "commas.csv": lambda p: support.write_csv(
        p, [(t, "|".join(f"{own}, or so" for own in x)) for t, x in SETS]
    ),
    "columns.csv": lambda path: support.write_sheet(path, SETS),
    "fast.txt": lambda p: p.write_text("".join(f"__label__{x} {t}\n" for t, x in ROWS[:30])),
    "folder": in_folder,
    "studio.json": as_label_studio,
}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl"])
@pytest.mark.parametrize("name", INPUTS)
def test_its_sheet_reads_as_the_input_did(tmp_path, name, suffix):
    data, out = tmp_path / name, tmp_path / f"out{suffix}"
    INPUTS[name](data)
    audit(data, out)
    assert trained_on(out) == trained_on(data)


def test_several_files_and_its_own_sheet_are_audited_too(tmp_path):
    first = support.write_csv(tmp_path / "a.csv", NOISY[:90], ("Body", "intent"))
    second = support.write_csv(tmp_path / "b.csv", NOISY[90:])
    audit(first, tmp_path / "c.csv", "--data", second)
    assert ".csv line " in pd.read_csv(tmp_path / "c.csv").similar_1[0]
    audit(tmp_path / "c.csv", tmp_path / "d.csv")
    assert trained_on(tmp_path / "d.csv") == trained_on(first, second)


@pytest.mark.parametrize("name", ["p.csv", "p.jsonl"])
def test_a_corrected_sheet_of_predict_gets_one_label_column_that_counts(fake_run, tmp_path, name):
    data = support.write_csv(tmp_path / "a.csv", [row[:1] for row in ROWS], ["text"])
    run("predict", fake_run, data, "--out", sheet := tmp_path / name)
    if name == "p.csv":
        pd.read_csv(sheet).assign(corrected=["new", *[""] * 179]).to_csv(sheet, index=False)
    audit(sheet, out := tmp_path / "b.csv")
    assert trained_on(out) == trained_on(sheet)
    table = pd.read_csv(out)
    assert not {"predicted_label", "corrected", "confidence"} & {*table}
    assert "model's own" in run("data", "convert", out).stderr
    table.assign(label="mine").to_csv(out, index=False)
    assert {labels for _, labels in trained_on(out)} == {(frozenset(["mine"]),)}


def test_an_edit_in_its_sheet_is_not_overruled_by_the_inputs_corrections(tmp_path):
    data = support.write_csv(tmp_path / "a.csv", ROWS)
    pd.read_csv(data).assign(corrected_label=["new", *[""] * 179]).to_csv(data, index=False)
    audit(data, out := tmp_path / "b.csv")
    assert trained_on(out) == trained_on(data)
    pd.read_csv(out).assign(label="mine").to_csv(out, index=False)
    assert {labels for _, labels in trained_on(out)} == {(frozenset(["mine"]),)}


def test_its_sheet_has_the_labels_that_were_audited(tmp_path):
    rows = [(text, f"{label}; {NEXT[label]}") for text, label in ROWS]
    data = support.write_csv(tmp_path / "a.csv", rows, ("text", "Queue"))
    audit(data, tmp_path / "b.csv", "--several-labels", "first", "--label-column", "Queue")
    assert trained_on(tmp_path / "b.csv") == trained_on(support.write_csv(data, ROWS))


def test_what_a_sheet_hides_is_not_shown_among_the_similar_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("text", "label"), *ROWS[:30]]):
            sheet.write_row(number, 0, [*row, "private" if number else "more"])
        sheet.set_row(1, options={"hidden": True})
        sheet.set_column(2, 2, options={"hidden": True})
    audit(
        tmp_path / "a.xlsx", tmp_path / "b.xlsx", "--text-column", "text", "--text-column", "more"
    )
    corpus = datasets.read(tmp_path / "b.xlsx", readers.ReadOptions(text_column="text"))
    assert corpus.layout.hidden_columns == {"more", "similar_1", "similar_2", "similar_3"}
    assert len(corpus.layout.hidden_rows) == 1
    assert "(row 3)" in str(corpus.records)
    assert "(row 2)" not in str(corpus.records)


@pytest.mark.parametrize(
    ("rows", "out", "named"),
    [
        (ROWS[:6] * 5, "b.csv", "too few"),
        ([(text, "one") for text, _ in ROWS], "b.csv", "two labels"),
        ([(f"text {n}", f"x{n}") for n in range(1001)], "b.csv", "limit"),
        ([*ROWS[:3], ("a" * 40_000, "tool")], "b.xlsx", "32,767"),
        (ROWS, "a.csv", "also the input"),
        (ROWS, "b.txt", ".xlsx"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, rows, out, named):
    data = support.write_csv(tmp_path / "a.csv", rows)
    done = invoke("audit", "--data", data, "--out", tmp_path / out, "--encoder", "words")
    assert (done.exit_code, named in done.stderr, list(tmp_path.iterdir())) == (1, True, [data])


def test_a_label_with_one_row_is_doubted(tmp_path):
    for rows in (ROWS, [row for row in ROWS if row[1] == "fruit"]):
        audit(
            support.write_csv(tmp_path / "a.csv", [*rows, ("a pear", "friut")]), tmp_path / "b.csv"
        )
        first = pd.read_csv(tmp_path / "b.csv").iloc[0]
        assert (first.label, first.suggested_label) == ("friut", "fruit")
