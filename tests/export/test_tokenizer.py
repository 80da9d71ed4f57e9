"""The served tokenizer gives the library's ids and offsets."""

import gzip
import json

import numpy as np
import pytest
import tensorflow as tf
import tokenizers
from tokenizers import AddedToken, Regex, models, trainers
from tokenizers import normalizers as n
from tokenizers import pre_tokenizers as p

from keras_sscls.core.documents import sentences_of
from keras_sscls.data import datasets, readers
from keras_sscls.data.csv_parser import reader
from keras_sscls.export.tokenizer import ServedTokenizer
from keras_sscls.export.tokenizer.models import MODELS
from keras_sscls.export.tokenizer.normalizers import NORMALIZERS
from keras_sscls.export.tokenizer.pre_tokenizers import PRE_TOKENIZERS
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.tokenizers import learning, support
from keras_sscls.tokenizers.tokenizer import Tokenizer
from keras_sscls.tokenizers.vocabulary import Vocabulary
from tests.support.checkpoints import CORPUS, edit, write_checkpoint
from tests.support.unicode import AWKWARD, random_texts

TEXTS = [*AWKWARD, *CORPUS[-8:]]


def assert_agree(vocabulary, with_offsets, without=(), max_tokens=48):
    """Offsets can differ by a character among stray marks and controls."""
    local, served = Tokenizer(vocabulary, max_tokens), ServedTokenizer(vocabulary, max_tokens)
    texts = [*with_offsets, *without]
    for start in range(0, len(texts), 4000):
        some = texts[start : start + 4000]
        expected, given = local.encode(some), tf.constant([text.encode() for text in some])
        ids, truncated = served(given)
        rows = np.split(ids.values.numpy(), ids.row_splits.numpy()[1:-1])
        pairs = zip(some, rows, expected.ids, strict=True)
        assert [text for text, ours, theirs in pairs if not np.array_equal(ours, theirs)] == []
        assert truncated.numpy().tolist() == expected.truncated.tolist()
    offsets = served.with_offsets(tf.constant([text.encode() for text in with_offsets]))[1]
    assert [list(map(tuple, row)) for row in offsets.to_list()] == local.offsets(with_offsets)


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [
        ("mpnet", {}),
        ("bert", {"strip_accents": False, "tokenize_chinese_chars": False}),
        ("roberta", {}),
        ("roberta", {"add_prefix_space": True}),
        ("xlm-roberta", {}),
    ],
)
def test_a_checkpoints_tokenizer(tmp_path, model_type, settings):
    edit(write_checkpoint(tmp_path, model_type) / "tokenizer_config.json", **settings)
    if model_type == "bert":  # so that accents and ideographs give ids of their own
        pieces = learning.learn(TEXTS, 200, lowercase=True).pieces
        (tmp_path / "vocab.txt").write_text("\n".join([*pieces, "[CLS]", "[SEP]"]), "utf-8")
    assert_agree(Checkpoint(str(tmp_path)).vocabulary, TEXTS, random_texts(3000))


@pytest.mark.parametrize("lowercase", [True, False])
def test_a_learned_tokenizer(lowercase):
    vocabulary = learning.learn([*TEXTS, *random_texts(100, seed=1)], 300, lowercase)
    assert_agree(vocabulary, [*TEXTS, "คำสั่งซื้อ" * 30, *random_texts(3000)], max_tokens=128)


def trained(model, trainer, normalizers, pre_tokenizers, added=()):
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        n.Sequence(normalizers),
        p.Sequence(pre_tokenizers),
    )
    tokenizer.train_from_iterator([*TEXTS, *random_texts(300, seed=1)], trainer)
    tokenizer.add_tokens(list(added))
    return Vocabulary(tokenizer.to_str(), "checkpoint")


def bpe(**marks):
    options = {"special_tokens": ["<unk>"], "limit_alphabet": 400, "show_progress": False}
    model = models.BPE(unk_token="<unk>", fuse_unk=not marks, **marks)
    return model, trainers.BpeTrainer(vocab_size=1500, **options, **marks)


