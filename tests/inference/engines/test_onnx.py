"""ONNX Runtime against Keras, and which of the two a classifier takes."""

import json
import shutil

import numpy as np
import pytest

import keras_sscls as sscls
from keras_sscls.core import machine
from keras_sscls.inference import streaming
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.inference.engines.onnx import OnnxEngine
from keras_sscls.runs.run import open_run
from tests import support
from tests.support.exports import assert_same, in_keras, write_random_run

TEXTS = [*(text for text, _ in support.topic_rows(12, seed=9)), "", "Жук", "pear " * 40, "a"]
CPU = machine.processor()


@pytest.mark.parametrize(
    ("model", "encoder", "settings"),
    [
        ("darlm", "bert", {}),
        ("arlm", "words", {"hops": 2, "windows": [2, 5], "batch_norm": False}),
        ("pooled", "mpnet", {"pooling": "cls"}),
        ("pooled", "roberta", {}),
    ],
)
def test_it_answers_as_keras_does_alone_and_in_bulk(tmp_path, model, encoder, settings):
    folder = write_random_run(tmp_path, model, encoder, **settings)
    ours, theirs = sscls.load(folder, precision="float32"), in_keras(folder)
    assert isinstance(ours.engine, OnnxEngine)
    ours.temperature = theirs.temperature = 1.7
    method = "predict" if model == "pooled" else "explain"
    for texts in (
        TEXTS,
        TEXTS[:1],
        [""],
        [text for text, _ in support.topic_rows(250 * CPU.cores)],
    ):
        assert_same(list(getattr(ours, method)(texts)), list(getattr(theirs, method)(texts)))
    assert ours.embed(TEXTS) == pytest.approx(theirs.embed(TEXTS), abs=1e-5)


def test_documents_of_any_length_get_keras_s_answers(awkward_documents_run):
    ours, theirs = sscls.load(awkward_documents_run), in_keras(awkward_documents_run)
    assert isinstance(ours.engine, OnnxEngine)
    sizes = [1, 150, 16, 17, 3]
    documents = [sentences for sentences, _ in support.topic_documents(sizes, seed=4)]
    for given in ([*documents, ["", "Жук", "My saw."], [""]], [[""]]):
        assert_same(*([list(own) for own in each.explain(given)] for each in (ours, theirs)))


def test_the_weights_are_stored_once(bert_classifier):
    graphs = list(bert_classifier.folder.glob("*.onnx"))
    assert {path.name for path in graphs} == {"model.onnx", "model.int8.onnx"}
    kernel = in_keras(bert_classifier.folder).model.encoder.blocks[0].feed_in.kernel.numpy()
    holders = [
        p.name for p in bert_classifier.folder.iterdir() if kernel[0].tobytes() in p.read_bytes()
    ]
    assert holders == ["weights.safetensors"]


def test_no_command_that_predicts_imports_a_framework(words_run, topics_csv, tmp_path):
    code = """
        import json, sys, keras_sscls as sscls
        from keras_sscls.commands import main
        for words in json.loads(sys.argv[1]):
            main(words, standalone_mode=False)
        assert sscls.load(words[1]).explain(["a pear"])[0].label == "fruit"
        assert not {"tensorflow", "keras", "jax", "onnx"} & sys.modules.keys()
    """
    commands = [
        ["predict", words_run, topics_csv, "--attention"],
        ["evaluate", words_run, "--data", topics_csv, "--report", tmp_path / "a.html"],
        ["plot", words_run, "--text", "a pear", "--out", tmp_path / "a.png"],
    ]
    support.python(code, json.dumps(commands, default=str), env={"CUDA_VISIBLE_DEVICES": ""})
    assert {path.name for path in tmp_path.iterdir()} == {"a.html", "a.png"}


def test_changes_to_the_keras_model_count_though_the_folder_is_gone(words_run, tmp_path):
    classifier = sscls.load(shutil.copytree(words_run, tmp_path / "run"), precision="float32")
    classifier.temperature = 2.0
    before = classifier.predict(TEXTS)
    shutil.rmtree(tmp_path / "run")
    model = classifier.model
    assert_same(classifier.predict(TEXTS), before)
    for layer in (model.labels_1, model.labels_2):
        layer.bias.assign([0, 0, 100])
    assert classifier.model is model
    assert (
        {p.label for p in classifier.predict(TEXTS[:12])} == {"tool"} != {p.label for p in before}
    )


def test_a_gpu_gets_keras_unless_int8_is_asked_for(bert_classifier, monkeypatch):
    monkeypatch.setattr(machine, "has_gpu", lambda: True)
    assert isinstance(sscls.load(bert_classifier.folder).engine, KerasEngine)
    assert isinstance(sscls.load(bert_classifier.folder, precision="int8").engine, OnnxEngine)


def test_auto_takes_bfloat16_only_for_a_transformer_s_bulk_input(
    bert_classifier, words_run, monkeypatch
):
    monkeypatch.setattr(machine, "processor", lambda: CPU._replace(flags=frozenset({"amx_bf16"})))
    monkeypatch.setattr(streaming, "PART_SENTENCES", 10)
    monkeypatch.setenv("XLA_FLAGS", "--xla_cpu_experimental_onednn_custom_call=false")

    def gap(folder, texts):
        both = (sscls.load(folder, precision=each).predict(texts) for each in ("auto", "float32"))
        return np.abs(np.diff([[p.confidence for p in own] for own in both], axis=0)).max()

    assert gap(bert_classifier.folder, TEXTS[:2]) == gap(words_run, TEXTS) == 0
    assert 1e-6 < gap(bert_classifier.folder, TEXTS) < 0.05

    classifier = sscls.load(bert_classifier.folder)
    classifier.predict(TEXTS)
    classifier.temperature = 20.0  # once bfloat16 has started
    in_bulk, alone = (classifier.predict(texts)[0].confidence for texts in (TEXTS, TEXTS[:1]))
    assert in_bulk == pytest.approx(alone, abs=0.01)


def test_its_graph_is_the_same_whatever_the_process_did_before(bert_classifier, tmp_path):
    from keras_sscls.inference.conversions import write_graphs

    write_graphs(open_run(bert_classifier.folder), tmp_path)
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (bert_classifier.folder / path.name).read_bytes(), path.name
