import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special

from keras_sscls.layers import AttentionSubnet, ExampleDiscriminator, SharedMemory
from tests import support
from tests.support import oracles

LENGTHS = [6, 1, 3]
MASK = np.arange(6) < np.array(LENGTHS)[:, None]
VECTORS = np.random.default_rng(1).normal(size=(3, 6, 5)).astype("float32")
CLOSE = {"atol": 2e-5, "rtol": 1e-4}


def randomized(layer, *inputs):
    layer(*inputs)
    oracles.randomize(layer)
    return layer, oracles.weights_of(layer)


@pytest.mark.parametrize("batch_norm", [False, True])
def test_memory_is_equation_2(batch_norm):
    windows = (1, 2, 3, 4, 5)
    layer, w = randomized(SharedMemory(windows, 3, batch_norm), VECTORS)
    memory = np.array(layer(VECTORS, mask=MASK))
    for row, length in enumerate(LENGTHS):
        expected = oracles.memory(w, VECTORS[row, :length], windows)
        assert_allclose(memory[row, :length], expected, **CLOSE)
    assert not memory[~MASK].any()


def test_batch_normalization_counts_only_real_tokens():
    layer, w = randomized(SharedMemory((3,), 4), VECTORS)
    sentences = [VECTORS[row, :length] for row, length in enumerate(LENGTHS)]
    slots = np.concatenate([oracles.convolutions(w, x, (3,)) for x in sentences])
    moments = slots.mean(axis=0), slots.var(axis=0)
    expected = np.concatenate([oracles.memory(w, x, (3,), moments) for x in sentences])
    assert_allclose(np.array(layer(VECTORS, mask=MASK, training=True))[MASK], expected, **CLOSE)


@pytest.mark.parametrize(("hops", "pooling"), [(1, "last"), (3, "last"), (3, "avg")])
def test_subnet_is_equations_4_to_9(hops, pooling):
    layer, w = randomized(AttentionSubnet(4, hops, pooling), VECTORS)
    representation, attention, final = layer(VECTORS, mask=MASK)
    for row, length in enumerate(LENGTHS):
        memory = VECTORS[row, :length]
        state, outputs = oracles.first_state(w, memory), []
        for hop in range(hops):
            alpha, state = oracles.hop(w, memory, state)
            outputs.append(state[1])
            assert_allclose(attention[row, hop], np.pad(alpha, (0, 6 - length)), **CLOSE)
        expected = outputs[-1] if pooling == "last" else np.mean(outputs, axis=0)
        assert_allclose(representation[row], expected, **CLOSE)
        for ours, theirs in zip(final, state, strict=True):
            assert_allclose(ours[row], theirs, **CLOSE)


def test_subnet_continues_from_a_state_as_an_lstm_cell_does():
    rng = np.random.default_rng(2)
    state = [rng.normal(size=(3, size)).astype("float32") for size in (5, 4, 4)]
    layer, w = randomized(AttentionSubnet(4), VECTORS, state)
    hidden, attention, (context, _, cell) = layer(VECTORS, state, mask=MASK)
    assert_allclose(attention[0, 0], oracles.hop(w, VECTORS[0], [s[0] for s in state])[0], **CLOSE)

    lstm = keras.layers.LSTMCell(4)
    lstm.build((3, 5))
    lstm.set_weights([w["gates/kernel"], w["recurrent_gates/kernel"], w["gates/bias"]])
    assert_allclose([hidden, cell], lstm(context, state[1:])[1], **CLOSE)
    with pytest.raises(ValueError, match="`state`"):
        layer(VECTORS)


def test_discriminator_is_equation_13():
    first, second = VECTORS[:, 0], VECTORS[:, 1]
    layer, w = randomized(ExampleDiscriminator(7), [first, second])
    expected = [oracles.discriminator(w, *pair) for pair in zip(first, second, strict=True)]
    assert_allclose(special.softmax(layer([first, second]), axis=1), expected, **CLOSE)


@pytest.fixture(scope="module")
def stack():
    memory, subnet = SharedMemory((2, 3), 3), AttentionSubnet(4, hops=2)
    subnet(memory(VECTORS))
    return lambda x, mask: subnet(memory(x, mask=mask), mask=mask)


@settings(max_examples=support.examples(25))
@given(length=st.integers(0, 6), padding=st.integers(1, 4), junk=st.floats(width=32))
def test_nothing_under_the_mask_matters(stack, length, padding, junk):
    padded = np.full((1, length + padding, 5), junk, "float32")
    padded[:, :length] = VECTORS[0, :length]
    hidden, attention, _ = stack(padded, np.arange(length + padding)[None] < length)
    assert np.isfinite(hidden).all()
    assert not np.array(attention)[..., length:].any()
    if length:
        assert_allclose(hidden, stack(padded[:, :length], None)[0], **CLOSE)


@pytest.mark.parametrize("policy", ["float32", "mixed_bfloat16"])
def test_layers_work_and_save_in_a_users_model(tmp_path, policy):
    token_ids = keras.Input((None,), dtype="int32")
    vectors = keras.layers.Embedding(9, 5, mask_zero=True)(token_ids)
    memory = SharedMemory((2, 3), 3, dropout=0.1, dtype=policy)(vectors)
    first, _, state = AttentionSubnet(4, hops=2, hop_pooling="avg", dtype=policy)(memory)
    second, attention, _ = AttentionSubnet(4, dtype=policy)(memory, state)
    choice = ExampleDiscriminator(3, dtype=policy)([first, second])
    model = keras.Model(token_ids, [choice, attention])
    oracles.randomize(model)

    ids = np.array([[3, 4, 5, 0, 0]])
    outputs = model(ids)
    for symbolic, real in zip(model.outputs, outputs, strict=True):
        assert symbolic.dtype == keras.backend.standardize_dtype(real.dtype)
    assert np.array(outputs[1])[0, 0].astype(bool).tolist() == [True] * 3 + [False] * 2

    model.save(tmp_path / "own.keras")
    loaded = keras.saving.load_model(tmp_path / "own.keras")
    for before, after in zip(outputs, loaded(ids), strict=True):
        assert_allclose(np.array(before, "float32"), np.array(after, "float32"))


def test_kernels_of_one_shape_start_differently():
    layer = AttentionSubnet(5, kernel_initializer=keras.initializers.RandomUniform(-0.1, 0.1))
    layer(VECTORS)
    assert not np.allclose(layer.from_memory.kernel, layer.from_context.kernel)
    assert np.abs(layer.gates.kernel).max() <= 0.1
