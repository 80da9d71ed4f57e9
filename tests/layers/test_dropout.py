import keras
import numpy as np
import pytest
from scipy import stats

from keras_sscls.layers.dropout import HashedDropout

ONES = np.ones((400, 256), "float32")


def dropped(layer):
    return keras.ops.convert_to_numpy(keras.ops.cast(layer(ONES, training=True), "float32")) == 0


@pytest.mark.parametrize("dtype", ["float32", "mixed_bfloat16"])
@pytest.mark.parametrize("rate", [0.003, 0.1, 0.5])
def test_the_stated_share_is_dropped(rate, dtype):
    count = int(dropped(HashedDropout(rate, seed=1, dtype=dtype)).sum())
    assert stats.binomtest(count, ONES.size, rate).pvalue > 1e-3


def test_what_is_kept_is_scaled_up_and_prediction_is_untouched():
    layer = HashedDropout(0.75, seed=1)
    assert set(np.unique(layer(ONES, training=True))) == {0, 4}
    assert np.array_equal(layer(ONES), ONES)


def test_masks_are_independent_across_calls_layers_and_positions():
    layer = HashedDropout(0.5, seed=1)
    first = dropped(layer)
    others = [dropped(layer), dropped(HashedDropout(0.5, seed=2))]
    others += [np.roll(first, 1, axis) for axis in (0, 1)]
    for other in others:
        assert stats.binomtest(int((first == other).sum()), ONES.size).pvalue > 1e-3
    assert np.array_equal(first, dropped(HashedDropout(0.5, seed=1)))
