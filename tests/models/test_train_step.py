"""The shared train step. `test_jax.py` runs most of this again on the JAX backend."""

import keras
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from keras_sscls.encoders import TransformerEncoder, WordsEncoder
from keras_sscls.inference.batches import FixedShapes
from keras_sscls.models import ARLM, DARLM, Pooled
from tests.support import oracles

TOKEN_IDS = np.random.default_rng(0).integers(1, 20, (32, 5)).astype("int32")
LABELS = TOKEN_IDS[:, 0] % 3
INPUTS = {"token_ids": TOKEN_IDS, "padding_mask": np.ones_like(TOKEN_IDS)}


def darlm(**options):
    keras.utils.set_random_seed(0)
    encoder = WordsEncoder(20, 8, max_positions=5)
    return DARLM(
        encoder, 3, **{"windows": (2,), "filters": 12, "units": 12, "dropout": 0.1} | options
    )


def change_in_one_step(**compile_options):
    model = Pooled(WordsEncoder(20, 8), 3, dropout=0.0)
    oracles.randomize(model)
    weights = [*model.encoder.weights, *model.labels.weights]
    before = [weight.numpy() for weight in weights]
    model.compile(keras.optimizers.SGD(1.0), **compile_options)
    model.train_on_batch(INPUTS, LABELS)
    return before, [old - new.numpy() for old, new in zip(before, weights, strict=True)]


@pytest.mark.slow
def test_fit_learns_under_xla_and_tracks_each_term():
    model = darlm()
    model.compile(keras.optimizers.Adam(0.03), metrics=["accuracy"])
    assert model.jit_compile
    history = model.fit(INPUTS, LABELS, batch_size=16, epochs=40, verbose=0).history
    terms = np.array([history[name] for name in model.term_names])
    assert terms.all()
    assert_allclose(terms.sum(axis=0), history["loss"], atol=1e-4)
    assert not any(history["skipped_steps"])
    assert np.any(model.memory.normalization.moving_mean)

    scores = model.evaluate(INPUTS, LABELS, verbose=0, return_dict=True)
    assert scores["accuracy"] > 0.9
    expected = model.loss_terms(LABELS, model(INPUTS))
    assert_allclose([scores[name] for name in expected], list(expected.values()), atol=1e-4)


def test_a_step_follows_the_gradient_and_the_encoder_has_its_own_rate():
    (table, kernel, bias), changes = change_in_one_step(encoder_rate=0.1)
    pooled = table[TOKEN_IDS].mean(axis=1)
    exponentials = np.exp(pooled @ kernel + bias)
    error = (exponentials / exponentials.sum(axis=1, keepdims=True) - np.eye(3)[LABELS]) / 32
    table_gradient = np.zeros_like(table)
    np.add.at(table_gradient, TOKEN_IDS, (error @ kernel.T)[:, None] / 5)
    expected = [0.1 * table_gradient, pooled.T @ error, error.sum(axis=0)]
    for change, gradient in zip(changes, expected, strict=True):
        assert_allclose(change, gradient, atol=1e-6)


