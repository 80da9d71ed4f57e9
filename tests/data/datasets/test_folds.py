from collections import Counter

import numpy as np
import pytest

from keras_sscls import Document, SsclsError
from keras_sscls.data.datasets.folds import fold_numbers


def rows(labels):
    return [Document(str(i), [f"text {i}"], [label]) for i, label in enumerate(labels)]


def spread(folds, chosen, count):
    return np.ptp(np.bincount(folds[np.array(chosen)], minlength=count))


@pytest.mark.parametrize("count", [2, 5, 7])
def test_each_label_and_each_fold_is_level_to_within_one_row(count):
    labels = np.array(["a"] * 53 + ["b"] * 21 + ["c"] * 3 + ["d", "e", "f"])
    folds = fold_numbers(rows(labels.tolist()), count, seed=0)
    assert np.ptp(np.bincount(folds, minlength=count)) <= 1
    assert all(spread(folds, labels == label, count) <= 1 for label in set(labels))


def test_copies_share_a_fold_whatever_their_case_spacing_or_label():
    documents = rows("ab" * 20)
    documents += [Document("copy", [f" TEXT  {i}"], ["a"]) for i in range(40)]
    folds = fold_numbers(documents, 4, seed=1)
    assert (folds[:40] == folds[40:]).all()
    assert set(folds) == {0, 1, 2, 3}


def test_a_text_with_many_copies_leaves_the_rest_to_the_other_folds():
    documents = rows("a" * 20) + [Document("copy", ["thanks"], ["a"])] * 10
    assert np.bincount(fold_numbers(documents, 3, seed=0)).tolist() == [10, 10, 10]


def test_label_sets_are_stratified_by_each_label():
    chance = np.random.default_rng(0).random((600, 4)) < [0.02, 0.1, 0.3, 0.5]
    sets = [tuple(np.array([*"abcd"])[row].tolist()) for row in chance]
    folds = fold_numbers(rows(sets), 5, seed=0)
    assert all(spread(folds, column, 5) <= 1 for column in [*chance.T, ~chance.any(axis=1)])


def test_documents_with_a_rare_label_lie_in_different_folds():
    documents = [
        Document(str(i), [f"{i} starts", "Thanks.", "Bye."], ["a", "b", "rare" if i < 3 else "b"])
        for i in range(12)
    ]
    folds = fold_numbers(documents, 3, seed=0)
    assert set(folds[:3]) == {0, 1, 2}
    assert Counter(folds.tolist()) == {0: 4, 1: 4, 2: 4}


def test_the_seed_decides_and_the_order_of_the_rows_does_not():
    documents = rows("abc" * 20)
    folds = fold_numbers(documents, 3, seed=0)
    assert (fold_numbers(documents[::-1], 3, seed=0)[::-1] == folds).all()
    assert (fold_numbers(documents, 3, seed=1) != folds).any()


def test_there_may_be_a_fold_for_each_text_and_no_more():
    documents = [*rows("aab"), Document("x", ["unlabelled"])] * 2
    assert sorted(fold_numbers(documents, 4, seed=0)[:4]) == [0, 1, 2, 3]
    for count, fact in ((5, "4 distinct"), (1, "2 folds")):
        with pytest.raises(SsclsError, match=fact):
            fold_numbers(documents, count, seed=0)
