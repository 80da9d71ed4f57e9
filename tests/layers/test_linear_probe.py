import numpy as np
import pytest
from keras import ops

from keras_sscls.layers.linear_probe import LinearProbe


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


@pytest.mark.parametrize("seed", range(3))
def test_it_is_linear_in_the_pooled_vector_and_the_bag_of_tokens_in_both_forms(seed):
    rng, layer = np.random.default_rng(seed), LinearProbe(3)
    ids = rng.choice([5, 6, 7, 5 + layer.buckets], (4, 6)).astype("int32")  # repeats, a collision
    vectors = rng.normal(size=(4, 6, 8)).astype("float32")
    mask = np.arange(6) < np.array([6, 3, 1, 0])[:, None]
    attention = (rng.random((4, 2, 6)) * mask[:, None]).astype("float32")
    assert not ops.convert_to_numpy(layer(vectors, ids, attention)).any()

    kernel, bias, table, idf = (rng.random(weight.shape) for weight in layer.weights)
    idf[7] = 0
    layer.set_weights([kernel, bias, table, idf])
    expected = np.zeros((4, 2, 3))
    for row, head in np.ndindex(4, 2):
        weights = attention[row, head]
        bag = np.bincount(ids[row] % layer.buckets, weights, layer.buckets) * idf
        expected[row, head] = unit(weights @ vectors[row]) @ kernel + unit(bag) @ table + bias
    np.testing.assert_allclose(layer(vectors, ids, attention), expected, atol=1e-5)

    owners = np.nonzero(mask)[0] == np.arange(4)[:, None]
    packed = attention.transpose(1, 0, 2)[:, mask][None] * owners[:, None]
    np.testing.assert_allclose(layer(vectors[mask], ids[mask], packed), expected, atol=1e-5)
