"""Sheets of `predict`, `suggest` and `audit`, read back after a person has worked on them."""

import json
import re

import pandas as pd
import pytest

import keras_sscls as sscls
from keras_sscls.core.predictions import Prediction
from keras_sscls.data import datasets, readers, writers
from keras_sscls.data.writers import candidates, labelled
from keras_sscls.inference import preparation
from tests import support
from tests.support import literature
from tests.support.predicting import cells_of, description_of

ROWS = support.topic_rows(12, seed=5)
TEXTS, PREDICTED = (list(each) for each in zip(*ROWS, strict=True))
FIXES = {1: "animal", 5: "tool"}
TYPED = [FIXES.get(row, "") for row in range(12)]
CORRECTED = [FIXES.get(row, label) for row, label in enumerate(PREDICTED)]
UNKNOWN = "🛸"


def save(table, path):
    writers = {
        ".csv": lambda: table.to_csv(path, index=False),
        ".tsv": lambda: table.to_csv(path, index=False, sep="\t"),
        ".xlsx": lambda: table.to_excel(path, index=False),
        ".parquet": lambda: table.map(lambda x: None if x == "" else str(x)).to_parquet(path),
        ".jsonl": lambda: table.to_json(path, orient="records", lines=True),
    }
    writers[path.suffix]()
    return path


@pytest.fixture
def predicted(fake_run, tmp_path):
    """Gives the table that `predict` writes for an input with these columns."""

    def table(run=fake_run, suffix=".csv", **columns):
        source = save(pd.DataFrame({"text": TEXTS} | columns), tmp_path / "new.csv")
        support.run("predict", run, source, "--out", out := tmp_path / f"predicted{suffix}")
        header, *rows = cells_of(out)
        return pd.DataFrame(rows, columns=header)

    return table


@pytest.fixture
def converted(tmp_path):
    """Gives each document's label or labels as a training would read them, and the warnings."""

    def convert(table, *flags, suffix=".csv"):
        done = support.run("data", "convert", save(table, tmp_path / f"sheet{suffix}"), *flags)
        labels = [line["labels"] for line in support.json_lines(done.stdout)]
        labels = [own[0] if own and len(own) == 1 else own for own in labels]
        return labels, "\n".join(support.warnings_in(done.stderr))

    return convert


def of_run(table, tmp_path, **fields):
    """As a warm start reads it."""
    run = description_of(**{"labels": list(support.TOPICS), "text_columns": ["text"]} | fields)
    path = save(table, tmp_path / "sheet.csv")
    corpus = datasets.read(path, preparation.read_options(run), "train")
    return [document.labels and document.labels[0] for document in corpus.documents]


def has_counts(warnings, own, corrected):
    return re.search(
        rf"\b{own} of \d+ labels are the model's own.*\b{corrected} corrected", warnings
    )


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_a_blank_takes_the_predicted_label(predicted, converted, suffix):
    labels, warnings = converted(predicted(suffix=suffix).assign(label=TYPED), suffix=suffix)
    assert labels == CORRECTED
    assert has_counts(warnings, 10, 2)
    assert "\n" not in warnings


@pytest.mark.parametrize("place", [1, 4])
@pytest.mark.parametrize(
    "name", ["intent", "correct_label", "corrected", "Correction", "True Label", "gold"]
)
def test_the_corrections_have_any_obvious_name(predicted, converted, name, place):
    table = predicted()
    table.insert(place, name, TYPED)
    assert converted(table)[0] == CORRECTED
    assert converted(table, "--label-column", name)[0] == CORRECTED


def test_a_column_of_another_name_counts_by_its_labels_or_is_named(predicted, converted):
    assert converted(predicted().assign(Ann=TYPED))[0] == CORRECTED
    labels, warnings = converted(table := predicted(before=TYPED))
    assert (labels, "'before'" in warnings) == (PREDICTED, True)
    assert converted(table, "--label-column", "before")[0] == CORRECTED


