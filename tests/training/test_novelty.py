"""The summaries behind novelty, and their calibration."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.covariance import shrunk_covariance
from sklearn.preprocessing import normalize

from keras_sscls.models.graph.novelty import distances, novelty_of
from keras_sscls.training import novelty


def draw(rng, count, width=6):
    targets = np.arange(count) % 3
    noise = rng.normal(size=(count, width)) * np.linspace(0.05, 0.3, width)
    return normalize(np.eye(width)[targets] + noise).astype("float32"), targets


def calibrated(scope, held_out):
    return scope.on(novelty.scale_of(novelty.distances_of(held_out, scope)))


def test_the_distance_is_mahalanobiss_to_the_nearest_label():
    rng = np.random.default_rng(0)
    (vectors, targets), others = draw(rng, 90), draw(rng, 20)[0][:, ::-1].copy()
    means = np.array([vectors[targets == label].mean(axis=0) for label in range(3)])
    covariance = shrunk_covariance(np.cov((vectors - means[targets]).T, bias=True), 0.7)
    covariance += np.cov(means.T, bias=True) * 0.5 / 3
    expected = cdist(others, means, "mahalanobis", VI=np.linalg.inv(covariance)).min(axis=1) ** 2
    ratios = np.asarray(distances(others, novelty.summarize(vectors, targets))) / expected
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-3)


@pytest.mark.parametrize("held_out", [10, 60, 600])
def test_a_threshold_keeps_its_share_of_new_texts(held_out):
    rng, kept = np.random.default_rng(0), []
    summary, fresh = novelty.summarize(*draw(rng, 90)), draw(rng, 2000)[0]
    for _ in range(3000 // held_out):
        scope = calibrated(summary, draw(rng, held_out)[0])
        found = np.asarray(novelty_of(distances(fresh, scope), scope))
        kept.append([np.mean(found <= most) for most in (0.5, 0.95)])
    assert np.mean(kept, axis=0) == pytest.approx([0.5, 0.95], abs=0.025)


@pytest.mark.parametrize("held_out", [1, 5])
def test_equal_texts_still_give_a_scale(held_out):
    vectors = np.tile(np.eye(4, dtype="float32")[:1], (6, 1))
    scope = calibrated(novelty.summarize(vectors, np.arange(6) % 2), vectors[:held_out])
    same, other = np.asarray(novelty_of(distances(np.eye(4, dtype="float32")[:2], scope), scope))
    assert (same, other) == (pytest.approx(0, abs=0.01), pytest.approx(1))


@pytest.mark.parametrize("targets", [[0, 0, 0, 1, 2, 2], [0, 1, 2, 3, 4, 4], [0, 0, 0, 1, 1, 1]])
def test_no_summary_gives_away_a_texts_vector(targets):
    vectors = normalize(np.random.default_rng(0).normal(size=(6, 64))).astype("float32")
    scope = novelty.summarize(vectors, np.array(targets))
    centroids = scope.centroids @ np.linalg.inv(scope.whitening)
    assert (normalize(centroids) @ vectors.T).max() < 0.75  # that of a mean of three is 0.58
    # One direction of the texts, and those between the centroids, which it holds anyway.
    assert np.linalg.matrix_rank(np.eye(64) - scope.whitening, tol=1e-4) == len(centroids)


def test_a_rare_labels_text_has_no_part_in_the_summaries():
    vectors, targets = draw(np.random.default_rng(0), 15, 64)
    with_rare = novelty.summarize(np.r_[vectors, -vectors[:1]], np.r_[targets, 3])
    assert with_rare.to_bytes() == novelty.summarize(vectors, targets).to_bytes()
