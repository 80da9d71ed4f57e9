"""`predict`, `evaluate` and `data`, over the fake engine."""

import json
import re
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from keras_sscls import Document
from keras_sscls.commands import main, output
from keras_sscls.data.datasets import overlap
from tests import support
from tests.support import run

FIELDS = [
    "id",
    "index",
    "text",
    "label",
    "confidence",
    "probabilities",
    "status",
    "truncated",
    "novelty",
]


def test_evaluate(fake_run, tmp_path):
    rows = [*support.topic_rows(39, seed=5), ("the moon", "planet")]
    table = support.write_csv(tmp_path / "new.csv", rows)
    done = run("evaluate", fake_run, "--data", table, "--json")
    scores = json.loads(done.stdout)
    predicted = [
        line["label"] for line in support.json_lines(run("predict", fake_run, table).stdout)
    ]
    right = sum(label == row[1] for label, row in zip(predicted, rows, strict=True))
    assert scores["accuracy"] == right / 40 == 39 / 40
    assert {"macro_f1", "ece", "c1_accuracy", "c2_share", "discriminator_accuracy"} < set(scores)
    assert any(re.search(r"\b1\b.*planet", line) for line in support.warnings_in(done.stderr))
    assert re.search(
        r"planet +0.0% +0.0% +0.0% +1", run("evaluate", fake_run, "--data", table).stdout
    )


def test_predict_keeps_order_and_marks_empty_and_cut_texts(fake_run):
    texts = ["my old hammer", "", "a red plum " * 100, " \u200b"]
    done = run("predict", fake_run, "-", stdin="\n".join(texts) + "\n")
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
    [warning] = support.warnings_in(done.stderr)
    assert re.search(r"\b1\D+4\D+128\b.*--max-tokens", warning)


def test_predict_with_attention_to_a_file(fake_run, tmp_path):
    out = tmp_path / "new" / "out.jsonl"
    run("predict", fake_run, "--text", "The old goat", "--text", "", "--attention", "--out", out)
    line, empty = support.json_lines(out.read_text())
    assert list(line) == [*FIELDS, "tokens", "attention", "subnet"]
    assert line["tokens"] == ["the", "old", "goat"]
    assert [sum(row) for row in line["attention"]] == pytest.approx([1, 1], abs=1e-5)
    assert line["subnet"] in (1, 2)
    assert (empty["tokens"], empty["attention"], empty["subnet"]) == ([], [[], []], 0)


def test_predict_reads_documents_of_several_sentences(fake_run):
    record = '{"id": "d", "sentences": ["the old pear", "a new drill"]}'
    lines = support.json_lines(run("predict", fake_run, "-", stdin=record).stdout)
    found = [(line["id"], line["index"], line["label"]) for line in lines]
    assert found == [("d", 0, "fruit"), ("d", 1, "tool")]


def test_a_table_shows_text_as_typed(capsys):
    output.print_table(["text"], [["[bold]hi[/bold] :smile: \x1b[2J"]])
    assert r"[bold]hi[/bold] :smile: \x1b[2J" in capsys.readouterr().out


def test_evaluate_against_an_old_run_is_a_gate(fake_run, write_fake_run, tmp_path):
    guesser = write_fake_run("pooled", ["fruit", "tool"])
    table = support.write_csv(tmp_path / "new.csv", support.topic_rows(30, seed=5))
    alone = json.loads(run("evaluate", guesser, "--data", table, "--json").stdout)
    better = json.loads(
        run("evaluate", fake_run, "--against", guesser, "--data", table, "--json").stdout
    )
    assert (better["worse"], better["against"]) == (False, alone)
    same = run("evaluate", fake_run, "--against", fake_run, "--data", table)
    assert re.search(r"F1 of tool +[\d.]+% +[\d.]+% +\+0.0 +10", same.stdout)

    worse = support.invoke("evaluate", guesser, "--against", fake_run, "--data", table)
    lost = round(30 * (better["accuracy"] - alone["accuracy"]))
    assert worse.exit_code == 1
    assert re.search(
        rf"accuracy +{better['accuracy']:.1%} +{alone['accuracy']:.1%} +-", worse.stdout
    )
    assert re.search(rf"error: .*{re.escape(str(fake_run))}\D+{lost}\D+30\b", worse.stderr)


