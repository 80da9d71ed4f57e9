import errno
import gzip
import json
import re

import numpy as np
import pytest
from safetensors.numpy import load_file

from keras_sscls import SsclsError
from keras_sscls.pretrained.checkpoint import find_checkpoint
from keras_sscls.pretrained.vectors import load_vectors
from tests import support

GLOVE = "the 1 2 3\n. . . 0 0 1\ndog 4 5 6\nrare 1 1 1\ncat 7 8 9\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("word2vec.vec", ("5 3\n" + GLOVE.replace("\n", " \r\n")).encode()),
        ("glove.txt.gz", gzip.compress(GLOVE.encode(), mtime=0)),
    ],
)
def test_vectors_give_whole_words_width_and_coverage(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = load_vectors(str(tmp_path / name), ["The cat, the yak"], extra_words=3, seed=0)
    rows = dict(zip(vectors.vocabulary.pieces, vectors.table.tolist(), strict=True))
    assert list(rows) == ["[PAD]", "[UNK]", "the", "dog", "cat", ",", "yak"]
    assert (rows["the"], rows["cat"]) == ([1, 2, 3], [7, 8, 9])
    assert vectors.vocabulary.lowercase
    assert re.findall(r"\b\d[\d.%]*", vectors.coverage) == ["2", "4", "60.0%"]


def test_cased_vectors_keep_case(tmp_path):
    (tmp_path / "cased.txt").write_text("Paris 1 2\nparis 3 4\n")
    vectors = load_vectors(str(tmp_path / "cased.txt"), ["Paris"], extra_words=1, seed=0)
    assert not vectors.vocabulary.lowercase
    assert vectors.vocabulary.pieces[2:] == ["Paris"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"the 1 2 3\ncat 1 2\n", r"bad\.vec, line 2\b"),
        (b"the 1 2 3\ncat 1 x 3\n", r"bad\.vec, line 2\b"),
        (b"the 1 nan 3\n", r"bad\.vec, line 1\b"),
        (b"2 300\nthe \x00\x81\xff\x10", r"bad\.vec, line 2\b.*binary"),
        (b"chat 1 2 3\n", r"bad\.vec(?!, line).*language"),
        (b"", r"bad\.vec(?!, line).*language"),
    ],
)
def test_bad_vectors_name_the_cause(tmp_path, content, message):
    (tmp_path / "bad.vec").write_bytes(content)
    with pytest.raises(SsclsError, match=message):
        load_vectors(str(tmp_path / "bad.vec"), ["the cat"], extra_words=9, seed=0)


def test_a_checkpoints_vectors_are_its_token_embeddings_rescaled(tiny_bert):
    vectors = load_vectors(str(tiny_bert), [], extra_words=0, seed=0)
    table = load_file(tiny_bert / "model.safetensors")["embeddings.word_embeddings.weight"]
    assert vectors.vocabulary.pieces == support.PIECES
    np.testing.assert_allclose(vectors.table, table / table.std(), rtol=1e-5)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", {"model_type": "xlm-roberta"}, "model_type 'xlm-roberta'"),
        ("config.json", {"model_type": "bert", "hidden_act": "relu"}, "hidden_act 'relu'"),
        ("config.json", {"model_type": "distilbert", "activation": "relu"}, "'relu'"),
        ("config.json", {"model_type": "bert", "is_decoder": True}, "is_decoder"),
        ("tokenizer_config.json", {"tokenizer_class": "BertJapaneseTokenizer"}, "WordPiece"),
        ("vocab.txt", None, r"vocab\.txt\.\n"),
        ("model.safetensors", None, r"model\.safetensors\.\n"),
    ],
)
def test_other_checkpoints_are_refused_with_the_way_out(tmp_path, file, content, message):
    path = support.write_checkpoint(tmp_path) / file
    path.write_text(json.dumps(content)) if content else path.unlink()
    with pytest.raises(SsclsError, match=f"(?s){message}.*--encoder words"):
        find_checkpoint(str(tmp_path))


def test_case_follows_the_checkpoint(tmp_path):
    (support.write_checkpoint(tmp_path) / "tokenizer_config.json").write_text(
        '{"do_lower_case": false}'
    )
    assert not find_checkpoint(str(tmp_path)).vocabulary.lowercase


def test_a_full_disk_is_not_taken_for_a_lost_connection(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", full)
    done = support.invoke("train", "--data", "example-tickets")
    assert "No space left on device" in done.stderr
