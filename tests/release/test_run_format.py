"""A run folder that a release wrote opens whole, and answers as it did then."""

import hashlib
import json
import shutil

import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

import keras_sscls as sscls
from keras_sscls.inference import conversions
from keras_sscls.runs import recipes
from keras_sscls.runs.run import FORMAT_VERSION, open_run
from tests import support
from tests.release import surface
from tests.release.write_runs import EXPORTED, HERE, ROWS, lines_of
from tests.support.exports import assert_same, in_keras
from tests.support.stand_in import StandIn

DIGESTS = {
    1: "fb454b13ec33f2c7",
    2: "ee1aac49cc2ed156",
}  # of each version's files, which never change
RUNS = sorted(path.with_suffix("") for path in HERE.glob("format-*/*.json"))


def name_of(run):
    return f"{run.parent.name}-{run.name}"


each_run = pytest.mark.parametrize("folder", RUNS, ids=name_of)


def recorded(folder):
    return json.loads(folder.with_suffix(".json").read_text("utf-8"))


def assert_answers_as_recorded(predictor, folder):
    given, lines = (recorded(folder)[key] for key in ("given", "lines"))
    for answer, line in zip(lines_of(predictor, given), lines, strict=True):
        # A rank among a few texts, which rounding can move more than it does a probability.
        assert answer.get("novelty") == pytest.approx(line.pop("novelty", None), abs=0.02)
        assert_same({key: answer[key] for key in line}, line)


def test_each_released_version_has_its_runs_as_they_were_written():
    assert list(DIGESTS)[: FORMAT_VERSION - 1] == list(range(1, FORMAT_VERSION))
    for version, expected in DIGESTS.items():
        files = sorted((HERE / f"format-{version}").glob("**/[!.]*.*"))
        assert hashlib.sha256(b"".join(f.read_bytes() for f in files)).hexdigest()[:16] == expected
    assert max(sum(file.stat().st_size for file in run.iterdir()) for run in RUNS) <= 500_000


@each_run
def test_it_answers_and_scores_as_it_did(folder, monkeypatch):
    monkeypatch.delattr(recipes, "with_defaults")  # so that no default can have a part
    classifier = sscls.load(folder, precision="float32")
    assert_answers_as_recorded(classifier, folder)
    scores = classifier.evaluate(recorded(folder)["test"])
    for name in ("accuracy", "macro_f1", "log_loss"):
        assert scores[name] == pytest.approx(classifier.metrics["test"][name], abs=1e-5)
    assert [row["epoch"] for row in classifier.history] == [1, 2, 3]


@pytest.mark.parametrize(
    "folder", [run for run in RUNS if (run / "model.onnx").exists()], ids=name_of
)
def test_its_own_graph_still_fits_and_keras_answers_alike(folder, monkeypatch):
    monkeypatch.delattr(conversions, "write_graphs")  # which the light install cannot do
    assert conversions.graphs_of(open_run(folder)).index.package_version == "0.2.0"
    assert_answers_as_recorded(in_keras(folder), folder)


def test_an_onnx_export_answers_as_it_did():
    export = HERE / "format-2" / "onnx-export"
    assert_answers_as_recorded(sscls.load(export), export.with_name(EXPORTED))


@each_run
def test_its_config_repeats_it_whatever_the_defaults_now_are(folder):
    assert recipes.resolve(recipes.read_recipe(folder / "config.yaml")) == open_run(folder).config


def test_the_command_that_wrote_one_finds_it_finished(tmp_path, capsys):
    old = shutil.copytree(HERE / "format-1" / "darlm", tmp_path / "old")
    stated = {"test": recorded(HERE / "format-1" / "darlm")["test"], "out": old, "resume": True}
    sscls.train(ROWS, model="darlm", encoder="words", epochs=3, **stated)
    assert "already finished" in capsys.readouterr().err
    with pytest.raises(sscls.SsclsError, match="epochs was 3"):
        sscls.train(ROWS, epochs=4, **stated)


@pytest.mark.slow
@each_run
def test_it_exports_with_the_promised_signatures(folder, tmp_path):
    support.run("export", folder, "--out", tmp_path / "model")
    with StandIn(tmp_path / "model") as server:
        assert_answers_as_recorded(sscls.Client(server.url), folder)
        servable = server.find("model")[1]
        [description] = servable.run("describe", [""])["description"]
    lines = [
        f"{name} {side} {key}: {tf.as_dtype(spec.dtype).name}, rank {len(spec.tensor_shape.dim)}"
        for name, signature in sorted(servable.signatures.items())
        for side in ("inputs", "outputs")
        for key, spec in sorted(getattr(signature, side).items())
        if not name.startswith("__")
    ]
    lines += [f"describe's JSON: {key}" for key in sorted(json.loads(description))]
    surface.assert_pinned(f"serving-{name_of(folder)}", lines)


@pytest.mark.slow
@each_run
def test_it_is_reported_on_and_trained_further(folder, tmp_path, uncompiled, unconverted):
    old, data = shutil.copytree(folder, tmp_path / "old"), recorded(folder)["test"]
    classifier = sscls.load(old, precision="float32")
    classifier.evaluate(data, report=tmp_path / "report.html")
    assert f"{classifier.metrics['test']['accuracy']:.1%}" in (tmp_path / "report.html").read_text()
    still = {"learning_rate": 1e-9, "encoder_learning_rate": 1e-9, "precision": "float32"}
    new = sscls.train(
        data, dev=data, init=old, epochs=1, report=False, out=tmp_path / "new", **still
    )
    written = {path.name for path in new.folder.iterdir()}
    assert written & {"tokenizer.json", "vocab.txt"} == {"tokenizer.json"}
    ids = (each.tokenizer.encode(["My old hammer, here!"]).ids[0] for each in (classifier, new))
    assert_allclose(*ids)
    pairs = zip(classifier.model.trainable_weights, new.model.trainable_weights, strict=True)
    for before, after in pairs:
        assert_allclose(after[: before.shape[0]], before, atol=1e-6)
