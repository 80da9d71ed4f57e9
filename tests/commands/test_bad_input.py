"""Bad input gets a line or two, before TensorFlow is imported, and changes nothing."""

import shutil

import pytest

from tests import support


@pytest.fixture
def home(tmp_path, topics_csv, words_run):
    """A folder of inputs, in which importing TensorFlow or Keras kills the process."""
    for name in ("tensorflow", "keras"):
        (tmp_path / f"{name}.py").write_text("import os; os._exit(99)")
    shutil.copy(topics_csv, tmp_path / "good.csv")
    shutil.copytree(words_run, tmp_path / "run")
    support.write_csv(tmp_path / "columns.csv", [("hi", "x")], ("words", "kind"))
    support.write_csv(tmp_path / "unlabelled.csv", [("hi", "x")], ("text", "kind"))
    support.write_csv(tmp_path / "one.csv", [("hi", "x"), ("yo", "x")])
    support.write_csv(tmp_path / "two.csv", [("hi", "x"), ("yo", "y")])
    shutil.copy(topics_csv, shutil.copytree(words_run, tmp_path / "mixed") / "mine.csv")
    (tmp_path / "empty.csv").touch()
    (tmp_path / "texts.jsonl").write_text('{"text": "hi"}\n')
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "precious.jpg").touch()
    (tmp_path / "stopped.partial").mkdir()
    (tmp_path / "stopped.partial" / "checkpoint.safetensors").touch()
    return tmp_path


def run_in(home, command):
    env = {"PYTHONPATH": str(home), "PYTHONDONTWRITEBYTECODE": "1"}
    return support.spawn(*command.split(), cwd=home, env=env)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("command", "phrases"),
    [
        ("train --data gone.csv", ["gone.csv: no such file"]),
        ("train --data trek", ["Did you mean 'trec'", "sst5"]),
        ("train --data good.csv --encoder minilmm", ["Did you mean 'minilm'", "hf://"]),
        ("train --data columns.csv", ["'words', 'kind'", "--text-column"]),
        ("train --data unlabelled.csv", ["no labels", "--label-column"]),
        ("train --data one.csv", ["one label only, 'x'"]),
        ("train --data two.csv", ["none to tune on"]),
        ("train --data empty.csv", ["has no text"]),
        ("train --data good.csv --test gone.csv", ["gone.csv"]),
        ("train --data good.csv --out run", ["already exists", "--overwrite"]),
        ("train --data good.csv --out photos --overwrite", ["no run folder"]),
        ("train --data mixed/mine.csv --out mixed --overwrite", ["also holds mine.csv"]),
        ("train --data good.csv --out . --overwrite", ["current folder"]),
        ("train --data good.csv --encoder words --out stopped", ["--resume", "--overwrite"]),
        ("train --data good.csv --encoder words --out good.csv/run", ["good.csv/run"]),
        ("train --data good.csv --resume", ["no runs/darlm-good.partial to resume"]),
        ("train --data good.csv --set droput=0.2", ["Did you mean 'dropout'"]),
        ("train --data good.csv --config paper-trek", ["Did you mean 'paper-trec'"]),
        ("train --data good.csv --vectors gone.vec", ["gone.vec: no such file"]),
        ("data convert empty.csv --out texts.jsonl", ["has no text"]),
        ("evaluate gone --data good.csv", ["gone does not exist"]),
        ("evaluate run --data unlabelled.csv", ["no labels"]),
        ("predict stopped --text hi", ["not finished", "--resume"]),
        ("predict run gone.csv", ["no such file"]),
        ("predict run texts.jsonl --out texts.jsonl", ["also the input"]),
        ("plot run --text hi --out a.doc", [".png"]),
        ("plot run empty.csv --out a.png", ["no text to plot"]),
    ],
)
def test_bad_input(home, command, phrases):
    before = contents(home)
    done = run_in(home, command)
    assert (done.returncode, done.stdout) == (1, "")
    assert len(done.stderr.splitlines()) <= 2
    assert [phrase for phrase in phrases if phrase not in done.stderr] == [], done.stderr
    assert contents(home) == before


@pytest.mark.parametrize(
    ("command", "status", "phrase"),
    [
        ("--help", 0, "train"),
        ("data list", 0, "model-written and model-labelled"),
        ("data inspect example-tickets", 0, "600 records"),
        ("data convert good.csv", 0, '"sentences"'),
        ("train", 2, "--data"),
        ("data inspect good.csv --max-tokens 9", 2, "--encoder"),
        ("plot run --out a.png", 2, "--text"),
        ("train --data gone.csv --debug", 1, "Traceback"),
        ("train --data good.csv --encoder words", 99, ""),  # the trap does spring
    ],
)
def test_light_commands_need_no_tensorflow(home, command, status, phrase):
    done = run_in(home, command)
    assert done.returncode == status
    assert phrase in done.stdout + done.stderr
