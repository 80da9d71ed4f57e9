"""From exports to a model and a reviewer's sheet, through the command line."""

import csv
import json
import re

import openpyxl
import pytest

import keras_sscls as sscls
from keras_sscls.core.documents import Heading, sentences_of
from keras_sscls.data.literature.translations import is_foreign
from keras_sscls.data.text.heading_table import built_in
from keras_sscls.data.text.pico import ELEMENTS
from keras_sscls.data.writers.review import Review
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.support import invoke, json_lines, literature
from tests.support.literature import papers
from tests.support.predicting import records_of

SETTINGS = support.set_flags(support.QUICK | {"batch_size": 256})
CITED = ["id", "title", "year", "doi", "source_file", "duplicate_of"]
LAST = ["labelled_by", "truncated", "unsure"]


def text_of(paper, label):
    return " ".join(paper.sections[list(literature.WORDS).index(label)][1])


@pytest.fixture
def run(write_fake_run):
    return write_fake_run("sdla", sorted(literature.WORDS))


@pytest.fixture
def searches(tmp_path):
    """Three overlapping exports. The last has the headings of two sections swapped."""
    swapped = papers(1, 300)[0]
    (_, methods), (_, results) = swapped.sections[1:3]
    swapped.sections[1:3] = [("METHODS", results), ("RESULTS", methods)]
    plain = papers(3, 200, headings=False)
    bare = papers(1, 250)[0]._replace(sections=[], title="=1+1")
    return [
        literature.write(tmp_path / "pubmed.nbib", "medline", [*plain[:2], bare]),
        literature.write(tmp_path / "scopus.ris", "ris", [p._replace(pmid="") for p in plain[1:]]),
        literature.write(tmp_path / "embase.csv", "csv", [swapped]),
    ]


def test_training_reports_what_it_used_and_what_it_could_not_map(tmp_path, capsys):
    odd = papers(1, 90)[0]
    odd.sections[1] = ("WHAT WE DID", odd.sections[1][1])
    first = literature.write(tmp_path / "a.xml", "pubmed-xml", [*papers(50), odd])
    second = literature.write(tmp_path / "b.csv", "csv", papers(20, 41) + papers(3, 70, False))
    job = prepare(None, {"data": [str(first), str(second)], "encoder": "words"}, {})
    said = "\n".join([capsys.readouterr().err, *job.notes, *job.warnings])
    # Used, of all; then the repeats, those with under 3 headings, and those with an unmapped one.
    assert re.search(r"\b60\D+74\D+10\D+3\D+3\D+1\b", said)
    assert re.search(r"'WHAT WE DID'\D+1\b", said)
    assert (job.config.model, job.labels) == ("sdla", sorted(literature.WORDS))
    assert set(sentences_of(job.splits.train)) < {s for p in papers(60) for s in p.sentences}


def test_too_few_abstracts_for_a_new_model_point_to_the_ready_made_one(tmp_path):
    export = literature.write(tmp_path / "a.ris", "ris", papers(4) + papers(30, 5, False))
    done = invoke("train", "--encoder", "words", "--data", export, "--out", tmp_path / "run")
    assert done.exit_code == 1
    assert re.search(r"\b4\D+34\b", done.stderr)
    assert "sscls predict pretrained:abstracts" in done.stderr
    assert list(tmp_path.iterdir()) == [export]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".jsonl"])
def test_three_exports_become_one_sheet(run, searches, tmp_path, suffix):
    out = tmp_path / f"review{suffix}"
    done = invoke("predict", run, *searches, "--by-document", "--out", out)
    assert re.search(r"pubmed\.nbib\D+1\D+3\b", done.stderr)
    if suffix == ".xlsx":
        sheet = openpyxl.load_workbook(out).active
        assert sheet["B4"].data_type == "s"
        header, *cells = sheet.values
        rows = [dict(zip(header, row, strict=True)) for row in cells]
    else:
        text = out.read_text(encoding="utf-8-sig")
        rows = list(csv.DictReader(text.splitlines())) if suffix == ".csv" else json_lines(text)
    assert list(rows[0]) == [*CITED, *literature.WORDS, *LAST]
    assert [(r["id"], r["duplicate_of"] or None, r["labelled_by"]) for r in rows] == [
        ("1200", None, "model"),
        ("1201", None, "model"),
        ("1250", None, "no abstract"),
        ("10.5555/Ab.201", "1201", "model"),
        ("10.5555/Ab.202", None, "model"),
        ("1300", None, "headings"),
    ]
    [first], [swapped] = papers(1, 200), papers(1, 300)
    cited = [str(rows[0][name]) for name in CITED[1:5]]
    assert cited == [first.title, "2020", first.doi, str(searches[0])]
    assert all(rows[0][label] == text_of(first, label) for label in literature.WORDS)
    assert rows[-1]["METHODS"] == text_of(swapped, "RESULTS")


