"""From a sheet with a 0/1 column for each label, through every command."""

import json
import shutil
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import keras_sscls as sscls
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.support import custom
from tests.support.exports import assert_same, in_keras, write_random_run
from tests.support.stand_in import StandIn

LABELS = sorted(support.TOPICS)
TRAIN, TEST = support.topic_sets(240), support.topic_sets(60, seed=1)
# Every fifth row has the next one's labels, so that there are mistakes.
NOISY = [(text, TEST[row + (row % 5 == 0)][1]) for row, (text, _) in enumerate(TEST)]
TEXTS = [text for text, _ in TEST]
WORDS = support.QUICK | {"encoder": "words"}
as_rows = MultiLabelBinarizer(classes=LABELS).fit([]).transform


@pytest.fixture(scope="module")
def home(once):
    def train(home):
        support.write_sheet(home / "test.csv", NOISY)
        sheet = pd.read_csv(support.write_sheet(home / "train.csv", TRAIN))
        sheet.to_excel(home / "train.xlsx", index=False)
        flags = support.set_flags(WORDS | {"report": True, "baselines": True})
        flags += ["--data", home / "train.xlsx", "--test", home / "test.csv"]
        (home / "printed").write_text(support.run("train", *flags, "--out", home / "run").output)

    return once("multi-label", train)


def predicted(home, *flags):
    return support.json_lines(
        support.run("predict", home / "run", home / "test.csv", *flags).stdout
    )


def score_of(classifier, rows=TEST):
    return classifier.evaluate(rows)["micro_f1"]


def test_it_trains_with_no_flag_and_says_so(home):
    printed, run = (home / "printed").read_text(), sscls.load(home / "run")
    assert "multi-label" in printed
    assert f"micro F1 {run.metrics['test']['micro_f1']:.1%}" in printed
    assert f"baseline {run.metrics['baselines']['tf_idf']['test']['micro_f1']:.1%}" in printed
    assert run.metrics["dev"]["sentences"] + json_of(home, "manifest")["sentences"] == len(TRAIN)
    assert score_of(run) > 0.95
    assert (
        run.history[run.metrics["best_epoch"] - 1]["dev_micro_f1"] == run.metrics["dev"]["micro_f1"]
    )


def json_of(home, name):
    return json.loads((home / "run" / f"{name}.json").read_text())


def test_labels_are_those_over_their_thresholds_from_the_likeliest(home):
    lines, thresholds = predicted(home), sscls.load(home / "run").thresholds
    assert {len(line["labels"]) for line in lines} == {0, 1, 2, 3}
    for line in lines:
        ranked = sorted(LABELS, key=lambda label: -line["probabilities"][label])
        assert line["labels"] == [x for x in ranked if line["probabilities"][x] >= thresholds[x]]
        assert (line["label"], line["confidence"]) == (ranked[0], line["probabilities"][ranked[0]])
        assert 0 <= line["novelty"] <= 1


def test_a_text_that_is_empty_or_unknown_has_no_labels(home):
    answers = sscls.load(home / "run").predict(["", "🛸"])
    assert [(p.labels, p.status) for p in answers] == [([], "empty"), ([], "abstained")]


def test_evaluate_gives_scikit_learns_scores_of_what_predict_gives(home):
    true, given = as_rows(y for _, y in NOISY), as_rows(x["labels"] for x in predicted(home))
    flags = ("evaluate", home / "run", "--data", home / "test.csv")
    scores = json.loads(support.run(*flags, "--json").stdout)
    assert scores["exact_match"] == metrics.accuracy_score(true, given) < 1
    for average, key in (("micro", "micro_f1"), ("macro", "macro_f1")):
        expected = metrics.f1_score(true, given, average=average)
        assert scores[key] == pytest.approx(expected)
        assert f"{average} F1 {expected:.1%}" in support.run(*flags).stdout


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_table_has_the_labels_and_a_probability_for_each(home, tmp_path, suffix):
    out, lines = tmp_path / f"out{suffix}", predicted(home)
    predicted(home, "--out", out)
    read_sheet = partial(pd.read_excel, engine="calamine")
    read = {".csv": pd.read_csv, ".xlsx": read_sheet, ".parquet": pd.read_parquet}[suffix]
    table = read(out)
    assert table["predicted_labels"].fillna("").tolist() == ["; ".join(x["labels"]) for x in lines]
    for label in LABELS:
        expected = [line["probabilities"][label] for line in lines]
        assert table[f"probability_{label}"].tolist() == pytest.approx(expected)
    classifier = sscls.load(home / "run")  # the sheet keeps its own labels
    assert score_of(classifier, out) == score_of(classifier, NOISY)


