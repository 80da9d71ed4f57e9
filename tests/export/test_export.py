"""The parity check, and what is published when it passes, fails or is cut short."""

import json
import os
import re
import resource
import signal
import subprocess
import time

import pytest
import tensorflow as tf
import tensorflow_text

import keras_sscls as sscls
from keras_sscls.export import parity, probes, publish, saved_model, session, signatures
from keras_sscls.registry.formats import FORMATS
from keras_sscls.runs.run import open_run
from tests import support
from tests.support.exports import assert_same, write_random_run
from tests.support.stand_in import StandIn

TEXTS = ["my old hammer", "", "Café नमस्ते 🙂", "a red plum " * 20]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def pooled(tmp_path_factory):
    return write_random_run(tmp_path_factory.mktemp("pooled"), "pooled", "words")


@pytest.mark.parametrize(
    ("function", "jit_compile", "unlinked"),
    [
        (lambda x: tf.strings.lower(x), False, set()),
        (lambda x: tf.py_function(str, [x], tf.string), False, {"EagerPyFunc"}),
        (lambda x: tf.size(x) + 1, True, {"_XlaMustCompile"}),
        (lambda x: tensorflow_text.case_fold_utf8(x), False, {"CaseFoldUTF8"}),
    ],
)
def test_ops_that_the_server_may_lack_are_found_within_functions(function, jit_compile, unlinked):
    inner = tf.function(function, jit_compile=jit_compile, autograph=False)
    outer = tf.function(lambda x: inner(x), autograph=False).get_concrete_function(*signatures.TEXT)
    assert set(session.unlinked_ops(outer.graph.as_graph_def())) == unlinked


def test_the_parity_check_notices_each_difference(pooled, tmp_path, monkeypatch):
    run, classifier = open_run(pooled), sscls.load(pooled, precision="float32")
    documents = probes.probes_for(run)
    expected = classifier.predict(documents)
    assert {(p.status, p.truncated) for p in expected} == {
        ("ok", True),
        ("ok", False),
        ("abstained", True),
        ("abstained", False),
        ("empty", False),
    }
    rows = [
        p.to_dict()
        | {"label": p.label or "", "label_names": classifier.labels}
        | {"probabilities": list(p.probabilities.values())}
        for p in expected
    ]
    answers = {
        "serving_default": rows,
        "embed": [{"embedding": vector} for vector in classifier.embed(documents)],
        "describe": [{"description": run.description.model_dump_json()}],
    }
    monkeypatch.setattr(parity, "ask", lambda _, asked: [answers[n][: len(t)] for n, t in asked])
    saved_model.write_assets(run, tmp_path, "a pear")
    parity.verify(tmp_path, classifier.engine)
    last = rows[-1]
    for field, value in {
        "label": next(label for label in classifier.labels if label != last["label"]),
        "confidence": 7.0,
        "probabilities": [each + 2e-4 for each in last["probabilities"]],
        "truncated": False,
    }.items():
        rows[-1] = last | {field: value}
        with pytest.raises(sscls.SsclsError, match=f"serving_default .* {field} "):
            parity.verify(tmp_path, classifier.engine)
    rows[-1], answers["describe"] = last, [{"description": "{}"}]
    with pytest.raises(sscls.SsclsError, match="describe"):
        parity.verify(tmp_path, classifier.engine)
    answers["embed"][-1]["embedding"][-1] += 2e-4
    with pytest.raises(sscls.SsclsError, match="embed"):
        parity.verify(tmp_path, classifier.engine)


def test_the_summary_names_the_labels_added_and_removed(pooled, tmp_path):
    description = open_run(pooled).description
    for number in (2, 9, 10):
        (tmp_path / str(number) / "assets.extra").mkdir(parents=True)

    def changes(version):
        form = FORMATS["savedmodel"]
        lines = publish.summary(tmp_path / version, form, description).splitlines()
        return lines[1 : -len(form.load()().instructions(tmp_path, description).splitlines())]

    assert changes("2") == []
    [undescribed] = changes("10")
    assert "version 9" in undescribed
    before = description.model_dump(exclude={"task"})  # as 0.1.0 wrote it
    before |= {"labels": ["gone", "007", "café"], "model": "sdla"}
    (tmp_path / "9" / "assets.extra" / "description.json").write_text(json.dumps(before))
    patterns = ["added.*'say \"no\"'$", "removed.*'gone'$", "signatures.*sdla.*pooled"]
    for line, pattern in zip(changes("10"), patterns, strict=True):
        assert re.search(f"version 9.*{pattern}", line)


