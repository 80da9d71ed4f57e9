import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import BertWordPieceTokenizer

from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.registry.tokenizers import build_tokenizer
from keras_sscls.tokenizers import learning
from tests.support.checkpoints import write_checkpoint

TEXTS = [
    "Crème brûlée, s'il vous plaît!",
    "İstanbul ẞ ΣΟΦΟΣ costs $5 or 4€",
    "मुझे हिंदी पसंद है",
    "ฉันชอบกินข้าวผัดมากที่สุดในโลกเพราะมันอร่อยมากและราคาไม่แพงเลยสักนิดเดียว",
    "私はガラスを食べられます。😀",
]


@pytest.fixture(scope="module")
def words():
    return build_tokenizer(learning.learn(TEXTS * 3, 60, lowercase=True), 128)


@pytest.fixture(scope="module")
def bert(tiny_bert):
    return build_tokenizer(Checkpoint(str(tiny_bert)).vocabulary, 16)


def pieces(tokenizer, text):
    return [tokenizer.vocabulary.pieces[index] for index in tokenizer.encode([text]).ids[0]]


@given(st.text("abcdé ÉXY.,?-'\t\n中", max_size=14))
def test_bert_tokens_are_hugging_faces(bert, tiny_bert, text):
    oracle = BertWordPieceTokenizer(str(tiny_bert / "vocab.txt"), lowercase=True)
    assert bert.encode([text]).ids[0].tolist() == oracle.encode(text).ids


@pytest.mark.parametrize("text", TEXTS)
def test_a_learned_vocabulary_loses_no_accent_or_mark(words, text):
    joined = "".join(piece.removeprefix("##") for piece in pieces(words, text))
    assert joined == text.replace("İ", "i").replace("Σ", "σ").lower().replace(" ", "")


def test_learning_is_repeatable_and_merges_common_words():
    first, second = (learning.learn(TEXTS * 3, 300, lowercase=False) for _ in range(2))
    assert first == second
    assert "Crème" in first.pieces


def test_an_unseen_character_costs_one_token_not_its_whole_run(words):
    found = pieces(words, "ฉันชอบЖกินข้าว")
    assert found.count("[UNK]") == 1
    assert "".join(found).replace("##", "") == "ฉันชอบ[UNK]กินข้าว"


@given(st.text(st.sampled_from("".join(TEXTS) + "Ж\n\u200d\xa0\x00"), max_size=40))
def test_offsets_index_the_original_text(words, text):
    [offsets] = words.offsets([text])
    for piece, (start, end) in zip(pieces(words, text), offsets, strict=True):
        typed = text[start:end].replace("İ", "i").casefold()
        assert typed == ("ж" if piece == "[UNK]" else piece.removeprefix("##").casefold())


def test_bert_offsets_skip_special_tokens_and_count_characters(bert):
    text = "Él  APPLES, ok"
    assert [text[a:b] for a, b in bert.offsets([text])[0]] == "É l APPLE S , o k".split()


def test_long_text_is_cut_and_flagged(bert):
    tokenized = bert.encode(["a " * 14, "a " * 15, "b" * 10**6, " " * 10**4 + "a", ""])
    assert tokenized.truncated.tolist() == [False, True, True, True, False]
    assert [len(ids) for ids in tokenized.ids] == [16, 16, 3, 2, 2]  # a huge word is [UNK]
    assert all(ids[0] == 2 and ids[-1] == 3 for ids in tokenized.ids)


def test_half_a_surrogate_pair_is_a_question_mark(bert):
    assert pieces(bert, "a\ud83d") == pieces(bert, "a?")


def test_an_unspaced_run_of_any_length_is_read():
    tokenizer = build_tokenizer(learning.learn(TEXTS, 60, lowercase=True), 4096)
    assert "".join(pieces(tokenizer, TEXTS[3] * 20)).replace("##", "") == TEXTS[3] * 20


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "mpnet"])
def test_only_letters_digits_and_symbols_are_known(tmp_path, model_type):
    vocabulary = Checkpoint(str(write_checkpoint(tmp_path, model_type))).vocabulary
    ids = build_tokenizer(vocabulary, 32).encode([" . ,\n?! ", "pear"]).ids
    assert [np.take(vocabulary.known, own).any() for own in ids] == [False, True]
    assert vocabulary.pieces[vocabulary.mask_token_id] in ("[MASK]", "<mask>")


def test_a_dropped_pieces_name_adds_no_character_to_the_alphabet():
    texts = [f"{TEXTS[3]} {mark}" for mark in "กขค"]
    old = learning.without_rare_pieces(learning.learn([*texts, "ฉฉฉฉ"], 300, True), texts, 3)
    grown, _ = learning.grow_vocabulary(old, texts, 300, 3)
    assert any(piece.startswith("[unused") for piece in grown.pieces)
    found = pieces(build_tokenizer(grown, 64), "ฉันชอบeกินข้าว")
    assert "".join(found).replace("##", "") == "ฉันชอบ[UNK]กินข้าว"
