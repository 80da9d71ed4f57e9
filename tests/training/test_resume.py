"""A training that is stopped anywhere ends, once resumed, as the unbroken one does."""

import errno
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import keras
import pytest

import keras_sscls as sscls
from keras_sscls.core import files
from keras_sscls.models import hardware
from keras_sscls.pretrained import checkpoint
from keras_sscls.runs.run import FILES
from keras_sscls.training import trainer
from keras_sscls.training.loop import epochs
from keras_sscls.training.setup import preparing
from tests import support
from tests.support import kills

pytestmark = pytest.mark.slow

ROWS = support.topic_rows(60)
SETTINGS = support.QUICK | {"encoder": "words", "dropout": 0.2, "token_dropout": 0.1, "epochs": 3}
# Its dev labels are wrong, so it keeps an early epoch and stops before the last.
EARLY = {"windows": [2], "epochs": 12, "patience": 2, "warmup": 0}
CHECKPOINT = "checkpoint.safetensors"


@dataclass
class Training:
    """An unbroken training in `home`, and what a kill would have left at each moment."""

    args: list[str]
    home: Path
    moments: list[Path]

    def before_writing(self, name, count=1):
        return [m for m in self.moments if any(m.glob(f"run.partial/.*.{name}"))][count - 1]

    def resume(self, home, *flags):
        return support.invoke(*self.args, "--out", home / "run", "--resume", *flags)

    def assert_repeated_in(self, run):
        assert sorted(os.listdir(run)) == sorted(os.listdir(self.home / "run"))
        assert {*FILES, "model.onnx", "model.json"} <= {*os.listdir(run)}
        assert os.listdir(run.parent) == [run.name]
        for name in ("weights.safetensors", "tokenizer.json", "metrics.json"):
            assert (run / name).read_bytes() == (self.home / "run" / name).read_bytes(), name
        ours, whole = (support.history_of(folder) for folder in (run, self.home / "run"))
        assert [row | {"seconds": 0} for row in ours] == [row | {"seconds": 0} for row in whole]


def record(root, *args):
    home, args = root / "home", ["train", *map(str, args)]
    home.mkdir(exist_ok=True)
    with kills.moments(home, root / "moments") as moments:
        done = support.invoke(*args, "--out", home / "run", "--overwrite")
    assert done.exit_code == 0, done.stderr
    return Training(args, home, moments)


@pytest.fixture(scope="module")
def darlm(tmp_path_factory):
    """It replaces an older run."""
    root = tmp_path_factory.mktemp("darlm")
    data = support.write_csv(root / "my rows.csv", ROWS)
    wrong = [(text, ROWS[index - 1][1]) for index, (text, _) in enumerate(ROWS)]
    dev = support.write_csv(root / "dev.csv", wrong)
    (root / "home" / "run").mkdir(parents=True)
    for name in FILES:
        (root / "home" / "run" / name).write_text("old")
    return record(root, "--data", data, "--dev", dev, *support.set_flags(SETTINGS | EARLY))


@pytest.fixture(scope="module")
def sdla(tmp_path_factory):
    root = tmp_path_factory.mktemp("sdla")
    data = support.write_documents(root / "notes.csv", support.topic_documents([4, 7, 11] * 6))
    settings = SETTINGS | {"document_window": 8, "dev_margin": 0.99, "class_weight": "balanced"}
    return record(root, "--data", data, *support.set_flags(settings))


@pytest.fixture(scope="module")
def distilled(tmp_path_factory):
    root = tmp_path_factory.mktemp("distilled")
    settings = SETTINGS | {"model": "pooled", "teacher_copies": 2, "dev_margin": 0.99}
    data = support.write_csv(root / "rows.csv", ROWS)
    return record(root, "--data", data, *support.set_flags(settings))


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    root = tmp_path_factory.mktemp("frozen")
    data = support.write_csv(root / "rows.csv", ROWS)
    settings = SETTINGS | {"encoder": support.write_checkpoint(root / "bert", layers=1)}
    return record(root, "--data", data, "--model=pooled", "--freeze", *support.set_flags(settings))


