"""Two exports, through the session loader and through the client."""

import json
import random
import re
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pandas as pd
import pytest
import requests
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

import keras_sscls as sscls
from keras_sscls.export import deployment
from keras_sscls.export.formats import SavedModel
from keras_sscls.runs.run import open_run
from tests import support
from tests.support.exports import LABELS, assert_same, in_keras, write_random_run
from tests.support.pages import AS_TYPED, SHOWN
from tests.support.stand_in import StandIn

MALFORMED = [b"", b"\xff\xc3(\xed\xa0\x80", b"a" * 10**6, "é ".encode() * 333_334, b"\n" * 10**6]
TEXTS = [
    *(text for text, _ in support.topic_rows(70)),
    *["", " \u200b", "Café\nİ नमस्ते 🙂 hammer", "half \ud800 a pair", "a red plum " * 100],
]
odd_text = st.text(st.sampled_from("ab éİ\n\r\t\x00\x85\u200b\u2028\u0301.🙂我\ud800"), max_size=12)


def documents_of(*sizes):
    rng = random.Random(0)
    return [[rng.choice(TEXTS[:70]) for _ in range(size)] for size in sizes]


class Served:
    """A run, the export that `sscls export` made of it, and a stand-in that serves that."""

    def __init__(self, home, name, done, server):
        self.run, self.out, self.done, self.server = home / "run", server.base_path, done, server
        self.local = sscls.load(self.run, precision="float32")
        self.client = sscls.Client(server.url)
        self.servable = server.find(name)[1]


@pytest.fixture(scope="module")
def sentences(tmp_path_factory):
    home = tmp_path_factory.mktemp("sentences")
    write_random_run(home / "run", "darlm", "bert", columns=("subject", "body"))
    done = support.spawn("export", "run", cwd=home, umask=0o077)
    assert done.returncode == 0, done.stderr
    with StandIn(home / "savedmodels" / "darlm-notes") as server:
        yield Served(home, "darlm-notes", done, server)


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    home = tmp_path_factory.mktemp("documents")
    write_random_run(home / "run", "sdla", "words", document_window=7)
    done = support.invoke("export", home / "run", "--out", home / "notes")
    assert done.exit_code == 0, done.stderr
    with StandIn(home / "notes") as server:
        yield Served(home, "notes", done, server)


@pytest.fixture(params=["sentences", pytest.param("documents", marks=pytest.mark.slow)])
def either(request):
    return request.getfixturevalue(request.param)


def test_the_signatures_of_sentences(sentences):
    outputs = sentences.servable.run("explain", ["my old hammer", "", "pear " * 30])
    assert {name: values.shape for name, values in outputs.items()} == {
        **dict.fromkeys(["label", "confidence", "truncated", "novelty", "subnet"], (3,)),
        "read_text": (3,),
        **dict.fromkeys(["probabilities", "label_names"], (3, 3)),
        **{"tokens": (3, 22), "offsets": (3, 22, 2), "attention": (3, 2, 22)},
        "subnet_probabilities": (3, 2, 3),
    }
    assert outputs["tokens"][0, :4].tolist() == [b"my", b"old", b"hammer", b""]
    assert [name.decode() for name in outputs["label_names"][1]] == LABELS
    assert outputs["truncated"].tolist() == [False, False, True]
    assert outputs.pop("novelty")[1] == 1
    assert not any(values[1].any() for k, values in outputs.items() if values.dtype != object)
    assert outputs["label"][1] == b""
    assert_allclose(outputs["attention"][0, :, :3].sum(-1), 1, atol=1e-5)
    assert not outputs["attention"][0, :, 3:].any()
    plain = sentences.servable.run("serving_default", ["a"])
    answers = {"label", "confidence", "probabilities", "label_names", "truncated", "novelty"}
    assert set(plain) == answers