def test_only_min_confidence_and_by_document_see_every_label(home):
    lines = predicted(home)
    assert predicted(home, "--only", "tool") == [x for x in lines if "tool" in x["labels"]]
    least = float(np.median([x["probabilities"][own] for x in lines for own in x["labels"]]))
    sure = [[own for own in x["labels"] if x["probabilities"][own] >= least] for x in lines]
    assert [x["labels"] for x in predicted(home, "--min-confidence", least)] == sure
    texts = [arg for text in TEXTS for arg in ("--text", text)]
    rows = support.json_lines(support.run("predict", home / "run", *texts, "--by-document").stdout)
    assert [{x for x in LABELS if row[x]} for row in rows] == [{*x["labels"]} for x in lines]
    assert "abstained" not in rows[0]


def test_the_report_and_the_plots_show_sets(home, tmp_path):
    page = support.read_page(home / "run" / "report.html")
    text, run = page.text_content(), sscls.load(home / "run")
    assert f"{run.metrics['test']['micro_f1']:.1%}" in text
    for label, threshold in run.thresholds.items():
        assert page.xpath(f"//tr[th='{label}'][td[last()]='{threshold:.2f}']")
    wrong = sum(
        {*line["labels"]} != {*y} for line, (_, y) in zip(predicted(home), NOISY, strict=True)
    )
    assert text.count("but labelled") == wrong > 3
    for kind in ("attention", "confusion", "calibration"):
        for out in (tmp_path / f"{kind}.html", tmp_path / f"{kind}.svg"):
            support.run("plot", home / "run", home / "test.csv", "--kind", kind, "--out", out)
    assert "(none)" in (tmp_path / "confusion.html").read_text()
    shown = support.read_page(tmp_path / "attention.html").xpath("//figcaption")
    for caption, line in zip(shown, predicted(home), strict=False):
        assert {label for label in LABELS if label in caption.text_content()} == {*line["labels"]}


def test_edited_thresholds_hold_and_against_notices(home, tmp_path, unconverted):
    edited = shutil.copytree(home / "run", tmp_path / "edited")
    manifest = json_of(home, "manifest")
    (edited / "manifest.json").write_text(json.dumps(manifest | {"thresholds": [1e-9] * 3}))
    assert all(len(each.labels) == 3 for each in sscls.load(edited).predict(TEXTS))
    data = ("--data", home / "test.csv")
    done = support.invoke("evaluate", edited, "--against", home / "run", *data)
    assert (done.exit_code, "micro F1" in done.stderr) == (1, True)
    support.run("evaluate", home / "run", "--against", edited, *data)
    (edited / "manifest.json").write_text(json.dumps(manifest | {"thresholds": [0.5]}))
    with pytest.raises(sscls.SsclsError, match="a threshold for each label"):
        sscls.load(edited)


def test_what_takes_one_label_says_so(home, words_run, tmp_path):
    data, out = ("--data", home / "test.csv"), ("--out", tmp_path / "run")
    single = ("--data", support.write_csv(tmp_path / "one.csv", support.topic_rows(30)))
    for args, cause in (
        (("train", "--model", "sdla", *data, *out), "sdla takes one label a sentence"),
        (("train", "--model", "sdla", *single, "--several-labels", "all", *out), "sdla takes one"),
        (("train", *single, "--test", home / "test.csv", *out), "--several-labels first"),
        (("train", *single, "--set", "stop_on=micro_f1", *out), "is for multi-label data"),
        (("evaluate", words_run, *data), "--several-labels first"),
        (("evaluate", home / "run", "--against", words_run, *data), "do not compare"),
    ):
        done = support.invoke(*args)
        assert (done.exit_code, cause in done.stderr) == (1, True), done.stderr


