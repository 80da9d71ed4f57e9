"""The deletion test must pass an honest explanation and fail a lying one."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import logit

from keras_sscls import Document
from keras_sscls.evaluation import deletion
from keras_sscls.evaluation.costs import Budget
from tests.support.scripted import scripted


def keyword(looks_at):
    """It says yes at 0.9 if the text has `key`, and else at 0.1."""
    return scripted(lambda own, row: logit(0.9 if "key" in own[row] else 0.1), looks_at=looks_at)


def follower(needs):
    """It attends to the next sentence, and is sure only while the one `needs` ahead is there."""

    def odds(own, row):
        number = int(own[row][0])
        return logit(0.9 if [str(number + needs)] in own or number > 2 else 0.6)

    return scripted(odds, in_context=True, looks_at=1)


def texts(count, size=10):
    rng = np.random.default_rng(0)
    words = ["key", "decoy", *"a" * (size - 2)]
    return [Document(str(n), [" ".join(rng.permutation(words))]) for n in range(count)]


def measure(predictor, documents, width=8):
    return deletion.measure(predictor, documents, Budget(width))


def test_what_points_to_the_word_that_decides_beats_random():
    tests = measure(keyword("key"), texts(300))
    found = tests["words"]
    assert found["tested"] == 200
    for method in ("attribution", "attention"):
        assert found[method]["beats_random"]
        assert (found[method]["removed"], found[method]["kept"]) == pytest.approx(
            (0.8, 0), abs=1e-6
        )
    assert found["random"] == pytest.approx({"removed": 0.8 * 0.2, "kept": 0.8 * 0.8}, abs=0.04)
    assert deletion.attention_test(tests)["attended_fall"] == found["attention"]["removed"]


def test_attention_on_another_word_does_not_and_attribution_is_the_more_faithful():
    tests = measure(keyword("decoy"), texts(300))
    assert deletion.attention_test(tests)["beats_random"] is False
    assert tests["words"]["attention"]["kept"] > 0.6
    assert deletion.more_faithful(tests) == "attribution"
    tests["words"]["attribution"] |= {"removed": 0.1, "kept": 0.9}
    assert deletion.more_faithful(tests) == "attention"


def test_a_model_with_no_attention_is_tested_too():
    tests = measure(keyword(None), texts(30))
    assert tests["words"].keys() == {"tested", "attribution", "random"}
    assert deletion.attention_test(tests) is None


def test_too_little_data_gives_no_verdict():
    assert measure(keyword("decoy"), texts(5))["words"]["attention"]["beats_random"] is None
    short = [replace(each, sentences=["key a"]) for each in texts(50)]
    assert measure(keyword("key"), short) == measure(keyword("key"), []) == {}


def test_long_texts_and_a_wide_encoder_get_a_smaller_sample():
    sizes = [
        measure(keyword("key"), texts(200, 60), width)["words"]["tested"] for width in (384, 4096)
    ]
    assert 200 > sizes[0] > sizes[1] == 10


@pytest.mark.parametrize(("needs", "attended", "verdict"), [(1, 0.18, True), (2, 0.0, False)])
def test_sdla_is_tested_by_leaving_out_sentences(needs, attended, verdict):
    found = measure(follower(needs), [Document("d", list("01234"))] * 12)["sentences"]
    assert found["attribution"]["removed"] == pytest.approx(0.18)  # 3 of 5 sentences drop by 0.3
    assert found["attribution"]["kept"] == pytest.approx(0, abs=1e-6)
    assert found["attention"]["removed"] == pytest.approx(attended, abs=1e-6)
    assert found["random"] == pytest.approx({"removed": 0.18 / 4, "kept": 0.18 * 3 / 4})
    assert found["attention"]["beats_random"] is verdict


def test_the_interval_is_that_of_a_paired_t_test():
    ours, random = np.random.default_rng(0).random((2, 15, 2))
    expected = stats.ttest_rel(ours[:, 0], random[:, 0]).confidence_interval()
    found = deletion.summarize({"attention": ours, "random": random})
    assert found["attention"]["interval"] == pytest.approx(list(expected))