@pytest.mark.slow
def test_the_signatures_of_documents(documents):
    texts = ["a pear\r\n\r\n \n\u200b\nthe saw\n", "\n \n", "a\nb\n" + "pear " * 30]
    outputs = documents.servable.run("explain", texts)
    assert {name: values.shape for name, values in outputs.items()} == {
        **dict.fromkeys(["count", "truncated"], (3,)),
        **dict.fromkeys(["label", "confidence", "line", "sentence_truncated"], (3, 3)),
        **dict.fromkeys(["probabilities", "attention", "learned_window"], (3, 3, 3)),
        **{"label_names": (3, 3), "window": (3, 3, 2)},
    }
    assert outputs["count"].tolist() == [2, 0, 3]
    assert outputs["line"][0, :2].tolist() == [0, 4]
    assert outputs["truncated"].tolist() == [False, False, True]
    assert outputs["sentence_truncated"][2].tolist() == [False, False, True]
    padding = np.arange(3) >= outputs["count"][:, None]
    for name in ("label", "confidence", "probabilities", "attention", "learned_window"):
        assert not any(map(np.any, outputs[name][padding]))
    [local] = documents.local.predict([["a pear", "the saw"]])
    assert outputs["confidence"][0, :2] == pytest.approx([p.confidence for p in local], abs=1e-5)


@pytest.mark.parametrize("signature", ["serving_default", "explain"])
def test_bad_rows_fail_nothing_and_change_no_other_row(either, signature):
    good = b"my old hammer\nthe red plum"
    alone = either.servable.run(signature, [good])
    among = either.servable.run(signature, [*MALFORMED, b"a pear.\n" * 125_000, good])
    assert among["truncated"][[0, 2, 3, 5]].tolist() == [False, True, True, True]
    for name, values in among.items():
        ours = values[-1:][tuple(slice(size) for size in alone[name].shape)]
        if values.dtype == np.float32:
            assert np.isfinite(values).all()
            assert_allclose(ours, alone[name], atol=1e-5)
        else:
            assert ours.tolist() == alone[name].tolist()
    for texts in ([], [b""], [b" ", b""]):
        assert len(either.servable.run(signature, texts)["label"]) == len(texts)


@pytest.mark.slow
def test_the_graph_cuts_a_document_at_its_limits_and_the_client_refuses_it(documents):
    texts = ["a\n\n" * 1000, "a\n" * 1001, " " * 499_998 + "\na", " " * 499_999 + "\na"]
    outputs = documents.servable.run("serving_default", texts)
    assert outputs["count"].tolist() == [1000, 1000, 1, 0]
    assert outputs["truncated"].tolist() == [False, True, False, True]
    assert documents.servable.run("serving_default", ["a\n" + " " * 800 + "b"])["truncated"].all()
    assert all(p.label for p in documents.client.predict([["a", ""] * 1000])[0][::2])
    documents.server.sizes.clear()
    for document, cause in (
        (["a"] * 1001, "1,001 sentences"),
        (["é" * 250] * 999, "500,498 bytes"),
    ):
        with pytest.raises(sscls.SsclsError, match=f"document 2 .*{cause}"):
            documents.client.predict([["a"], document])
    assert documents.server.sizes == []


def test_the_client_gives_the_classifiers_vectors_and_attribution(either):
    texts = [*TEXTS[:2], *TEXTS[70:73], "<p>a &lt;b&gt; pear</p>"]
    assert_allclose(either.client.embed(texts), either.local.embed(texts), atol=1e-5)
    in_context = either.client.description.in_context
    served, local = (
        each.explain([texts], attribution=True)[0]
        if in_context
        else each.explain(texts, label="007")
        for each in (either.client, either.local)
    )
    for theirs, ours in zip(served, local, strict=True):
        assert theirs.words == ours.words
        assert_allclose(theirs.attribution, ours.attribution, atol=1e-3)
        assert theirs.context == (ours.context and pytest.approx(ours.context, abs=1e-3))
    assert local[-1].words == ["a", "<", "b", ">", "pear"]
    assert any(local[-1].attribution)


