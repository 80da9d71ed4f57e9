import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special

from keras_sscls.layers import CRF
from tests import support
from tests.support import oracles
from tests.support import sdla_oracles as paper

CLOSE = {"atol": 2e-5, "rtol": 1e-4}


@pytest.fixture(scope="module")
def crf():
    layer = CRF(3)
    oracles.randomize(layer)
    layer.transitions.assign(layer.transitions * 4)  # enough to overrule the emissions
    return layer


@settings(max_examples=support.examples(12))
@given(
    masks=st.lists(st.lists(st.booleans(), min_size=5, max_size=5), min_size=2, max_size=2),
    seed=st.integers(0, 1000),
)
def test_the_crf_agrees_with_all_paths_under_any_mask(crf, masks, seed):
    rng = np.random.default_rng(seed)
    mask = np.array([[True] * 5, [False] * 5, *masks])
    emissions = np.where(mask[..., None], rng.normal(size=(4, 5, 3)), np.nan).astype("float32")
    tags = np.where(mask, rng.integers(3, size=(4, 5)), -1)
    log_likelihood = np.array(crf.log_likelihood(emissions, tags, mask))
    best, marginals = (
        np.array(crf.decode(emissions, mask)),
        np.array(crf.marginals(emissions, mask)),
    )

    assert not best[~mask].any()
    assert not marginals[~mask].any()
    assert not log_likelihood[~mask.any(axis=1)].any()
    w = paper.crf_weights(crf)
    for row in np.flatnonzero(mask.any(axis=1)):
        real = mask[row]
        paths, log_p = paper.crf_paths(w, emissions[row, real])
        assert_allclose(log_likelihood[row], log_p[paths.index(tuple(tags[row, real]))], **CLOSE)
        assert tuple(best[row, real]) == paths[log_p.argmax()]
        assert_allclose(marginals[row, real], paper.crf_marginals(w, emissions[row, real]), **CLOSE)


def test_tied_paths_give_one_of_them_and_no_mixture():
    crf = CRF(2)
    crf.transitions.assign([[0.0, 1.0], [1.0, 0.0]])
    assert np.array(crf.decode(np.zeros((1, 4, 2))))[0].tolist() in ([0, 1, 0, 1], [1, 0, 1, 0])


def test_a_tag_out_of_range_cannot_pass_for_a_good_one(crf):
    assert np.isnan(crf.log_likelihood(np.zeros((1, 2, 3)), np.array([[0, 3]]))).all()


def test_minus_infinity_forbids_a_tag(crf):
    emissions = np.zeros((1, 3, 3), "float32")
    emissions[0, :, :2] = -np.inf
    assert np.array(crf.decode(emissions)).tolist() == [[2, 2, 2]]
    assert_allclose(crf.log_likelihood(emissions, np.full((1, 3), 2)), 0, atol=1e-5)
    assert_allclose(np.array(crf.marginals(emissions))[0, :, 2], 1, atol=1e-5)


def test_a_long_chain_keeps_its_precision(crf):
    emissions = np.random.default_rng(0).normal(100, 3, size=(1, 3000, 3)).astype("float32")
    inputs = keras.Input((None, 3))
    model = keras.Model(inputs, crf.marginals(inputs))
    model.jit_compile = True
    w = paper.crf_weights(crf)
    alpha = w["start"] + emissions[0, 0]
    for step in emissions[0, 1:]:
        alpha = special.logsumexp(alpha[:, None] + w["transitions"], axis=0) + step
    last = model.predict_on_batch(emissions)[0, -1]
    assert_allclose(last, special.softmax(alpha + w["end"]), atol=1e-4)


@pytest.mark.slow
def test_a_strangers_tagger_trains_under_xla_and_saves(tmp_path):
    """Every word is the same, so only `start` and the transitions can tell the tags."""
    words, tags = keras.Input((None,), dtype="int32"), keras.Input((None,), dtype="int32")
    vectors = keras.layers.Embedding(2, 4, mask_zero=True)(words)
    emissions = keras.layers.Dense(3, dtype="mixed_bfloat16")(vectors)
    crf = CRF(3)
    trainer = keras.Model([words, tags], crf(emissions, tags))
    trainer.compile(keras.optimizers.Adam(0.2), jit_compile=True)
    assert trainer.jit_compile
    x = (np.arange(6) < np.array([6, 2, 4, 5])[:, None]).astype("int32")
    y = np.where(x, (np.arange(6) + 1) % 3, 0)
    first = trainer.train_on_batch([x, y])
    assert first == pytest.approx(x.sum(axis=1).mean() * np.log(3), rel=0.05)
    trainer.fit([x, y], epochs=30, verbose=0)

    keras.Model(words, crf.decode(emissions)).save(tmp_path / "tagger.keras")
    assert (keras.saving.load_model(tmp_path / "tagger.keras").predict_on_batch(x) == y).all()


def test_minus_infinity_forbids_a_transition_or_a_start():
    crf = CRF(2)
    crf.transitions.assign([[0, -np.inf], [0, 0]])
    crf.start.assign([-np.inf, 0])
    emissions = np.zeros((2, 3, 2), "float32")  # three paths are left: 111, 110 and 100
    log_likelihood = crf.log_likelihood(emissions, np.array([[1, 1, 0], [1, 0, 1]]))
    assert_allclose(log_likelihood, [np.log(1 / 3), -np.inf], **CLOSE)
    assert_allclose(np.array(crf.marginals(emissions))[0, :, 1], [1, 2 / 3, 1 / 3], **CLOSE)
    assert np.array(crf.decode(emissions + np.float32([1, 0]))).tolist() == [[1, 0, 0]] * 2
    with pytest.raises(ValueError, match=r"`tags`.*\(2, 3, 2\)"):
        crf.log_likelihood(emissions, emissions)