def test_a_run_of_one_label_can_be_scored_on_whole_cells(fake_run, tmp_path):
    cells = [(text, "; ".join(labels)) for text, labels in TEST if labels]
    data, keep = support.write_csv(tmp_path / "cells.csv", cells), ("--several-labels", "keep")
    done = support.run("evaluate", fake_run, "--data", data, "--against", fake_run, "--json", *keep)
    assert json.loads(done.stdout)["per_label"].keys() == {cell for _, cell in cells}
    support.run("plot", fake_run, data, "--kind", "confusion", "--out", tmp_path / "a.html", *keep)


def test_a_test_file_is_read_as_its_training_file_was(tmp_path):
    paths = ["a;x", "a;y", "b;y", "b;z", "a;v", "b;w"]
    rows = [(text, paths[row % 6]) for row, text in enumerate(TEXTS)]
    test = [row for row in rows if row[1] in paths[:4]]
    job = prepare(None, {"encoder": "words"}, {"data": rows, "test": test})
    assert [document.labels for document in job.splits.test] == [[label] for _, label in test]


def test_a_run_finds_its_columns_beside_a_label_column_and_misses_none_in_silence(home, tmp_path):
    table = pd.read_csv(home / "test.csv")
    classifier = sscls.load(home / "run")
    assert score_of(classifier, table.assign(label="other")) == score_of(classifier, NOISY)
    table.drop(columns="tool").to_csv(tmp_path / "part.csv", index=False)
    done = support.run("evaluate", home / "run", "--data", tmp_path / "part.csv")
    assert "no column for 'tool'" in done.stderr


def test_a_file_of_single_labels_is_scored_as_sets(home):
    rows = support.topic_rows(30)
    assert sscls.load(home / "run").evaluate(rows)["exact_match"] > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("model", ["darlm", "pooled"])
def test_both_exports_the_client_and_beam_answer_as_keras_does(tmp_path, model):
    run = write_random_run(tmp_path / "run", model, "bert", several_labels="all")
    texts, local = [*TEXTS, "", "🛸"], in_keras(run)
    expected = local.predict(texts)
    assert len({tuple(each.labels) for each in expected}) > 1
    onnx = sscls.load(local.export(tmp_path / "onnx", format="onnx", quiet=True))
    assert_same(onnx.predict(texts), expected)
    assert onnx.thresholds == local.thresholds
    rounded = sscls.load(onnx.folder, precision="int8").predict(texts)
    assert [{*each.labels} for each in rounded] == [{*each.labels} for each in expected]
    with StandIn(local.export(tmp_path / "served", quiet=True).parent) as server:
        assert_same(sscls.Client(server.url).predict(texts), expected)
        served = server.find("served")[1].run("serving_default", texts)["labels"]
    assert [[x.decode() for x in row if x] for row in served] == [p.labels for p in expected]
    if local.description.attends:
        source = support.write_csv(tmp_path / "texts.csv", [[text] for text in TEXTS], ["text"])
        support.run_exactly("beam", run, source, "--out", tmp_path / "out")
        [shard] = (tmp_path / "out").glob("predictions*")
        lines = sorted(support.json_lines(shard.read_text()), key=lambda line: int(line["id"]))
        assert [line["labels"] for line in lines] == [p.labels for p in expected[: len(TEXTS)]]


