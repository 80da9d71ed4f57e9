"""`sscls export --format onnx`."""

import json
import shutil

import numpy as np
import onnx
import pytest

import keras_sscls as sscls
from tests import support
from tests.support.exports import assert_same, in_keras

TEXTS = [*(text for text, _ in support.topic_rows(9, seed=9)), "Жук", "pear " * 200]
ALONE = """
import json, sys, numpy as np, onnxruntime, tokenizers
folder, texts = sys.argv[1], json.loads(sys.argv[2])
batch = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json").encode_batch(texts)
inputs = {"input_ids": [t.ids for t in batch], "attention_mask": [t.attention_mask for t in batch]}
model = onnxruntime.InferenceSession(f"{folder}/model.onnx")
print(json.dumps([each.tolist() for each in model.run(["label_id", "probabilities"], inputs)]))
assert "keras_sscls" not in sys.modules
"""


@pytest.fixture(scope="module")
def exported(words_run, tmp_path_factory):
    out = tmp_path_factory.mktemp("exports") / "topics"
    done = support.run("export", words_run, "--format", "onnx", "--out", out)
    assert f"verified and published {out / '1'}" in done.stdout
    return out / "1"


def test_predict_and_load_take_a_version_or_its_folder(exported, words_run):
    expected = in_keras(words_run).explain(TEXTS)
    assert_same(list(sscls.load(exported).explain(TEXTS)), list(expected))
    done = support.run("predict", exported.parent, "--attention", stdin="\n".join(TEXTS))
    assert_same(support.json_lines(done.stdout), [each.to_dict() for each in expected])


def test_the_two_libraries_alone_give_its_answers(exported, words_run):
    label_ids, probabilities = json.loads(support.python(ALONE, exported, json.dumps(TEXTS)))
    labels = [*json.loads((exported / "model.json").read_text())["labels"], None]
    expected = in_keras(words_run).predict(TEXTS)
    assert [labels[number] for number in label_ids] == [each.label for each in expected]
    assert_same(probabilities, [list(each.probabilities.values()) for each in expected])
    onnx.checker.check_model(exported / "model.onnx", full_check=True)
    assert {node.domain for node in onnx.load(exported / "model.onnx").graph.node} == {""}


def test_it_holds_no_text_hash_or_path(exported, words_run, topics_csv):
    names = {"model.onnx", "model.json", "tokenizer.json", "weights.safetensors"}
    assert {path.name for path in exported.iterdir()} == names
    manifest = json.loads((words_run / "manifest.json").read_text())
    secrets = [topics_csv.parent.name, topics_csv.name, words_run.name, str(support.ROOT)]
    secrets += [manifest["text_hashes"][:16], *manifest["data_fingerprint"].values()]
    secrets += [text for text, _ in support.topic_rows(240)]
    content = b"".join(path.read_bytes() for path in exported.iterdir())
    assert [each for each in secrets if each.encode() in content] == []


def test_a_new_version_has_the_present_weights_and_temperature(exported, bert_classifier, tmp_path):
    out = shutil.copytree(exported.parent, tmp_path / "out")
    classifier = sscls.load(bert_classifier.folder, precision="float32")
    classifier.temperature = 3.0
    classifier.model.labels_1.bias.assign([2, 0, 0])
    assert classifier.export(out, format="onnx", quiet=True) == out / "2"
    newest = sscls.load(out)
    assert (newest.folder, newest.temperature) == (out / "2", 3.0)
    assert_same(newest.predict(TEXTS), classifier.predict(TEXTS))
    rounded = sscls.load(out, precision="int8").predict(TEXTS)
    gaps = np.subtract(*([p.confidence for p in own] for own in (rounded, newest.predict(TEXTS))))
    assert 0 < np.abs(gaps).max() < 0.05


def test_what_needs_the_run_says_so(exported, topics_csv):
    classifier = sscls.load(exported)
    for needs in (
        lambda: classifier.model,
        lambda: classifier.config,
        lambda: classifier.export(),
        lambda: classifier.evaluate(topics_csv),
        lambda: setattr(classifier, "temperature", 2),
        lambda: sscls.load(exported, precision="bfloat16"),
        lambda: sscls.train(topics_csv, init=exported.parent),
    ):
        with pytest.raises(sscls.SsclsError, match="is an ONNX export"):
            needs()


@pytest.mark.parametrize("name", ["model.json", "tokenizer.json", "weights.safetensors"])
@pytest.mark.parametrize("damage", ["cut", "delete"])
def test_a_damaged_file_is_named(exported, tmp_path, name, damage):
    path = shutil.copytree(exported, tmp_path / "copy") / name
    path.unlink() if damage == "delete" else path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(sscls.SsclsError, match=f"cannot open the export .*{name}"):
        sscls.load(path.parent)


def test_the_two_formats_do_not_share_a_folder(exported, words_run, tmp_path):
    (tmp_path / "1").mkdir()
    (tmp_path / "1" / "saved_model.pb").touch()
    for out, wanted in ((exported.parent, "savedmodel"), (tmp_path, "onnx")):
        done = support.invoke("export", words_run, "--format", wanted, "--out", out)
        assert (done.exit_code, "own folder" in done.stderr) == (1, True)
        assert [path.name for path in out.iterdir()] == ["1"]
    with pytest.raises(sscls.SsclsError, match="savedmodel or onnx"):
        sscls.load(words_run).export(format="tflite")
