"""Keras's own callbacks in `sscls.train`. A plain model and few steps keep these quick."""

import csv

import keras
import numpy as np
import pytest
from keras.callbacks import (
    EarlyStopping,
    LambdaCallback,
    LearningRateScheduler,
    ModelCheckpoint,
    ReduceLROnPlateau,
)

import keras_sscls as sscls
from tests import support

pytestmark = pytest.mark.usefixtures("uncompiled", "unconverted")

SETTINGS = {"model": "pooled", "encoder": "words", "teacher_copies": 0, "embedding_size": 4}
SETTINGS |= {"batch_size": 12, "epochs": 6, "report": False, "precision": "float32"}
SETTINGS |= {"learning_rate": 0.05, "patience": None, "quiet": True, "distractors": 0}
# Wrongly labelled, so that its loss soon rises.
DEV = [(text, "tool" if label == "fruit" else "fruit") for text, label in support.topic_rows(9, 1)]


def train(out, *callbacks, **settings):
    given = SETTINGS | settings
    return sscls.train(support.topic_rows(24), dev=DEV, out=out, callbacks=callbacks, **given)


def outcome(classifier):
    history = [{k: v for k, v in row.items() if k != "seconds"} for row in classifier.history]
    return (classifier.folder / "weights.safetensors").read_bytes(), history


class Recorder(keras.callbacks.Callback):
    def __init__(self):
        super().__init__()
        self.heard, self.logs, self.weights = [], [], []
        for hook in ("train_begin", "epoch_begin", "batch_begin", "batch_end", "train_end"):
            setattr(
                self, f"on_{hook}", lambda *given, logs=None, hook=hook: self.heard.append(hook)
            )

    def on_epoch_end(self, epoch, logs=None):
        self.heard.append(f"epoch_end {epoch}")
        self.logs.append(dict(logs))
        self.weights.append(self.model.get_weights())


def test_they_hear_what_fit_would_tell_them_and_change_nothing(tmp_path):
    ours, stock = Recorder(), Recorder()
    logger = keras.callbacks.CSVLogger(tmp_path / "log.csv")
    saver = ModelCheckpoint(tmp_path / "{epoch}.keras", "val_accuracy")
    at_end = {}
    ending = LambdaCallback(on_train_end=at_end.update)
    classifier = train(tmp_path / "a", ours, logger, saver, ending, epochs=2)
    assert at_end == ours.logs[-1]
    assert outcome(classifier) == outcome(train(tmp_path / "b", epochs=2))

    model = keras.Sequential([keras.layers.Dense(1)])
    model.compile(loss="mse", run_eagerly=True)
    model.fit(np.ones((24, 1)), np.ones(24), 12, 2, verbose=0, callbacks=[stock])
    assert ours.heard == stock.heard
    with open(tmp_path / "log.csv") as file:
        for logs, logged, row in zip(
            ours.logs, csv.DictReader(file), classifier.history, strict=True
        ):
            assert (logs["loss"], logs["val_loss"]) == (row["loss"], row["dev_log_loss"])
            assert float(logged["val_accuracy"]) == logs["dev_accuracy"] == row["dev_accuracy"]
    saved = keras.saving.load_model(tmp_path / "2.keras")
    np.testing.assert_array_equal(saved.get_weights()[0], ours.weights[1][0])


def test_stop_training_ends_it_within_an_epoch(tmp_path):
    recorder = Recorder()
    stopper = LambdaCallback(
        on_train_batch_end=lambda *_: setattr(stopper.model, "stop_training", bool(recorder.logs))
    )
    assert train(tmp_path / "run", recorder, stopper).metrics["epochs"] == 2
    assert (recorder.heard.count("batch_end"), recorder.heard[-1]) == (3, "train_end")


def test_a_callback_sets_the_peak_rate(tmp_path):
    halved = train(tmp_path / "a", LearningRateScheduler(lambda epoch: 0.025), epochs=2)
    expected = train(tmp_path / "b", learning_rate=0.025, epochs=2)
    for pair in zip(halved.model.get_weights(), expected.model.get_weights(), strict=True):
        np.testing.assert_allclose(*pair, atol=1e-6)


def test_resuming_is_exact_with_callbacks_that_count(tmp_path):
    def counting(name):
        best = ModelCheckpoint(
            tmp_path / (name + "-{epoch}.weights.h5"), save_weights_only=True, save_best_only=True
        )
        last = ModelCheckpoint(tmp_path / "last.weights.h5", save_weights_only=True)
        stopping = EarlyStopping(patience=3, restore_best_weights=True)
        return ReduceLROnPlateau(patience=2, factor=0.5), stopping, best, last

    def saved(name):
        return sorted(path.name.removeprefix(name) for path in tmp_path.glob(f"{name}-*"))

    def prune(epoch, logs):
        if epoch in (2, 3):
            raise RuntimeError("pruned")

    recorder, given = Recorder(), {"dev_margin": 0.99, "patience": 1}
    whole = train(tmp_path / "whole", recorder, *counting("whole"), **given)
    best = int(np.argmin([row["dev_log_loss"] for row in whole.history]))
    assert (whole.metrics["best_epoch"], whole.metrics["epochs"]) == (best + 1, best + 4)
    assert whole.metrics["epochs"] < SETTINGS["epochs"]
    np.testing.assert_array_equal(whole.model.get_weights()[0], recorder.weights[best][0])

    pruner = LambdaCallback(on_epoch_end=prune)
    for resume in (False, True):
        with pytest.raises(RuntimeError, match="pruned"):
            train(tmp_path / "parts", pruner, *counting("parts"), **given, resume=resume)
    with pytest.raises(sscls.SsclsError, match="EarlyStopping"):
        train(tmp_path / "parts", **given, resume=True)
    resumed = train(tmp_path / "parts", pruner, *counting("parts"), **given, resume=True)
    assert outcome(resumed) == outcome(whole)
    assert saved("parts") == saved("whole") != []


@pytest.mark.parametrize(
    ("given", "fact"),
    [(EarlyStopping, "EarlyStopping"), (keras.callbacks.BackupAndRestore("x"), "resume=True")],
)
def test_what_is_refused_leaves_nothing(given, fact, tmp_path):
    with pytest.raises(sscls.SsclsError, match=fact):
        train(tmp_path / "run", given)
    assert list(tmp_path.iterdir()) == []
