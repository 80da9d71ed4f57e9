import gzip
import json
import re

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from keras_sscls import SsclsError
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.pretrained.vectors import load_vectors
from keras_sscls.tokenizers.definitions import replacing
from tests import support
from tests.support.checkpoints import edit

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
    ("file", "changes", "message"),
    [
        ("config.json", {"model_type": "modernbert"}, "model_type 'modernbert'"),
        ("config.json", {"hidden_act": "relu"}, "hidden_act 'relu'"),
        ("config.json", {"model_type": "distilbert", "activation": "relu"}, "'relu'"),
        ("config.json", {"is_decoder": True}, "is_decoder"),
        ("config.json", {"auto_map": {"AutoModel": "own.Model"}}, "auto_map"),
        ("config.json", {"hidden_size": "wide"}, "hidden_size 'wide'"),
        ("config.json", {"num_attention_heads": 3}, "3 heads"),
        ("config.json", {"model_type": "electra", "embedding_size": 8}, "embedding_size"),
        ("config.json", None, r"config\.json"),
        ("tokenizer_config.json", {"tokenizer_class": "BertJapaneseTokenizer"}, "BertJapanese"),
        ("vocab.txt", None, r"tokenizer\.json.*vocab\.txt"),
        ("model.safetensors", None, r"model\.safetensors"),
    ],
)
def test_other_checkpoints_are_refused_with_the_way_out(tmp_path, file, changes, message):
    path = support.write_checkpoint(tmp_path) / file
    edit(path, **changes) if changes else path.unlink()
    with pytest.raises(SsclsError, match=f"(?s){message}.*--encoder words"):
        Checkpoint(str(tmp_path)).with_weights()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"normalizer": {"type": "Prepend", "prepend": "x"}}, "Prepend.*served graph"),
        ({"normalizer": replacing(r"a(?=b)", "")}, "pattern.*served graph"),
        ({"normalizer": replacing("[[:punct:]]", "")}, "pattern"),
        ({"normalizer": replacing(r"[\u0300-\u036f]", "")}, "pattern"),
        ({"normalizer": {"type": "Precompiled", "precompiled_charsmap": None}}, "cannot be read"),
        ({"pre_tokenizer": {"type": "UnicodeScripts"}}, "UnicodeScripts.*served graph"),
        ({"pre_tokenizer": {"type": "Punctuation", "behavior": "Contiguous"}}, "Contiguous"),
        ({"model": {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"}}, "WordLevel"),
        ({"model": 3}, "cannot be read"),
        ({"normalizer": "none"}, "cannot be read"),
    ],
)
def test_a_tokenizer_that_could_not_be_served_is_refused(tmp_path, changes, message):
    definition = json.loads(
        Checkpoint(str(support.write_checkpoint(tmp_path))).vocabulary.definition
    )
    edit(tmp_path / "tokenizer.json", **definition | changes)
    with pytest.raises(SsclsError, match=message):
        Checkpoint(str(tmp_path)).with_weights()


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta"])
def test_any_damaged_file_is_a_clear_error(tmp_path, model_type):
    for path in sorted(support.write_checkpoint(tmp_path, model_type).iterdir()):
        whole = path.read_bytes()
        path.write_bytes(b"\xff half a download")
        with pytest.raises(SsclsError, match=re.escape(str(tmp_path))):
            list(Checkpoint(str(tmp_path)).layers(1))
        path.write_bytes(whole)


def test_shards_are_the_same_weights_and_a_lost_one_is_named(tmp_path):
    path = support.write_checkpoint(tmp_path) / "model.safetensors"
    whole = load_file(path)
    path.unlink()
    shards = {name: f"part-{number % 2}.safetensors" for number, name in enumerate(whole)}
    for shard in set(shards.values()):
        save_file({name: whole[name] for name in whole if shards[name] == shard}, tmp_path / shard)
    edit(tmp_path / "model.safetensors.index.json", weight_map=shards)
    tensors = Checkpoint(str(tmp_path)).tensors
    assert all(np.array_equal(tensors[name], array) for name, array in whole.items())
    (tmp_path / "part-1.safetensors").unlink()
    with pytest.raises(SsclsError, match="part-1"):
        Checkpoint(str(tmp_path)).with_weights()
    edit(tmp_path / "model.safetensors.index.json", weight_map={"a": "../part-0.safetensors"})
    with pytest.raises(SsclsError, match="index"):
        Checkpoint(str(tmp_path)).with_weights()


def test_case_follows_the_checkpoints_settings_or_else_its_pieces(tmp_path):
    settings = support.write_checkpoint(tmp_path) / "tokenizer_config.json"
    edit(settings, do_lower_case=False)
    assert not Checkpoint(str(tmp_path)).vocabulary.lowercase
    settings.unlink()
    assert Checkpoint(str(tmp_path)).vocabulary.lowercase
    (tmp_path / "vocab.txt").write_text("\n".join([*support.PIECES, "Paris"]))
    assert not Checkpoint(str(tmp_path)).vocabulary.lowercase
