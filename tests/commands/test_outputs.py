"""A command's output costs nothing that was there, and leaves nothing behind."""

import shutil
import signal
import subprocess
import time

import pytest

import keras_sscls as sscls
from keras_sscls import api
from tests import support
from tests.release.write_runs import HERE
from tests.support import kills


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A command that loads a model here has begun its work."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(api, "load_run", lambda *_: pytest.fail("the work began"))
    for name in ("run", "other"):
        shutil.copytree(HERE / "format-1" / "darlm", name)
    support.write_csv("a.csv", support.topic_rows(9))
    (tmp_path / "mine.csv").write_text(support.run("data", "headings").stdout)
    (tmp_path / "link.csv").symlink_to("run/history.csv")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("predict run a.csv --out run/history.csv", "a run's own"),
        ("predict run a.csv --out other/../other/history.csv", "a run's own"),
        ("predict run a.csv --out link.csv", "a run's own"),
        ("evaluate run --data a.csv --report run/report.html", "a run's own"),
        ("plot run --text pear --out run/report.html", "a run's own"),
        ("predict run a.csv --headings mine.csv --out mine.csv", "also the input"),
        ("predict run a.csv --out a.csv/new/b.xlsx", "cannot write"),
        ("predict run a.csv --out /proc/b.jsonl", "cannot write"),
        (f"predict run a.csv --out {'b' * 300}.csv", "cannot write"),
        ("evaluate run --data a.csv --report /proc/b.html", "cannot write"),
        ("plot run --text pear --out /proc/b.png", "cannot write"),
        ("data convert gone.csv --out /proc/b.jsonl", "cannot write"),
    ],
)
def test_a_bad_place_is_refused_before_the_work(home, command, cause):
    before = kills.contents(home)
    done = support.invoke(*command.split())
    assert (done.exit_code, cause in done.stderr) == (1, True), done.stderr
    assert kills.contents(home) == before


def test_a_page_from_python_is_refused_as_bad_input(home):
    with pytest.raises(sscls.SsclsError, match="cannot write"):
        sscls.plots.save_page([], "a.csv/page.html")


@pytest.mark.parametrize(
    "ending", [signal.SIGTERM, pytest.param(signal.SIGHUP, marks=pytest.mark.slow)]
)
def test_a_terminated_command_leaves_the_old_output_and_no_scratch_file(tmp_path, ending):
    out = tmp_path / "out.jsonl"
    out.write_text("old")
    command = [*support.SSCLS, "predict", HERE / "format-1" / "pooled", "-", "--out", out]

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
