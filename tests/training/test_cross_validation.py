import json
import re
import shutil
import statistics

import keras
import pytest

import keras_sscls as sscls
from keras_sscls.data.datasets.folds import fold_numbers
from keras_sscls.data.datasets.splits import text_key
from keras_sscls.runs import graphs
from keras_sscls.runs.run import open_run
from keras_sscls.training import trainer
from keras_sscls.training.setup import preparing
from tests import support
from tests.support import fake_engine

pytestmark = pytest.mark.usefixtures("uncompiled", "unconverted")

SMALL = support.QUICK | {"encoder": "words", "model": "pooled", "epochs": 2, "batch_size": 32}
ROWS = support.topic_rows(48)


def prepared(rows, dev=None, **settings):
    given = {"data": [], "folds": 3} | (settings if "init" in settings else SMALL | settings)
    return preparing.prepare(None, given, {"data": rows} | ({"dev": dev} if dev else {}))


def texts(documents):
    return sorted(map(text_key, documents))


def test_each_text_is_scored_once_by_a_fold_that_has_seen_no_copy_of_it():
    job = prepared([*ROWS, *((text.upper(), label) for text, label in ROWS[:20]), ("odd", "rare")])
    folds = [preparing.job_of_fold(job, fold) for fold in range(3)]
    assert texts(d for fold in folds for d in fold.splits.test) == texts(job.documents)
    for fold in folds:
        train, dev, test = vars(fold.splits).values()
        assert texts(train + dev + test) == texts(job.documents)
        assert dev
        assert set(texts(test)).isdisjoint(texts(train + dev + fold.clean_train))
        assert fold.labels == job.labels


def test_the_users_dev_data_tunes_every_fold_and_is_in_none():
    job = prepared(ROWS, dev=support.topic_rows(9, seed=4))
    for splits in (preparing.job_of_fold(job, fold).splits for fold in range(3)):
        assert (splits.dev, len(splits.train + splits.test)) == (job.splits.dev, len(ROWS))


def test_a_fold_takes_no_words_from_the_texts_that_score_it(tmp_path):
    words = [*support.FILLERS, *(word for own in support.TOPICS.values() for word in own), "okapi"]
    (tmp_path / "vectors.txt").write_text("".join(f"{word} 1 {len(word)}\n" for word in words))
    settings = {"vectors": str(tmp_path / "vectors.txt"), "vocabulary_size": 10, "min_texts": 1}
    job = prepared([*ROWS, ("okapi", "animal")], dev_fraction=0, **settings)
    known = [
        "okapi" in preparing.job_of_fold(job, n).pretrained.vocabulary.pieces for n in range(3)
    ]
    assert known == [fold != job.folds[-1] for fold in range(3)]


def test_too_many_folds_are_refused_before_anything_is_written(tmp_path):
    table = support.write_csv(tmp_path / "few.csv", ROWS[:9] * 5)
    for count, status, fact in ((10, 1, "9 distinct"), (1, 2, "--folds")):
        done = support.invoke("train", "--data", table, "--folds", count, "--out", tmp_path / "run")
        assert (done.exit_code, fact in done.stderr) == (status, True)
    assert list(tmp_path.iterdir()) == [table]


def test_a_warm_start_is_scored_only_on_texts_that_are_new_to_it(words_run):
    old = {text for text, _ in fake_engine.TRAIN}
    new = [row for row in support.topic_rows(30, seed=7) if row[0] not in old]
    job = prepared([*ROWS, *new], init=str(words_run))
    folds = [preparing.job_of_fold(job, fold).splits for fold in range(3)]
    assert texts(d for splits in folds for d in splits.test) == sorted(text for text, _ in new)
    assert all(len(s.train + s.dev + s.test) == len(job.documents) for s in folds)
    assert any(f"other {len(new)} " in warning for warning in job.warnings)
    with pytest.raises(sscls.SsclsError, match="all but 2 "):
        prepared([*ROWS, *new[:2]], init=str(words_run))
    of_release = prepared(ROWS, init=str(fake_engine.RECORDED / "pooled"))
    assert any("no record of its texts" in warning for warning in of_release.warnings)