def test_the_client_gives_the_classifiers_sentences(sentences, capsys):
    assert sentences.client.labels == LABELS
    sentences.server.sizes.clear()
    served = sentences.client.predict(TEXTS)
    assert re.search(r"\b1 of 75\b.* 24\b", capsys.readouterr().err)
    assert sentences.server.sizes == [32, 32, 11]
    assert_same(served, sentences.local.predict(TEXTS))
    assert_same(sentences.client.explain(TEXTS), sentences.local.explain(TEXTS))
    least = {"min_confidence": 1e-4 + np.median([prediction.confidence for prediction in served])}
    assert_same(sentences.client.predict(TEXTS, **least), sentences.local.predict(TEXTS, **least))
    assert sentences.client.predict([]) == []
    for blank in (["", ""], [" ", "\u200b", ""]):
        assert_same(sentences.client.explain(blank), sentences.local.explain(blank))


def test_the_client_tells_a_text_that_was_cut_by_its_characters_alone(sentences):
    most = sentences.client.description.max_characters
    texts = ["a saw".ljust(most - 1) + end for end in ("a", "a pear")]
    for predictor in (sentences.client, sentences.local):
        assert [each.truncated for each in predictor.predict(texts)] == [False, True]


def test_the_graph_the_client_and_the_classifier_give_html_one_answer(sentences):
    pages = [*SHOWN, *AS_TYPED]
    local = sentences.local.explain(pages)
    raw = sentences.servable.run("explain", pages)
    assert [text.decode() for text in raw["read_text"]] == [*SHOWN.values(), *AS_TYPED]
    assert_allclose(raw["confidence"], [each.confidence for each in local], atol=1e-5)
    pages += ["a saw\n\nOn Monday, Ann wrote:\n> a pear", "<p>a saw<b hidden>pear</b></p>"]
    served = sentences.client.explain(pages)
    assert_same(served, sentences.local.explain(pages))
    assert [each.read_text for each in served[-2:]] == ["a saw", "a saw"]


@pytest.mark.slow
@pytest.mark.parametrize(("model", "encoder"), [("darlm", "xlm-roberta"), ("sdla", "roberta")])
def test_a_long_text_is_read_whole_by_every_engine(tmp_path, model, encoder):
    labels, pico = ["007", "METHODS", "RESULTS"], model == "sdla"  # each engine gives those too
    run = write_random_run(tmp_path / "run", model, encoder, labels, token_limit=8192, pico=pico)
    texts = [" ".join(TEXTS[:count]) for count in (1, 4, 9, 70)] + ["<p>a saw</p><p>a pear</p>"]
    texts += ["a saw " * 5000, "saw" * 1300]
    given = [texts, texts[::-1]] if model == "sdla" else texts
    expected = in_keras(run).predict(given)
    flat = expected[0] if model == "sdla" else expected
    assert [each.truncated for each in flat] == [False] * 5 + [True, False]
    assert all((each.pico is not None) == pico for each in flat)
    assert_same(sscls.load(run, precision="float32").predict(given), expected)
    support.run("export", run, "--out", tmp_path / "served")
    with StandIn(tmp_path / "served") as server:
        assert_same(sscls.Client(server.url).predict(given), expected)
        assert server.find("served")[1].run("serving_default", [b"x" * 10**6])["truncated"].all()


@pytest.mark.slow
def test_the_client_gives_the_classifiers_documents_of_every_length(documents):
    given = [
        *documents_of(*range(1, 24), 300),
        [*TEXTS[-8:], " " * 800 + "a saw", " " * 800],
        [],
        "",
        "<h1>A pear</h1><p>My <b>saw</b> is old. A plum &amp; a goat.</p>",
        "A pear.  My saw\nis old.",
    ]
    assert documents.client.labels == LABELS
    documents.server.sizes.clear()
    served = documents.client.explain(given)
    assert documents.server.sizes == [22, 1, 1, 5]
    assert_same(served, documents.local.explain(given))
    assert [each.text for each in served[-2]] == ["A pear", "My saw is old.", "A plum & a goat."]
    assert (served[-1][1].start, served[-1][1].text) == (9, "My saw\nis old.")
    sentences = [prediction for document in served for prediction in document if prediction.label]
    assert any(p.confidence < max(p.probabilities.values()) for p in sentences)  # it is Viterbi's
    table = pd.DataFrame({"doc_id": [1, 2, 1], "text": ["a saw", "a goat", "a plum"]})
    assert_same(documents.client.predict(table), documents.local.predict(table))


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.lists(odd_text, max_size=5), min_size=4, max_size=4))
def test_any_text_is_read_as_the_classifier_reads_it(sentences, documents, groups):
    texts = [text for group in groups for text in group]
    assert_same(sentences.client.explain(texts), sentences.local.explain(texts))
    assert_same(documents.client.explain(groups), documents.local.explain(groups))


