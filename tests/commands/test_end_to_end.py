"""A real DARLM, through the real command line."""

import json
import re

import pytest
import yaml

from tests import support

TERMS = ["loss_c1", "loss_c2", "loss_discriminator", "loss_entropy"]


def test_train_tells_the_device_first_and_where_its_scores_come_from(words_run):
    stdout, stderr = ((words_run.parents[1] / name).read_text() for name in ("stdout", "stderr"))
    lines = stderr.splitlines()
    assert re.fullmatch(r"device (CPU|GPU .*), precision float32, backend tensorflow", lines[0])
    assert support.warnings_in(stderr) == []
    assert any(line.startswith("model darlm") for line in lines)
    assert sum(line.startswith("epoch") for line in lines) == len(support.history_of(words_run))
    assert any(re.search(r"teacher_copies=0.*=", line) for line in lines)  # what followed from it
    assert re.search(r"\b20 dev\b", lines[-2])  # too few to fit the confidence on
    assert re.match(r"dev: .*\b20 sentences", stdout)
    assert re.search(r"95% interval.*: [\d.]+% to [\d.]+%", stdout.splitlines()[1])
    assert "--test" in stdout
    assert "runs/darlm-topics" in stdout


def test_the_run_folder(words_run):
    assert [path.name for path in words_run.parent.iterdir()] == ["darlm-topics"]
    assert sorted(path.name for path in words_run.iterdir()) == [
        *["config.yaml", "history.csv", "manifest.json", "metrics.json"],
        *["model.json", "model.onnx", "scope.safetensors", "tokenizer.json", "weights.safetensors"],
    ]
    assert len({path.stat().st_mode for path in words_run.iterdir()}) == 1
    manifest = json.loads((words_run / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["labels"]) == (2, ["animal", "fruit", "tool"])
    assert yaml.safe_load((words_run / "config.yaml").read_text())["encoder"] == "words"

    history = support.history_of(words_run)
    for row in history:
        assert all(row[term] != 0 for term in TERMS)
        assert sum(row[term] for term in TERMS) == pytest.approx(row["loss"], abs=1e-4)
    assert history[0]["stability"] == 0
    assert 0.5 < history[-1]["stability"] <= 1
    metrics = json.loads((words_run / "metrics.json").read_text())
    assert metrics["test"] is None
    assert metrics["dev"]["accuracy"] == max(row["dev_accuracy"] for row in history) > 0.9


def test_evaluate_scores_what_predict_gives(words_run, tmp_path):
    rows = support.topic_rows(40, seed=5)
    table = support.write_csv(tmp_path / "new.csv", rows)
    done = support.run_exactly("evaluate", words_run, "--data", table, "--json")
    scores = json.loads(done.stdout)
    lines = support.json_lines(support.run_exactly("predict", words_run, table).stdout)
    right = sum(line["label"] == row[1] for line, row in zip(lines, rows, strict=True))
    assert scores["accuracy"] == right / 40 > 0.85
    assert {"macro_f1", "ece", "c1_accuracy", "c2_share", "discriminator_accuracy"} < set(scores)


def test_predict_with_attention_on_whole_empty_and_cut_texts(words_run):
    texts = ["The old goat", "", "a red plum " * 3000, " \u200b"]
    done = support.run_exactly("predict", words_run, "-", "--attention", stdin="\n".join(texts))
    line, empty, cut, blank = support.json_lines(done.stdout)
    assert (line["label"], line["tokens"]) == ("animal", ["the", "old", "goat"])
    assert [sum(row) for row in line["attention"]] == pytest.approx([1, 1], abs=1e-5)
    assert sum(line["probabilities"].values()) == pytest.approx(1, abs=1e-5)
    assert line["confidence"] == line["probabilities"]["animal"]
    assert line["subnet"] in (1, 2)
    assert (empty["tokens"], empty["attention"], empty["subnet"]) == ([], [[], []], 0)
    assert (cut["label"], cut["truncated"], blank["status"]) == ("fruit", True, "empty")
