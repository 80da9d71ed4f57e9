"""What an epoch reads, and the size of a window."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from keras_sscls import Document, losses
from keras_sscls.core import limits
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.runs import recipes
from keras_sscls.runs.run import open_run
from keras_sscls.tokenizers import learning
from keras_sscls.tokenizers.tokenizer import Tokenizer
from keras_sscls.training.inputs.distractors import Distractors
from keras_sscls.training.inputs.examples import DocumentExamples, SentenceExamples
from keras_sscls.training.inputs.samples import Sampler
from keras_sscls.training.setup import preparing
from tests import support
from tests.support.exports import write_random_run

TEXTS = [text for text, _ in support.topic_rows(40)]


@pytest.fixture
def tokenizer(tiny_bert):
    return Tokenizer(Checkpoint(str(tiny_bert)).vocabulary, limits.TEXT_TOKENS)


def test_a_copy_is_its_text_among_tokens_that_the_mask_marks(tokenizer):
    ids = tokenizer.encode(TEXTS).ids
    first, second = Sampler(TEXTS, ids, tokenizer, 32).draw(2, 0.1, 0, None)
    assert all(map(np.array_equal, first.ids, ids))
    assert len(first.distractors) == len(first.ids) - len(ids) == 20
    assert first.rows.tolist() != second.rows.tolist()
    for member, mask in first.distractors.items():
        copy, own = first.ids[member], ids[first.rows[member]]
        assert copy[~mask].tolist() == own.tolist()
        assert len(own) < len(copy) <= 192
        assert not np.isin(copy[1:-1], tokenizer.special_ids).any()


def test_distractors_also_stand_below_a_subject_or_a_greeting(tokenizer):
    texts = ["pear\n\nmy saw\nthe old goat\nplum"] * 100
    ids = tokenizer.encode(texts).ids
    [samples] = Sampler(texts, ids, tokenizer, 32).draw(1, 0.5, 0, None)
    masks = [mask for mask in samples.distractors.values() if mask[:5].any()]
    assert {int(mask.argmax()) for mask in masks} == {1, 2, 4}  # after [CLS], pear and saw
    for member, mask in samples.distractors.items():
        assert samples.ids[member][~mask].tolist() == ids[0].tolist()


def test_with_no_distractors_short_texts_are_read_as_they_are(tokenizer):
    ids = tokenizer.encode(TEXTS).ids
    [samples] = Sampler(TEXTS, ids, tokenizer, 32).draw(3, 0.0, 0, None)
    assert samples.ids is ids


def test_excerpts_keep_a_long_texts_start_and_reach_all_the_rest(tokenizer):
    long = np.array([2, *range(100, 2100), 3], "int32")
    sampler = Sampler(["", *TEXTS], [long, *tokenizer.encode(TEXTS).ids], tokenizer, 4)
    drawn = [samples.ids[0] for samples in sampler.draw(200, 0.0, 0, None)]
    assert {(len(own), *own[:3], own[-1]) for own in drawn} == {(512, 2, 100, 101, 3)}
    assert all((np.diff(own[:-1]) > 0).all() for own in drawn)
    assert len(set(np.concatenate(drawn))) > 0.97 * len(long)
    assert sum(own[-2] == long[-2] for own in drawn) > 40


@pytest.mark.parametrize(
    ("text", "closing"),
    [("ich bin bei meiner Mutter und es geht nicht", "Grüße"), ("我们的订单在哪里", "谢谢")],
)
def test_distractors_come_in_the_datas_language_too(text, closing):
    distractors, rng = (
        Distractors([text], learning.learn([text], 50, True), set()),
        np.random.default_rng(0),
    )
    written = " ".join(side for _ in range(200) for side in distractors.around(text, rng))
    assert closing in written
    assert "regards" in written
    assert not any(word in written for word in ("Cordialement", "{name}", "#"))


def test_the_distraction_loss_is_the_log_of_the_attention_on_the_text():
    attention = np.array([[[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]], [[0.0] * 3] * 2], "float32")
    found = losses.distraction_loss(attention, np.array([[1, 1, 0], [0, 0, 0]], "float32"))
    assert_allclose(found, [-np.log([0.25 / (0.25 + 20 * 0.75), 0.8 / 4.8]).mean(), 0], atol=1e-3)


@pytest.mark.parametrize(
    ("model", "encoder", "settings"),
    [
        ("darlm", "bert", {}),
        ("arlm", "bert", {"freeze": True}),
        ("pooled", "words", {}),
        ("sdla", "bert", {}),
    ],
)
def test_every_batch_of_long_and_short_texts_has_a_finite_loss(tmp_path, model, encoder, settings):
    settings |= {"token_limit": 2000, "distractors": 0.3}
    engine = KerasEngine(
        open_run(write_random_run(tmp_path, model, encoder, **settings)), "float32"
    )
    documents = [Document("1", [text], ["007"]) for text in [*TEXTS[:9], "a red saw " * 300]]
    kind = DocumentExamples if engine.description.in_context else SentenceExamples
    examples, rng = kind(engine, documents, "texts"), np.random.default_rng(0)
    for batch in examples.plan(1)[0]:
        inputs, labels, weights = examples.feed(batch, rng)
        outputs = engine.model(inputs)
        terms = engine.model.loss_terms(labels, outputs, weights)
        assert np.isfinite([*terms.values(), *outputs.get("added_loss", ())]).all()
        if "token_vectors" in inputs:
            short = inputs["padding_mask"].sum(axis=1) < 512  # an excerpt keeps its text's vectors
            real = (inputs["padding_mask"] > 0) & short[:, None]
            again = np.array(engine.model.encoder(inputs["token_ids"], inputs["padding_mask"]))
            assert_allclose(inputs["token_vectors"][real], again[real], atol=1e-4)


@pytest.mark.parametrize(
    ("words", "given", "expected"),
    [
        (5, {"encoder": "words"}, (64, 8192)),
        (70, {"encoder": "words"}, (128, 8192)),
        (900, {"encoder": "words"}, (256, 8192)),
        (62, {}, (64, 8192)),
        (63, {}, (128, 8192)),
        (900, {}, (128, 8192)),  # all of the encoder's positions
        (900, {"max_tokens": 40}, (40, 40)),
        (5, {"token_limit": 1000}, (64, 1000)),
    ],
)
def test_max_tokens_follows_the_data_unless_it_is_stated(tmp_path, words, given, expected):
    bert = support.write_checkpoint(tmp_path / "bert")
    config = bert / "config.json"
    assert '"max_position_embeddings": 128' in config.read_text()
    rows = [(f"{'saw ' * (words - 1)}{word}", word) for word in ("pear", "plum")] * 3
    settings = {"encoder": str(bert), "dev_fraction": 0} | given
    config = preparing.prepare(None, settings, {"data": rows}).config
    assert (config.max_tokens, config.text_tokens) == expected


def test_long_texts_double_batch_tokens_unless_it_is_stated():
    data = {"data": [(f"{'saw ' * 900}{word}", word) for word in ("pear", "plum")]}
    settings = {"encoder": "words", "teacher_copies": 0, "dev_fraction": 0}
    assert preparing.prepare(None, settings, data).config.batch_tokens == 3200
    assert (
        preparing.prepare(None, settings | {"batch_tokens": 900}, data).config.batch_tokens == 900
    )


def test_a_stated_max_tokens_cuts_under_a_runs_own_settings_too():
    settings = recipes.overlay({"max_tokens": 64, "token_limit": 8192}, {"max_tokens": 32})
    assert recipes.resolve(settings).text_tokens == 32


def test_the_papers_recipes_have_none_of_this():
    for name in (name for name in recipes.recipe_names() if name.startswith("paper-")):
        config = recipes.resolve(recipes.read_recipe(name))
        assert (config.clean_up, config.text_tokens, config.window_tokens) == (None, 128, 128)
        assert config.model == "sdla" or config.distractors == 0