def test_the_client_reads_an_export_of_0_1_0_whose_description_has_no_task(either, monkeypatch):
    def answer_with_no_task(method, path, body):
        found = answer(method, path, body)
        if json.loads(body)["signature_name"] == "describe":
            description = json.loads(found["predictions"][0])
            del description["task"]
            found["predictions"] = [json.dumps(description)]
        return found

    answer = either.server.answer
    monkeypatch.setattr(either.server, "answer", answer_with_no_task)
    given = [TEXTS[:3]] if either.local.description.in_context else TEXTS[:3]
    with sscls.Client(either.server.url) as client:
        assert client.description == either.local.description
        assert_same(client.explain(given), either.local.explain(given))


def test_predict_takes_a_url_finds_the_runs_columns_and_imports_no_tensorflow(sentences, tmp_path):
    rows = [("A pear", "is red", "x"), ("", "", "y"), ("My saw", "", "z")]
    table = support.write_csv(tmp_path / "new.csv", rows, ("subject", "body", "text"))
    url, env = f"{sentences.server.url}:predict", {"PYTHONPROFILEIMPORTTIME": "1"}
    done = support.spawn("predict", url, table, "--attention", env=env)
    assert "keras_sscls.inference.engines.engine" in done.stderr
    assert not re.search(r"\| +(tensorflow|keras|jax)\b", done.stderr)
    local = support.invoke("predict", sentences.run, table, "--attention", "--precision", "float32")
    assert_same(support.json_lines(done.stdout), support.json_lines(local.stdout))
    assert support.json_lines(done.stdout)[0]["text"] == "A pear\nis red"


@pytest.mark.slow
def test_predict_splits_running_text_for_a_url(documents):
    flags = ["--text", "A pear. My saw is old.", "--precision", "float32"]
    served = support.invoke("predict", f"{documents.server.url}/versions/1", *flags)
    local = support.invoke("predict", documents.run, *flags)
    assert len(support.json_lines(served.stdout)) == 2
    assert_same(support.json_lines(served.stdout), support.json_lines(local.stdout))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda h: h.send(503, '{"error": "queue\\n\\u001b[2J full"}'), r"503: queue \[2J full"),
        (lambda h: h.send(502, "<html>Bad Gateway</html>"), "502: Bad Gateway"),
        (lambda h: h.send(301, "", Location="https://127.0.0.1/x"), "https://127.0.0.1/x"),
        (lambda h: h.send(200, "<html>hello</html>"), "REST port"),
        (lambda h: h.send(200, '{"predictions": []}'), "REST port"),
        (lambda h: h.send(200, '{"predictions": [[0.5]]}'), "`sscls export`"),
        (lambda h: h.wfile.write(b"\x00\x00\x18\x04"), "gRPC"),
        (lambda h: time.sleep(0.6), r"0\.2 s.*--timeout"),
        (
            lambda h: (h.send(200, "", **{"Content-Length": 9}), time.sleep(0.6)),
            r"0\.2 s.*--timeout",
        ),
    ],
)
def test_a_servers_failure_gets_a_clear_error(sentences, monkeypatch, answer, message):
    timeout = 0.2 if "--timeout" in message else 60
    described = sscls.Client(sentences.server.url, timeout=timeout)
    described.engine.description = sentences.client.description
    monkeypatch.setattr(sentences.server, "instead", answer)
    for client in (described, sscls.Client(sentences.server.url, timeout=timeout)):
        with pytest.raises(sscls.SsclsError, match=message):
            client.predict("a pear")


