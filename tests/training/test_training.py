import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import keras_sscls as sscls
from keras_sscls import datasets, hardware
from keras_sscls.encoders import TransformerEncoder
from keras_sscls.inference import sentences as inference
from keras_sscls.system import machine
from keras_sscls.training.examples import SentenceExamples
from keras_sscls.training.history import History
from keras_sscls.training.job import configure
from keras_sscls.training.optimizer import count_epochs, fit_batch_size, learning_rate
from tests import support
from tests.support.exports import assert_same
from tests.support.stand_in import StandIn

TEXTS = [text for text, _ in support.topic_rows(20, seed=9)]


def probabilities(predictions):
    return [list(prediction.probabilities.values()) for prediction in predictions]


def test_fine_tuning_learns_and_scores_as_evaluate_does(bert_classifier):
    recorded = bert_classifier.metrics["test"]
    assert recorded["accuracy"] > 0.9
    scores = bert_classifier.evaluate(support.topic_rows(30, seed=1))
    assert scores["log_loss"] == pytest.approx(recorded["log_loss"], abs=1e-5)


def test_a_moved_run_predicts_the_same_in_a_new_process(bert_classifier, tmp_path):
    moved = shutil.copytree(bert_classifier.folder, tmp_path / "moved")
    done = support.spawn(
        *("predict", moved, "--attention", "--precision", "float32"),
        input="\n".join(TEXTS),
        env={"HF_HUB_OFFLINE": "1", "TF_ENABLE_ONEDNN_OPTS": "1"},  # oneDNN logs as it loads
    )
    assert done.stderr == ""
    lines, expected = support.json_lines(done.stdout), bert_classifier.explain(TEXTS)
    assert [line["label"] for line in lines] == [each.label for each in expected]
    found = [list(line["probabilities"].values()) for line in lines]
    assert_allclose(found, probabilities(expected), atol=1e-6)
    assert lines[0]["tokens"] == TEXTS[0].split()
    assert_allclose(lines[0]["attention"], expected[0].attention, atol=1e-6)


def test_bulk_prediction_agrees_with_one_at_a_time(bert_classifier, monkeypatch):
    alone = [bert_classifier.predict(text)[0] for text in TEXTS]
    monkeypatch.setattr(inference, "_PACKED_BULK_TOKENS", 0)
    assert_allclose(probabilities(bert_classifier.predict(TEXTS)), probabilities(alone), atol=1e-5)
    assert bert_classifier.predict([]) == []
    assert [p.status for p in bert_classifier.predict(["", None])] == ["empty"] * 2


def test_bfloat16_stays_near_float32(bert_classifier):
    rounded = sscls.load(bert_classifier.folder, precision="bfloat16")
    assert rounded.model.encoder.compute_dtype == "bfloat16"
    exact = bert_classifier.predict(TEXTS)
    assert_allclose(probabilities(rounded.predict(TEXTS)), probabilities(exact), atol=0.05)


def test_a_runs_config_repeats_it_exactly(words_run, tmp_path):
    done = support.invoke("train", "--config", words_run / "config.yaml", "--out", tmp_path, "-q")
    assert (done.exit_code, done.stderr) == (0, "")
    first, second = (folder / "weights.safetensors" for folder in (words_run, tmp_path))
    assert first.read_bytes() == second.read_bytes()


