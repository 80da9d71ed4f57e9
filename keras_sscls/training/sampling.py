"""Samples of the training rows, which bound what is done beside the epochs."""

import numpy as np


def sample_rows(targets: np.ndarray, size: int, per_label: int, seed: int) -> np.ndarray:
    """The indices of `size` random rows, and of more where a label has fewer than `per_label`."""
    order = np.random.default_rng(seed).permutation(len(targets))
    chosen = (np.arange(len(order)) < size) | (_ranks(targets[order]) < per_label)
    return np.sort(order[chosen])


def folds_of(targets: np.ndarray, count: int) -> list[np.ndarray]:
    """For each stratified fold that holds out any row, a mask of those.

    No label loses all of its rows to one fold, so one with a single row is never held out.
    """
    order = np.random.default_rng(0).permutation(len(targets))
    order = order[np.argsort(targets[order], kind="stable")]
    fold = np.empty(len(targets), int)
    fold[order] = np.arange(len(order)) % count
    fold[np.bincount(targets)[targets] < 2] = -1
    return [mask for number in range(count) if (mask := fold == number).any()]


def _ranks(targets: np.ndarray) -> np.ndarray:
    """How many earlier rows have each row's label."""
    order = np.argsort(targets, kind="stable")
    ranks = np.empty(len(targets), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(targets[order], targets[order])
    return ranks