def test_a_wrong_url_or_flag_gets_a_clear_error(sentences):
    url, address = sentences.server.url, sentences.server.address
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/v1/models/m"
        for arguments, status, message in [
            ([nobody], 1, "http://127.0.0.1"),
            ([f"{url}x"], 1, "404: Servable not found for request: Latest(darlm-notesx)"),
            ([f"{url}/versions/7"], 1, "Specific(darlm-notes, 7)"),
            ([f"http://{address}"], 1, "http://HOST:8501/v1/models/NAME"),
            ([url.removeprefix("http://")], 1, "http://HOST"),
            ([f"https://{address}/v1/models/m"], 1, "certificate"),
            (["http://me:secret@127.0.0.1:99999/v1/models/m"], 1, "http://HOST"),
            ([f"http://me:secret/x@{address}/v1/models/m"], 1, "http://HOST"),
            ([url, "--batch-size", 40], 1, "--batch-size"),
            ([url, "--precision", "bfloat16"], 2, "float32"),
            ([sentences.run, "--timeout", 5], 2, "--timeout"),
        ]:
            done = support.invoke("predict", *arguments, stdin="a pear\n" * 40)
            assert (done.exit_code, done.stdout) == (status, "")
            assert message in done.stderr
            assert "secret" not in done.stderr
    assert "URL" in support.invoke("evaluate", url, "--data", "example-tickets").stderr


def test_the_client_sends_its_headers_and_never_shows_them(sentences, monkeypatch):
    def echo(handler):
        handler.send(401, json.dumps({"error": f"{handler.path} {handler.headers['X-Key']}"}))

    monkeypatch.setattr(sentences.server, "instead", echo)
    url = f"{sentences.server.url}/labels/stable"
    with pytest.raises(sscls.SsclsError, match="/labels/stable:predict a key"):
        sscls.Client(url, headers={"X-Key": "a key"}).predict("a pear")
    for value in ("secret\n", " secret", "secret我"):
        with pytest.raises(sscls.SsclsError, match="X-Key") as raised:
            sscls.Client(url, headers={"X-Key": value})
        assert "secret" not in str(raised.value)


def test_an_export_is_whole_readable_and_holds_its_weights_once(sentences):
    names = sorted(path.name for path in sentences.out.iterdir())
    assert names == ["1", "batching.config", "compose.yaml", "models.config"]
    for path in [sentences.out.parent, *sentences.out.parent.rglob("*")]:
        assert path.stat().st_mode & 0o777 == (0o755 if path.is_dir() else 0o644)
    assert sentences.servable.warmed == ["serving_default", "explain", "embed", "describe"]
    assert len(sentences.done.stderr.splitlines()) == 2  # a note for each step, and no log
    stored = tf.train.list_variables(str(sentences.out / "1" / "variables" / "variables"))
    count = sum(np.prod(shape) for _, shape in stored if shape)
    assert count == sentences.local.model.count_params()


def ask_with_the_printed_curl(served, address):
    if not shutil.which("curl"):
        pytest.skip("the printed curl line: curl is not installed")
    line = served.done.stdout.splitlines()[-1].replace("localhost:8501", address)
    done = subprocess.run(line, shell=True, capture_output=True, check=True)
    [text] = json.loads(re.search(r"-d '(.*)'", line)[1])["instances"]
    [row] = json.loads(done.stdout)["predictions"]
    if "count" in row:
        assert row["label"] == [p.label for p in served.local.predict([text.split("\n")])[0]]
    else:
        assert row["label"] == served.local.predict(text)[0].label


def test_an_export_says_what_it_leaves_to_a_client(tmp_path):
    runs = support.ROOT / "tests" / "release"
    new, old = (open_run(runs / f"format-{n}" / "darlm").description for n in (2, 1))
    said, plain = (SavedModel().instructions(tmp_path, each) for each in (new, old))
    assert ("quoted replies" in said, "above 0.95" in said, "Client" in plain) == (
        True,
        True,
        False,
    )