def test_an_empty_label_column_of_the_input(predicted, converted, tmp_path):
    table = predicted(team="", category=["web", "mail"] * 6, vip=[0, 1] * 6, paid=[1, 0] * 6)
    assert of_run(table.assign(team=TYPED), tmp_path, label_column="team") == CORRECTED
    labels, warnings = converted(table.rename(columns={"team": "intent"}).assign(intent=TYPED))
    assert (labels, "'category'" in warnings, "vip" in warnings) == (CORRECTED, True, False)


@pytest.mark.parametrize("flags", [[], ["--label-column", "predicted_label"]])
@pytest.mark.parametrize("columns", [{}, {"label": ""}])
def test_corrections_in_place(predicted, converted, columns, flags):
    labels, warnings = converted(predicted(**columns).assign(predicted_label=CORRECTED), *flags)
    assert (labels, "up to 12" in warnings) == (CORRECTED, True)


def test_the_newest_pass_counts(predicted, converted):
    table = predicted(**predicted().assign(predicted_label="tool"))
    assert converted(table)[0] == PREDICTED
    assert converted(table.assign(label=TYPED))[0] == CORRECTED
    assert converted(table, "--label-column", "predicted_label")[0] == ["tool"] * 12


@pytest.mark.parametrize(
    ("older", "newer"), [("label", "second look"), ("label", "corrected"), ("corrected", "gold")]
)
def test_of_two_corrections_the_newer_counts(predicted, converted, older, newer):
    table = predicted().assign(**{older: ["fruit"] * 3 + [""] * 9, newer: TYPED})
    assert converted(table)[0] == ["fruit", "animal", "fruit", *CORRECTED[3:]]


def test_an_abstention_is_skipped_unless_someone_labels_it(predicted, converted):
    table = predicted(text=[UNKNOWN, UNKNOWN, TEXTS[0]]).assign(label=["", "tool", ""])
    labels, warnings = converted(table)
    assert labels == [None, "tool", PREDICTED[0]]
    assert has_counts(warnings, 1, 1)


def test_earlier_labels_beat_the_models_and_corrections_beat_both(predicted, converted, tmp_path):
    old = ["fruit"] * 12
    assert converted(predicted(intent=old)) == (old, "")
    expected = [typed or "fruit" for typed in TYPED]
    for name in ("label", "correct_label"):
        labels, warnings = converted(table := predicted(intent=old).assign(**{name: TYPED}))
        assert (labels, "model's own" in warnings, name in warnings) == (expected, False, True)
        assert of_run(table, tmp_path, label_column="intent") == expected
    labels, warnings = converted(table, "--label-column", "intent")
    assert (labels, "correct_label" in warnings) == (old, True)


def test_labels_of_another_kind_are_not_mixed_with_the_models(predicted, converted):
    table = predicted(priority=["low", "high", "low", ""] * 3)
    assert converted(table, "--label-column", "priority")[0] == ["low", "high", "low", None] * 3


@pytest.mark.parametrize(
    "column",
    [
        {"notes": ["", "fruit, I think", "ask Ann"] * 4},
        {"comment": ["", "this one is hard to tell"] * 6},
        {"correction": ["", "I could not tell what this is"] * 6},
        {"correct": ["yes", "no"] * 6},
    ],
)
def test_notes_are_neither_labels_nor_text(predicted, converted, column):
    table = predicted().rename(columns={"text": "Description"}).assign(**column)
    assert converted(table)[0] == PREDICTED
    assert converted(table.assign(label=TYPED))[0] == CORRECTED


@pytest.mark.parametrize("blank", [" ", "NA", "#N/A", "ok"])
def test_what_stands_for_a_blank(predicted, converted, blank):
    assert converted(predicted().assign(label=[x or blank for x in TYPED]))[0] == CORRECTED


def test_a_correction_is_spelled_as_the_model_spells_it(predicted, converted):
    table = predicted().assign(predicted_label=["card_lost"] + ["007", "3", "3"] * 3 + ["3"] * 2)
    table["label"] = ["", "Card  Lost", " CARD_LOST", "7", "3.0", "new"] + [""] * 6
    assert converted(table)[0][:7] == [*["card_lost"] * 3, "007", "3", "new", "3"]