def test_a_frozen_encoder_runs_once_and_does_not_change(tiny_bert, tmp_path, monkeypatch):
    rows_encoded, call = [], TransformerEncoder._encode

    def counting(self, token_ids, *args):
        rows_encoded.append(token_ids.shape[0])
        return call(self, token_ids, *args)

    monkeypatch.setattr(TransformerEncoder, "_encode", counting)
    table = pd.DataFrame(support.topic_rows(240), columns=["body", "team"])
    classifier = sscls.train(
        table,
        model="arlm",
        hops=2,
        encoder=tiny_bert,
        freeze=True,
        text_column="body",
        label_column="team",
        out=tmp_path,
        **support.QUICK,
    )
    assert sum(rows_encoded) == 240
    pretrained = TransformerEncoder.from_checkpoint(tiny_bert).get_weights()
    for before, after in zip(pretrained, classifier.model.encoder.get_weights(), strict=True):
        assert_array_equal(before, after)
    assert classifier.evaluate(table)["accuracy"] > 0.6  # it remembers its columns
    assert len(classifier.explain("my goat")[0].attention) == 2


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path, capsys):
    rng = np.random.default_rng(0)
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("".join(f"{w} {rng.normal()} {rng.normal()}\n" for w in support.FILLERS))
    rows = support.topic_rows(120)
    wrong = [(text, rows[index - 1][1]) for index, (text, _) in enumerate(rows)]
    settings = support.QUICK | {"epochs": 30, "patience": 3, "warmup": 0, "dev_margin": 0}
    classifier = sscls.train(
        rows, dev=wrong, model="pooled", vectors=vectors, out=tmp_path / "run", **settings
    )
    history, best = support.history_of(classifier.folder), classifier.metrics["best_epoch"]
    assert len(history) == best + 3 < 30
    classifier.temperature = 1.0  # as in the history
    kept = classifier.evaluate(wrong)["log_loss"]
    assert kept == pytest.approx(history[best - 1]["dev_log_loss"], abs=1e-5)
    assert kept != pytest.approx(history[-1]["dev_log_loss"], abs=1e-3)
    assert classifier.model.encoder.width == 2
    assert "covers 12 of 24 words" in capsys.readouterr().err
    with pytest.raises(sscls.SsclsError, match="no attention"):
        classifier.explain("hi")


def test_log_loss_breaks_a_tie_between_epochs():
    scores = [(0.8, 0.1), (0.9, 0.4), (0.9, 0.3), (0.9, 0.5)]
    rows = [
        {"epoch": i + 1, "dev_accuracy": a, "dev_log_loss": b} for i, (a, b) in enumerate(scores)
    ]
    assert History(rows).best_epoch == 3


def test_a_margin_keeps_a_later_epoch_that_is_nearly_as_good():
    scores = [0.8, 0.9, 0.85, 0.895, 0.88]
    rows = [{"epoch": i + 1, "dev_accuracy": a, "dev_log_loss": 1} for i, a in enumerate(scores)]
    assert [History(rows[:n], 0.01).best_epoch for n in range(1, 6)] == [1, 2, 2, 4, 4]
    assert History(rows, 0.01).has_stalled(patience=3)


def test_small_data_gets_more_epochs():
    config = configure(None, {"min_steps": 600, "batch_size": 32})
    assert [count_epochs(config, size, 32) for size in (300, 2000, 50_000)] == [20, 10, 2]
    assert count_epochs(configure(None, {"model": "sdla"}), 50_000, 4) == 3
    assert count_epochs(configure(None, {"max_epochs": 40}), 300, 32) == 40


def test_long_texts_get_smaller_batches_and_fewer_epochs():
    config = configure(None, {})
    assert [fit_batch_size(config, mean) for mean in (0, 13, 50, 100, 4000)] == [32, 32, 32, 16, 1]
    assert count_epochs(config, 5400, fit_batch_size(config, 100)) == 2
    assert count_epochs(config, 4900, fit_batch_size(config, 13)) == 4  # TREC
    assert fit_batch_size(configure("paper-sst5", {}), 100) == 32


def test_a_training_keeps_its_batches_to_batch_tokens(tmp_path, monkeypatch):
    sizes, feed = [], SentenceExamples.feed

    def counting(self, batch, rng):
        sizes.append(len(batch.members))
        return feed(self, batch, rng)

    monkeypatch.setattr(SentenceExamples, "feed", counting)
    rows = [(f"{word} " * 20, word) for word in "xy"] * 20
    settings = support.TINY | {"batch_tokens": 80, "min_steps": 30, "stop_on": "macro_f1"}
    data = support.write_csv(tmp_path / "long.csv", rows)
    done = support.invoke(
        *("train", "--data", data, "--dev", data, "--out", tmp_path / "run"),
        *("--model", "pooled", "--encoder", "words", *support.set_flags(settings)),
    )
    assert sizes == [4] * 30
    assert "epoch 3/3" in done.stderr
    assert "dev macro F1" in done.stderr