def test_texts_that_only_one_run_has_learned_do_not_decide_the_gate(write_fake_run, tmp_path):
    pears, goats = [(f"pear {i}", "animal") for i in range(20)], [("a goat", "animal")] * 2
    saws = [(f"saw {i}", "tool") for i in range(5)]
    learned = overlap.pack(Document("", [text]) for text, _ in pears)
    # Knowing no fruit, it gives those texts its first label, as if it had them by heart.
    new = write_fake_run("pooled", ["animal", "other"], text_hashes=learned)
    old = write_fake_run()
    mixed = support.write_csv(tmp_path / "mixed.csv", pears + goats + saws)
    done = support.invoke("evaluate", new, "--against", old, "--data", mixed, "--json")
    found = json.loads(done.stdout)
    assert found["difference"]["accuracy"] == pytest.approx(15 / 27)
    assert found["decided_on"]["difference"]["accuracy"] == pytest.approx(-5 / 7)
    assert (done.exit_code, found["worse"], found["decided_on"]["sentences"]) == (1, True, 7)
    assert (
        "100.0% to 28.6%"
        in support.invoke("evaluate", new, "--against", old, "--data", mixed).stdout
    )

    seen = support.write_csv(tmp_path / "seen.csv", pears)
    refused = support.invoke("evaluate", new, "--against", old, "--data", seen)
    assert (refused.exit_code, refused.stdout) == (1, "")
    run("evaluate", new, "--against", new, "--data", seen)
    knows_one = write_fake_run("arlm", text_hashes=overlap.pack([Document("", ["pear 0"])]))
    refused = support.invoke("evaluate", new, "--against", knows_one, "--data", seen)
    assert (refused.exit_code, refused.stdout) == (1, "")


def test_a_number_that_json_lacks_is_written_as_null(tmp_path):
    columns = {"text": ["NaN", "b"], "score": [float("nan"), 0.5], "top": [[float("inf")], []]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    printed = support.run("data", "convert", tmp_path / "a.parquet").stdout
    first, second = (json.loads(line, parse_constant=pytest.fail) for line in printed.splitlines())
    assert (first["sentences"], first["meta"]) == (["NaN"], {"score": None, "top": [None]})
    assert second["meta"]["score"] == 0.5


def test_inspect_tells_what_it_made_of_each_column(tmp_path):
    table = support.write_csv(tmp_path / "a.csv", [(1, "Hi", "ops")], ("No", "Message", "Team"))
    for flags, roles in (
        ((), "text 'Message'.*other 'No', 'Team'"),
        (("--label-column", "team"), "text 'Message'.*label 'Team'.*other 'No'$"),
    ):
        assert re.search(roles, support.run("data", "inspect", table, *flags).stdout, re.MULTILINE)


def test_a_least_confidence_that_is_no_number_is_refused(fake_run):
    done = support.invoke("predict", fake_run, "--text", "a pear", "--min-confidence", "nan")
    assert (done.exit_code, done.stdout) == (1, "")
    assert re.search(r"nan\D+0\D+1\b", done.stderr)


def test_min_confidence_counts_the_texts_that_get_no_label(fake_run):
    done = run("predict", fake_run, "-", "--min-confidence", 0.5, stdin="a pear\na pear saw\n")
    assert [line["status"] for line in support.json_lines(done.stdout)] == ["ok", "abstained"]
    assert re.search(r"\b1\D+2\b.*--min-confidence", done.stderr)


def test_a_served_model_has_no_other_precision():
    done = support.invoke("predict", "localhost/v1/models/m", "--text", "a", "--precision", "int8")
    assert (done.exit_code, "float32" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("model", "flags", "row"),
    [
        ("darlm", ["--attention"], r"fruit +96.5% +A pear. +pear 96%"),
        ("sdla", ["--attention"], r"1 +1 +fruit +96.5% +A pear. +#1 100%"),
        ("sdla", ["--by-document"], r"1 +fruit +A pear."),
    ],
)
def test_a_terminal_gets_a_table(write_fake_run, monkeypatch, capsys, model, flags, row):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "100")
    main(
        ["predict", str(write_fake_run(model)), "--text", "A pear.", *flags], standalone_mode=False
    )
    assert re.search(row, re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out))


def test_predict_evaluate_and_plot_import_no_framework(fake_run, fake_documents_run, tmp_path):
    support.write_documents(tmp_path / "a.csv", support.topic_documents([4, 7, 10]))
    code = """
        import sys
        from tests.support import fake_engine, run

        with fake_engine.installed():
            for folder in sys.argv[1:]:
                run("predict", folder, "a.csv", "--out", "a.xlsx")
                run("evaluate", folder, "--data", "a.csv", "--report", "report.html")
                run("plot", folder, "a.csv", "--limit", 1, "--out", "a.png")
        print(*{name.partition(".")[0] for name in sys.modules})
    """
    imported = set(support.python(code, fake_run, fake_documents_run, cwd=tmp_path).split())
    assert imported & {"tensorflow", "keras", "matplotlib"} == {"matplotlib"}
    assert {"a.xlsx", "report.html", "a.png"} < {path.name for path in tmp_path.iterdir()}
