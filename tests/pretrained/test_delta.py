from dataclasses import replace

import keras
import numpy as np
import pytest

from keras_sscls.encoders import TransformerEncoder
from keras_sscls.pretrained import delta
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.pretrained.delta import Delta
from keras_sscls.pretrained.sources import DownloadError
from keras_sscls.runs import weights
from tests import support


def test_a_checkpoints_weights_get_the_names_that_keras_gives_them(tiny_bert):
    encoder = TransformerEncoder.from_checkpoint(tiny_bert, name="encoder")
    named = delta.by_path(Checkpoint(str(tiny_bert)).layers(len(encoder.blocks)))
    np.testing.assert_equal(named, {each.path: each.numpy() for each in encoder.weights})


def test_the_weights_file_is_rebuilt_to_the_byte_from_a_small_file(tmp_path):
    rng = np.random.default_rng(0)

    def normal(*shape):
        return rng.normal(size=shape).astype("float32")

    kernel, frozen = "encoder/block_0/feed_in/kernel", "encoder/tokens/embeddings"
    base = {kernel: normal(200, 300), frozen: normal(500, 100)}
    tuned = base | {kernel: base[kernel] + 0.01 * normal(200, 300), "labels/kernel": normal(9, 5)}
    tuned["labels/bias"] = np.zeros(5, "float32")
    change = Delta.between(tuned, base)
    rounded = change.weights(base)
    assert frozen not in change.codes
    assert (rounded[frozen] == base[frozen]).all()
    assert np.abs(rounded[kernel] - tuned[kernel]).max() < 0.0051  # half of a step
    np.testing.assert_allclose(rounded["labels/kernel"], tuned["labels/kernel"], atol=0.02)

    whole, packed = tmp_path / "weights.safetensors", tmp_path / "delta.npz"
    weights.save(whole, {path: keras.Variable(own) for path, own in rounded.items()}, run_id="a")
    change.write(packed, whole.read_bytes(), [1, 2])
    assert Delta.read(packed).weights_file(base) == whole.read_bytes()
    assert packed.stat().st_size < base[kernel].nbytes / 8


def test_another_checkpoint_than_its_own_is_refused(tiny_bert, tmp_path):
    own = Checkpoint(str(tiny_bert)).with_weights()
    change = replace(Delta.between({}, {}), base_checksums=own.checksums)
    own.check_is_base_of(change)
    with pytest.raises(DownloadError, match="other weights"):
        Checkpoint(str(support.write_checkpoint(tmp_path, layers=3))).check_is_base_of(change)