def unigram():
    options = {"special_tokens": ["<unk>"], "unk_token": "<unk>", "show_progress": False}
    return models.Unigram(), trainers.UnigramTrainer(vocab_size=3000, **options)


ADDED = [
    AddedToken("it", single_word=True),
    AddedToken("the", lstrip=True, rstrip=True, normalized=False),
    AddedToken("they", rstrip=True, normalized=False),
    AddedToken("PEAR"),
]
PIPELINES = {
    "spaces as marks": lambda: trained(
        *unigram(),
        [n.Nmt(), n.NFKC(), n.Strip(left=False), n.Replace(Regex(" {2,}"), "▁")],
        [p.Metaspace()],
    ),
    "one word a text": lambda: trained(
        *bpe(), [n.NFC(), n.Strip()], [p.Metaspace(prepend_scheme="never", split=False)]
    ),
    "marked ends": lambda: trained(
        *bpe(continuing_subword_prefix="##", end_of_word_suffix="</w>"),
        [n.NFKD(), n.StripAccents(), n.Lowercase(), n.Replace("!!", "?")],
        [p.Whitespace(), p.Digits(individual_digits=True)],
        ADDED,
    ),
    "splits": lambda: trained(
        *unigram(),
        [n.NFD()],
        [
            p.Split(Regex(r"[^\s,]+"), "removed", invert=True),
            p.Split("h", "removed"),
            p.Punctuation(),
            p.Digits(),
        ],
        ADDED,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PIPELINES)
def test_the_other_steps_that_a_checkpoint_may_have(name):
    vocabulary = PIPELINES[name]()
    assert support.unsupported_part(vocabulary) is None
    assert_agree(vocabulary, TEXTS, random_texts(3000))


def test_what_a_checkpoint_may_have_is_what_the_graph_has():
    assert set(support.NORMALIZERS) == NORMALIZERS.keys()
    assert set(support.PRE_TOKENIZERS) == PRE_TOKENIZERS.keys()
    assert set(support.MODELS) == MODELS.keys()


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta"])
def test_no_batch_fails_and_a_bad_byte_is_the_replacement_character(tmp_path, model_type):
    vocabulary = Checkpoint(str(write_checkpoint(tmp_path, model_type))).vocabulary
    local, served = Tokenizer(vocabulary, 8), ServedTokenizer(vocabulary, 8)
    cut = ["🙂".encode() * count for count in (255, 256, 257)]
    for batch in ([], [b""], [b" ", b"\x01"], [b"a\xff \xfepear", b"x" * 2**20], cut):
        ids, truncated = served(tf.constant(batch, tf.string))
        expected = local.encode([text.decode(errors="replace") for text in batch])
        assert ids.to_list() == [row.tolist() for row in expected.ids]
        assert truncated.numpy().tolist() == expected.truncated.tolist()


@pytest.fixture(scope="module")
def every_text(corpora):
    names = [name for name in datasets.CATALOGUE if (corpora / name).is_dir()]
    texts = [sentences_of(datasets.read(name, readers.ReadOptions()).records) for name in names]
    for path in sorted(corpora.glob("*/*.gz")):
        with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
            rows = reader(file) if ".csv" in path.suffixes else map(json.loads, file)
            cells = (row.values() if isinstance(row, dict) else row for row in rows)
            texts.append([cell for row in cells for cell in row if isinstance(cell, str)])
    return list(dict.fromkeys(text for own in texts for text in own))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["minilm", "multilingual", "hf://FacebookAI/roberta-base", "words"]
)
def test_the_real_tokenizers_agree_on_every_text_of_the_corpora(name, every_text, downloaded):
    if name == "words":
        vocabulary = learning.learn(every_text[::20], 8000, lowercase=True)
    else:
        vocabulary = downloaded(name, weights=False).vocabulary
    assert len(every_text) > 100_000
    assert_agree(vocabulary, every_text[::50], [*every_text, *random_texts(20_000)], 128)
