"""Bad input gets a line or two, before TensorFlow is imported, and changes nothing."""

import json
import shutil

import pytest

from tests import support
from tests.support import fake_engine

TRAPPED = 99
# Each command, with what its message must name.
REFUSED = {
    "train --data gone.csv": ["gone.csv"],
    "train --data trek": ["'trec'", "sst5"],
    "train --data good.csv --encoder minilmm": ["'minilm'", "hf://"],
    "train --data columns.csv": ["'words', 'kind'", "--text-column"],
    "train --data unlabelled.csv": ["unlabelled.csv", "--label-column"],
    "train --data one.csv": ["one.csv", "'x'"],
    "train --data two.csv": ["two.csv", "--label-column"],
    "train --data empty.csv": ["empty.csv"],
    "train --data good.csv --test gone.csv": ["gone.csv"],
    "train --data good.csv --out run": ["run ", "--overwrite"],
    "train --data good.csv --out photos --overwrite": ["photos", "--out"],
    "train --data mixed/mine.csv --out mixed --overwrite": ["mixed ", " mine.csv"],
    "train --data good.csv --out . --overwrite": ["--out"],
    "train --data good.csv --encoder words --out stopped": ["--resume", "--overwrite"],
    "train --data good.csv --encoder words --out good.csv/run": ["good.csv/run"],
    "train --data good.csv --resume": ["runs/darlm-good.partial", "--resume"],
    "train --data good.csv --set droput=0.2": ["'dropout'"],
    "train --data good.csv --config paper-trek": ["'paper-trec'"],
    "train --data good.csv --vectors gone.vec": ["gone.vec"],
    "data convert empty.csv --out texts.jsonl": ["empty.csv"],
    "evaluate gone --data good.csv": ["gone ", "sscls train"],
    "evaluate run --data unlabelled.csv": ["unlabelled.csv", "--label-column"],
    "predict stopped --text hi": ["stopped", "--resume"],
    "predict run gone.csv": ["gone.csv"],
    "predict run texts.jsonl --out texts.jsonl": ["texts.jsonl", "--out"],
    "plot run --text hi --out a.doc": [".png"],
    "plot run empty.csv --out a.png": ["text"],
}
# Each command, with its exit status and what it must print.
LIGHT = {
    "data list": (0, "example-tickets"),
    "data inspect example-tickets": (0, "600"),
    "data convert good.csv": (0, '"sentences"'),
    "train": (2, "--data"),
    "data inspect good.csv --max-tokens 9": (2, "--encoder"),
    "plot run --out a.png": (2, "--text"),
    "train --data good.csv --encoder words": (TRAPPED, ""),
    "export run": (TRAPPED, ""),  # the trap does spring
}


@pytest.fixture(scope="module")
def home(tmp_path_factory, topics_csv):
    home = tmp_path_factory.mktemp("inputs")
    shutil.copy(topics_csv, home / "good.csv")
    fake_engine.write_run(home / "run")
    support.write_csv(home / "columns.csv", [("hi", "x")], ("words", "kind"))
    support.write_csv(home / "unlabelled.csv", [("hi", "x")], ("text", "kind"))
    support.write_csv(home / "one.csv", [("hi", "x"), ("yo", "x")])
    support.write_csv(home / "two.csv", [("hi", "x"), ("yo", "y")])
    shutil.copy(topics_csv, shutil.copytree(home / "run", home / "mixed") / "mine.csv")
    (home / "empty.csv").touch()
    (home / "texts.jsonl").write_text('{"text": "hi"}\n')
    (home / "photos").mkdir()
    (home / "photos" / "precious.jpg").touch()
    (home / "stopped.partial").mkdir()
    (home / "stopped.partial" / "checkpoint.safetensors").touch()
    return home


@pytest.fixture(scope="module")
def outcomes(home, tmp_path_factory):
    """Of each command in a copy of `home`, in a process that cannot import TensorFlow or Keras."""
    scratch = tmp_path_factory.mktemp("trap")
    for name in ("tensorflow", "keras"):
        (scratch / f"{name}.py").write_text(f"raise SystemExit({TRAPPED})")
    code = """
        import contextlib, json, pathlib, shutil, sys
        sys.path.insert(0, str(pathlib.Path.cwd()))
        from tests.support import invoke, kills

        for number, command in enumerate(sys.argv[2:]):
            copy = pathlib.Path(shutil.copytree(sys.argv[1], str(number))).absolute()
            before = kills.contents(copy)
            with contextlib.chdir(copy):
                done = invoke(*command.split())
            changed = kills.contents(copy) != before
            print(json.dumps([done.exit_code, done.stdout, done.stderr, changed]))
    """
    commands = [*REFUSED, *LIGHT]
    printed = support.python(code, home, *commands, cwd=scratch)
    return dict(zip(commands, map(json.loads, printed.splitlines()), strict=True))


@pytest.mark.parametrize("command", REFUSED)
def test_bad_input(outcomes, command):
    status, stdout, stderr, changed = outcomes[command]
    assert (status, stdout, changed) == (1, "", False)
    assert len(stderr.splitlines()) <= 2
    assert "--debug" not in stderr  # which only an unforeseen error advises
    assert [fact for fact in REFUSED[command] if fact not in stderr] == [], stderr


@pytest.mark.parametrize("command", LIGHT)
def test_light_commands_need_no_tensorflow(outcomes, command):
    (status, stdout, stderr, _), (expected, fact) = outcomes[command], LIGHT[command]
    assert status == expected
    assert fact in stdout + stderr


def test_the_list_of_datasets_credits_each(outcomes):
    assert "model-labelled" in outcomes["data list"][1]


def test_an_unforeseen_error_is_one_line_that_advises_debug(monkeypatch):
    monkeypatch.setattr("keras_sscls.data.datasets.scan", lambda *_: 1 / 0)
    done = support.invoke("data", "convert", "example-tickets")
    [line] = done.stderr.splitlines()
    assert (done.exit_code, "ZeroDivisionError" in line, "--debug" in line) == (1, True, True)


@pytest.mark.parametrize("flags", [[], ["--debug"]])
def test_only_debug_shows_a_traceback(home, flags):
    done = support.spawn("train", "--data", "gone.csv", *flags, cwd=home)
    assert (done.returncode, "gone.csv" in done.stderr) == (1, True)
    assert ("Traceback" in done.stderr) == bool(flags) == (len(done.stderr.splitlines()) > 2)