def test_the_printed_curl_line_gets_its_answer(either):
    ask_with_the_printed_curl(either, either.server.address)
    assert f"-v {either.out}:/models/{either.out.name}:ro" in either.done.stdout


def test_the_serving_pages_grpc_example_runs(sentences, capsys):
    class Service(prediction_service_pb2_grpc.PredictionServiceServicer):
        def Predict(self, request, context):
            servable = sentences.server.find(request.model_spec.name)[1]
            outputs = servable.run("serving_default", tf.make_ndarray(request.inputs["text"]))
            tensors = {name: tf.make_tensor_proto(values) for name, values in outputs.items()}
            return predict_pb2.PredictResponse(outputs=tensors)

    with ThreadPoolExecutor(1) as pool:
        server = grpc.server(pool)
        prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(Service(), server)
        page = (support.ROOT / "docs/guides/serving.md").read_text()
        page = page.replace("tickets", "darlm-notes")
        page = page.replace(
            "localhost:8500", f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        )
        server.start()
        exec(re.search(r"```python\n(import grpc.*?)```", page, re.DOTALL)[1], {})
        server.stop(None).wait()
    label = sentences.local.predict("My parcel never came")[0].label
    assert capsys.readouterr().out == f"{label}\n"


@pytest.fixture
def real_server(either):
    """The address of TF Serving itself, started as the printed line does."""
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0)), second.bind(("127.0.0.1", 0))
        rpc, rest = first.getsockname()[1], second.getsockname()[1]
    [line] = re.findall(r"docker run .*", either.done.stdout)
    name, stop = either.out.name, None
    if shutil.which("tensorflow_model_server"):
        flags = line.partition(deployment.IMAGE)[2].replace(f"/models/{name}", str(either.out))
        line = f"tensorflow_model_server --port={rpc} --rest_api_port={rest} {flags}"
        line += f" --model_name={name} --model_base_path={either.out}"
    elif subprocess.run("docker info", shell=True, capture_output=True).returncode == 0:
        line = line.replace(":8500:", f":{rpc}:").replace(":8501:", f":{rest}:")
        line, stop = line.replace(" -d ", " "), f"docker kill sscls-{rest}"
        line = line.replace(f"sscls-{name}", f"sscls-{rest}")
    else:
        pytest.skip("the real TF Serving: no tensorflow_model_server and no Docker engine")
    with subprocess.Popen(f"exec {line}", shell=True) as server:
        try:
            for _ in range(600):  # the image may have to be pulled
                assert server.poll() is None
                try:
                    if (
                        "AVAILABLE"
                        in requests.get(f"http://127.0.0.1:{rest}/v1/models/{name}").text
                    ):
                        break
                except requests.ConnectionError:
                    pass
                time.sleep(1)
            yield f"127.0.0.1:{rest}"
        finally:
            if stop:
                subprocess.run(stop, shell=True)
            server.kill()


def test_the_real_server(real_server, either):
    given = [TEXTS, *documents_of(1, 9)] if either.local.description.in_context else TEXTS
    client = sscls.Client(f"http://{real_server}/v1/models/{either.out.name}")
    assert_same(client.explain(given), either.local.explain(given))
    ask_with_the_printed_curl(either, real_server)


def test_a_text_with_no_known_token_gets_an_empty_label(either):
    texts = ["Жук, жук!", "my pear", "😀", "..."]
    in_context = either.local.description.in_context
    outputs = either.servable.run("serving_default", ["\n".join(texts)] if in_context else texts)
    assert [bool(label) for label in outputs["label"].ravel()] == [False, True, False, False]
    given = [[*texts, ""]] if in_context else [*texts, ""]
    served = either.client.explain(given)
    assert_same(served, either.local.explain(given))
    statuses = [each.status for each in (served[0] if in_context else served)]
    assert statuses == ["abstained", "ok", "abstained", "abstained", "empty"]
