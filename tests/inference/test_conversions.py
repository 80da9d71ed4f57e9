"""Runs whose graph is missing or does not fit them."""

import shutil

import pytest

import keras_sscls as sscls
from keras_sscls.export import processes
from keras_sscls.export.onnx import conversion
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.inference.engines.onnx import OnnxEngine
from keras_sscls.runs import weights
from keras_sscls.runs.run import WEIGHTS, open_run
from tests import support
from tests.support.exports import assert_same, in_keras

TEXTS = [text for text, _ in support.topic_rows(9, seed=9)]
OLD = support.ROOT / "tests" / "release" / "format-1" / "pooled"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "keras-sscls" / "onnx"


@pytest.fixture
def run(words_run, tmp_path):
    return shutil.copytree(words_run, tmp_path / "run")


def test_a_run_of_format_1_is_converted_once_and_never_changed(tmp_path, cache, monkeypatch):
    old = shutil.copytree(OLD, tmp_path / "old")
    before = contents(old)
    assert "converting" in support.run("predict", old, "--text", "a pear").stderr
    assert contents(old) == before
    [graph] = cache.glob("*/model.onnx")
    assert not list(cache.glob("*/*.safetensors"))

    code = "import sys, keras_sscls as s; s.load('old').explain; s.load('old').predict('Café pear')"
    support.python(f"{code}; assert 'tensorflow' not in sys.modules", cwd=tmp_path)
    graph.write_bytes(graph.read_bytes()[:-9])
    assert_same(sscls.load(old).predict(TEXTS), in_keras(old).predict(TEXTS))
    monkeypatch.delattr(processes, "write")
    assert isinstance(sscls.load(old.rename(tmp_path / "moved")).engine, OnnxEngine)


def test_a_cache_that_cannot_be_written_costs_only_time(cache):
    cache.parent.parent.touch()
    assert isinstance(sscls.load(OLD).engine, OnnxEngine)


def flip_a_bit(run):
    content = bytearray((run / "model.onnx").read_bytes())
    content[len(content) // 2] ^= 1
    (run / "model.onnx").write_bytes(content)


def save_other_weights(run):
    model, run_id = in_keras(run).model, open_run(run).manifest.run_id
    model.labels_1.bias.assign([9, 0, 0])
    weights.save(run / WEIGHTS, weights.by_path(model.weights), run_id=run_id, moved="by a note")


def edit_a_setting(run):
    config = run / "config.yaml"
    config.write_text(config.read_text().replace("max_tokens: 64", "max_tokens: 3"))


@pytest.mark.parametrize("change", [flip_a_bit, save_other_weights, edit_a_setting])
def test_a_graph_that_does_not_fit_is_not_run(run, change, capsys):
    change(run)
    found = sscls.load(run).predict(TEXTS)
    assert "is of no use" in capsys.readouterr().err
    assert_same(found, in_keras(run).predict(TEXTS))


def test_renamed_labels_and_other_paths_keep_the_graph(run, cache):
    for name, old, new in (("manifest.json", '"fruit"', '"Obst"'), ("config.yaml", "topics", "x")):
        (run / name).write_text((run / name).read_text().replace(old, new))
    assert sscls.load(run).predict("a pear")[0].label == "Obst"
    assert not cache.exists()


def test_a_graph_with_other_answers_is_dropped_and_keras_runs(monkeypatch, cache, capsys):
    convert = conversion.convert
    monkeypatch.setattr(conversion, "convert", lambda *given: convert(*given[:-1], 7.0))
    classifier = sscls.load(OLD, precision="int8")
    assert isinstance(classifier.engine, KerasEngine)
    said = capsys.readouterr().err
    assert "parity check failed" in said
    assert "not in int8" in said
    assert not cache.exists()
