"""`novelty`, `--max-novelty` and `--off-topic`, through the command line."""

import csv
import json
import shutil

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import keras_sscls as sscls
from keras_sscls.inference.abstention import drift_warnings
from tests import support
from tests.support.exports import in_keras

ROWS = support.topic_rows(120, seed=7)
OTHERS = [f"zq{letter} xv{letter}k wj{letter}" for letter in "bcdefghijklmnopqrstuvwxyz"]


def predicted(run, texts, *flags):
    done = support.run("predict", run, *(f"--text={text}" for text in texts), *flags)
    return support.json_lines(done.stdout), done.stderr


def test_the_threshold_takes_the_labels_above_it_and_many_of_those_warn(bert_classifier):
    texts = [text for text, _ in ROWS]
    plain, said = predicted(bert_classifier.folder, texts)
    assert "drifted" not in said
    assert 0.25 < np.median([line["novelty"] for line in plain]) < 0.75

    lines, said = predicted(bert_classifier.folder, [*texts[:30], *OTHERS], "--max-novelty=0.95")
    above = [line["novelty"] > 0.95 for line in lines]
    assert sum(above[:30]) < 6 < 20 < sum(above[30:])
    assert [line["status"] for line in lines] == ["abstained" if each else "ok" for each in above]
    assert [line["label"] is None for line in lines] == above
    assert f"{sum(above)} of 55 texts are above --max-novelty" in said
    assert "drifted" in said


def test_both_engines_agree_and_a_text_with_no_word_is_null_or_wholly_novel(bert_classifier):
    texts = [ROWS[0][0], ROWS[1][0], "", "?!"]
    onnx, keras = (
        [each.novelty for each in classifier.predict(texts)]
        for classifier in (sscls.load(bert_classifier.folder), in_keras(bert_classifier.folder))
    )
    assert onnx == pytest.approx(keras, abs=1e-3)
    assert onnx[2:] == [None, 1]


def test_a_table_gets_the_column_beside_the_inputs_own(bert_classifier, tmp_path):
    source = support.write_csv(tmp_path / "in.csv", [("my saw", "high")], ("text", "novelty"))
    support.run("predict", bert_classifier.folder, source, "--out", tmp_path / "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (row["novelty"], row["predicted_label"]) == ("high", "tool")
    assert float(row["novelty_2"]) == pytest.approx(
        bert_classifier.predict("my saw")[0].novelty, abs=1e-3
    )


def test_evaluate_scores_what_predict_would_do(bert_classifier, tmp_path):
    run, others = bert_classifier.folder, [*OTHERS, "the red apple", "a horse"]
    (tmp_path / "others.txt").write_text("\n".join(others))
    data = support.write_csv(tmp_path / "rows.csv", ROWS)
    flags = ["--data", data, "--off-topic", tmp_path / "others.txt"]
    found = json.loads(support.run("evaluate", run, *flags, "--json").stdout)["off_topic"]

    own, theirs = predicted(run, [text for text, _ in ROWS])[0], predicted(run, others)[0]
    novelty = [line["novelty"] for line in own + theirs]
    assert found["texts"] == 27
    assert found["auroc"] == pytest.approx(roc_auc_score([0] * 120 + [1] * 27, novelty))
    for row in found["thresholds"]:
        pairs = zip(own, ROWS, strict=True)
        kept = [a["label"] == b[1] for a, b in pairs if a["novelty"] <= row["max_novelty"]]
        assert (row["kept"], row["accuracy"]) == pytest.approx((len(kept) / 120, np.mean(kept)))
        assert row["caught"] == np.mean([line["novelty"] > row["max_novelty"] for line in theirs])

    printed = support.run("evaluate", run, *flags, "--report", tmp_path / "page.html").stdout
    caught = f"{found['thresholds'][2]['caught']:.1%}"
    assert caught in printed.partition("off-topic caught")[2]
    table = "//h2[@id='off-topic']/following::table[1]//td/text()"
    assert caught in support.read_page(tmp_path / "page.html").xpath(table)


def test_a_run_with_no_novelty_gives_null_and_refuses_a_threshold(fake_run, fake_documents_run):
    for run, why in ((fake_run, "gives no novelty"), (fake_documents_run, "reads documents")):
        assert predicted(run, ["my saw"])[0][0]["novelty"] is None
        for flags in (
            ["predict", run, "--text=saw", "--max-novelty=0.95"],
            ["evaluate", run, "--data=example-tickets", "--off-topic=example-tickets"],
        ):
            done = support.invoke(*flags)
            assert (done.exit_code, why in done.stderr, done.stdout) == (1, True, "")


@pytest.mark.parametrize("value", [-0.1, 95, float("nan"), "0.9"])
def test_a_threshold_that_is_no_share_is_refused(fake_run, value):
    with pytest.raises(sscls.SsclsError, match="from 0 to 1"):
        sscls.load(fake_run).predict("my saw", max_novelty=value)


def test_altered_summaries_are_refused_by_name(bert_classifier, tmp_path):
    run = shutil.copytree(bert_classifier.folder, tmp_path / "run")
    path = run / "scope.safetensors"
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")
    with pytest.raises(sscls.SsclsError, match=r"scope\.safetensors is damaged"):
        sscls.load(run)


@pytest.mark.parametrize("held_out", [10, 30, 200])
def test_texts_in_scope_seldom_pass_for_drift(held_out):
    """The share of new texts past the threshold varies with the held-out ones, as a Beta does."""
    rng = np.random.default_rng(0)
    shares = rng.beta(0.05 * (held_out + 1), 0.95 * (held_out + 1), 300)
    for total in (5, 25, 1000):
        alarms = [bool(drift_warnings(n, total, held_out)) for n in rng.binomial(total, shares)]
        assert np.mean(alarms) < 0.02
    assert drift_warnings(500, 1000, held_out)