def test_top_labels_and_attributions_are_neither_text_nor_label(
    predicted, converted, fake_run, tmp_path
):
    table = predicted().rename(columns={"text": "Description"})
    table = table.assign(predicted_top_1="tool", probability_top_1=1, probability_top_2=0)
    table["predicted_attribution"] = [f"{text} +2.1, twice +0.8" for text in TEXTS]
    assert converted(table)[0] == PREDICTED
    lines = support.json_lines(support.run("predict", fake_run, tmp_path / "sheet.csv").stdout)
    assert [line["text"] for line in lines] == TEXTS


def test_a_training_has_the_counts_and_remembers_no_column_of_the_models(predicted, tmp_path):
    old = support.write_csv(tmp_path / "old.csv", support.topic_rows(30), ("text", "intent"))
    sheet = save(predicted().assign(corrected=TYPED), tmp_path / "sheet.xlsx")
    corpora = [datasets.read(path, readers.ReadOptions(), "train") for path in (old, sheet)]
    assert [d.labels[0] for d in datasets.labelled(corpora)][30:] == CORRECTED
    inspected = json.loads(support.run("data", "inspect", old, sheet, "--json").stdout)
    assert has_counts("\n".join(inspected["warnings"]), 10, 2)
    in_place = save(predicted(), tmp_path / "sheet.csv")
    assert datasets.read(in_place, readers.ReadOptions(), "train").layout.label is None


def test_scoring_takes_no_guess_unasked_and_warns_of_any(predicted, fake_run, tmp_path):
    def evaluate(path, *flags):
        return support.invoke("evaluate", fake_run, "--data", path, "--json", *flags)

    bare = save(predicted(), tmp_path / "bare.csv")
    assert (evaluate(bare).exit_code, "predicted_label" in evaluate(bare).stderr) == (1, True)
    assert [document.labels for document in sscls.read(bare)] == [None] * 12
    done = evaluate(save(predicted().assign(label=TYPED), tmp_path / "typed.csv"))
    assert (json.loads(done.stdout)["sentences"], "skipped 10" in done.stderr) == (2, True)
    support.run("data", "convert", bare, "--out", tmp_path / "converted.jsonl")
    support.run("predict", fake_run, bare, "--out", tmp_path / "lines.jsonl")
    for done in (
        evaluate(bare, "--label-column", "predicted_label"),
        evaluate(tmp_path / "converted.jsonl"),
        evaluate(tmp_path / "lines.jsonl"),
    ):
        assert (done.exit_code, "model's own" in done.stderr) == (0, True)


DOCUMENTS = support.topic_documents([3, 4, 3])


def test_documents_keep_their_sentences(predicted, converted, fake_documents_run):
    texts = [" ".join(sentences) for sentences, _ in DOCUMENTS]
    table = predicted(fake_documents_run, text=texts)
    table["label"], table["comment"] = ["", "other"] + [""] * 8, ["", "why not"] * 5
    expected = [list(labels) for _, labels in DOCUMENTS]
    expected[0][1] = "other"
    labels, warnings = converted(table)
    assert (labels, bool(has_counts(warnings, 9, 1))) == (expected, True)
    table.loc[4, "predicted_label"] = ""  # as where the model abstained
    assert converted(table)[0] == [
        expected[0],
        expected[1][:1] + expected[1][2:],
        None,
        expected[2],
    ]


def test_an_audits_sheet_marks_each_sentence_whose_label_is_the_models(
    predicted, fake_documents_run, tmp_path
):
    table = predicted(fake_documents_run, text=[" ".join(own) for own, _ in DOCUMENTS])
    table["label"] = ["other" if row in (0, 4) else "" for row in range(10)]
    corpus = datasets.read(save(table, tmp_path / "a.csv"), readers.ReadOptions(), "train")
    sentences, out = candidates.of(corpus.documents), tmp_path / "b.csv"
    writers.write(candidates.gather(out, [corpus.layout], sentences, [], "label"))
    marks = pd.read_csv(out).label_is_predicted
    assert marks.index[marks.isna()].tolist() == [0, 4]


