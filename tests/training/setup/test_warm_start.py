"""`--init`: a warm start from an earlier run."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import keras_sscls as sscls
from keras_sscls.registry.tokenizers import build_tokenizer
from keras_sscls.tokenizers import learning
from keras_sscls.training.loop.state import TrainingState
from keras_sscls.training.setup.preparing import prepare
from keras_sscls.training.start import grow_array, start_model
from tests import support
from tests.support import kills
from tests.support.checkpoints import edit
from tests.support.exports import write_random_run

pytestmark = pytest.mark.usefixtures("unconverted")

OLD_LABELS = ["animal", "fruit", "tool"]
PLANETS = [(f"{filler} {name}", "earth") for filler in support.FILLERS for name in ("дом", "jazzy")]
TEXTS = [text for text, _ in support.topic_rows(30, seed=3)]
HEADER = ("text", "body", "label")


def old_run(tmp_path, model="pooled", encoder="words", **settings):
    return write_random_run(tmp_path / "old", model, encoder, OLD_LABELS, **settings)


@pytest.mark.parametrize(
    ("model", "encoder", "name"),
    [
        ("darlm", "words", "subnet_logits"),
        ("pooled", "bert", "logits"),
        ("sdla", "words", "emissions"),
    ],
)
def test_the_old_labels_start_with_their_old_logits(tmp_path, model, encoder, name):
    old = sscls.load(old_run(tmp_path, model, encoder), precision="float32")
    rows = [([text, text], [label] * 2) for text, label in PLANETS] if model == "sdla" else PLANETS
    job = prepare(None, {"init": str(old.folder)}, {"data": rows})
    assert job.labels == ["animal", "earth", "fruit", "tool"]
    assert "animal, fruit, tool" in job.warnings[-1]
    _, new = start_model(job)

    ids = np.random.default_rng(0).integers(4, 40, (2, 3, 5) if model == "sdla" else (2, 5))
    inputs = {"token_ids": ids, "padding_mask": np.ones_like(ids)}
    before, after, kept = old.model(inputs), new(inputs), [0, 2, 3]
    assert_allclose(np.array(after[name])[..., kept], before[name], atol=1e-5)
    assert (np.argmax(after[name], -1) != 1).all()
    if model == "sdla":
        spans = np.array(after["span_logits"])[..., [*kept, 4]]
        assert_allclose(spans, before["span_logits"], atol=1e-5)
        transitions = new.crf.transitions.numpy()[np.ix_(kept, kept)]
        assert_array_equal(transitions, old.model.crf.transitions.numpy())
        assert_array_equal(new.crf.end.numpy()[kept], old.model.crf.end.numpy())


def test_new_pieces_start_from_those_that_spelled_them():
    old = learning.learn(TEXTS, 200, True)
    new, sources = learning.grow_vocabulary(old, ["дом, gathering", "gathering дом", *TEXTS], 200)
    before, after = (build_tokenizer(each, 32) for each in (old, new))
    assert new.pieces[: len(old.pieces)] == old.pieces
    for first, second in zip(before.encode(TEXTS).ids, after.encode(TEXTS).ids, strict=True):
        assert_array_equal(first, second)
    assert new.pieces.index("[UNK]") not in after.encode(["мод,"]).ids[0]

    [spelled], [[whole]] = (each.encode(["gathering"]).ids for each in (before, after))
    table = np.random.default_rng(0).normal(size=(len(old.pieces), 4))
    grown = grow_array(table, (len(new.pieces), 4), sources)
    assert_array_equal(grown[: len(table)], table)
    assert_allclose(grown[whole], table[spelled].mean(axis=0))


def test_what_is_inherited(tmp_path):
    settings = {"epochs": 7, "precision": "bfloat16", "test": "gone.csv", "encoding": "utf-16"}
    old = old_run(tmp_path, columns=["body"], dropout=0.4, class_weight={"tool": 2}, **settings)
    data = support.write_csv(tmp_path / "new.csv", [("x", *r) for r in PLANETS], HEADER)
    job = prepare(None, {"init": str(old), "data": str(data), "learning_rate": 0.5}, {})
    config = job.config
    assert (config.model, config.dropout, config.learning_rate) == ("pooled", 0.4, 0.5)
    assert (config.epochs, config.precision, config.class_weight) == (None, "auto", None)
    assert job.layout.text == ["body"]
    (tmp_path / "again.yaml").write_text(config.to_yaml())
    assert prepare(tmp_path / "again.yaml", {}, {}).config == config


@pytest.mark.parametrize(
    ("flags", "fact"),
    [
        (["--model", "darlm"], "model is 'pooled'"),
        (["--encoder", "words"], "encoder is 'e5-half'"),
        (["--vectors", "minilm"], "encoder is 'e5-half'"),
        (["--set", "pooling=cls"], "pooling is 'mean'"),
        (["--max-tokens", "600"], "--max-tokens 512"),
        (["--out", "old", "--overwrite"], "--out"),
        (["--out", "old/new"], "--out"),
    ],
)
def test_refusals_come_before_tensorflow(tmp_path, topics_csv, flags, fact):
    old_run(tmp_path, encoder="bert")
    for name in ("tensorflow", "keras"):
        (tmp_path / f"{name}.py").write_text("import os; os._exit(99)")
    before = kills.contents(tmp_path)
    args = ["train", "--data", topics_csv, "--init", "old", *flags]
    done = support.spawn(*args, cwd=tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, fact in done.stderr) == (1, True), done.stderr
    assert kills.contents(tmp_path) == before


def remembered(run, job):
    """Give a run the record that this job's training would leave."""
    (run / "config.yaml").write_text(job.config.to_yaml())
    edit(run / "manifest.json", data_fingerprint=job.data_fingerprint, **job.lineage)
    return str(run)