@pytest.mark.slow
@pytest.mark.usefixtures("unconverted")
class TestTrainings:
    @pytest.mark.parametrize("model", ["darlm", "arlm", "pooled"])
    def test_a_model_starts_as_its_probe_and_is_refitted(
        self, tmp_path, tiny_bert, model, uncompiled
    ):
        still = {"epochs": 1, "learning_rate": 1e-12, "encoder_learning_rate": 1e-12}
        settings = support.QUICK | still | {"refit_rows": 1000, "baselines": True}
        run = sscls.train(
            TRAIN, test=TEST, out=tmp_path / "run", model=model, encoder=tiny_bert, **settings
        )
        assert run.metrics["refit"]
        assert run.metrics["test"]["micro_f1"] > 0.9
        assert run.metrics["baselines"]["probe"]["test"]["fitted_on"] == len(TRAIN)

    def test_words_is_distilled_from_a_teacher_for_each_label(self, tmp_path):
        settings = WORDS | {"teacher_copies": 4, "epochs": 3, "class_weight": "balanced"}
        assert score_of(sscls.train(TRAIN, out=tmp_path / "run", **settings)) > 0.95

    def test_a_users_own_loss_term_needs_no_change(self, tmp_path):
        sheet, out = support.write_sheet(tmp_path / "sheet.csv", TRAIN), tmp_path / "run"
        with custom.own_registries():
            flags = [custom.write_examples(tmp_path)[0], *support.set_flags(WORDS)]
            support.run("train", "--model", "diverse", *flags, "--data", sheet, "--out", out)
            assert score_of(sscls.load(out)) > 0.95

    def test_a_warm_start_adds_a_label_or_turns_a_run_multi_label(self, home, words_run, tmp_path):
        def with_pear(rows):
            return [(text, [*y, *["pear"] * ("pear" in text.split())]) for text, y in rows]

        grown = sscls.train(with_pear(TRAIN), init=home / "run", out=tmp_path / "grown", epochs=12)
        assert list(grown.thresholds) == ["animal", "fruit", "pear", "tool"]
        assert min(x["f1"] for x in grown.evaluate(with_pear(TEST))["per_label"].values()) > 0.8
        turned = sscls.train(TRAIN, init=words_run, out=tmp_path / "turned", epochs=12)
        assert (turned.config.stop_on, score_of(turned) > 0.9) == ("micro_f1", True)

    def test_a_warm_start_on_single_labels_stays_multi_label(self, home, tmp_path, uncompiled):
        rows = support.topic_rows(30)
        update = sscls.train(
            rows, init=home / "run", out=tmp_path / "run", epochs=1, learning_rate=1e-4
        )
        assert score_of(update) > 0.95

    def test_with_no_dev_data_a_warm_start_keeps_its_runs_calibration(
        self, home, tmp_path, uncompiled
    ):
        still = {"epochs": 1, "learning_rate": 1e-12, "dev_fraction": 0}
        old, new = (
            sscls.load(home / "run"),
            sscls.train(TRAIN, init=home / "run", out=tmp_path / "run", **still),
        )
        assert (new.temperature, new.thresholds) == (old.temperature, old.thresholds)

    def test_a_head_with_no_probe_starts_at_the_base_rates(self, tmp_path, uncompiled):
        rows = [(text, [f"label {row % 30}", "common"]) for row, (text, _) in enumerate(TRAIN)]
        still = {"epochs": 1, "learning_rate": 1e-12, "dev_fraction": 0, "model": "pooled"}
        [answer] = sscls.train(rows, out=tmp_path / "run", **WORDS | still).predict(TEXTS[:1])
        assert answer.labels == ["common"]
        assert answer.probabilities["label 7"] == pytest.approx(1 / 30, abs=0.015)

    def test_a_stated_weight_lowers_its_labels_threshold(self, home, tmp_path, uncompiled):
        def trained(name, **more):
            still = {"init": home / "run", "epochs": 1, "learning_rate": 1e-12}
            return sscls.train(TRAIN, out=tmp_path / name, **still, **more).thresholds

        plain, weighted = trained("plain"), trained("weighted", class_weight={"tool": 4})
        odds = [each["tool"] / (1 - each["tool"]) for each in (plain, weighted)]
        assert odds[0] / odds[1] == pytest.approx(4, rel=0.02)
        assert weighted["fruit"] == plain["fruit"]

    def test_a_resumed_training_ends_as_the_unbroken_one(self, tmp_path):
        import keras

        class Stop(keras.callbacks.Callback):
            def on_epoch_end(self, epoch, logs=None):
                raise ZeroDivisionError

        settings = WORDS | {"epochs": 3}
        whole = sscls.train(TRAIN, out=tmp_path / "whole", **settings)
        with pytest.raises(ZeroDivisionError):
            sscls.train(TRAIN, out=tmp_path / "run", callbacks=[Stop()], **settings)
        resumed = sscls.train(TRAIN, out=tmp_path / "run", resume=True, **settings)
        assert (resumed.thresholds, resumed.metrics) == (whole.thresholds, whole.metrics)
