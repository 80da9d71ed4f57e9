import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from keras_sscls import losses

LOGITS = np.random.default_rng(0).normal(0, 2, (6, 4)).astype("float32")
P = np.array([0.001, 0.1, 0.3, 0.5, 0.9, 0.99], "float32")


def test_target_probability_is_equation_10():
    labels = np.array([0, 3, 1, 2, 2, 0])
    expected = np.log(special.softmax(LOGITS, axis=1)[np.arange(6), labels])
    assert_allclose(losses.target_log_probability(LOGITS, labels), expected, atol=1e-5)
    assert np.isnan(losses.target_log_probability(LOGITS, labels + 4)).all()


@pytest.mark.parametrize(("a", "b"), [(1, 3), (0.9, 3), (1, 2.5), (2, 0.5)])
def test_modulation_is_the_beta_density_and_finite_at_its_ends(a, b):
    assert_allclose(losses.beta_modulation(np.log(P), a, b), stats.beta.pdf(P, a, b), rtol=1e-3)
    assert np.isfinite(losses.beta_modulation(np.array([-1e4, 0], "float32"), a, b)).all()


def test_discriminator_loss_is_equation_14():
    p1, p2, chosen = P, P[::-1] / 2, special.softmax(LOGITS[:, :2], axis=1)
    expected = -p1 / (p1 + p2) * np.log(chosen[:, 0]) - p2 / (p1 + p2) * np.log(chosen[:, 1])
    ours = losses.discriminator_loss(LOGITS[:, :2], np.log(p1), np.log(p2))
    assert_allclose(ours, expected, rtol=1e-4)


def test_discriminator_loss_is_finite_when_both_subnets_are_sure_and_wrong():
    never = np.full(6, -1e4, "float32")
    assert np.isfinite(losses.discriminator_loss(LOGITS[:, :2], never, never)).all()


def test_entropy_is_equation_15():
    expected = stats.entropy(special.softmax(LOGITS, axis=1), axis=1)
    assert_allclose(losses.entropy(LOGITS), expected, rtol=1e-4)


def test_mean_counts_only_real_rows():
    values = np.array([1, 3, 100], "float32")
    assert float(losses.weighted_mean(values, np.array([1, 2, 0]))) == 3.5
    assert float(losses.weighted_mean(values, np.zeros(3))) == 0
