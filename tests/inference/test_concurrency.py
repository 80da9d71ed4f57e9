"""Threads and forks. Each fork is in a new process, which a hang cannot outlive."""

import os
import pickle
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

import keras_sscls as sscls
from tests import support
from tests.support.exports import assert_same, in_keras

TEXTS = [text for text, _ in support.topic_rows(3000, seed=9)]
FORKING = """
import gc, os, signal, sys, threading
import keras_sscls as sscls
from tests import support

texts = [text for text, _ in support.topic_rows(3000)]
classifier = sscls.load(sys.argv[1], precision="float32")

def in_a_fork(work):
    if not (child := os.fork()):
        signal.alarm(60)
        try:
            print(work())
        except sscls.SsclsError as error:
            print(error)
        globals().pop("classifier"), gc.collect()
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
"""


@pytest.mark.parametrize("load", [sscls.load, in_keras])
def test_threads_get_the_answers_of_one(words_run, load):
    classifier = load(words_run)
    parts = [TEXTS[start : start + 1 + start % 5] for start in range(24)] + [TEXTS[:1500]] * 2
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(classifier.explain, parts))
    assert_same(together, list(map(classifier.explain, parts)))


@pytest.mark.parametrize("load", [sscls.load, in_keras])
def test_a_pickled_copy_answers_the_same(words_run, load):
    classifier = load(words_run)
    classifier.temperature = 3.0
    expected = classifier.predict(TEXTS[:9])
    assert_same(pickle.loads(pickle.dumps(classifier)).predict(TEXTS[:9]), expected)


def test_a_thread_that_outlives_the_main_one_predicts_in_bulk(words_run):
    code = """
def work():
    threading.main_thread().join()
    print(len(classifier.predict(texts)))
threading.Thread(target=work).start()
"""
    assert support.python(FORKING + code, words_run) == "3000\n"


@pytest.mark.slow
def test_threads_may_start_tensorflow_together():
    old = support.ROOT / "tests" / "release" / "format-1" / "pooled"
    sscls.load(old)  # so that its graph is in the cache
    code = """
from concurrent.futures import ThreadPoolExecutor
asks = [lambda: classifier.predict("a pear at 5 °C")[0].label] * 3 + [lambda: classifier.model.name]
print(*ThreadPoolExecutor(4).map(lambda ask: ask(), asks))
"""
    *labels, name = support.python(FORKING + code, old).split()
    assert (labels, name) == ([in_keras(old).predict("a pear at 5 °C")[0].label] * 3, "pooled")


def test_a_fork_predicts_and_ends_even_amid_other_calls(bert_classifier):
    code = """
expected = [classifier.predict(texts[:size]) for size in (1, 3000)]
threading.Thread(target=lambda: [classifier.predict(texts[:20]) for _ in range(300)]).start()
for _ in range(3):
    in_a_fork(lambda: [classifier.predict(texts[:size]) for size in (1, 3000)] == expected)
"""
    env = {"TOKENIZERS_PARALLELISM": "true"}  # with which the library would not guard itself
    assert support.python(FORKING + code, bert_classifier.folder, env=env).split() == ["True"] * 3


@pytest.mark.slow
def test_keras_works_in_a_fork_until_the_parent_has_run_it_and_then_raises(words_run):
    code = """
import tensorflow as tf
in_a_fork(lambda: classifier.model and classifier.predict("a pear")[0].label)
tf.ones(2) + 1
in_a_fork(lambda: classifier.predict("a pear")[0].label)
in_a_fork(lambda: classifier.model)
classifier.model
in_a_fork(lambda: classifier.predict(texts))
"""
    before, after, *refusals = support.python(FORKING + code, words_run).splitlines()
    assert before == after == "fruit"
    assert ["cannot run in a fork" in line for line in refusals] == [True, True]


@pytest.mark.slow
def test_a_fork_that_is_the_first_to_import_the_package_knows_it_too(words_run):
    code = """
        import os, signal, sys, tensorflow as tf
        tf.ones(2) + 1
        if os.fork():
            sys.exit(os.wait()[1])
        signal.alarm(60)
        import keras_sscls as sscls
        try:
            sscls.load(sys.argv[1]).model
        except sscls.SsclsError as error:
            print(error, flush=True)
        os._exit(0)
    """
    assert "cannot run in a fork" in support.python(code, words_run)


def test_the_manual_s_service_answers_under_gunicorn_with_preload(words_run, tmp_path):
    page = (support.ROOT / "docs/guides/onnx.md").read_text()
    [source] = re.findall(r"```python\n(# service\.py\n.*?)```", page, re.DOTALL)
    assert len(source.splitlines()) <= 15
    warmed = source.replace("onnxmodels/tickets", str(words_run)) + "classifier.predict(['a'] * 50)"
    (tmp_path / "service.py").write_text(warmed)
    [flags] = re.findall(r"`gunicorn (--preload .*?)`", page)
    with socket.create_server(("127.0.0.1", 0)) as listener, requests.Session() as session:
        session.trust_env = False
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/predict"
        server = subprocess.Popen(
            [sys.executable, "-m", "gunicorn", f"--bind=fd://{listener.fileno()}", *flags.split()],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(support.ROOT), "HOME": str(tmp_path)},
            pass_fds=[listener.fileno()],
        )
        try:
            parts = [TEXTS[start : start + 1 + start] for start in range(16)]
            with ThreadPoolExecutor(8) as pool:
                answers = list(pool.map(lambda p: session.post(url, json=p, timeout=60), parts))
            assert session.post(url, json={"text": 3}, timeout=60).status_code == 400
        finally:
            server.terminate()
            assert server.wait(20) == 0  # which a worker that hangs as it ends would outlast
    classifier = sscls.load(words_run)
    for part, answer in zip(parts, answers, strict=True):
        expected = [prediction.to_dict() for prediction in classifier.predict(part)]
        assert answer.json() == expected