def test_json_lines_are_corrected_too(converted, fake_documents_run):
    texts = [flag for sentences, _ in DOCUMENTS for flag in ("--text", " ".join(sentences))]
    lines = support.json_lines(support.run("predict", fake_documents_run, *texts).stdout)
    labels, warnings = converted(pd.DataFrame(lines), suffix=".jsonl")
    assert (labels, "up to 10" in warnings) == ([own for _, own in DOCUMENTS], True)
    lines[0]["correct_label"] = "other"
    labels, warnings = converted(pd.DataFrame(lines), suffix=".jsonl")
    assert (labels[0][0], bool(has_counts(warnings, 9, 1))) == ("other", True)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_an_abstracts_headings_are_no_corrections(write_fake_run, tmp_path, suffix):
    export = literature.write(tmp_path / "a.ris", "ris", literature.papers(4))
    run, out = write_fake_run("sdla", list(literature.WORDS)), tmp_path / f"out{suffix}"
    support.run("predict", run, export, "--out", out)
    corpus = datasets.read(out, readers.ReadOptions(), "train")
    [note] = corpus.notes
    assert (len(corpus.labelled()), "up to" in note) == (4, True)


SETS = [["animal", "fruit"], ["tool"], [], ["fruit"], None, ["animal"]]


@pytest.fixture
def multi_label(tmp_path):
    """Gives the table that `predict`'s writer makes of `SETS`. On `None` the model abstains."""

    def prediction(row, own):
        label, scores = None if own is None else "tool", dict.fromkeys(support.TOPICS, 1.0)
        status = "ok" if label else "abstained"
        return Prediction("1", 0, row.values["text"], label, 1, scores, status, False, labels=own)

    def table(**columns):
        source = save(pd.DataFrame({"text": TEXTS[:6]} | columns), tmp_path / "new.csv")
        stream = readers.stream(source, readers.ReadOptions(read_labels=False))
        rows = [document.rows[0] for document in stream.records]
        results = [(row, [prediction(row, own)]) for row, own in zip(rows, SETS, strict=True)]
        out = tmp_path / "predicted.csv"
        writers.write(labelled.gather(out, [stream.layout], results, list(support.TOPICS)))
        header, *cells = cells_of(out)
        return pd.DataFrame(cells, columns=header)

    return table


@pytest.mark.parametrize("none", ["none", "None", "[]", "-"])
def test_several_labels(multi_label, converted, none):
    expected = [["animal", "fruit"], [], [], ["fruit", "tool"], None, ["animal", "new"]]
    typed = ["", none, "", "Fruit, tool", "", "animal; new"]
    labels, warnings = converted(multi_label().assign(label=typed))
    assert (labels, bool(has_counts(warnings, 2, 3))) == (expected, True)
    for cleared in (none, ""):
        in_place = ["animal; fruit", cleared, *typed[2:]]
        labels, warnings = converted(multi_label().assign(predicted_labels=in_place))
        assert (labels, "up to 5" in warnings) == (expected, True)


def test_blanks_of_data_that_was_labelled_before_stay_none(multi_label, converted):
    old = ["animal; fruit", "tool", "", "fruit", "animal; tool", ""]
    assert converted(multi_label(label=old), "--several-labels", "all")[0][-1] == []


def test_corrections_in_empty_columns_of_zeros_and_ones(multi_label, converted, tmp_path):
    table = multi_label(animal="", fruit="", tool="")
    table.loc[1, ["animal", "fruit", "tool"]] = ["1", "1", "0"]
    assert converted(table)[0] == [SETS[0], SETS[0], *SETS[2:]]
    table.loc[[0, 2, 3], ["animal", "fruit", "tool"]] = "0"
    table.loc[2, "tool"] = "?"
    done = support.invoke("data", "convert", save(table, tmp_path / "a.csv"))
    assert (done.exit_code, "line 4" in done.stderr) == (1, True)


