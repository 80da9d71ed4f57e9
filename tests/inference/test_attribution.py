"""Occlusion, against models whose reasons are known and against its definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

import keras_sscls as sscls
from keras_sscls.core.words import group_tokens, only_words
from keras_sscls.inference import streaming
from tests.support.exports import in_keras, write_random_run
from tests.support.scripted import scripted, summed

WEIGHTS = {"good": 2.0, "fine": 0.5, "bad": -1.5}


@given(st.lists(st.sampled_from([*WEIGHTS, "a", "the"]), min_size=1, max_size=12))
def test_a_bag_of_words_gets_its_weights_back(words):
    predictor, expected = scripted(summed(WEIGHTS)), [WEIGHTS.get(word, 0) for word in words]
    [for_yes], [for_no] = (predictor.explain([" ".join(words)], label=x) for x in ("yes", " NO"))
    assert (for_yes.words, for_no.attribution_label) == (words, "no")
    assert for_yes.attribution == pytest.approx(expected, abs=1e-4)
    assert for_no.attribution == pytest.approx(np.negative(expected), abs=1e-4)


def test_a_model_with_no_attention_explains_its_own_label_by_attribution():
    bad, empty = scripted(summed(WEIGHTS)).explain(["a bad day", " "])
    assert (bad.label, bad.attribution_label) == ("no", "no")
    assert bad.attribution == pytest.approx([0, 1.5, 0], abs=1e-4)
    assert (empty.words, empty.attribution, empty.attribution_label) == ([], [], None)
    with pytest.raises(sscls.SsclsError, match=r"'yess'.*'yes'"):
        scripted(summed(WEIGHTS)).explain(["a"], label="yess")


def test_words_that_say_the_same_still_count():
    predictor = scripted(lambda own, row: 4 * ("good" in own[row] or "fine" in own[row]))
    [found] = predictor.explain(["a good and fine day"])
    assert found.attribution == pytest.approx([0, 1, 0, 1, 0], abs=1e-4)


def test_a_model_that_is_certain_in_float32_still_has_reasons():
    [found] = scripted(summed({"good": 25, "fine": 3})).explain(["good and fine"])
    assert found.confidence == 1
    assert found.attribution == pytest.approx([25, 0, 3], abs=1e-3)


def test_a_prediction_below_a_threshold_keeps_its_reasons():
    [found] = scripted(summed(WEIGHTS)).explain(["fine day"], min_confidence=0.9)
    assert (found.label, found.attribution_label) == (None, "yes")


@pytest.mark.parametrize(("size", "at"), [(101, 100), (400, 0), (400, 257), (6000, 4321)])
def test_a_long_text_costs_a_bounded_number_of_readings_and_its_word_is_found(size, at):
    predictor, words = scripted(summed(WEIGHTS)), ["a"] * size
    words[at] = "good"
    [found] = predictor.explain([" ".join(words)])
    assert found.attribution == pytest.approx(2 * (np.arange(size) == at), abs=1e-4)
    read = sum(len(text.split()) for call in predictor.engine.calls for text in call)
    assert read < max(21_000, 70 * size)


def test_many_texts_go_in_few_calls_that_stay_below_bulk():
    predictor = scripted(summed(WEIGHTS))
    predictor.explain([" ".join(f"w{text}x{word}" for word in range(40)) for text in range(100)])
    sizes = list(map(len, predictor.engine.calls))
    assert len(sizes) < 6
    assert max(sizes) < streaming.PART_SENTENCES < sum(sizes)


def follows(sentences, row):
    """Its own words count, and so does a `cue` in the sentence before, and a constant."""
    return summed(WEIGHTS, 1)(sentences, row) + 3 * (row > 0 and "cue" in sentences[row - 1])


def test_in_context_each_word_and_each_other_sentence_has_its_effect():
    [document] = scripted(follows, in_context=True).explain([["a cue", "", "the good one", "a"]])
    first, empty, second, last = document
    assert second.attribution == pytest.approx([0, 2, 0], abs=1e-4)  # the context is no word's
    assert second.sentence_attribution == pytest.approx([3, 0, 0, 0], abs=1e-4)
    assert last.sentence_attribution == pytest.approx([0, 0, -3, 0], abs=1e-4)
    assert not any(first.sentence_attribution + empty.sentence_attribution)


def test_a_long_document_is_read_in_excerpts():
    predictor = scripted(follows, in_context=True)
    [document] = predictor.explain([[f"cue{'s' * (n % 2)} {n}" for n in range(90)]])
    assert {len(each.context) for each in document} == {31}
    for each in document[1::2]:
        assert np.argmax(each.sentence_attribution) == each.index - 1


@pytest.mark.parametrize("settings", [{}, {"several_labels": "all"}])
def test_a_real_model_s_effects_are_those_of_the_definition(tmp_path, settings):
    classifier = in_keras(write_random_run(tmp_path, "pooled", "bert", **settings))
    [found] = classifier.explain(["<p>my <b>old</b> pear is here</p>"])
    words = ["my", "old", "pear", "is", "here"]
    assert found.words == words
    assert list(found.by_label) == list(dict.fromkeys([found.label, *found.given]))
    for label, effects in found.by_label.items():

        def odds(kept, label=label):
            [prediction] = classifier.predict([" ".join(kept)])
            return logit(prediction.probabilities[label] if kept else 1 / 3)

        expected = [
            (odds(words) - odds(words[:i] + words[i + 1 :])) / 2
            + (odds(words[: i + 1]) - odds(words[:i])) / 4
            + (odds(words[i:]) - odds(words[i + 1 :])) / 4
            for i in range(len(words))
        ]
        assert effects == pytest.approx(expected, abs=1e-3)
    [cut] = classifier.explain(["a pear " * 30])
    assert (cut.truncated, len(cut.words)) == (True, 22)


def words_in(text):
    offsets = [(index, index + 1) for index, each in enumerate(text) if not each.isspace()]
    return [(word.start, word.end) for word in group_tokens(text, offsets)]


@given(
    st.lists(st.sampled_from(["ab", "c", " ", "\n", "(", "!", "我", "é"]), max_size=12), st.data()
)
def test_leaving_words_out_neither_joins_nor_splits_the_others(parts, data):
    text = "".join(parts)
    spans = words_in(text)
    kept = [number for number in range(len(spans)) if data.draw(st.booleans())]
    left = only_words(text, spans, kept)
    assert [left[slice(*span)] for span in words_in(left)] == [text[slice(*spans[n])] for n in kept]
    assert only_words(text, spans, range(len(spans))) == text.strip()


def test_no_space_is_added_or_doubled():
    assert only_words("my card, please", words_in("my card, please"), [0, 2, 3]) == "my, please"
    assert only_words("我的订单", words_in("我的订单"), [0, 2, 3]) == "我订单"
