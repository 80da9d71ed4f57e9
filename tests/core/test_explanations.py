import re
from dataclasses import replace

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import keras_sscls as sscls
from keras_sscls.core.printable import printable
from keras_sscls.plots.heatmap import heatmap_of
from tests.support.explained import AWKWARD, document, explanation
from tests.support.exports import write_random_run


def test_pieces_merge_into_the_words_as_typed():
    tokens = ["un", "##able", "co", "-", "op", "-", "isn", "'", "t", "3", ".", "5", "?"]
    words, [weights] = explanation("Unable co-op - isn't 3.5?", tokens, [[1] * 13]).words()
    assert (words, weights) == (["Unable", "co-op", "-", "isn't", "3.5", "?"], [2, 3, 1, 3, 3, 1])


def test_the_tokens_of_one_character_are_one_word():
    dots = replace(
        explanation("…", [], [[1, 1, 1]]), tokens=["."] * 3, offsets=[(0, 0), (0, 0), (0, 1)]
    )
    assert dots.words() == (["…"], [[3]])


def test_an_unspaced_run_stays_in_pieces_and_a_long_word_does_not():
    for piece, expected in (("พัสดุ", ["พัสดุ"] * 6), ("wurst", ["wurst" * 6])):
        tokens = [piece] + [f"##{piece}"] * 5
        assert explanation(piece * 6, tokens, [[1] * 6]).words()[0] == expected


@pytest.fixture(scope="module", params=["words", "bert", "roberta", "xlm-roberta"])
def classifier(request, tmp_path_factory):
    folder = write_random_run(
        tmp_path_factory.mktemp("run"), "arlm", request.param, hops=2, max_tokens=64
    )
    return sscls.load(folder, precision="float32")


def test_any_tokenizers_words_are_those_that_were_typed(classifier):
    text = "\x1bWo  ist's, the co-op (Cafe\u0301)? Straße\n我的 3.5 "
    [found] = classifier.explain([text])
    words = [word.strip("\x1b") for word in found.words()[0] if word != "\x1b"]
    typed = ["Wo", "ist's", ",", "the", "co-op", "(", "Cafe\u0301", ")", "?", "Straße", "我", "的"]
    assert words == [*typed, "3.5"]


@settings(max_examples=8)
@given(st.lists(st.text("ab-'. é\u0301İß…私\n\x1b\u200b$<", max_size=12), min_size=30, max_size=30))
def test_a_heatmap_holds_the_whole_text_and_all_of_the_attention(classifier, texts):
    for each in classifier.explain(texts):
        view = heatmap_of(each)
        typed = "".join(gap + word for gap, word in zip(view.gaps, [*view.words, ""], strict=True))
        typed, text = typed.replace(" ↵ ", "\n"), each.text
        typed, text = (re.sub("\n+", "\n", own) for own in (typed, text))
        assert typed == text or (each.truncated and text.startswith(typed))
        assert "\n" not in "".join(view.gaps)
        assert [row.name for row in view.rows] == ["hop 1", "hop 2"]
        for row in view.rows:
            assert sum(row.weights) == pytest.approx(min(len(each.tokens), 1), abs=1e-5)


def test_an_explanation_and_a_list_of_them_draw_themselves(fake_run):
    explained = sscls.load(fake_run).explain([*AWKWARD, ""] + ["a pear"] * 60)
    assert explained == list(explained)
    cell = lxml.html.fromstring(explained._repr_html_())
    assert "mathjax_ignore" in cell.classes
    assert len(cell.findall(".//figure")) == 49
    assert "save_page" in cell.find(".//p").text  # the way to see the rest
    assert not cell.xpath("//script | //img")
    alone = lxml.html.fromstring(explained[2]._repr_html_())
    assert [td.text_content() for td in alone.iter("td")] == [list(AWKWARD.values())[2]] * 2
    assert explained[3]._repr_html_() is None  # an empty text has its plain form


def test_documents_draw_themselves(tmp_path):
    classifier = sscls.load(write_random_run(tmp_path, "sdla", "words"), precision="float32")
    explained = classifier.explain([["a pear", "", "the saw"], ["a goat"]])
    for shown, rows in ((explained, 3), (explained[0], 2), (explained[1:], 1)):
        assert len(lxml.html.fromstring(shown._repr_html_()).find_class("sentence")) == rows
    assert explained[0][0].learned_window[:2] == pytest.approx([1, 0])  # M_a's diagonal is 1
    cell = lxml.html.fromstring(document("ab")[0]._repr_html_())
    assert [(b.text, b.get("title")) for b in cell.iter("b")] == [
        ("Sentence 1.", "0.700"),
        ("#2", "0.300"),
    ]


@given(st.text(st.characters() | st.sampled_from("\ud800\u202e\x85\x1b\uffff")))
def test_any_text_becomes_one_line_that_xml_can_hold(text):
    shown = printable(text)
    lxml.html.Element("p").text = shown  # lxml refuses what XML cannot hold
    assert len(shown.splitlines()) <= 1
    assert shown == text or not text.isprintable()


def test_joiners_and_wide_spaces_stay():
    text = "می\u200cخواهم 👩\u200d💻\u3000"
    assert printable(text) == text