def suggested(number="", **columns):
    ours = {f"suggested_label{number}": PREDICTED, f"score{number}": [0, 1] * 6}
    return pd.DataFrame(columns | ours | {"novelty": [1, 0] * 6})


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"])
def test_a_suggestion_counts_only_once_it_is_copied(converted, suffix):
    labels, warnings = converted(suggested(text=TEXTS, label=TYPED), suffix=suffix)
    assert (labels, "blank 'label'" in warnings) == ([x or None for x in TYPED], True)
    assert converted(suggested(text=TEXTS, label=CORRECTED), suffix=suffix) == (CORRECTED, "")


@pytest.mark.parametrize("columns", [{}, {"label": ""}, {"score": 3, "number": "_2"}])
def test_an_unfilled_sheet_has_no_labels_unless_a_flag_names_the_suggestions(converted, columns):
    table = suggested(text=TEXTS, **columns)
    assert converted(table)[0] == [None] * 12
    labels, warnings = converted(table, "--label-column", table.columns[-3])
    assert (labels, "model's own" in warnings) == (PREDICTED, True)


@pytest.mark.parametrize("name", ["label", "intent", "Queue"])
def test_the_column_that_was_filled_in_is_read_beside_another_kind(converted, name):
    table = suggested(text=TEXTS, category=["mail", "phone"] * 6, **{name: TYPED})
    assert converted(table)[0] == [x or None for x in TYPED]


def test_labels_that_were_never_suggested_stay_as_they_are(converted):
    labels = ["in stock", "in_stock", "new"] * 4
    table = suggested(text=TEXTS, intent=labels).assign(suggested_label="in stock")
    assert converted(table)[0] == labels
    table = table.assign(suggested_label='["a"]', intent=["b, c", "none", "a; d"] * 4)
    assert converted(table)[0] == [["b", "c"], [], ["a", "d"]] * 4


def test_an_audits_columns_make_no_choice_ambiguous(converted, fake_run, tmp_path):
    table = suggested(Description=TEXTS, gold_label=CORRECTED)
    for number in "123":
        table[f"similar_{number}"] = [f"tool (line 12): {text} and more" for text in TEXTS]
    labels, warnings = converted(table)
    sheet = tmp_path / "sheet.csv"
    warnings += support.run("evaluate", fake_run, "--data", sheet).stderr
    warnings += support.run("predict", fake_run, sheet).stderr
    assert labels == CORRECTED
    assert not re.search("suggested|similar|score'|novelty", warnings)


def test_a_column_of_that_name_alone_is_the_users_own(converted):
    table = pd.DataFrame({"text": TEXTS, "suggested_label": PREDICTED})
    labels, warnings = converted(table)
    assert (labels, "model's own" in warnings) == (PREDICTED, False)


def test_unfilled_rows_of_a_multi_label_sheet_are_skipped(converted, tmp_path):
    table = suggested(text=TEXTS, label=["", "fruit; tool", "", "none", *["tool"] * 8])
    expected = [None, ["fruit", "tool"], None, [], *[["tool"]] * 8]
    assert converted(table, "--several-labels", "all")[0] == expected
    old = support.write_sheet(tmp_path / "old.csv", support.topic_sets(20))
    assert converted(table, old)[0][:12] == expected
    table.loc[0, "suggested_label"] = "fruit; tool"
    assert converted(table)[0] == expected


@pytest.mark.parametrize("key", ["doc_id", "id"])
def test_documents_in_order_of_score(converted, key):
    places = {key: list("aaaabbbbcccc"), "sentence_index": [0, 1, 2, 3] * 3}
    table = suggested(**places, text=TEXTS, label=[*CORRECTED[:11], ""])
    labels, warnings = converted(table.iloc[[3, 6, 0, 11, 1, 2, 4, 5, 7, 8, 9, 10]])
    assert labels == [CORRECTED[:4], CORRECTED[4:8], None]
    assert ("'c'" in warnings, "sorted" in warnings) == (True, False)
