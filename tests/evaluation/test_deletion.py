"""The deletion test must pass an honest model and fail a lying one."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from keras_sscls import Document
from keras_sscls.evaluation import deletion
from tests.support.explained import document, explanation


class Keyword:
    """It says yes at 0.9 if the text has `key`, and else at 0.1. Subnet 2 attends to `looks_at`."""

    description = SimpleNamespace(in_context=False, max_tokens=128, clean_up=None)

    def __init__(self, looks_at):
        self.looks_at, self.asked = looks_at, []

    def predict(self, texts):
        self.asked += texts
        return [SimpleNamespace(probabilities={"yes": 0.9 if "key" in t else 0.1}) for t in texts]

    def explain(self, texts):
        def rows(words):
            return [[float(word == wanted) for word in words] for wanted in ("key", self.looks_at)]

        return [explanation(text, text.split(), rows(text.split())) for text in texts]


class Follower(Keyword):
    """A sentence keeps its label only while the one `needs` positions after it does follow."""

    description = SimpleNamespace(in_context=True, max_tokens=128)

    def __init__(self, needs):
        self.needs = needs

    def predict(self, documents):
        def of(text, own):
            held = str(int(text) + self.needs) in own
            return SimpleNamespace(probabilities={"a": 0.8 if held or int(text) > 2 else 0.3})

        return [[of(text, own) for text in own] for own in documents]

    def explain(self, documents):
        return [document("a" * len(own), own) for own in documents]  # each attends to the next


def texts(count):
    rng = np.random.default_rng(0)
    words = ["key", "decoy", *"abcdefgh"]
    return [Document(str(n), [" ".join(rng.permutation(words))]) for n in range(count)]


def test_attention_on_the_word_that_decides_beats_random():
    predictor = Keyword("key")
    found = deletion.measure(predictor, texts(300), width=8)
    assert (found["tested"], found["beats_random"]) == (200, True)
    assert found["attended_fall"] == pytest.approx(0.8)
    assert found["random_fall"] == pytest.approx(0.8 * 2 / 10, abs=0.04)
    assert {len(text.split()) for text in predictor.asked} == {8}


def test_attention_on_another_word_does_not():
    assert deletion.measure(Keyword("decoy"), texts(300), width=8)["beats_random"] is False


def test_too_little_data_gives_no_verdict():
    assert deletion.measure(Keyword("decoy"), texts(5), width=8)["beats_random"] is None
    short = [replace(each, sentences=["key a"]) for each in texts(50)]
    assert deletion.measure(Keyword("key"), short, width=8) is None


@pytest.mark.parametrize(("needs", "attended", "verdict"), [(1, 0.3, True), (2, 0.0, False)])
def test_sdla_is_tested_by_leaving_out_sentences(needs, attended, verdict):
    found = deletion.measure(Follower(needs), [Document("d", list("01234"))] * 12, width=8)
    assert found["attended_fall"] == pytest.approx(attended)  # 3 of 5 sentences drop by 0.5
    assert found["random_fall"] == pytest.approx(0.3 / 4)
    assert found["beats_random"] is verdict


def test_the_interval_is_that_of_a_paired_t_test():
    drops = np.random.default_rng(0).random((15, 2))
    expected = stats.ttest_rel(*drops.T).confidence_interval()
    assert deletion.summarize(drops.tolist())["lead_interval"] == pytest.approx(list(expected))
