import functools
import re

import keras
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import keras_sscls as sscls
from keras_sscls.data import datasets
from keras_sscls.encoders import TransformerEncoder
from keras_sscls.training.inputs.examples import SentenceExamples
from tests import support
from tests.support.exports import assert_same
from tests.support.stand_in import StandIn


def test_fine_tuning_learns_and_scores_as_evaluate_does(bert_classifier):
    recorded = bert_classifier.metrics["test"]
    assert recorded["accuracy"] > 0.9
    scores = bert_classifier.evaluate(support.topic_rows(30, seed=1))
    assert scores["log_loss"] == pytest.approx(recorded["log_loss"], abs=1e-5)


@pytest.mark.slow
def test_a_runs_config_repeats_it_exactly(words_run, tmp_path):
    done = support.invoke("train", "--config", words_run / "config.yaml", "--out", tmp_path, "-q")
    assert (done.exit_code, done.stderr) == (0, "")
    for name in ("weights.safetensors", "metrics.json"):
        assert (tmp_path / name).read_bytes() == (words_run / name).read_bytes()


def test_an_interrupted_training_resumes_to_the_same_weights_and_history(tmp_path, uncompiled):
    """`test_resume.py` stops one at every other moment."""
    epochs = []

    def interrupt_once(epoch, logs):
        epochs.append(epoch)
        if epochs == [0, 1]:
            raise KeyboardInterrupt

    settings = support.QUICK | {
        "epochs": 2,
        "windows": [2],
        "token_dropout": 0.1,
        "dev_margin": 0.99,
    }
    train = functools.partial(sscls.train, support.topic_rows(18), encoder="words", **settings)
    callbacks = [keras.callbacks.LambdaCallback(on_epoch_begin=interrupt_once)]
    whole = train(out=tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(out=tmp_path / "run", callbacks=callbacks)
    resumed = train(out=tmp_path / "run", callbacks=callbacks, resume=True)
    assert (epochs, resumed.metrics["best_epoch"]) == ([0, 1, 1], 2)
    for name in ("weights.safetensors", "metrics.json"):
        assert (resumed.folder / name).read_bytes() == (whole.folder / name).read_bytes()
    for ours, theirs in zip(resumed.history, whole.history, strict=True):
        assert ours | {"seconds": 0} == theirs | {"seconds": 0}


@pytest.mark.usefixtures("unconverted")
def test_a_frozen_encoder_runs_once_and_does_not_change(tiny_bert, tmp_path, monkeypatch):
    rows_encoded, call = [], TransformerEncoder.call

    @functools.wraps(call)
    def counting(self, token_ids, *args, **kwargs):
        rows_encoded.append(token_ids.shape[0])
        return call(self, token_ids, *args, **kwargs)

    monkeypatch.setattr(TransformerEncoder, "call", counting)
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
    assert sum(rows_encoded) == 240 + 3  # and the labels' names
    pretrained = TransformerEncoder.from_checkpoint(tiny_bert).get_weights()
    for before, after in zip(pretrained, classifier.model.encoder.get_weights(), strict=True):
        assert_array_equal(before, after)
    assert classifier.evaluate(table)["accuracy"] > 0.6  # it remembers its columns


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
    assert re.search(r"vectors\.txt.* 12 of 24\b", capsys.readouterr().err)
    assert classifier.explain("a pear")[0].words == ["a", "pear"]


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
def test_the_default_encoder_trains_and_exports_real_questions(corpora, e5_half, tmp_path):
    questions = datasets.find("trec").load()
    options = {"epochs": 1, "report": False, "precision": "float32", "refit_rows": 0}
    classifier = sscls.train(
        questions.train[:40], encoder="e5-half", out=tmp_path / "run", **options
    )
    assert classifier.config.model == "darlm"
    assert classifier.history[0]["skipped_steps"] == 0

    version, test = classifier.export(tmp_path / "trec"), questions.test[:40]
    assert sum(path.stat().st_size for path in version.rglob("*")) < 110e6
    with StandIn(version.parent) as server:
        assert_same(sscls.Client(server.url).predict(test), classifier.predict(test))
