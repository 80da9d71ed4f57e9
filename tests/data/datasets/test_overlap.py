"""`evaluate` says when its data is what the run learned from."""

import json
import re

import keras_sscls as sscls
from keras_sscls.data.datasets import overlap
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.release import write_runs
from tests.support import fake_engine

ROWS = fake_engine.TRAIN  # those of `words_run` too
FRESH = [(f"{text} today", label) for text, label in support.topic_rows(30, seed=5)]


def test_it_counts_the_texts_that_the_run_has_seen(fake_run, tmp_path):
    retyped = [(f" {text.upper()}", label) for text, label in ROWS[::-9]]
    lines = {}
    for seen, rows in {240: ROWS, 27: retyped, 4: ROWS[:4] + FRESH, 0: FRESH}.items():
        command = ["evaluate", fake_run, "--data", support.write_csv(tmp_path / "a.csv", rows)]
        assert json.loads(support.run(*command, "--json").stdout)["seen_in_training"] == seen
        done = support.run(*command, "-q")
        assert re.search(rf"\b{seen}\D+{len(rows)}\b", done.stderr) if seen else not done.stderr
        lines[seen] = done.stdout.splitlines()
    assert len(lines[4]) == len(lines[0]) + 1
    most, also_most, few = (lines[seen][1].split(f" {seen} ") for seen in (240, 27, 4))
    assert len(most) == len(few) == 2
    assert most == also_most != few


def test_a_run_with_no_hashes_knows_its_whole_file(write_fake_run, tmp_path):
    classifier = sscls.load(
        write_fake_run("pooled", text_hashes="")
    )  # with the recorded fingerprints
    scores = classifier.evaluate(write_runs.ROWS, report=tmp_path / "report.html")
    assert scores["seen_in_training"] == len(write_runs.ROWS)
    count = len(write_runs.ROWS)
    assert re.search(rf"train[^<\d]* {count}\b", (tmp_path / "report.html").read_text())
    assert classifier.evaluate(FRESH)["seen_in_training"] == 0


def test_a_warm_start_remembers_the_earlier_runs_texts(words_run):
    hashes = prepare(None, {"init": str(words_run)}, {"data": FRESH[:20]}).lineage["text_hashes"]
    documents = [sscls.Document("1", [text]) for text, _ in ROWS + FRESH]
    assert overlap.among(documents, hashes) == documents[:-10]