def trained_on(tmp_path, rows, **given):
    old = old_run(tmp_path)
    data = str(support.write_csv(tmp_path / "old.csv", rows))
    job = prepare(None, {"init": str(old), "data": data} | given, {})
    return remembered(old, replace(job, config=job.config.model_copy(update={"init": None})))


def rows_of(documents):
    return [(each.sentences[0], each.labels[0]) for each in documents]


NUMBERED = [(f"{text} {i}", label) for i, (text, label) in enumerate(support.topic_rows(300))]


def test_data_that_lacks_a_label_is_learned_with_the_old_and_its_corrections_count(tmp_path):
    old = trained_on(tmp_path, NUMBERED)
    support.write_csv(tmp_path / "old.csv", [*NUMBERED, ("added since", "tool")])
    new, test = [*PLANETS, (NUMBERED[0][0], "earth")], NUMBERED[1:3]
    job = prepare(None, {"init": old}, {"data": new, "test": test})
    assert rows_of(job.documents) == new + NUMBERED[3:]
    assert any("animal, fruit, tool" in each and "297" in each for each in job.warnings)
    assert rows_of(prepare(None, {"init": old}, {"data": NUMBERED[:9]}).documents) == NUMBERED[:9]

    sets = prepare(None, {"init": old}, {"data": [("a", ["earth", "tool"]), ("b", ["tool"])] * 5})
    assert rows_of(sets.documents)[10:] == [(text, (label,)) for text, label in NUMBERED]


def test_the_old_data_of_a_run_before_that_is_found_too(tmp_path):
    first = trained_on(tmp_path, NUMBERED)
    fruit = [(f"another pear {i}", "fruit") for i in range(9)]
    data = str(support.write_csv(tmp_path / "second.csv", fruit))
    second = shutil.copytree(first, tmp_path / "second")
    second = remembered(second, prepare(None, {"init": first, "data": data}, {}))
    job = prepare(None, {"init": second}, {"data": PLANETS})
    assert rows_of(job.documents) == PLANETS + fruit + NUMBERED

    student = prepare(None, {"teacher": second, "data": data}, {})
    assert rows_of(student.documents) == fruit + NUMBERED
    third = remembered(shutil.copytree(first, tmp_path / "third"), student)
    job = prepare(None, {"init": third}, {"data": PLANETS})
    assert rows_of(job.documents) == PLANETS + fruit + NUMBERED


@pytest.mark.parametrize("own_dev", [True, False])
def test_no_text_that_the_old_run_learned_is_held_out_in_silence(tmp_path, own_dev):
    dev = str(support.write_csv(tmp_path / "dev.csv", support.topic_rows(9, seed=7)))
    old = trained_on(tmp_path, NUMBERED, **{"dev": dev} if own_dev else {})
    wider = {} if own_dev else {"dev_fraction": 0.3}
    fresh = [(f"{text} anew {i}", label) for i in range(4) for text, label in NUMBERED]
    job = prepare(None, {"init": old} | wider, {"data": NUMBERED + fresh})
    assert job.splits.dev
    assert set(rows_of(job.splits.dev)) <= set(fresh)
    assert job.lineage["held_none_out"]

    job = prepare(None, {"init": old}, {"data": fresh, "dev": NUMBERED[:7], "test": NUMBERED[7:15]})
    assert any("7 of the 7 dev" in each for each in job.warnings)
    assert any("8 of the 8 test" in each for each in job.warnings)


@pytest.mark.slow
def test_it_learns_a_new_label_and_needs_the_old_run_no_more(tmp_path, monkeypatch):
    rows, save = support.topic_rows(120), TrainingState.save
    old, new = tmp_path / "old", tmp_path / "new"
    sscls.train(rows, model="pooled", encoder="words", out=old, **support.QUICK)
    before, options = kills.contents(old), {"init": old, "epochs": 12, "precision": "float32"}
    rows = rows[:60] + PLANETS
    whole = sscls.train(rows, out=tmp_path / "whole", **options)
    assert kills.contents(old) == before
    assert [each.label for each in whole.predict(["my дом", "my plum"])] == ["earth", "fruit"]

    def save_and_stop(state, callbacks):
        save(state, callbacks)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(TrainingState, "save", save_and_stop)
        with pytest.raises(KeyboardInterrupt):
            sscls.train(rows, out=new, **options)
    manifest = old / "manifest.json"
    manifest.write_text(manifest.read_text().replace("animal", "beast"))
    with pytest.raises(sscls.SsclsError, match=r"init .*old"):
        sscls.train(rows, out=new, resume=True, **options)
    shutil.rmtree(old)
    resumed = sscls.train(rows, out=new, resume=True, **options)
    for ours, theirs in zip(resumed.model.get_weights(), whole.model.get_weights(), strict=True):
        assert_array_equal(ours, theirs)
    assert (resumed.export(tmp_path / "served", quiet=True) / "saved_model.pb").exists()
