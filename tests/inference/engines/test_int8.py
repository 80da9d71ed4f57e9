import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import keras_sscls as sscls
from keras_sscls.encoders import TransformerEncoder
from keras_sscls.inference.engines import keras as keras_engine
from tests import support

TEXTS = [text for text, _ in support.topic_rows(40, seed=9)]


def probabilities(predictions):
    return np.array([list(each.probabilities.values()) for each in predictions])


def test_a_projection_is_a_product_of_rounded_values(tiny_bert):
    def rounded(values, axis):
        step = np.abs(values).max(axis, keepdims=True) / 127
        return np.round(values / step) * step

    encoder = TransformerEncoder.from_checkpoint(tiny_bert)
    dense = encoder.blocks[-1].feed_in
    kernel, bias = dense.get_weights()
    inputs = np.random.default_rng(0).normal(size=(5, len(kernel))).astype("float32")
    inputs[0] *= 30  # one token's size must not cost the others their digits
    encoder.to_int8()
    assert_allclose(dense(inputs), rounded(inputs, 1) @ rounded(kernel, 0) + bias, atol=1e-4)
    kernels = {weight.dtype for weight in encoder.weights if weight.name == "kernel"}
    assert kernels == {"int8"}


@pytest.mark.parametrize("bulk_tokens", [1, 10**9], ids=["compiled", "eager"])
def test_int8_is_close_to_float32(bert_classifier, monkeypatch, bulk_tokens):
    exact = probabilities(bert_classifier.predict(TEXTS))
    monkeypatch.setattr(keras_engine, "PACKED_BULK_TOKENS", bulk_tokens)
    found = probabilities(sscls.load(bert_classifier.folder, precision="int8").predict(TEXTS))
    assert 0 < np.abs(found - exact).max() < 0.05
    assert (found.argmax(1) == exact.argmax(1)).all()


def test_a_sure_label_from_an_unsure_choice_of_subnet_is_a_near_tie():
    logits = np.log([[0.05, 0.9, 0.05], [0.5, 0.1, 0.4]])
    choices = {"choice_logits": np.log([[0.49, 0.51], [0.9, 0.1]])}
    assert_allclose(keras_engine.margins({"logits": logits} | choices, 1.0), [0.02, 0.1])
    assert_allclose(keras_engine.margins({"logits": 2 * logits}, 2.0), [0.85, 0.1])


def test_a_near_tie_is_read_again_in_float32(bert_classifier, monkeypatch):
    exact = bert_classifier.explain(TEXTS)
    quick = sscls.load(bert_classifier.folder, precision="int8")
    assert {weight.dtype for weight in quick.model.weights} == {"float32"}  # as an export needs
    monkeypatch.setattr(keras_engine, "NEAR_TIE", 0)
    rough = quick.explain(TEXTS)
    ids = quick.tokenizer.encode(TEXTS).ids
    gaps = keras_engine.margins(quick.engine.encode(ids), quick.temperature)
    monkeypatch.setattr(keras_engine, "NEAR_TIE", np.median(gaps))
    expected = [e if g < np.median(gaps) else r for e, r, g in zip(exact, rough, gaps, strict=True)]
    found = quick.explain(TEXTS)
    assert_allclose(probabilities(found), probabilities(expected), rtol=3e-5)
    for ours, theirs in zip(found, expected, strict=True):
        assert_allclose(ours.attention, theirs.attention, atol=2e-6)
    for either in (exact, rough):
        assert not np.allclose(probabilities(found), probabilities(either), rtol=1e-4, atol=0)


@pytest.mark.slow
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
