"""A command's output costs nothing that was there, and leaves nothing behind."""

import json
import signal
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import keras_sscls as sscls
from keras_sscls.commands import output
from tests import support
from tests.support import fake_engine, kills


@pytest.fixture
def home(tmp_path, monkeypatch, write_fake_run):
    """A command that loads a model here has begun its work."""
    monkeypatch.chdir(tmp_path)
    for name in ("run", "other"):
        write_fake_run().rename(name)
    (tmp_path / "run" / "report.html").write_text("old")
    monkeypatch.setattr(fake_engine.FakeEngine, "__init__", lambda *_: pytest.fail("it began"))
    support.write_csv("a.csv", support.topic_rows(9))
    (tmp_path / "mine.csv").write_text(support.run("data", "headings").stdout)
    (tmp_path / "link.csv").symlink_to("run/history.csv")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "predict run a.csv --out run/history.csv",
        "predict run a.csv --out other/../other/history.csv",
        "predict run a.csv --out link.csv",
        "evaluate run --data a.csv --report run/report.html",
        "plot run --text pear --out run/report.html",
        "predict run a.csv --headings mine.csv --out mine.csv",
        "predict run a.csv --out a.csv/new/b.xlsx",
        "predict run a.csv --out /proc/b.jsonl",
        f"predict run a.csv --out {'b' * 300}.csv",
        "evaluate run --data a.csv --report /proc/b.html",
        "plot run --text pear --out /proc/b.png",
        "data convert gone.csv --out /proc/b.jsonl",
    ],
)
def test_a_bad_place_is_refused_before_the_work(home, command):
    before = kills.contents(home)
    done = support.invoke(*command.split())
    assert (done.exit_code, done.stdout) == (1, "")
    [error] = done.stderr.splitlines()
    assert command.split()[-1] in error
    assert kills.contents(home) == before


def test_a_page_from_python_is_refused_as_bad_input(home):
    with pytest.raises(sscls.SsclsError, match=r"a\.csv/page\.html"):
        sscls.plots.save_page([], "a.csv/page.html")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_command_leaves_the_old_output_and_no_scratch_file(fake_run, tmp_path, ending):
    out = tmp_path / "out.jsonl"
    out.write_text("old")
    command = [*fake_engine.SSCLS, "predict", fake_run, "-", "--out", out]

    def as_in_a_terminal():  # and not under nohup
        signal.signal(ending, signal.SIG_DFL)

    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        process.stdin.write(b"my old pear is here\n" * 12_000)  # a whole part, and no end
        process.stdin.flush()
        while process.poll() is None and not list(tmp_path.glob(".*")):
            time.sleep(0.02)
        process.send_signal(ending)
        assert process.wait(60) == 130
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {out.name: "old"}


@given(
    st.text(st.one_of(st.characters(), st.sampled_from(',\n":\x7f\x85\u2028\u202e\udc80'))),
    st.floats(0, 1, width=32),
)
def test_a_predictions_line_is_what_json_writes(tmp_path_factory, text, number):
    ours, theirs = (tmp_path_factory.getbasetemp() / name for name in ("ours", "theirs"))
    record = {"text": text, "labels": [text], "none": [], "of": {text: 0.25}, "nan": float("nan")}
    output.write_predictions([record, {"number": number}], ours)
    output.write_json_lines([record], theirs, "rows")
    first, second, end = ours.read_bytes().split(b"\n")
    assert (first + b"\n", json.loads(second), end) == (
        theirs.read_bytes(),
        {"number": number},
        b"",
    )