def test_a_row_is_shaded_where_the_model_and_not_a_heading_gave_an_unsure_label(run, tmp_path):
    sure, vague = papers(2, headings=False)
    headed = papers(1, 3)[0]
    for paper in (vague, headed):
        paper.sections[-1][1].append("The of my.")  # with no keyword, and no sentence after it
    export = literature.write(tmp_path / "a.ris", "ris", [sure, vague, headed])
    support.run("predict", run, export, "--by-document", "--out", tmp_path / "a.xlsx")
    assert [row["unsure"] for row in records_of(tmp_path / "a.xlsx")] == [False, True, False]
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    [shaded] = sheet.conditional_formatting
    assert sheet["M1"].value == "unsure"
    assert (str(shaded.sqref), shaded.rules[0].formula) == ("A2:M4", ["$M2=TRUE"])


@pytest.mark.parametrize("is_ready_made", [True, False])
def test_an_abstract_that_the_model_cannot_read_is_unsure(
    run, tmp_path, monkeypatch, is_ready_made
):
    texts = [
        "The hammer of my drill.",
        "Der hammer und my drill.",  # which a user's own run may have learned
        "探讨运动对老年人跌倒的影响 hammer.",
    ]
    export = tmp_path / "a.ris"
    export.write_text("".join(f"TY  - JOUR\nAB  - {t}\nER  - \n\n" for t in texts), "utf-8")
    monkeypatch.setattr("keras_sscls.pretrained.ready_made.assembled", lambda *_: run)
    model = "pretrained:abstracts" if is_ready_made else run
    rows = json_lines(support.run("predict", model, export, "--by-document").stdout)
    assert [row["unsure"] for row in rows] == [False, is_ready_made, True]


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["Exercise prevents falls."], False),
        (["Falls are common in the old.", "Smith et al. agree."], False),
        (["Падения часто встречаются у пожилых людей."], True),
        (["Kaatumiset ovat yleisiä iäkkäillä ihmisillä."] * 5, True),
    ],
)
def test_an_abstracts_language_is_told_by_its_sentences(sentences, expected):
    assert is_foreign(sentences) == expected


def test_pico_columns_repeat_sentences_of_the_methods_and_believe_a_heading():
    cases = [  # its heading, the model's label, and the elements' probabilities if it is METHODS
        (None, "METHODS", (0.9, 0.6, 0.4)),
        (None, "RESULTS", (0.9, 0.9, 0.9)),
        (Heading("Main outcome measures", "METHODS"), "RESULTS", (0.9, 0.0, 0.0)),
        (Heading("Methods", "METHODS"), "RESULTS", (0.0, 0.9, 0.0)),
        (Heading("Results", "RESULTS"), "METHODS", (0.9, 0.9, 0.9)),
    ]
    predictions = []
    for index, (_, label, given) in enumerate(cases):
        methods = 0.9 if label == "METHODS" else 0.1
        elements = {name: methods * own for name, own in zip(ELEMENTS, given, strict=True)}
        answer = label, 0.9, {"METHODS": methods, "RESULTS": 1 - methods}, "ok", False
        predictions.append(sscls.Prediction("1", index, str(index), *answer, pico=elements))
    document = sscls.Document("1", list("01234"), headings=[case[0] for case in cases])
    columns = Review(["METHODS", "RESULTS"], built_in(), [], elements=ELEMENTS)
    assert list(columns.row(document, predictions).items())[1:6] == [
        ("METHODS", "0 2 3"),
        ("RESULTS", "1 4"),
        ("POPULATION", "0"),
        ("INTERVENTION", "0 3"),
        ("OUTCOME", "2"),
    ]


def test_each_sentence_has_its_article_its_heading_and_the_models_own_label(run, searches):
    lines = json_lines(invoke("predict", run, *searches, "--precision", "float32").stdout)
    assert [line["id"] for line in lines if line["status"] == "empty"] == ["1250"]
    [swapped] = [d for d in sscls.read(*searches) if d.id == "1300"]
    own = [line for line in lines if line["id"] == "1300"]
    assert [swapped.text[line["start"] : line["end"]] for line in own] == swapped.sentences
    assert [line["heading"] for line in own] == swapped.labels
    assert own[0].items() >= {"year": 2020, "doi": "10.5555/Ab.300", "duplicate_of": None}.items()
    classifier = sscls.load(run, precision="float32")
    [blind] = classifier.predict([swapped.sentences])
    assert [line["confidence"] for line in own] == pytest.approx(
        [p.confidence for p in blind], 1e-4
    )
    [typed] = classifier.predict([swapped.text])
    assert [(p.text, p.heading) for p in typed] == [(o["text"], o["heading"]) for o in own]


