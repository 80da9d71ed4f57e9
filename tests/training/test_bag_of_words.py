import random

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import keras_sscls as sscls
from keras_sscls import Document
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs.run import open_run
from keras_sscls.training import bag_of_words
from keras_sscls.training.examples import SentenceExamples
from tests import support
from tests.support.exports import LABELS, write_random_run


def long_rows(count, labels):
    rng, short = random.Random(0), support.topic_rows(300)
    topics = dict(zip(labels, sorted({label for _, label in short}), strict=False))
    pools = {label: [text for text, own in short if own == topics[label]] for label in labels}
    return [(" ".join(rng.sample(pools[label], 50)), label) for label in (labels * count)[:count]]


@pytest.mark.parametrize("labels", [LABELS, LABELS[1:]], ids=["all", "two of three"])
def test_the_logits_gain_twice_the_margins_of_an_svm(tmp_path, labels):
    run = open_run(write_random_run(tmp_path, "pooled", "bert", token_limit=8192))
    engine, rows = KerasEngine(run, "float32"), long_rows(12, labels)
    examples = SentenceExamples(engine, [Document("1", [t], [label]) for t, label in rows], "texts")
    engine.model.probe.idf.assign(np.ones(4096))
    before = engine.encode(examples.ids)["logits"]
    assert bag_of_words.add_to_probe(engine, examples)
    gained = engine.encode(examples.ids)["logits"] - before

    bags = normalize([np.bincount(ids[1:-1], minlength=4096) for ids in examples.ids])
    margins = LinearSVC(random_state=0).fit(bags, examples.targets).decision_function(bags)
    if len(labels) == 2:
        margins = np.c_[-np.ones(len(rows)), -margins, margins]
    assert_allclose(gained, 2 * margins, atol=1e-3)
    short = SentenceExamples(engine, [Document("1", ["a saw"], [own]) for own in labels], "texts")
    assert not bag_of_words.add_to_probe(engine, short)


@pytest.mark.parametrize("refit_rows", [0, 100])
def test_the_saved_model_is_the_one_that_was_scored(
    tmp_path, tiny_bert, refit_rows, uncompiled, unconverted, capsys
):
    rows = long_rows(36, LABELS)
    settings = support.TUNED | {"epochs": 1, "refit_rows": refit_rows, "encoder": tiny_bert}
    classifier = sscls.train(rows[:30], test=rows[30:], out=tmp_path / "run", **settings)
    assert "adding a linear SVM" in capsys.readouterr().err
    scored = classifier.metrics["test"]["log_loss"]
    assert classifier.evaluate(rows[30:])["log_loss"] == pytest.approx(scored, abs=1e-4)