def test_the_scores_are_those_of_real_trainings_and_the_run_is_the_usual_one(tmp_path):
    piped = support.write_csv(tmp_path / "rows.csv", ROWS).read_text()
    flags = ("--data", "-", "--format", "csv", *support.set_flags(SMALL), "--folds", 2)
    done = support.run("train", *flags, "--out", tmp_path / "folded", stdin=piped)
    found = json.loads((tmp_path / "folded" / "metrics.json").read_text())["cross_validation"]
    accuracies = [own["accuracy"] for own in found["scores"]]
    assert (found["folds"], found["sentences"], len(accuracies)) == (2, len(ROWS), 2)
    assert found["mean"]["accuracy"] == pytest.approx(statistics.mean(accuracies))
    assert found["std"]["accuracy"] == pytest.approx(statistics.stdev(accuracies))
    assert f"{found['mean']['accuracy']:.1%} ± {100 * found['std']['accuracy']:.1f}" in done.stdout
    assert re.findall(r"fold \d: accuracy (\S+),", done.stdout) == [f"{x:.1%}" for x in accuracies]
    assert ("fair" in done.stdout, "fold 2/2" in done.stderr) == (False, True)

    numbers = fold_numbers(sscls.read(ROWS), 2, seed=0)
    train, test = ([r for r, n in zip(ROWS, numbers, strict=True) if n == k] for k in (0, 1))
    alone = sscls.train(train, test=test, out=tmp_path / "second", **SMALL).metrics
    assert found["scores"][1] == {k: alone["test"][k] for k in ("sentences", *found["mean"])}
    assert alone["cross_validation"] is None

    support.run("train", *flags[:-2], "--out", tmp_path / "plain", stdin=piped)
    pair = [open_run(tmp_path / name) for name in ("folded", "plain")]
    assert len({(run.folder / "weights.safetensors").read_bytes() for run in pair}) == 1
    assert len({graphs.source_of(run.folder, run.manifest) for run in pair}) == 1
    assert len({frozenset(path.name for path in run.folder.iterdir()) for run in pair}) == 1


@pytest.fixture
def trainings(monkeypatch):
    """The folder of each training that begins. Ctrl-C comes in those at `stops`, from 1."""

    class Begun(list):
        stops = ()

    begun, loop = Begun(), trainer.EpochLoop

    def counted(model, run, *others):
        begun.append(run.folder)
        if len(begun) in begun.stops:
            raise KeyboardInterrupt
        return loop(model, run, *others)

    monkeypatch.setattr(trainer, "EpochLoop", counted)
    return begun


def test_resuming_does_no_finished_fold_again(tmp_path, trainings):
    settings = SMALL | {"folds": 2, "epochs": 1, "out": tmp_path / "run"}
    trainings.stops = (2, 4, 5)
    with pytest.raises(KeyboardInterrupt):
        sscls.train(ROWS, **settings)
    with pytest.raises(sscls.SsclsError, match="--resume"):
        sscls.train(ROWS, **settings)
    with pytest.raises(KeyboardInterrupt):
        sscls.train(ROWS, resume=True, **settings)
    partial = tmp_path / "run.partial"
    assert [folder == partial for folder in trainings] == [False, False, False, True]

    other = shutil.copytree(partial, tmp_path / "other.partial")
    with pytest.raises(KeyboardInterrupt):
        sscls.train(ROWS, resume=True, **settings | {"folds": 3, "out": tmp_path / "other"})
    assert trainings[-1].parent == other  # its first fold

    resumed = sscls.train(ROWS, resume=True, **settings)
    assert (trainings[5:], resumed.metrics["cross_validation"]["folds"]) == ([partial], 2)
    assert list(resumed.folder.glob(".*")) == []


def test_label_sets_with_callbacks_of_which_the_folds_get_those_that_steer(tmp_path, capsys):
    epochs = []
    watching = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, _: epochs.append(epoch))
    steering = keras.callbacks.EarlyStopping("loss", min_delta=100, baseline=0)
    rows = [*support.topic_sets(30), ("odd", ["rare"])]
    settings = SMALL | {"folds": 2, "epochs": 3, "callbacks": [watching, steering]}
    found = sscls.train(rows, out=tmp_path / "run", **settings).metrics["cross_validation"]
    assert list(found["mean"]) == list(found["std"]) == ["micro_f1", "macro_f1", "exact_match"]
    assert (epochs, capsys.readouterr().err.count("stopped early")) == ([0, 1], 3)


@pytest.mark.slow
def test_documents(tmp_path):
    settings = SMALL | {"model": "sdla", "epochs": 1, "folds": 2}
    trained = sscls.train(support.topic_documents([7] * 12), out=tmp_path / "run", **settings)
    scores = trained.metrics["cross_validation"]["scores"]
    assert [own["sentences"] % 7 for own in scores] == [0, 0]
    assert sum(own["sentences"] for own in scores) == 7 * 12


@pytest.mark.slow
def test_a_probe_and_a_refit_cope_with_a_fold_that_leaves_one_label(tmp_path, tiny_bert):
    rows = [*((text, "usual") for text, _ in ROWS[:12]), ("my saw", "rare")]
    settings = SMALL | {"encoder": tiny_bert, "epochs": 1, "folds": 2, "refit_rows": 100}
    found = sscls.train(rows, out=tmp_path / "run", **settings).metrics["cross_validation"]
    assert found["sentences"] == len(rows)