def test_only(run, searches, tmp_path):
    every = json_lines(invoke("predict", run, *searches).stdout)
    some = json_lines(invoke("predict", run, *searches, "--only", "results, Methods").stdout)
    assert some == [line for line in every if line["label"] in ("METHODS", "RESULTS")] != []
    done = invoke("predict", run, *searches, "--only", "RESULTS,METHODS", "--by-document")
    assert list(json_lines(done.stdout)[0]) == [*CITED, "RESULTS", "METHODS", *LAST]
    invoke("predict", run, *searches, "--only", "METHODS", "--out", tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    methods = [(line["id"], line["text"]) for line in every if line["label"] == "METHODS"]
    assert [(row["id"], row["sentence_text"]) for row in rows] == methods
    assert {"heading", "source_file", "duplicate_of", "Abstract"} <= rows[0].keys()
    done = invoke("predict", run, *searches, "--only", "METHODS,FINDINGS")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "'FINDINGS'" in done.stderr


def test_a_cut_export_stops_predict_before_it_writes(run, searches):
    searches[1].write_text(searches[1].read_text()[:-40])
    done = invoke("predict", run, *searches)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "scopus.ris, line " in done.stderr


def test_a_model_of_lone_sentences_with_other_labels(write_fake_run, searches):
    run = write_fake_run("pooled", ["title", "method"])
    [row] = json_lines(invoke("predict", run, searches[2], "--by-document").stdout)
    labels = ["BACKGROUND", "method", "RESULTS", "CONCLUSIONS", "title (label)"]
    assert list(row) == [*CITED, *labels, *LAST]
    assert row["method"] == text_of(papers(1, 300)[0], "RESULTS")
    done = invoke("predict", run, searches[2], "--by-document", "--only", "methods,results")
    assert list(json_lines(done.stdout)[0]) == [*CITED, "method", "RESULTS", *LAST]
    assert "RESULTS" in done.stderr


def test_evaluate_scores_on_the_headings(run, tmp_path):
    some = papers(5, 400)
    export = literature.write(tmp_path / "a.txt", "ovid", some * 2 + papers(2, 500, False))
    scores = json.loads(invoke("evaluate", run, "--data", export, "--json").stdout)
    assert scores["sentences"] == sum(len(paper.sentences) for paper in some)
    assert scores["accuracy"] == 1


@pytest.mark.usefixtures("uncompiled")
def test_a_run_remembers_the_users_table(tmp_path):
    table, run = tmp_path / "mine.csv", tmp_path / "run"
    edited = invoke("data", "headings").stdout.replace("CONCLUSIONS", "RESULTS")
    table.write_text(f"{edited}Wie,methods\n")
    some = papers(25)
    for paper in some:
        paper.sections[1] = ("Wie", paper.sections[1][1])
    export = literature.write(tmp_path / "a.ris", "ris", some)
    flags = ("--model", "pooled", "--encoder", "words", "--epochs", 1, "--headings", table)
    assert invoke("train", "--data", export, "--out", run, *SETTINGS, *flags).exit_code == 0
    table.unlink()
    classifier = sscls.load(run)
    assert classifier.labels == ["BACKGROUND", "METHODS", "RESULTS"]
    assert {"hammer", "wie", "results"} & set(classifier.tokenizer.vocabulary.pieces) == {"hammer"}
    row = json_lines(invoke("predict", run, export, "--by-document").stdout)[0]
    assert (row["METHODS"], row["labelled_by"]) == (text_of(some[0], "METHODS"), "headings")


@pytest.mark.parametrize(
    ("content", "fact"),
    [
        ("name,label\nAim,A\n", "'heading'"),
        ("heading,label\nAim,A\nFacts,B\nAIMS,B\n", "line 4"),
        ("heading,label\nAim,A\n", "sscls data headings"),
    ],
)
def test_a_bad_table_of_headings(tmp_path, searches, content, fact):
    (tmp_path / "mine.csv").write_text(content)
    done = invoke("data", "inspect", searches[0], "--headings", tmp_path / "mine.csv")
    assert done.exit_code == 1
    assert fact in done.stderr
