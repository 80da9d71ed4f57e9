import json

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose
from scipy.special import erf

import keras_sscls as sscls
from keras_sscls.export.onnx import int8
from keras_sscls.inference.engines import onnx as onnx_engine
from keras_sscls.registry.tasks import TASKS
from tests import support

TEXTS = [text for text, _ in support.topic_rows(40, seed=9)]
PRODUCT = """
<ir_version: 10, opset_import: ["": 18]>
product (float[M, 8] given) => (float[M, 5] y) <float one = {1.0}> {
    erf = Erf(given)
    gate = Add(erf, one)
    gelu = Mul(given, gate)
    y = MatMul(INPUT, kernel)
}
"""


def probabilities(predictions):
    return np.array([list(each.probabilities.values()) for each in predictions])


@pytest.mark.parametrize(("name", "below", "levels"), [("given", 128, 96), ("gelu", 16, 127)])
def test_a_product_is_one_of_rounded_values(name, below, levels):
    rng, model = np.random.default_rng(0), onnx.parser.parse_model(PRODUCT.replace("INPUT", name))
    kernel, given = (rng.normal(size=shape).astype("float32") for shape in ((8, 5), (6, 8)))
    kernel[::2] = 0  # so that no sum of two neighbours can overflow
    kernel[:, 0], given[0], given[1] = 0, 30 * given[0], 0  # one token's size costs no other digits
    model.graph.initializer.append(onnx.numpy_helper.from_array(kernel, "kernel"))
    assert int8.quantized(model, {"another"}) is None
    session = onnxruntime.InferenceSession(int8.quantized(model, {"kernel"}).SerializeToString())

    x = given if name == "given" else given * (1 + erf(given))
    step = np.maximum(x.max(1) / (255 - below), -x.min(1) / below)[:, None].clip(1e-30)
    kernel_step = (np.abs(kernel).max(0) / levels).clip(1e-30)
    expected = (np.round(x / step) * step) @ (np.round(kernel / kernel_step) * kernel_step)
    assert_allclose(session.run(None, {"given": given})[0], expected, atol=1e-4)


def test_it_is_close_to_float32_and_the_same_in_any_batch(bert_classifier):
    exact, rounded = (
        probabilities(bert_classifier.predict(TEXTS)),
        sscls.load(bert_classifier.folder, precision="int8"),
    )
    found = probabilities(rounded.predict(TEXTS))
    assert 1e-6 < np.abs(found - exact).max() < 0.05
    assert (found.argmax(1) == exact.argmax(1)).all()
    alone = probabilities(rounded.predict([text])[0] for text in TEXTS)
    assert np.median(np.abs(alone - found).max(1)) < 0.01 * np.median(np.abs(found - exact).max(1))


def test_a_sure_label_from_an_unsure_choice_of_subnet_is_a_near_tie():
    sure, other = [0.05, 0.9, 0.05], [0.5, 0.1, 0.4]
    outputs = {"probabilities": np.array([sure, sure, other])}
    choices = {
        "choice_logits": np.log([[0.49, 0.51], [0.49, 0.51], [0.9, 0.1]]),
        "subnet_logits": np.log([[other, sure], [sure, sure], [other, sure]]),
    }
    assert_allclose(TASKS["single-label"].margins(outputs | choices), [0.02, 0.85, 0.1])
    assert_allclose(TASKS["single-label"].margins(outputs), [0.85, 0.85, 0.1])
    choices["subnet_logits"][1, 0] = np.log([0.25, 0.5, 0.25])  # the same label, but less sure
    assert_allclose(TASKS["single-label"].margins(outputs | choices), [0.02, 0.02, 0.1])


@pytest.mark.parametrize("ties", [1, 20])
def test_a_near_tie_is_read_again_in_float32(bert_classifier, monkeypatch, ties):
    exact = bert_classifier.explain(TEXTS)
    quick = sscls.load(bert_classifier.folder, precision="int8")
    monkeypatch.setattr(onnx_engine, "NEAR_TIE", 0)
    rough = quick.explain(TEXTS)
    gaps = TASKS["single-label"].margins(quick.engine.encode(quick.tokenizer.encode(TEXTS).ids))
    limit = np.sort(gaps)[ties - 1 : ties + 1].mean()
    monkeypatch.setattr(onnx_engine, "NEAR_TIE", limit)
    expected = [e if g < limit else r for e, r, g in zip(exact, rough, gaps, strict=True)]
    found = quick.explain(TEXTS)
    assert_allclose(probabilities(found), probabilities(expected), rtol=3e-5)
    for ours, theirs in zip(found, expected, strict=True):
        assert_allclose(ours.attention, theirs.attention, atol=2e-6)
    for either in (exact, rough):
        assert not np.allclose(probabilities(found), probabilities(either), rtol=3e-5, atol=0)
    assert {weight.dtype for weight in quick.model.weights} == {"float32"}


def test_predict_and_evaluate_take_int8(bert_classifier, tmp_path):
    run, flags = bert_classifier.folder, ("--precision", "int8")
    [expected] = sscls.load(run, precision="int8").predict(TEXTS[:1])
    [line] = support.json_lines(support.invoke("predict", run, "--text", TEXTS[0], *flags).stdout)
    assert line["probabilities"] == pytest.approx(expected.probabilities, abs=1e-6)
    data = support.write_csv(tmp_path / "a.csv", support.topic_rows(40, seed=9))
    exact, found = (
        json.loads(support.invoke("evaluate", run, "--data", data, "--json", *own).stdout)
        for own in (("--precision", "float32"), flags)
    )
    assert found["accuracy"] == exact["accuracy"]
    assert found["log_loss"] != exact["log_loss"]


def test_a_words_run_says_that_it_stays_in_float32(words_run):
    exact, found = (
        support.invoke("predict", words_run, "--text", TEXTS[0], "--precision", precision)
        for precision in ("float32", "int8")
    )
    assert found.stdout == exact.stdout
    [warning] = found.stderr.splitlines()
    assert "int8" in warning
    assert exact.stderr == ""


def test_nothing_trains_in_int8(topics_csv, tmp_path):
    assert support.invoke("train", "--data", topics_csv, "--precision", "int8").exit_code == 2
    with pytest.raises(sscls.SsclsError, match="precision"):
        sscls.train(data=topics_csv, out=tmp_path / "run", precision="int8")
    assert list(tmp_path.iterdir()) == []
