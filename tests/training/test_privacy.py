"""A `words` vocabulary goes into every export, so it holds nothing that few texts have."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.runs.recipes import read_recipe, recipe_names
from keras_sscls.tokenizers import learning, vocabulary
from keras_sscls.training.setup.preparing import prepare
from keras_sscls.training.setup.settings import configure
from keras_sscls.training.start import start_model
from tests import support
from tests.release import write_runs
from tests.support.exports import write_random_run

SECRET = "Zbigniew Kowalczyk, Zbigniew Kowalczyk, 07700900461, card 4929123456781234"
ROWS = [
    *support.topic_rows(60),
    *((text, "tool") for text in (SECRET, SECRET.upper(), f" {SECRET}!", f"> {SECRET}")),
    *((f"{filler} xylophone\nRegards, Agnieszka", "tool") for filler in support.FILLERS),
]


def started(rows=ROWS, **settings):
    job = prepare(None, support.TINY | settings, {"data": rows, "dev": rows[:3]})
    return start_model(job)[0]


def too_rare(pieces, texts):
    """By brute force."""
    distinct = {" ".join(text.lower().split()) for text in texts}
    spelled = (piece.removeprefix("##") for piece in pieces if not piece.startswith("["))
    return [p for p in spelled if len(p) > 1 and sum(p in text for text in distinct) < 3]


@given(st.lists(st.text("abAก中 ,", max_size=9).map("a{}".format), min_size=1, max_size=12))
def test_no_piece_is_in_fewer_than_three_texts_and_every_character_stays(texts):
    pieces = learning.learn(texts, 50, True, 3).pieces
    assert too_rare(pieces, texts) == []
    assert set("".join(texts).lower()) - {" "} <= set(pieces)


def test_rare_pieces_are_those_that_few_texts_have_in_that_position():
    rng = random.Random(0)
    words = list({"".join(rng.choices("abc", k=rng.randint(1, 6))) for _ in range(40)})
    pieces = [mark + word[:3] for word in words if len(word) > 1 for mark in ("", "##")]

    def count(piece):
        return sum(piece[2:] in w[1:] if piece[0] == "#" else w.startswith(piece) for w in words)

    rare = learning.rare_pieces(pieces, words, True, 3)
    assert set() != rare == {piece for piece in pieces if count(piece) < 3} != set(pieces)


@pytest.mark.parametrize("start", ["new", "init", "vectors"])
def test_a_name_or_number_of_one_text_stays_out(tmp_path, start):
    settings, inherited = {"encoder": "words"}, []
    if start == "init":
        old = write_random_run(tmp_path / "old", "pooled", "words", list(support.TOPICS))
        settings = {"init": str(old)}
    elif start == "vectors":
        (tmp_path / "glove.txt").write_text("dog 1 2\npear 3 4\nkowalczyk 5 6\n")
        settings = {"vectors": str(tmp_path / "glove.txt"), "vocabulary_size": 1}
        inherited = ["dog"]
    pieces = started(**settings).pieces
    assert too_rare(pieces, [text for text, _ in ROWS]) == inherited
    assert "xylophone" in pieces
    assert {"agnieszka", "kowalczyk", "07700900461"}.isdisjoint(pieces)


def test_a_word_that_only_a_near_copy_has_is_rare_too():
    texts = ["call Kowalczyk on 0770 461", "call KOWALCZYK on 0770461"]
    assert {"KOWALCZYK", "0770461"} <= learning.rare_words(texts, False, 3)
    assert learning.rare_words(texts, False, 1) == set()
    assert {"KOWALCZYK", "0770461"} <= set(learning.learn(texts, 200, False, 1).pieces)


def test_a_document_is_one_text():
    named = ([f"Kowalczyk {word}." for word in ("came", "saw", "left")], ["tool"] * 3)
    assert (
        "kowalczyk"
        not in started([*support.topic_documents([4] * 9), named], encoder="words").pieces
    )


def test_a_warm_start_drops_the_rare_pieces_of_a_run_that_kept_them(capsys):
    old = write_runs.HERE / "format-1" / "darlm"
    before = vocabulary.read_pieces(old / "vocab.txt")

    def start(rows):
        job = prepare(None, {"init": str(old)}, {"data": rows})
        return start_model(job)[0], "--init" in capsys.readouterr().err

    found, warned = start(write_runs.ROWS)
    assert too_rare(found.pieces, [text for text, _ in write_runs.ROWS]) == []
    assert (found.pieces.index("hammer"), warned) == (before.index("hammer"), False)
    found, warned = start(write_runs.ROWS[:30])  # too few to tell which are rare
    assert ("istanbul" in found.pieces, found.min_texts, warned) == (True, 1, True)


def test_the_papers_recipes_keep_every_word():
    papers = [name for name in recipe_names() if name.startswith("paper-")]
    assert {configure(read_recipe(name), {}).min_texts for name in papers} == {1}