def test_macro_f1_can_choose_the_epoch_and_end_the_training():
    scores = [(0.8, 0.7), (0.9, 0.5), (0.95, 0.6)]
    rows = [
        {"epoch": i + 1, "dev_accuracy": a, "dev_macro_f1": f, "dev_log_loss": 1}
        for i, (a, f) in enumerate(scores)
    ]
    by_accuracy, by_f1 = History(rows), History(rows, score="macro_f1")
    assert (by_accuracy.best_epoch, by_accuracy.has_stalled(2)) == (3, False)
    assert (by_f1.best_epoch, by_f1.has_stalled(2)) == (1, True)


def test_the_rate_warms_up_and_falls():
    config = configure(None, {"learning_rate": 1.0, "warmup": 0.1})
    rates = [learning_rate(config, step, 100) for step in (0, 9, 55, 100)]
    assert rates == pytest.approx([0.1, 1, 0.5, 0])


def test_the_papers_rate_falls_after_each_epoch():
    config = configure("paper-nicta", {"epochs": 3})
    rates = [learning_rate(config, step, 30) for step in (0, 9, 10, 29)]
    assert rates == pytest.approx(3e-3 * 0.99 ** np.array([0, 0, 1, 2]))


@pytest.mark.parametrize(
    ("flags", "capability", "expected"),
    [
        ("avx2 avx512f", None, "CPU, precision float32"),
        ("avx2 amx_bf16", None, "CPU, precision bfloat16"),
        ("avx2 amx_bf16", 7, "GPU (card), precision float32"),
        ("avx2", 9, "GPU (card), precision bfloat16"),
    ],
)
def test_auto_precision_follows_the_hardware(tmp_path, monkeypatch, flags, capability, expected):
    (tmp_path / "cpuinfo").write_text(f"flags : {flags}\n")
    monkeypatch.setattr(machine, "_CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setattr(hardware, "_tensorflow_gpu", lambda: capability and ("card", capability))
    monkeypatch.setenv("XLA_FLAGS", "--own")
    assert expected in str(hardware.detect("auto"))
    hardware.detect("float32")
    onednn = ["--xla_cpu_experimental_onednn_custom_call=true"] * ("bf16" in flags)
    assert os.environ["XLA_FLAGS"].split() == ["--own", *onednn]


@pytest.mark.slow
def test_training_in_bfloat16(tiny_bert, topics_csv, tmp_path):
    settings = support.TUNED | {"precision": "bfloat16"}
    classifier = sscls.train(topics_csv, encoder=tiny_bert, out=tmp_path, **settings)
    assert classifier.config.precision == "bfloat16"
    assert classifier.metrics["dev"]["accuracy"] > 0.85


@pytest.mark.slow
def test_a_hundred_and_twenty_labels_with_the_default_settings(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        (" ".join(rng.permutation([*rng.choice(support.FILLERS, 5), f"item{i % 120}"])), i % 120)
        for i in range(1800)
    ]
    classifier = sscls.train(rows, encoder="words", out=tmp_path)
    assert classifier.metrics["dev"]["accuracy"] > 0.9


@pytest.mark.slow
def test_one_epoch_of_the_default_on_trec(corpora, e5_half, tmp_path):
    done = support.spawn("train", "--model", "darlm", "--data", "trec", "--epochs", 1, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    run = tmp_path / "runs" / "darlm-trec"
    assert json.loads((run / "metrics.json").read_text())["dev"]["accuracy"] > 0.85
    assert sscls.load(run).predict("Who painted the Night Watch?")[0].label == "HUM"

    classifier = sscls.load(run, precision="float32")
    version = classifier.export(tmp_path / "trec")
    assert sum(path.stat().st_size for path in version.rglob("*")) < 110e6
    questions = datasets.find("trec").load().test
    with StandIn(version.parent) as server:
        assert_same(sscls.Client(server.url).predict(questions), classifier.predict(questions))
