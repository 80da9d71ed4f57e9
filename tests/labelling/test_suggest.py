"""`sscls suggest`: which rows it takes, and its sheet once a person has filled it in."""

import json

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest

from keras_sscls.core.vectors import unit_length
from keras_sscls.data import datasets, readers
from keras_sscls.labelling.suggest import choose
from tests import support
from tests.support import fake_engine, invoke, run
from tests.support.exports import LABELS, write_random_run

SURE = support.topic_rows(60, seed=7)
PEAR_OR_SAW = [f"a pear and a saw{' here' * count}" for count in range(6)]
OTHER = "very small goat , very small drill"


def read(*sources):
    corpora = [datasets.read(source, readers.ReadOptions(), "train") for source in sources]
    return datasets.labelled(corpora), " ".join(corpora[0].notes)


def test_the_greedy_choice_is_that_of_trying_every_row():
    rng = np.random.default_rng(0)
    vectors = unit_length(rng.normal(size=(40, 5))).astype("float32")
    weights, expected = np.sort(rng.random(40))[::-1], []

    def covered(rows):
        return (vectors @ vectors[rows].T).max(axis=1, initial=0) @ weights

    for _ in range(8):
        gains = [weights[n] * (covered([*expected, n]) - covered(expected)) for n in range(40)]
        expected.append(np.argmax(gains))
    assert choose(vectors, weights, 8)[0].tolist() == expected


def test_many_rows_are_chosen_once_each():
    vectors = unit_length(np.random.default_rng(0).normal(size=(700, 4))).astype("float32")
    for count in (600, 900):
        picks, gains = choose(vectors, np.ones(700), count)
        assert len(set(picks)) == len(gains) == min(count, 700)
        assert (np.diff(gains) <= 0).all()


def test_it_takes_unsure_rows_that_are_unlike_each_other(fake_run, tmp_path):
    texts = [*(text for text, _ in SURE), *PEAR_OR_SAW, OTHER, "?!", ""]
    data = support.write_csv(tmp_path / "a.csv", list(enumerate(texts)), ("no", "text"))
    run("suggest", fake_run, data, "--count", 2, "--out", tmp_path / "b.xlsx")
    sheet = pd.read_excel(tmp_path / "b.xlsx", engine="calamine")
    assert list(sheet) == ["no", "text", "label", "suggested_label", "score"]
    assert (sheet.text[0] in PEAR_OR_SAW, sheet.text[1]) == (True, OTHER)
    assert [texts[no] for no in sheet.no] == list(sheet.text)
    assert sheet.label.isna().all()
    assert 1 == sheet.score[0] > sheet.score[1]


def test_it_leaves_out_the_texts_that_predict_would_turn_away(tmp_path):
    folder = support.ROOT / "tests" / "release" / "format-2" / "darlm"
    data = support.write_csv(tmp_path / "a.csv", [(f"{text} x",) for text, _ in SURE], ("text",))
    answers = support.json_lines(run("predict", folder, data).stdout)
    most = float(np.median([each["novelty"] for each in answers]))
    flags = "--count", len(SURE), "--out", tmp_path / "b.csv", "--max-novelty"
    run("suggest", folder, data, *flags, most + 1e-4)
    familiar = {each["text"] for each in answers if each["novelty"] <= most + 1e-4}
    assert set(pd.read_csv(tmp_path / "b.csv").text) == familiar
    assert "--max-novelty" in invoke("suggest", folder, data, *flags, 0).stderr


def test_it_leaves_out_copies_and_what_was_learned_or_is_labelled(fake_run, tmp_path):
    rows = [("A new  SAW", ""), ("a new saw", ""), (fake_engine.TRAIN[0][0], ""), (OTHER, "tool")]
    data = support.write_csv(tmp_path / "a.csv", rows)
    done = run("suggest", fake_run, data, "--count", 4, "--out", tmp_path / "b.csv")
    assert list(pd.read_csv(tmp_path / "b.csv").text) == ["A new  SAW"]
    assert "only 1 " in done.stderr
    data = support.write_csv(data, rows[2:3])
    done = invoke("suggest", fake_run, data, "--count", 4, "--out", tmp_path / "c.csv")
    assert (done.exit_code, (tmp_path / "c.csv").exists()) == (1, False)


