"""Small data wastes no row: by a refit, or with no dev data at all."""

import os
import shutil

import keras
import numpy as np
import pytest
from safetensors.numpy import load_file

import keras_sscls as sscls
from keras_sscls.core.documents import texts_of
from keras_sscls.training import novelty, refit
from keras_sscls.training.loop.history import margin_for
from keras_sscls.training.setup.preparing import prepare
from tests import support

pytestmark = pytest.mark.usefixtures("uncompiled", "unconverted")

ROWS = support.topic_rows(45)
# One whole batch and no dropout, so that the rows' order plays no part.
SETTINGS = support.TUNED | {"model": "pooled", "epochs": 3, "batch_size": 128, "refit_rows": 45}
SETTINGS |= {"dropout": 0, "encoder_dropout": 0, "freeze": True}


@pytest.fixture
def train(tiny_bert, tmp_path):
    def train(name, rows=ROWS, **settings):
        start = {} if "init" in settings else SETTINGS | {"encoder": tiny_bert}
        return sscls.train(rows, out=tmp_path / name, **start | settings)

    return train


def test_a_refit_is_the_training_on_all_rows_with_the_calibration_of_the_one_on_some(train):
    refitted, whole = train("refit"), train("whole", dev_fraction=0)
    part = train("part", refit_rows=44)
    assert (refitted.metrics["refit"], part.metrics["refit"]) == (True, False)
    assert refitted.metrics["dev"] == part.metrics["dev"]
    assert refitted.temperature == part.temperature != 1
    ours, on_all, on_some = (
        load_file(each.folder / "weights.safetensors")["probe/kernel"]
        for each in (refitted, whole, part)
    )
    np.testing.assert_allclose(ours, on_all, atol=5e-3)
    assert np.abs(ours - on_some).max() > 0.05
    ours, theirs = (load_file(each.folder / "scope.safetensors") for each in (refitted, part))
    assert set(theirs["knots"][:-1]) < set(ours["knots"])
    assert ours["centroids"].tolist() != theirs["centroids"].tolist()
    assert sorted(os.listdir(refitted.folder)) == sorted(os.listdir(part.folder))


def test_few_dev_texts_are_joined_by_folds_that_their_own_model_has_not_learned(train, monkeypatch):
    fitted, scored, summarize = [], [], novelty.summarize_texts
    measure = refit.held_out_distances

    def noting_fit(examples, seed):
        fitted.append(set(examples.texts))
        return summarize(examples, seed)

    def noting_scored(examples, scope):
        assert fitted[-1].isdisjoint(examples.texts)
        scored.extend(examples.texts)
        return measure(examples, scope)

    monkeypatch.setattr(novelty, "summarize_texts", noting_fit)
    monkeypatch.setattr(refit, "held_out_distances", noting_scored)
    classifier = train("refit", epochs=1)
    assert classifier.description.novelty_texts == len(scored) > len(ROWS) / 2
    assert fitted[-1] == {text for text, _ in ROWS}


def test_the_baselines_of_a_refit_learn_the_dev_rows_only_for_the_test_data(train):
    metrics = train("refit", test=support.topic_rows(9, seed=1), baselines=True, epochs=1).metrics
    expected = {"dev": len(ROWS) - metrics["dev"]["sentences"], "test": len(ROWS)}
    for name in ("probe", "tf_idf"):
        assert {k: own["fitted_on"] for k, own in metrics["baselines"][name].items()} == expected


def test_a_dev_file_and_callbacks_rule_a_refit_out(train, capsys):
    assert not train("dev", ROWS[:30], dev=support.topic_rows(9, seed=1)).metrics["refit"]
    assert not train("called", callbacks=[keras.callbacks.Callback()]).metrics["refit"]
    assert "with callbacks there is no refit" in capsys.readouterr().err


def test_with_no_dev_data_every_command_works_or_says_why_not(tiny_bert, tmp_path):
    data, run = support.write_csv(tmp_path / "rows.csv", ROWS), tmp_path / "run"
    settings = SETTINGS | {"dev_fraction": 0, "report": True, "baselines": True, "patience": 1}
    flags = ["--data", data, "--encoder", tiny_bert, "--out", run, *support.set_flags(settings)]
    printed = support.run("train", *flags).stdout
    assert "no dev data" in printed
    assert "TF-IDF SVM, cross-validated" in printed
    classifier = sscls.load(run)
    metrics = classifier.metrics
    assert (metrics["dev"], metrics["best_epoch"], classifier.temperature) == (None, 3, 1)
    assert metrics["baselines"]["probe"]["folds"]["sentences"] == len(ROWS)
    assert "texts that the model was\ntrained on" in (run / "report.html").read_text()
    assert classifier.predict("my saw")[0].novelty is None
    support.run("plot", run, "--kind", "history", "--out", tmp_path / "history.png")
    assert (
        support.invoke("plot", run, "--kind=confusion", "--out", tmp_path / "c.png").exit_code == 1
    )
    refused = support.invoke("predict", run, "--text", "my saw", "--max-novelty", 0.9)
    assert (refused.exit_code, "gives no novelty" in refused.stderr) == (1, True)


def test_a_warm_start_is_not_calibrated_on_texts_that_the_refit_learned(train, capsys):
    old = train("old")
    known = {text for text, _ in ROWS}
    more = [*ROWS, *(row for row in support.topic_rows(200, seed=5) if row[0] not in known)]
    splits = prepare(None, {"init": str(old.folder)}, {"data": more}).splits
    assert known.isdisjoint(texts_of(splits.dev))
    assert len(splits.dev) + len(splits.train) == len(more) > len(splits.train)

    again = train("again", init=old.folder, epochs=1, precision="float32", report=False)
    assert "was trained on some of the dev texts" in capsys.readouterr().err
    assert again.temperature == old.temperature
    ours, theirs = (load_file(each.folder / "scope.safetensors") for each in (again, old))
    assert ours["knots"].tolist() == theirs["knots"].tolist()


class Stop(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        raise KeyboardInterrupt


@pytest.mark.parametrize("more", [0, 200])
def test_such_a_warm_start_resumes_alike_once_its_run_is_gone(train, more):
    rows, start = [*ROWS, *support.topic_rows(more, seed=5)], train("old").folder
    settings = {
        "init": start,
        "epochs": 2,
        "precision": "float32",
        "report": False,
        "refit_rows": 0,
    }
    whole = train("whole", rows, **settings)
    with pytest.raises(KeyboardInterrupt):
        train("resumed", rows, callbacks=[Stop()], **settings)
    shutil.rmtree(start)
    resumed = train("resumed", rows, resume=True, **settings)
    assert resumed.predict("my saw") == whole.predict("my saw")
    assert whole.predict("my saw")[0].novelty is not None


def test_dev_rows_of_an_unknown_label_do_not_calibrate_novelty(train):
    dev = [*support.topic_rows(9, seed=1), ("zq jx", "other")]
    assert train("run", dev=dev).description.novelty_texts == 9


def test_a_warm_start_with_a_new_label_fits_the_probe_anew(train):
    old = train("old", [row for row in ROWS if row[1] != "tool"])
    new = train("new", init=old.folder, epochs=1, learning_rate=1e-9, report=False)
    assert new.evaluate(support.topic_rows(30, seed=1))["per_label"]["tool"]["recall"] > 0.5


def test_two_dev_texts_do_not_choose_an_early_epoch_unless_the_margin_is_zero():
    assert 2 / 30 < margin_for(0.02, 30) < 3 / 30
    assert (margin_for(0.02, 500), margin_for(0, 30)) == (0.02, 0)
