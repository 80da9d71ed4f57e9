import shutil

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import keras_sscls as sscls
from tests import support
from tests.support.exports import write_random_run

TEXTS = [text for text, _ in support.topic_rows(20, seed=9)]


def probabilities(predictions):
    return [list(prediction.probabilities.values()) for prediction in predictions]


def test_a_moved_run_predicts_the_same_in_a_new_process(bert_classifier, tmp_path):
    moved = shutil.copytree(bert_classifier.folder, tmp_path / "moved")
    done = support.spawn(
        *("predict", moved, "--attention", "--precision", "float32"),
        input="\n".join(TEXTS),
        env={"HF_HUB_OFFLINE": "1", "TF_ENABLE_ONEDNN_OPTS": "1"},  # oneDNN logs as it loads
    )
    assert done.stderr == ""
    lines, expected = support.json_lines(done.stdout), bert_classifier.explain(TEXTS)
    assert [line["label"] for line in lines] == [each.label for each in expected]
    found = [list(line["probabilities"].values()) for line in lines]
    assert_allclose(found, probabilities(expected), atol=1e-6)
    assert lines[0]["tokens"] == TEXTS[0].split()
    assert_allclose(lines[0]["attention"], expected[0].attention, atol=1e-6)


def test_no_text_and_blank_texts(bert_classifier):
    assert bert_classifier.predict([]) == []
    assert [p.status for p in bert_classifier.predict(["", None])] == ["empty"] * 2


def test_bfloat16_stays_near_float32(bert_classifier):
    rounded = sscls.load(bert_classifier.folder, precision="bfloat16")
    assert rounded.model.encoder.compute_dtype == "bfloat16"
    exact = bert_classifier.predict(TEXTS)
    assert_allclose(probabilities(rounded.predict(TEXTS)), probabilities(exact), atol=0.05)


def test_a_data_frame_brings_the_readers_warnings(tmp_path, capsys):
    classifier = sscls.load(write_random_run(tmp_path, "pooled", "words", columns=()))
    assert len(classifier.predict(pd.DataFrame({"subject": ["Hi"], "text": ["a pear"]}))) == 1
    assert "'subject'" in capsys.readouterr().err


def test_a_temperature_out_of_range_is_refused(bert_classifier):
    with pytest.raises(sscls.SsclsError, match=r"temperature.* 0\b"):
        bert_classifier.temperature = 0