def test_export_refuses_a_wrong_out(pooled, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "other" / "1").mkdir(parents=True)
    (tmp_path / "other" / "1" / "saved_model.pb").touch()
    for out, cause in [
        (tmp_path / "file", "is a file"),
        (tmp_path / "file" / "within", "Not a directory"),
        (tmp_path, "holds other models"),
        ("gs://bucket/model", "gs://"),
        (pooled, "is a run folder"),
        (tmp_path / "model" / "1", "export adds the number"),
    ]:
        done = support.invoke("export", pooled, "--out", out)
        assert done.exit_code == 1
        assert cause in done.stderr
    assert sorted(os.listdir(tmp_path)) == ["file", "other"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "encoder", "settings"),
    [
        ("arlm", "words", {"hops": 3}),
        ("pooled", "bert", {"pooling": "cls"}),
        ("sdla", "bert", {"local_attention": False, "document_window": 2}),
        ("arlm", "roberta", {"hops": 2}),
        ("pooled", "mpnet", {}),
        ("sdla", "xlm-roberta", {"local_attention": False}),
    ],
)
@pytest.mark.usefixtures("unconverted")
def test_the_other_models_export_their_present_weights_and_temperature_in_float32(
    model, encoder, settings, tmp_path
):
    run = write_random_run(tmp_path / "run", model, encoder, **settings)
    coarse, exact = (sscls.load(run, precision=name) for name in ("bfloat16", "float32"))
    for classifier in (coarse, exact):
        classifier.model.labels.bias.assign([0.0, 0.3, 0.6])
        classifier.temperature = 3
    assert coarse.export(tmp_path / "model", quiet=True) == tmp_path / "model" / "1"
    given = [TEXTS] if model == "sdla" else TEXTS
    with StandIn(tmp_path / "model") as server, sscls.Client(server.url) as client:
        assert_same(client.predict(given), exact.predict(given))
        assert ("explain" in server.find("model")[1].signatures) == (model == "arlm")
        if model == "arlm":
            assert_same(client.explain(given), exact.explain(given))
            assert len(exact.explain(given)[0].attention) == settings["hops"]
        else:
            served, local = (each.explain(given)[0] for each in (client, exact))
            served, local = (own[0] if model == "sdla" else own for own in (served, local))
            assert served.words == local.words
            assert served.attribution == pytest.approx(local.attribution, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["XlaMustCompile", "NaN"])
def test_a_failed_parity_check_publishes_nothing(fault, pooled, tmp_path, monkeypatch):
    classifier = sscls.load(pooled)
    if fault == "NaN":
        classifier.model.labels.bias.assign([0.0, float("nan"), 0.0])
    else:
        compiled = tf.function(lambda x: x + 1, jit_compile=True, autograph=False)
        monkeypatch.setattr(
            signatures.Signatures, "describe", lambda _, x: {"size": compiled(tf.strings.length(x))}
        )
    with pytest.raises(sscls.SsclsError, match=f"parity check.*{fault}"):
        classifier.export(tmp_path / "model")
    assert os.listdir(tmp_path / "model") == []


@pytest.mark.slow
def test_two_at_once_a_kill_and_a_full_disk(pooled, tmp_path):
    out = tmp_path / "my model [1]"
    command = [*support.SSCLS, "export", pooled, "--out", out]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    printed = "".join(process.communicate()[0] for process in both)
    assert [process.returncode for process in both] == [0, 0]
    assert len(re.findall(r"version 1\b", printed)) == 1
    before, names = contents(out), set(os.listdir(out))
    assert {"1", "2"} < names

    with subprocess.Popen(command, start_new_session=True) as killed:
        while not list(out.glob(".*/saved_model.pb")):
            assert killed.poll() is None
            time.sleep(0.02)
        os.killpg(killed.pid, signal.SIGKILL)
    [left] = set(os.listdir(out)) - names
    assert left.startswith(".sscls-draft-")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    done = support.spawn("export", pooled, "--out", out, preexec_fn=fill_the_disk, env=env)
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert (contents(out), set(os.listdir(out))) == (before, names)
