"""The temperature, and abstaining."""

import csv
import json
import re
from types import SimpleNamespace

import numpy as np
import pytest
from keras import ops
from numpy.testing import assert_allclose
from scipy.special import softmax

import keras_sscls as sscls
from keras_sscls.evaluation.calibration import fit_temperature
from keras_sscls.layers import CRF
from keras_sscls.models.graph.sequential import DocumentGraph
from tests import support
from tests.support import oracles
from tests.support import sdla_oracles as paper
from tests.support.exports import TEMPERATURE, stub_run, write_random_run

LABELS = list("abc")
TEXTS = [text for text, _ in support.topic_rows(40)]
FLOAT32 = ("--precision", "float32")


def outputs_at(logits):
    return lambda temperature: {"probabilities": softmax(np.divide(logits, temperature), axis=1)}


@pytest.mark.parametrize("true", [0.5, 1.0, 3.0])
def test_the_fit_finds_the_temperature_that_made_the_labels(true):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 3, (5000, 3))
    truth = [rng.choice(LABELS, p=row) for row in softmax(logits / true, axis=1)]
    found = fit_temperature(outputs_at(logits), [*truth[:-1], "never seen"], LABELS)
    assert found == pytest.approx(true, rel=0.07)


def test_a_few_right_answers_do_not_make_it_certain():
    at = outputs_at([[2, 0, 0]] * 5)
    raw, fitted = (
        at(t)["probabilities"].max() for t in (1, fit_temperature(at, ["a"] * 5, LABELS))
    )
    assert raw < fitted < 0.95


def test_a_small_update_keeps_near_the_temperature_of_its_warm_start(tmp_path, uncompiled):
    old = write_random_run(tmp_path / "old", "pooled", "words", list(support.TOPICS))
    manifest = json.loads((old / "manifest.json").read_text()) | {"train_size": 1000}
    (old / "manifest.json").write_text(json.dumps(manifest | {"temperature": 4.0}))
    new = sscls.train(support.topic_rows(30), init=old, out=tmp_path / "new", epochs=1)
    assert new.temperature == pytest.approx(4, rel=0.1)
    page = support.read_page(new.folder / "report.html")
    [note] = page.xpath("//h2[@id='confidence']/following::p[1]")
    assert f"{new.metrics['dev']['sentences']} dev sentences, " in note.text  # and a caution


def test_for_sdla_it_divides_the_whole_score_of_each_path():
    crf, rng = CRF(3), np.random.default_rng(0)
    oracles.randomize(crf)
    crf.transitions.assign(crf.transitions * 6)
    emissions = rng.normal(0, 2, (1600, 3)).astype("float32")
    documents = [range(start, start + 4) for start in range(0, 1600, 4)]
    w = {name: weight / 2.5 for name, weight in paper.crf_weights(crf).items()}
    truth = []
    for own in documents:
        paths, log_p = paper.crf_paths(w, emissions[own] / 2.5)
        truth += [LABELS[tag] for tag in paths[rng.choice(len(paths), p=np.exp(log_p))]]
    graph, sizes = DocumentGraph(stub_run(3), SimpleNamespace(crf=crf)), np.full(400, 4, "int32")

    def at(temperature):
        outputs = graph.decode(
            {"emissions": emissions, "known": np.ones(1600)}, ops.array(sizes), temperature
        )
        return {name: np.array(values) for name, values in outputs.items()}

    expected = paper.crf_marginals(w, emissions[:4] / 2.5)
    assert_allclose(at(2.5)["probabilities"][:4], expected, atol=1e-5)
    assert (at(2.5)["label_id"] == at(1.0)["label_id"]).all()
    assert fit_temperature(at, truth, LABELS) == pytest.approx(2.5, rel=0.15)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    models = ("darlm", "pooled", "sdla")
    return {m: write_random_run(tmp_path_factory.mktemp(m), m, "words") for m in models}


@pytest.mark.parametrize("model", ["darlm", "pooled"])
def test_predict_and_evaluate_use_the_runs_temperature_and_keep_their_labels(runs, model):
    classifier = sscls.load(runs[model], precision="float32")
    predictions = classifier.predict(TEXTS)
    scores = classifier.evaluate([(p.text, p.label) for p in predictions])
    assert scores["ece"] == pytest.approx(1 - np.mean([p.confidence for p in predictions]))
    if model == "darlm":
        [first] = classifier.explain(TEXTS[:1])
        assert first.answers[first.subnet - 1] == (first.label, pytest.approx(first.confidence))
    classifier.temperature = 1.0
    raw = classifier.predict(TEXTS)
    assert [p.label for p in raw] == [p.label for p in predictions]
    log_p = np.log([list(p.probabilities.values()) for p in raw])
    ours = [list(p.probabilities.values()) for p in predictions]
    assert_allclose(ours, softmax(log_p / TEMPERATURE, axis=1), atol=1e-5)


@pytest.mark.parametrize("model", ["darlm", "sdla"])
def test_below_min_confidence_the_label_goes_and_the_rest_stays(runs, model, tmp_path):
    data = support.write_documents(tmp_path / "in.csv", [([*TEXTS[:9], ""], ["x"] * 10)])

    def predict(*flags):
        done = support.invoke("predict", runs[model], data, *FLOAT32, *flags)
        assert done.exit_code == 0, done.stderr
        return support.json_lines(done.stdout), done.stderr

    plain, _ = predict()
    least = sorted(line["confidence"] for line in plain)[5]
    lines, told = predict("--min-confidence", least)
    gone = {"label": None, "status": "abstained"}
    assert lines == [line | gone if 0 < line["confidence"] < least else line for line in plain]
    assert "4 of 10" in told

    predict("--min-confidence", least, "--out", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["predicted_label"] or None for row in rows] == [line["label"] for line in lines]
    assert all(row["predicted_confidence"] for row in rows[:9])

    [row], _ = predict("--min-confidence", least, "--by-document")
    assert row["abstained"] == " ".join(x["text"] for x in lines if x["status"] == "abstained")
    [row], _ = predict("--min-confidence", 1, "--by-document")
    assert (row["abstained"], row["labelled_by"]) == (" ".join(TEXTS[:9]), "model")


def test_the_coverage_table_foretells_what_predict_keeps(runs, tmp_path):
    classifier = sscls.load(runs["darlm"], precision="float32")
    truth = [classifier.labels[index % 3] for index in range(len(TEXTS))]
    data = support.write_csv(tmp_path / "in.csv", zip(TEXTS, truth, strict=True))
    flags = ("evaluate", runs["darlm"], "--data", data, *FLOAT32)
    rows = json.loads(support.invoke(*flags, "--json").stdout)["coverage"]
    table = [line.split() for line in support.invoke(*flags).stdout.splitlines()]
    assert len(rows) > 1
    for row in rows:
        found = classifier.predict(TEXTS, min_confidence=row["min_confidence"])
        kept = [p.label == label for p, label in zip(found, truth, strict=True) if p.label]
        assert (row["coverage"], row["accuracy"]) == (len(kept) / len(TEXTS), np.mean(kept))
        assert [
            f"{row['min_confidence']:g}",
            f"{row['coverage']:.1%}",
            f"{np.mean(kept):.1%}",
        ] in table


@pytest.mark.parametrize("value", [80, -0.1, float("nan"), None, "0.8"])
def test_a_min_confidence_that_is_no_probability_is_refused(runs, value):
    with pytest.raises(sscls.SsclsError, match=f"confidence.*{re.escape(repr(value))}"):
        sscls.load(runs["pooled"]).predict(["a"], min_confidence=value)
