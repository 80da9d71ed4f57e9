import keras
import keras_hub
import numpy as np
import pytest
from numpy.testing import assert_allclose

from keras_sscls import SsclsError
from keras_sscls.batches.sentences import FixedShapes
from keras_sscls.encoders import TransformerEncoder, WordsEncoder
from keras_sscls.inference import sentences as inference
from tests import support

RNG = np.random.default_rng(0)
SEQUENCES = [np.array([2, *RNG.integers(5, 60, n), 3], "int32") for n in RNG.integers(1, 25, 12)]


def assert_packed_equals_stock(folder, atol):
    stock = keras_hub.models.Backbone.from_preset(str(folder))
    encoder = TransformerEncoder.from_checkpoint(folder)
    batch = FixedShapes([len(ids) for ids in SEQUENCES], 12, packed=True).plan()[0]
    inputs = batch.inputs(SEQUENCES)
    assert len(inputs["packing"]) < len(batch.members)
    padded = {name: inputs[name] for name in ("token_ids", "padding_mask")}
    if "segment_ids" in stock.input:
        expected = stock(padded | {"segment_ids": 0 * inputs["token_ids"]})["sequence_output"]
    else:
        expected = stock(padded)
    real = inputs["padding_mask"].astype(bool)
    for given in (inputs, padded):
        assert_allclose(np.array(encoder(**given))[real], np.array(expected)[real], atol=atol)


@pytest.mark.parametrize("model_type", ["bert", "distilbert"])
def test_the_packed_encoder_equals_the_stock_backbone(tmp_path, model_type):
    assert_packed_equals_stock(support.write_checkpoint(tmp_path, model_type), atol=1e-5)


def assert_equals_lower_blocks(encoder, folder, blocks, atol):
    stock = keras_hub.models.Backbone.from_preset(str(folder))
    lower = keras.Model(stock.input, stock.transformer_layers[blocks - 1].output)
    ids = SEQUENCES[0][None]
    inputs = {"token_ids": ids, "padding_mask": np.ones_like(ids)}
    assert_allclose(encoder(**inputs), lower(inputs | {"segment_ids": 0 * ids}), atol=atol)


@pytest.mark.parametrize(("depth", "blocks"), [(0.67, 2), (0.01, 1)])
def test_a_shallower_encoder_equals_the_stock_backbones_lower_blocks(tmp_path, depth, blocks):
    folder = support.write_checkpoint(tmp_path, layers=3)
    encoder = TransformerEncoder.from_checkpoint(folder, depth)
    assert_equals_lower_blocks(encoder, folder, blocks, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("depth", "blocks"), [(1.0, 6), (0.83, 5)])
def test_e5_half_is_the_lower_blocks_of_its_checkpoint(e5_half, depth, blocks):
    encoder = TransformerEncoder.from_checkpoint("e5-half", depth)
    assert_equals_lower_blocks(encoder, e5_half.folder, blocks, atol=1e-4)


@pytest.mark.slow
def test_packed_minilm_equals_the_stock_backbone(minilm):
    assert_packed_equals_stock(minilm.folder, atol=1e-4)


@pytest.mark.parametrize("bulk_tokens", [0, 10**9])
def test_encoding_once_gives_each_sentence_its_own_vectors(tiny_bert, monkeypatch, bulk_tokens):
    monkeypatch.setattr(inference, "_PACKED_BULK_TOKENS", bulk_tokens)
    encoder = TransformerEncoder.from_checkpoint(tiny_bert)
    for ids, vectors in zip(SEQUENCES, inference.encode_once(encoder, SEQUENCES), strict=True):
        assert_allclose(vectors, encoder(ids[None], np.ones_like(ids)[None])[0], atol=1e-5)


@pytest.mark.parametrize(("share", "trained"), [(0, [0, 1, 2]), (0.6, [2]), (0.99, [2])])
def test_freezing_takes_the_lower_blocks_and_never_the_last(share, trained):
    encoder = TransformerEncoder(9, 4, num_layers=3, num_heads=2, intermediate_size=4)
    encoder.build((None, None))
    encoder.freeze(tables=True, blocks=share)
    layers = {weight.path.split("/")[1] for weight in encoder.trainable_weights}
    assert layers == {f"block_{index}" for index in trained}


def test_damaged_weights_are_a_clear_error(tmp_path):
    (support.write_checkpoint(tmp_path) / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(SsclsError, match="cannot load"):
        TransformerEncoder.from_checkpoint(tmp_path)


def test_words_adds_positions_and_later_places_share_the_last():
    encoder = WordsEncoder(9, 4, max_positions=3)
    ids = np.array([[5, 5, 7, 1, 5]])
    vectors = encoder(ids, np.ones_like(ids))
    tokens, positions = encoder.get_weights()
    assert_allclose(vectors[0], tokens[ids[0]] + positions[[0, 1, 2, 2, 2]])


def test_words_adds_a_vector_for_each_pair_of_tokens():
    encoder, ids = WordsEncoder(9, 4, pair_buckets=5), np.array([[3, 8, 3, 8, 1]], "int32")
    vectors = encoder(ids, np.ones_like(ids))[0]
    tokens, pairs = encoder.get_weights()
    buckets = [
        (before * 9973 + token) % 5 for before, token in [(0, 3), (3, 8), (8, 3), (3, 8), (8, 1)]
    ]
    assert_allclose(vectors, tokens[ids[0]] + pairs[buckets], atol=1e-6)
