"""`sscls reproduce` with real trainings, each in a process of its own."""

import json
import re
import signal
import subprocess
import time

import pytest
import yaml

import keras_sscls as sscls
from tests import support

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unconverted")]

SETTINGS = support.QUICK | {"encoder": "words", "batch_size": 256}
# For `--code`, which reaches each training. A few steps would spend all their time compiling.
UNCOMPILED = """
from functools import partialmethod
from keras_sscls.models.train_step import LossTermModel

LossTermModel.compile = partialmethod(LossTermModel.compile, run_eagerly=True, jit_compile=False)
"""


def write_plan(home, name, **plan):
    plan = {"title": name, "settings": SETTINGS} | plan
    (home / f"{name}.yaml").write_text(yaml.safe_dump(plan, sort_keys=False))
    (home / "uncompiled.py").write_text(UNCOMPILED)
    return f"{name}.yaml"


def reproduce(home, *arguments):
    done = support.spawn("reproduce", *arguments, "--out", "out", cwd=home)
    assert done.returncode == 0, done.stderr
    return done


def only_run(home, name):
    [row] = json.loads((home / "out" / f"{name}.json").read_text())["rows"]
    [run] = row["runs"]
    return run, home / "out/runs" / run["record"].removesuffix(".json")


def test_it_resumes_after_a_stop_and_shares_its_run(tmp_path):
    support.write_csv(tmp_path / "train.csv", support.topic_rows(240))
    test = support.topic_rows(30, seed=1)
    support.write_csv(tmp_path / "test.csv", test)
    files = {"data": "train.csv", "test": "test.csv", "epochs": 12, "patience": None}
    grid = {
        "variants": {"DARLM": {"model": "darlm"}},
        "corpora": {"Topics": {"settings": files, "example": "2"}},
    }
    plan = write_plan(tmp_path, "scores", **grid)

    command = [*support.SSCLS, "reproduce", plan, "--out", "out", "--code=uncompiled.py"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(tmp_path.glob("out/runs/*/history.csv")):
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        log = process.communicate()[1]  # which ends only when the training has, too
    assert process.returncode == 130
    assert log.splitlines()[-1].startswith("interrupted")  # and no command of the training's own

    done = reproduce(tmp_path, plan, "--code=uncompiled.py")
    trained = [int(number) for number in re.findall(r"^epoch +(\d+)", done.stderr, re.MULTILINE)]
    assert 1 < trained[0] <= trained[-1] == 12
    run, folder = only_run(tmp_path, "scores")
    metrics = json.loads((folder / "metrics.json").read_text())
    assert run["test"]["log_loss"] == pytest.approx(metrics["test"]["log_loss"], abs=1e-5)
    assert f"| Topics | DARLM | 1 | {100 * metrics['test']['accuracy']:.1f} |" in done.stdout
    assert run["history"]["epoch"] == list(range(1, 13))
    assert run["seconds"] is None

    show = ["words", "example_attention", "stability"]
    second = reproduce(tmp_path, write_plan(tmp_path, "looks", show=show, **grid))
    assert len(second.stderr.splitlines()) == 1  # which names the run, and no training follows
    looked = only_run(tmp_path, "looks")[0]
    words, weights = sscls.load(folder, precision="float32").explain([test[1][0]])[0].words()
    heatmap = looked["examples"]["2"]["heatmap"]
    assert heatmap["words"] == words
    assert heatmap["rows"][1][1] == pytest.approx(weights[1], abs=1e-4)
    assert " ".join(looked["attention"]["words"]["subnet 1"]) in second.stdout
    for picture in ("out/looks-example-attention.png", "out/looks-stability.png"):
        assert f"({picture})" in second.stdout
        assert (tmp_path / picture).read_bytes().startswith(b"\x89PNG")

    (tmp_path / "out/runs").rename(tmp_path / "gone")
    again = reproduce(tmp_path, plan, "looks.yaml")
    assert (again.stdout, again.stderr) == (done.stdout + second.stdout, "")


def test_sdlas_example_and_spans(tmp_path):
    test = support.topic_documents([7, 10], seed=1)
    support.write_documents(tmp_path / "train.csv", support.topic_documents([4, 7, 10] * 10))
    support.write_documents(tmp_path / "test.csv", test)
    files = {"data": "train.csv", "test": "test.csv", "epochs": 3}
    plan = write_plan(
        tmp_path,
        "documents",
        show=["example_labels", "example_attention", "spans"],
        variants={"SDLA": {"model": "sdla"}},
        corpora={"Topics": {"settings": files, "example": "d1"}},
    )
    done = reproduce(tmp_path, plan, "--code=uncompiled.py")
    run, folder = only_run(tmp_path, "documents")
    sentences, truth = test[1]
    for sentence, true in zip(sscls.load(folder).predict([sentences])[0], truth, strict=True):
        assert f"| {sentence.index + 1} | {true} | {sentence.label} |" in done.stdout
    assert (tmp_path / "out/documents-example-attention.png").exists()
    assert run["seconds"] > sum(run["history"]["seconds"])
    assert run["gigabytes"] > 0.3  # TensorFlow alone


def test_a_training_that_fails_says_why_and_leaves_no_record(tmp_path):
    corpora = {"Topics": {"settings": {"data": "absent.csv"}}}
    plan = write_plan(tmp_path, "broken", variants={"ARLM": {"model": "arlm"}}, corpora=corpora)
    done = support.spawn("reproduce", plan, "--out", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert "absent.csv" in done.stderr
    assert not (tmp_path / "out/records").exists()

    (tmp_path / re.search(r"out/runs/[\w-]+", done.stderr)[0]).mkdir(parents=True)
    begun = support.spawn("reproduce", plan, "--out", "out", cwd=tmp_path)
    assert ["delete" in each.stderr for each in (done, begun)] == [False, True]
