"""`evaluate` says when its data is what the run learned from."""

import json

import pytest

import keras_sscls as sscls
from keras_sscls.data.datasets import overlap
from keras_sscls.training.job import prepare
from tests import support
from tests.release import write_runs

ROWS = support.topic_rows(240)  # those of `words_run`
FRESH = [(f"{text} today", label) for text, label in support.topic_rows(30, seed=5)]


@pytest.mark.parametrize(
    ("rows", "seen", "verdict"),
    [
        (ROWS, 240, "This is no test"),
        ([(f" {text.upper()}", label) for text, label in ROWS[::-9]], 27, "This is no test"),
        (ROWS[:4] + FRESH, 4, "These scores run high"),
        (FRESH, 0, None),
    ],
)
def test_it_counts_the_texts_that_the_run_has_seen(words_run, tmp_path, rows, seen, verdict):
    command = ["evaluate", words_run, "--data", support.write_csv(tmp_path / "a.csv", rows), "-q"]
    assert json.loads(support.run(*command, "--json").stdout)["seen_in_training"] == seen
    done = support.run(*command)
    if verdict:
        assert done.stdout.splitlines()[1].startswith(verdict)
        assert f"{seen} of these {len(rows)} texts" in done.stderr
    else:
        assert "train" not in done.stdout + done.stderr


def test_a_run_with_no_hashes_knows_its_whole_file(tmp_path):
    classifier = sscls.load(write_runs.HERE / "format-1" / "pooled", precision="float32")
    scores = classifier.evaluate(write_runs.ROWS, report=tmp_path / "report.html")
    assert scores["seen_in_training"] == len(write_runs.ROWS)
    assert "This is no test" in (tmp_path / "report.html").read_text()
    assert classifier.evaluate(FRESH)["seen_in_training"] == 0


def test_a_warm_start_remembers_the_earlier_runs_texts(words_run):
    hashes = prepare(None, {"init": str(words_run)}, {"data": FRESH[:20]}).text_hashes
    documents = [sscls.Document("1", [text]) for text, _ in ROWS + FRESH]
    assert overlap.among(documents, hashes) == documents[:-10]
