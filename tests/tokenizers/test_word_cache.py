import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.registry.tokenizers import build_tokenizer
from keras_sscls.tokenizers import learning
from keras_sscls.tokenizers.definitions import replacing
from keras_sscls.tokenizers.word_cache import WordCache, reads_by_word
from tests.support.checkpoints import CORPUS, write_checkpoint

PARTS = [*"aeİΣß´¨.-中😀 \t\n\xa0\x00\u0301\u200d", "  ", "pear", "the", "[MASK]", "x" * 101]
TEXTS = st.lists(st.lists(st.sampled_from(PARTS), max_size=12).map("".join), max_size=12)


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta", "learned"])
def tokenizer(request, tmp_path_factory):
    if request.param == "learned":
        vocabulary = learning.learn(CORPUS, 80, lowercase=True)
    else:
        folder = write_checkpoint(tmp_path_factory.mktemp("checkpoint"), request.param)
        vocabulary = Checkpoint(str(folder)).vocabulary
    assert reads_by_word(vocabulary) == (request.param in ("bert", "learned"))
    return build_tokenizer(vocabulary, 12)


@given(TEXTS)
def test_the_ids_are_the_librarys_for_each_whole_text(tokenizer, texts):
    library = tokenizer.vocabulary.library.from_str(tokenizer.vocabulary.definition)
    library.enable_truncation(12)
    expected = [library.encode(text[: tokenizer.max_characters]) for text in texts]
    found = tokenizer.encode(texts)
    assert [own.tolist() for own in found.ids] == [each.ids for each in expected]
    assert all(own.flags.writeable for own in found.ids)
    for text, each, is_cut in zip(texts, expected, found.truncated, strict=True):
        assert is_cut == (bool(each.overflowing) or len(text) > tokenizer.max_characters)


def test_a_rule_that_spans_a_space_turns_it_off(tiny_bert):
    plain = Checkpoint(str(tiny_bert)).vocabulary
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    added = {"id": len(plain.pieces), "content": "red pear"} | flags
    for change in ({"added_tokens": [added]}, {"normalizer": replacing("red pear", "pear")}):
        changed = replace(plain, definition=json.dumps(json.loads(plain.definition) | change))
        [ids] = build_tokenizer(changed, 12).encode(["red pear"]).ids
        assert len(ids) == len(changed.special_ids) + 1


def test_a_word_is_cut_once_until_the_cache_is_full(tiny_bert):
    library, cache, asked = Checkpoint(str(tiny_bert)).vocabulary.library, WordCache(), []

    def encode(words):
        asked.extend(words)
        return [library.encode(word[:9]) for word in words]

    for text in ("a pear", "pear a pear", "x" * 10**7, "pear"):
        cache.look_up([text], encode)
    assert (asked.count("a"), asked.count("pear")) == (1, 2)
