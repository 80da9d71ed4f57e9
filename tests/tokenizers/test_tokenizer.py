import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import BertWordPieceTokenizer

from keras_sscls.core.documents import sentences_of
from keras_sscls.data import datasets, readers
from keras_sscls.pretrained.checkpoint import find_checkpoint
from keras_sscls.registry.tokenizers import build_tokenizer
from keras_sscls.tokenizers import learning

TEXTS = [
    "Crème brûlée, s'il vous plaît!",
    "İstanbul ẞ ΣΟΦΟΣ costs $5 or 4€",
    "मुझे हिंदी पसंद है",
    "ฉันชอบกินข้าวผัดมากที่สุดในโลกเพราะมันอร่อยมากและราคาไม่แพงเลยสักนิดเดียว",
    "私はガラスを食べられます。😀",
]


@pytest.fixture(scope="module")
def words():
    return build_tokenizer(learning.learn(TEXTS * 3, 60, lowercase=True), 128, special_tokens=False)


@pytest.fixture(scope="module")
def bert(tiny_bert):
    return build_tokenizer(find_checkpoint(str(tiny_bert)).vocabulary, 16, special_tokens=True)


def pieces(tokenizer, text):
    return [tokenizer.vocabulary.pieces[index] for index in tokenizer.encode([text]).ids[0]]


@given(st.text("abcdé ÉXY.,?-'\t\n中", max_size=14))
def test_bert_tokens_are_hugging_faces(bert, tiny_bert, text):
    oracle = BertWordPieceTokenizer(str(tiny_bert / "vocab.txt"), lowercase=True)
    assert bert.encode([text]).ids[0].tolist() == oracle.encode(text).ids


@pytest.mark.slow
def test_minilm_tokens_are_hugging_faces_on_trec(minilm, corpora):
    texts = sentences_of(datasets.read("trec", readers.ReadOptions()).records)
    oracle = BertWordPieceTokenizer(str(minilm.folder / "vocab.txt"), lowercase=True)
    ours = build_tokenizer(minilm.vocabulary, 128, special_tokens=True).encode(texts).ids
    assert [ids.tolist() for ids in ours] == [each.ids for each in oracle.encode_batch(texts)]


@pytest.mark.parametrize("text", TEXTS)
def test_a_learned_vocabulary_loses_no_accent_or_mark(words, text):
    joined = "".join(piece.removeprefix("##") for piece in pieces(words, text))
    assert joined == text.replace("İ", "i").lower().replace(" ", "")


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
    assert [len(ids) for ids in tokenized.ids] == [16, 16, 16, 2, 2]
    assert all(ids[0] == 2 and ids[-1] == 3 for ids in tokenized.ids)


def test_the_same_tokenizer_runs_as_a_graph_and_survives_invalid_bytes(words):
    graph = tf.function(words.__call__, input_signature=[tf.TensorSpec([None], tf.string)])
    ids, truncated = graph([TEXTS[0].encode(), b"\xff\xfe", b""])
    assert ids.to_list() == [words.encode(TEXTS[:1]).ids[0].tolist(), [1, 1], []]
    assert not any(truncated)
