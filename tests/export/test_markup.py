"""The served graph reads HTML as Python does."""

import random

import pytest
import tensorflow as tf

from keras_sscls.data.text import markup
from keras_sscls.export import markup as served
from tests.support.pages import AS_TYPED, SHOWN, random_page


def in_graph(texts):
    read, is_cut = served.without_markup(tf.constant(texts, tf.string))
    return [text.decode() for text in read.numpy()], is_cut.numpy().tolist()


def test_it_shows_what_python_shows():
    assert in_graph(list(SHOWN))[0] == list(SHOWN.values())
    assert in_graph(AS_TYPED)[0] == AS_TYPED


def test_random_pages():
    rng = random.Random(0)
    pages = [random_page(rng)[0] for _ in range(500)]
    assert in_graph(pages)[0] == list(map(markup.without_markup, pages))


def test_it_leaves_an_escaped_text_as_it_was():
    rng = random.Random(0)
    parts = [*SHOWN, *AS_TYPED, "&", "&amp;", "lt;", "`", "<", "\n", "  ", "&#96;", "<br>"]
    texts = ["".join(rng.choices(parts, k=rng.randint(0, 4))) for _ in range(500)]
    escaped = list(map(markup.escaped, texts))
    assert in_graph(escaped)[0] == texts == list(map(markup.without_markup, escaped))


@pytest.mark.parametrize("texts", [[], [""], ["<"], ["&"], ["", "a &amp; b", ""]])
def test_batches_with_little_to_read(texts):
    assert in_graph(texts)[0] == list(map(markup.without_markup, texts))


def test_bad_bytes_and_a_page_past_the_limit():
    image = "<p>a</p><!--" + "x" * served.MOST_BYTES + "--><p>b</p>"
    assert in_graph([b"<p>\xff caf\xc3\xa9</p>", image]) == (["\ufffd café", "a"], [False, True])