@pytest.mark.parametrize("packed", [False, True])
def test_an_adversarial_step_averages_the_clean_and_the_perturbed_gradient(packed):
    """With no block, the encoder's output is its input, and NumPy can follow the whole step."""
    sequences = [ids[: 1 + row % 5] for row, ids in enumerate(TOKEN_IDS[:8])]
    model = Pooled(TransformerEncoder(20, 8, 0, 2, 8, dropout=0.0), 3, dropout=0.0)
    oracles.randomize(model)
    kernel, bias = model.labels.get_weights()
    [batch] = FixedShapes(list(map(len, sequences)), 16, packed).plan()
    inputs, targets = batch.inputs(sequences), np.eye(3)[LABELS[batch.members]]
    mask = inputs["padding_mask"][:8, :, None]
    vectors = np.array(model.encoder(inputs["token_ids"], inputs["padding_mask"]))[:8]
    pooled = (vectors * mask).sum(axis=1) / mask.sum(axis=1)

    def error(at):
        return special.softmax(at @ kernel + bias, axis=1) - targets

    direction = error(pooled) @ kernel.T  # the same for each token of a sentence
    perturbed = pooled + 0.3 * direction / np.sqrt((direction**2).mean(axis=1, keepdims=True))
    expected = sum(at.T @ error(at) for at in (pooled, perturbed)) / 2 / 8
    clean_loss = -np.log(((error(pooled) + targets) * targets).sum(axis=1)).mean()

    model.compile(keras.optimizers.SGD(1.0), adversarial=0.3)
    feed = inputs, batch.column(LABELS[batch.members]), batch.column(np.ones(8, "float32"))
    logs = model.train_on_batch(*feed, return_dict=True)
    assert_allclose(kernel - model.labels.get_weights()[0], expected, atol=1e-5)
    assert_allclose([logs["loss"], logs["loss_c1"]], clean_loss, atol=1e-5)
    clean = TransformerEncoder.from_config(model.encoder.get_config())
    clean.build((None, None))
    clean.set_weights(model.encoder.get_weights())
    assert_allclose(model.encoder(**INPUTS), clean(**INPUTS), atol=1e-6)


def test_adversarial_training_is_refused_without_a_transformer():
    with pytest.raises(ValueError, match="adversarial"):
        darlm().compile("adam", adversarial=0.01)


def test_each_module_is_clipped_on_its_own():
    _, (table, kernel, bias) = change_in_one_step(clip_norm=0.01)
    assert_allclose([np.linalg.norm(table), np.linalg.norm([*kernel, bias])], 0.01, rtol=1e-3)


def test_a_step_whose_loss_is_not_finite_changes_nothing():
    model = ARLM(WordsEncoder(20, 8), 3, windows=(2,), filters=4, units=4)  # it has moving moments
    model.compile("adam")
    weights = np.ones(32, "float32")
    assert model.train_on_batch(INPUTS, LABELS, weights, return_dict=True)["skipped_steps"] == 0
    state = [*model.weights, *model.optimizer.variables]
    before = [np.array(variable) for variable in state]
    weights[3] = np.inf
    logs = model.train_on_batch(INPUTS, LABELS, weights, return_dict=True)
    assert logs["skipped_steps"] == 1
    assert np.isfinite(list(logs.values())).all()
    for variable, old in zip(state, before, strict=True):
        assert_array_equal(variable, old)


def test_evaluating_starts_afresh_on_a_model_compiled_by_batch():
    model = darlm(dropout=0.0)
    model.compile("adam", run_eagerly=True, jit_compile=False)
    model.step_by_batch()
    model.train_on_batch(INPUTS, LABELS)
    expected = sum(model.loss_terms(LABELS, model(INPUTS)).values())
    logs = model.evaluate(INPUTS, LABELS, return_dict=True, verbose=0)
    assert_allclose(logs["loss"], expected, rtol=1e-5)


def test_padding_rows_do_not_change_a_step():
    results = []
    for rows in (0, 7):
        model = darlm(dropout=0.0)
        oracles.randomize(model)
        model.compile(keras.optimizers.SGD(0.5), run_eagerly=True, jit_compile=False)
        model.step_by_batch()
        inputs = {name: np.pad(values, [(0, rows), (0, 0)]) for name, values in INPUTS.items()}
        labels, weights = np.pad(LABELS, (0, rows)), np.pad(np.ones(32, "float32"), (0, rows))
        logs = model.train_on_batch(inputs, labels, weights, return_dict=True)
        results.append([logs["loss"], np.array(logs["suited_subnet"])[:32], *model.get_weights()])
    for plain, padded in zip(*results, strict=True):
        assert_allclose(plain, padded, atol=1e-4)


@pytest.mark.filterwarnings("ignore:Model doesn't support")
def test_compile_fails_if_keras_turns_xla_off():
    model = darlm()
    model.memory.supports_jit = False
    with pytest.raises(RuntimeError, match="XLA"):
        model.compile("adam")
