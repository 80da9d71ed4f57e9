import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from keras_sscls.commands import output
from tests import support
from tests.support import run_exactly as run
from tests.support.exports import write_random_run

TERMS = ["loss_c1", "loss_c2", "loss_discriminator", "loss_entropy"]
FIELDS = ["id", "index", "text", "label", "confidence", "probabilities", "status", "truncated"]


def test_train_tells_the_device_first_and_where_its_scores_come_from(words_run):
    stdout, stderr = ((words_run.parents[1] / name).read_text() for name in ("stdout", "stderr"))
    lines = stderr.splitlines()
    assert re.fullmatch(r"device (CPU|GPU .*), precision float32, backend tensorflow", lines[0])
    assert all(line.startswith(("model darlm", "epoch", "stopped")) for line in lines[1:-1])
    assert lines[-1] == "confidence is fitted on only 20 dev sentences, so it is rough"
    assert "data used for tuning" in stdout
    assert "runs/darlm-topics" in stdout


def test_the_run_folder(words_run):
    assert [path.name for path in words_run.parent.iterdir()] == ["darlm-topics"]
    assert sorted(path.name for path in words_run.iterdir()) == [
        *["config.yaml", "history.csv", "manifest.json", "metrics.json"],
        *["vocab.txt", "weights.safetensors"],
    ]
    assert len({path.stat().st_mode for path in words_run.iterdir()}) == 1
    manifest = json.loads((words_run / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["labels"]) == (1, ["animal", "fruit", "tool"])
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


def test_evaluate(words_run, tmp_path):
    rows = [*support.topic_rows(39, seed=5), ("the moon", "planet")]
    table = support.write_csv(tmp_path / "new.csv", rows)
    done = run("evaluate", words_run, "--data", table, "--json")
    scores = json.loads(done.stdout)
    predicted = [
        line["label"] for line in support.json_lines(run("predict", words_run, table).stdout)
    ]
    right = sum(label == row[1] for label, row in zip(predicted, rows, strict=True))
    assert scores["accuracy"] == right / 40 > 0.85
    assert {"macro_f1", "ece", "c1_accuracy", "c2_share", "discriminator_accuracy"} < set(scores)
    assert "count as wrong: planet" in done.stderr
    assert re.search(
        r"planet +0.0% +0.0% +0.0% +1", run("evaluate", words_run, "--data", table).stdout
    )


def test_predict_keeps_order_and_marks_empty_and_cut_texts(words_run):
    texts = ["my old hammer", "", "a red plum " * 100, " \u200b"]
    done = run("predict", words_run, "-", stdin="\n".join(texts) + "\n")
    lines = support.json_lines(done.stdout)
    assert all(list(line) == FIELDS for line in lines)
    assert [line["text"] for line in lines] == texts
    assert [(line["id"], line["label"], line["status"], line["truncated"]) for line in lines] == [
        ("1", "tool", "ok", False),
        ("2", None, "empty", False),
        ("3", "fruit", "ok", True),
        ("4", None, "empty", False),
    ]
    assert sum(lines[0]["probabilities"].values()) == pytest.approx(1, abs=1e-5)
    assert lines[0]["confidence"] == lines[0]["probabilities"]["tool"]
    assert "1 of 4 texts were cut" in done.stderr


def test_predict_with_attention_to_a_file(words_run, tmp_path):
    out = tmp_path / "new" / "out.jsonl"
    run("predict", words_run, "--text", "The old goat", "--text", "", "--attention", "--out", out)
    line, empty = support.json_lines(out.read_text())
    assert list(line) == [*FIELDS, "tokens", "attention", "subnet"]
    assert line["tokens"] == ["the", "old", "goat"]
    assert [sum(row) for row in line["attention"]] == pytest.approx([1, 1], abs=1e-5)
    assert line["subnet"] in (1, 2)
    assert (empty["tokens"], empty["attention"], empty["subnet"]) == ([], [[], []], 0)


def test_predict_reads_documents_of_several_sentences(words_run):
    record = '{"id": "d", "sentences": ["the old pear", "a new drill"]}'
    lines = support.json_lines(run("predict", words_run, "-", stdin=record).stdout)
    found = [(line["id"], line["index"], line["label"]) for line in lines]
    assert found == [("d", 0, "fruit"), ("d", 1, "tool")]


def test_a_table_shows_text_as_typed(capsys):
    output.print_table(["text"], [["[bold]hi[/bold] :smile: \x1b[2J"]])
    assert r"[bold]hi[/bold] :smile: \x1b[2J" in capsys.readouterr().out


def test_evaluate_against_an_old_run_is_a_gate(words_run, tmp_path):
    guesser = write_random_run(tmp_path / "guesser", "pooled", "words", ["fruit", "tool"])
    table = support.write_csv(tmp_path / "new.csv", support.topic_rows(30, seed=5))
    alone = json.loads(run("evaluate", guesser, "--data", table, "--json").stdout)
    better = json.loads(
        run("evaluate", words_run, "--against", guesser, "--data", table, "--json").stdout
    )
    assert (better["worse"], better["against"]) == (False, alone)
    same = run("evaluate", words_run, "--against", words_run, "--data", table)
    assert re.search(r"F1 of tool +[\d.]+% +[\d.]+% +\+0.0 +10", same.stdout)

    worse = support.invoke(
        "evaluate", guesser, "--against", words_run, "--data", table, "--precision", "float32"
    )
    lost = round(30 * (better["accuracy"] - alone["accuracy"]))
    assert worse.exit_code == 1
    assert re.search(
        rf"accuracy +{better['accuracy']:.1%} +{alone['accuracy']:.1%} +-", worse.stdout
    )
    assert f"is worse than {words_run}: it labels {lost} fewer of 30" in worse.stderr


def test_a_number_that_json_lacks_is_written_as_null(tmp_path):
    columns = {"text": ["NaN", "b"], "score": [float("nan"), 0.5], "top": [[float("inf")], []]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    printed = support.run("data", "convert", tmp_path / "a.parquet").stdout
    first, second = (json.loads(line, parse_constant=pytest.fail) for line in printed.splitlines())
    assert (first["sentences"], first["meta"]) == (["NaN"], {"score": None, "top": [None]})
    assert second["meta"]["score"] == 0.5


def test_inspect_tells_what_it_made_of_each_column(tmp_path):
    table = support.write_csv(tmp_path / "a.csv", [(1, "Hi", "ops")], ("No", "Message", "Team"))
    for flags, line in (
        ((), "columns: text 'Message'; other 'No', 'Team'"),
        (("--label-column", "team"), "columns: text 'Message'; label 'Team'; other 'No'"),
    ):
        assert line in support.run("data", "inspect", table, *flags).stdout.splitlines()


def test_a_least_confidence_that_is_no_number_is_refused(words_run):
    done = support.invoke("predict", words_run, "--text", "a pear", "--min-confidence", "nan")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "Give one from 0 to 1" in done.stderr