@pytest.fixture(scope="module")
def refitted(tmp_path_factory):
    """A fifth of its labels are wrong, so a model that has seen the dev data scores higher."""
    root = tmp_path_factory.mktemp("refitted")
    rows = [(text, ROWS[i - 1][1] if i % 5 == 0 else label) for i, (text, label) in enumerate(ROWS)]
    bert = support.write_checkpoint(root / "bert", layers=1)
    settings = support.TUNED | {"encoder": bert, "epochs": 2, "refit_rows": 60, "baselines": True}
    flags = ["--data", support.write_csv(root / "rows.csv", rows), "--model=pooled"]
    return record(root, *flags, *support.set_flags(settings))


def copy(moment, tmp_path):
    return shutil.copytree(moment, tmp_path / moment.name)


def test_a_kill_after_the_refit_scores_the_dev_data_with_the_model_before_it(refitted, tmp_path):
    home = copy(refitted.before_writing("metrics.json"), tmp_path)
    assert (home / "run.partial" / "tuned.safetensors").exists()
    done = refitted.resume(home)
    assert done.exit_code == 0, done.stderr
    refitted.assert_repeated_in(home / "run")


def test_a_kill_at_any_moment_from_the_last_epoch_to_the_end_of_publishing(darlm, tmp_path):
    count = len(support.history_of(darlm.home / "run"))
    assert count < EARLY["epochs"]
    start = darlm.moments.index(darlm.before_writing("history.csv", count))
    said = ""
    for home in (copy(moment, tmp_path) for moment in darlm.moments[start:]):
        done = darlm.resume(home)
        assert done.exit_code == 0, done.stderr
        darlm.assert_repeated_in(home / "run")
        said += done.stderr
    assert re.search(rf"epoch {count}\n.*epoch {count - EARLY['patience']}\n", said)
    assert f"{home / 'run'} " in done.stderr  # it was finished


@pytest.mark.parametrize(
    ("model", "name", "count"),
    [
        ("darlm", "manifest.json", 1),
        ("darlm", "weights.safetensors", 1),
        ("sdla", CHECKPOINT, 2),
        ("sdla", "weights.safetensors", 3),
        ("distilled", CHECKPOINT, 2),
        ("frozen", "history.csv", 1),
    ],
)
def test_a_kill_during_a_write(request, tmp_path, model, name, count):
    training = request.getfixturevalue(model)
    home = copy(training.before_writing(name, count), tmp_path)
    done = training.resume(home)
    assert done.exit_code == 0, done.stderr
    training.assert_repeated_in(home / "run")


def test_real_signals_and_the_printed_command(darlm, tmp_path):
    def stop(command, line_start, how, hash_seed):
        # A shell's background job inherits an ignored SIGINT.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        env = os.environ | {"PYTHONHASHSEED": hash_seed}
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, preexec_fn=heed, cwd=tmp_path, env=env
        ) as process:
            next(line for line in process.stderr if line.startswith(line_start))
            process.send_signal(how)
            said = process.stderr.read()
        return process.returncode, said

    status, said = stop([*support.SSCLS, *darlm.args, "--overwrite"], "model", signal.SIGINT, "1")
    printed, out = shlex.split(said.splitlines()[-1]), "runs/darlm-my-rows"
    assert (status, printed) == (130, [*support.SSCLS, *darlm.args, "--out", out, "--resume"])
    assert stop(printed, "epoch 1/", signal.SIGKILL, "2")[0] == -signal.SIGKILL
    assert support.invoke(*darlm.args, "--out", tmp_path / out, "--resume").exit_code == 0
    darlm.assert_repeated_in(tmp_path / out)


def interrupt(*args):
    raise KeyboardInterrupt


def drop_an_interrupt(*args):
    with suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def interrupt_a_library(*args):
    drop_an_interrupt()
    raise RuntimeError("INTERNAL")  # with no cause, as TensorFlow does


