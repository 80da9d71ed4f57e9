import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from keras_sscls import SsclsError
from keras_sscls.encoders import TransformerEncoder, WordsEncoder
from keras_sscls.inference.batches import FixedShapes
from keras_sscls.runs import recipes
from tests import support
from tests.support.bert_oracle import bert_vectors

RNG = np.random.default_rng(0)
SEQUENCES = [np.array([2, *RNG.integers(5, 60, n), 3], "int32") for n in RNG.integers(1, 25, 12)]


def assert_equals_bert(encoder, folder, atol, blocks=None):
    """Packed and padded."""
    batch = FixedShapes([len(ids) for ids in SEQUENCES], 12, packed=True).plan()[0]
    inputs = batch.inputs(SEQUENCES)
    assert len(inputs["packing"]) < len(batch.members)
    expected = np.concatenate([bert_vectors(folder, SEQUENCES[m], blocks) for m in batch.members])
    for names in (inputs, ("token_ids", "padding_mask")):
        vectors = np.array(encoder(**{name: inputs[name] for name in names}))
        assert_allclose(vectors[inputs["padding_mask"] > 0], expected, atol=atol)


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [
        ("bert", {}),
        ("bert", {"hidden_act": "gelu_new", "layer_norm_eps": 1e-2}),
        ("bert", {"hidden_act": "gelu", "layer_norm_eps": 1e-5}),
        ("distilbert", {"layer_norm_eps": 1e-2}),
        ("distilbert", {"activation": "gelu_pytorch_tanh"}),
    ],
)
def test_the_encoder_computes_what_its_checkpoint_says(tmp_path, model_type, settings):
    config = support.write_checkpoint(tmp_path, model_type) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | settings))
    encoder = TransformerEncoder.from_checkpoint(tmp_path)
    again = TransformerEncoder.from_config(encoder.get_config())
    again.build((None, None))
    again.set_weights(encoder.get_weights())
    assert_equals_bert(again, tmp_path, atol=1e-5)


@pytest.mark.parametrize(("depth", "blocks"), [(0.67, 2), (0.01, 1)])
def test_a_shallower_encoder_is_the_lower_blocks(tmp_path, depth, blocks):
    folder = support.write_checkpoint(tmp_path, layers=3)
    assert_equals_bert(TransformerEncoder.from_checkpoint(folder, depth), folder, 1e-5, blocks)


@pytest.mark.slow
@pytest.mark.parametrize(("depth", "blocks"), [(1.0, 6), (0.83, 5)])
def test_e5_half_is_the_lower_blocks_of_its_checkpoint(e5_half, depth, blocks):
    encoder = TransformerEncoder.from_checkpoint("e5-half", depth)
    assert_equals_bert(encoder, e5_half.folder, 1e-4, blocks)


@pytest.mark.slow
def test_minilm_is_its_checkpoint(minilm):
    assert_equals_bert(TransformerEncoder.from_checkpoint("minilm"), minilm.folder, 1e-4)


@pytest.mark.parametrize(("share", "trained"), [(0, [0, 1, 2]), (0.6, [2]), (0.99, [2])])
def test_freezing_takes_the_lower_blocks_and_never_the_last(share, trained):
    encoder = TransformerEncoder(9, 4, num_layers=3, num_heads=2, intermediate_size=4)
    encoder.build((None, None))
    encoder.freeze(recipes.resolve({"freeze_tables": True, "freeze_blocks": share}))
    layers = {weight.path.split("/")[1] for weight in encoder.trainable_weights}
    assert layers == {f"block_{index}" for index in trained}


def test_damaged_weights_are_a_clear_error(tmp_path):
    (support.write_checkpoint(tmp_path) / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(SsclsError, match=re.escape(str(tmp_path))):
        TransformerEncoder.from_checkpoint(tmp_path)


def test_words_adds_positions_and_later_ones_share_the_last():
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