def test_its_sheet_trains_on_the_rows_that_are_filled_in(write_fake_run, tmp_path):
    folder, out = write_fake_run(label_column="intent"), tmp_path / "b.xlsx"
    (tmp_path / "a.txt").write_text("".join(f"{text}\n" for text, _ in SURE))
    run("suggest", folder, tmp_path / "a.txt", "--count", 9, "--out", out)
    sheet = pd.read_excel(out, dtype=str, engine="calamine")
    sheet.loc[:6, "intent"] = ["new", *sheet.suggested_label[1:7]]
    sheet.to_excel(out, index=False)
    documents, notes = read(out)
    assert [(*d.sentences, *d.labels) for d in documents] == [
        *zip(sheet.text[:7], sheet.intent[:7], strict=True)
    ]
    assert "skipped 2" in notes


def test_the_sentences_of_one_row_stand_alone_for_a_model_of_lone_ones(fake_run, tmp_path):
    (data := tmp_path / "a.jsonl").write_text(json.dumps({"sentences": [PEAR_OR_SAW[0], OTHER]}))
    run("suggest", fake_run, data, "--count", 2, "--out", out := tmp_path / "b.csv")
    pd.read_csv(out).assign(label=["tool", ""]).to_csv(out, index=False)
    assert [(len(d.sentences), d.labels) for d in read(out)[0]] == [(1, ["tool"])]


def test_a_model_s_own_labels_and_class_numbers_are_not_passed_on(fake_run, tmp_path):
    run("predict", fake_run, "--text", OTHER, "--out", lines := tmp_path / "a.jsonl")
    features = {"label": {"_type": "ClassLabel", "names": ["fruit", "tool"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pyarrow.table({"text": ["a new saw", OTHER], "label": [1, -1]}, metadata=metadata)
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    for data in (lines, tmp_path / "a.parquet"):
        run("suggest", fake_run, data, "--count", 2, "--out", tmp_path / "b.csv")
        sheet = pd.read_csv(tmp_path / "b.csv")
        assert (list(sheet.text), sheet.label.isna().all()) == ([OTHER], True)


@pytest.mark.parametrize("as_rows", [True, False])
def test_for_sdla_it_takes_whole_documents(fake_documents_run, tmp_path, as_rows):
    documents, out = support.topic_documents([4, 7, 3, 8]), tmp_path / "b.csv"
    rows = [(f"d{n}", text) for n, (texts, _) in enumerate(documents) for text in texts]
    if not as_rows:
        rows = [(f"d{n}", " ".join(texts)) for n, (texts, _) in enumerate(documents)]
    data = support.write_csv(tmp_path / "a.csv", rows, ("doc_id" if as_rows else "id", "text"))
    run("suggest", fake_documents_run, data, "--count", 2, "--out", out)
    sheet = pd.read_csv(out)
    sheet.assign(label=sheet.suggested_label).sample(frac=1, random_state=0).to_csv(
        out, index=False
    )
    chosen, _ = read(out)
    assert len(chosen) == 2
    assert all((d.sentences, d.labels) == documents[int(d.id[1:])] for d in chosen)


@pytest.mark.usefixtures("unconverted")
def test_a_multi_label_run_suggests_sets(tmp_path):
    folder = write_random_run(tmp_path / "run", "pooled", "words", several_labels="all")
    out = tmp_path / "b.csv"
    data = support.write_csv(tmp_path / "a.csv", [row[:1] for row in SURE], ["text"])
    run("suggest", folder, data, "--count", 12, "--out", out)
    sheet = pd.read_csv(out, dtype=str)
    lines = support.json_lines(run("predict", folder, out).stdout)
    assert list(sheet.suggested_label) == ["; ".join(line["labels"]) or "[]" for line in lines]
    assert list(sheet)[-1] == "novelty"
    sheet.loc[:3, "label"] = ["; ".join(LABELS[:2]), "none", LABELS[1], " ;".join(LABELS[:2])]
    sheet.to_csv(out, index=False)
    *filled, _ = read(out, [("the old data", LABELS)])[0]
    assert [len(document.labels[0]) for document in filled] == [2, 0, 1, 2]