@pytest.fixture
def ctrl_c():
    """A shell's background job inherits an ignored SIGINT."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler


def test_an_interrupted_library_is_an_interrupt_in_the_report_and_in_any_command(
    tmp_path, monkeypatch, ctrl_c
):
    monkeypatch.setattr("keras_sscls.evaluation.report.examine", interrupt_a_library)
    with pytest.raises(KeyboardInterrupt):
        sscls.train(ROWS, model="pooled", encoder="words", epochs=1, out=tmp_path / "run")
    monkeypatch.setattr("keras_sscls.data.datasets.scan", interrupt_a_library)
    done = support.invoke("data", "convert", support.write_csv(tmp_path / "a.csv", ROWS))
    assert (done.exit_code, done.stderr) == (130, "interrupted\n")

    signal.signal(signal.SIGINT, lambda *_: None)  # a program's own, which goes on
    done = support.invoke("data", "convert", tmp_path / "a.csv")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assert done.exit_code == 1
    assert "INTERNAL" in done.stderr


@pytest.mark.parametrize("when", ["on_train_begin", "on_train_end"])
def test_an_interrupt_that_a_library_drops_still_stops_the_work(tmp_path, ctrl_c, uncompiled, when):
    steps = []
    settings = {"model": "pooled", "encoder": "words", "epochs": 1, "out": tmp_path / "run"}
    dropping = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda step, _: steps.append(step), **{when: drop_an_interrupt}
    )
    with pytest.raises(KeyboardInterrupt):
        sscls.train(ROWS, **settings, callbacks=[dropping])
    assert bool(steps) == (when == "on_train_end")
    assert not (tmp_path / "run").exists()
    assert len(sscls.train(ROWS, **settings, resume=True).history) == 1


@pytest.mark.parametrize("how", [interrupt, interrupt_a_library])
def test_what_an_interrupt_says(tmp_path, monkeypatch, capsys, ctrl_c, how):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trainer, "train", how)
    piped = "".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in ROWS)
    flags = ["--data", "-", "--encoder=words"]
    done = support.invoke("train", "--out=a b", *flags, "--overwrite", stdin=piped)
    assert done.exit_code == 130
    advice, command = done.stderr.splitlines()
    assert "pipe" in advice
    assert command == "  sscls train --data - --encoder=words --out 'a b' --resume"
    with pytest.raises(KeyboardInterrupt):
        sscls.train(ROWS, encoder="words")
    assert "out='runs/darlm-data', resume=True" in capsys.readouterr().err

    monkeypatch.setattr(
        preparing, "prepare", interrupt
    )  # nothing is begun, so nothing can be resumed
    done = support.invoke("train", "--data", "trec")
    assert (done.exit_code, done.stderr.splitlines()[-1]) == (130, "  sscls train --data trec")


@pytest.mark.parametrize("finished", [False, True])
def test_another_job_is_refused_by_name_before_tensorflow(darlm, tmp_path, finished):
    home = copy(darlm.moments[-1] if finished else darlm.before_writing(CHECKPOINT, 2), tmp_path)
    for name in ("tensorflow", "keras"):
        (tmp_path / f"{name}.py").write_text("import os; os._exit(99)")
    more = support.write_csv(tmp_path / "more.csv", ROWS[:3])
    before = kills.contents(home)
    done = support.spawn(
        *(*darlm.args, "--out", home / "run", "--resume", "--seed=1", "--epochs=13"),
        *("--precision=bfloat16", "--data", more),
        env={"PYTHONPATH": str(tmp_path)},
    )
    assert done.returncode == 1
    assert "epochs was 12, seed was 0, precision was 'float32', the train data" in done.stderr
    assert kills.contents(home) == before


def test_another_backend_is_refused(darlm, tmp_path, monkeypatch):
    home = copy(darlm.before_writing(CHECKPOINT, 2), tmp_path)
    before = kills.contents(home)
    with monkeypatch.context() as patch:
        patch.setenv("KERAS_BACKEND", "jax")
        assert "backend was 'tensorflow'" in darlm.resume(home).stderr
    monkeypatch.setattr(hardware, "detect", lambda _: hardware.Hardware("CPU", "float32", "jax"))
    assert "backend was 'tensorflow'" in darlm.resume(home).stderr
    assert kills.contents(home) == before


def test_an_encoder_may_move_but_not_change(frozen, tmp_path):
    home = copy(frozen.before_writing("metrics.json"), tmp_path)
    other = support.write_checkpoint(tmp_path / "bert", layers=2)
    assert "encoder was" in frozen.resume(home, "--encoder", other).stderr
    support.write_checkpoint(other, layers=1)
    assert frozen.resume(home, "--encoder", other).exit_code == 0
    frozen.assert_repeated_in(home / "run")


def test_an_alias_for_some_of_a_checkpoints_blocks_is_another_encoder(
    tmp_path, monkeypatch, uncompiled
):
    whole = str(support.write_checkpoint(tmp_path / "bert", layers=7))
    monkeypatch.setitem(checkpoint.ALIASES, "e5-half", whole)
    settings = support.TINY | {"model": "pooled", "epochs": 1, "out": tmp_path / "run"}
    sscls.train(ROWS[:12], encoder="e5-half", **settings)
    with pytest.raises(sscls.SsclsError, match="encoder was 'e5-half'"):
        sscls.train(ROWS[:12], encoder=whole, resume=True, **settings)
    assert sscls.train(ROWS[:12], encoder="e5-half", resume=True, **settings).history


def test_changed_vectors_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(epochs.EpochLoop, "run", interrupt)
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("the 1 2\nmy 3 4\n")
    with pytest.raises(KeyboardInterrupt):
        sscls.train(ROWS, model="pooled", vectors=vectors, out=tmp_path / "run")
    vectors.write_text("the 1 2\nmy 3 5\n")
    with pytest.raises(sscls.SsclsError, match=r"vectors .*vectors\.txt"):
        sscls.train(ROWS, model="pooled", vectors=vectors, out=tmp_path / "run", resume=True)


def test_with_no_out_it_finds_its_own_folder_though_the_data_moved(darlm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stopped = darlm.before_writing("metrics.json") / "run.partial"
    shutil.copytree(stopped, "runs/darlm-my-rows-3.partial")
    config = Path(shutil.copytree(stopped, "runs/darlm-my-rows-4.partial"), "config.yaml")
    config.write_text(config.read_text().replace("seed: 0", "seed: 1"))
    args = ["train", "--data", shutil.copy(darlm.args[2], "renamed.csv"), *darlm.args[3:]]
    assert "to runs/darlm-my-rows-3\n" in support.invoke(*args, "--resume").stdout
    assert "runs/darlm-my-rows-3 " in support.invoke(*args, "--resume").stderr
    assert "-4.partial: seed was 1" in support.invoke(*darlm.args, "--resume", "--seed=2").stderr


def test_a_training_with_no_out_steps_aside_for_a_running_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trainer, "train", interrupt)
    running = Path("runs/darlm-data.partial")
    running.mkdir(parents=True)
    (running / "config.yaml").touch()
    with files.locked(running), pytest.raises(KeyboardInterrupt) as caught:
        sscls.train(ROWS, encoder="words")
    assert (str(caught.value.out), os.listdir(running)) == ("runs/darlm-data-2", ["config.yaml"])


@pytest.mark.parametrize("name", [CHECKPOINT, "weights.safetensors", "manifest.json"])
def test_damage_to_a_stopped_training_is_named(darlm, tmp_path, name):
    home = copy(darlm.before_writing("metrics.json"), tmp_path)
    content = bytearray((home / "run.partial" / name).read_bytes())
    content[-2] ^= 1
    (home / "run.partial" / name).write_bytes(content)
    done = darlm.resume(home)
    assert done.exit_code == 1
    assert f"run.partial/{name} " in done.stderr


def test_a_full_disk_at_each_write(frozen, tmp_path, monkeypatch):
    home, sync = tmp_path / "home", files.sync
    order = ["config.yaml", "tokenizer.json", "manifest.json", CHECKPOINT, "weights.safetensors"]
    for name in [*order, "history.csv", "metrics.json", "model.json"]:

        def full(path, name=name):
            if path.name.endswith(name):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            sync(path)

        with monkeypatch.context() as patch:
            patch.setattr(files, "sync", full)
            flags = ["--resume"] if home.exists() else []
            done = support.invoke(*frozen.args, "--out", home / "run", "-q", *flags)
        unread, cause, way_out = done.stderr.splitlines()
        assert re.match("warning: .*filters", unread)
        assert cause == f"error: {home}/run.partial/{name}: No space left on device."
        assert (done.exit_code, "--resume" in way_out) == (1, True)
    assert "epoch" in way_out
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "TemporaryFile", lambda *_: full(home / name))
        assert re.search("TMPDIR.*No space left", frozen.resume(home).stderr)
    assert frozen.resume(home).exit_code == 0
    frozen.assert_repeated_in(home / "run")


def test_another_seed_gives_another_model(frozen, tmp_path):
    assert support.invoke(*frozen.args, "--seed=1", "--out", tmp_path).exit_code == 0
    ours, theirs = (support.history_of(run) for run in (tmp_path, frozen.home / "run"))
    assert ours[0]["loss"] != pytest.approx(theirs[0]["loss"])
