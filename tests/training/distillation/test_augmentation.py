import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.training.distillation.augmentation import augmented


class Negating:
    def substitutes(self, tokens, rng):
        return -tokens


def texts_of(lengths):
    """A token tells its text and its position."""
    return [np.arange(1, size + 1, dtype="int32") + 100 * n for n, size in enumerate(lengths)]


@given(st.lists(st.integers(0, 30), min_size=1, max_size=6), st.integers(0, 99))
def test_a_sample_is_stretches_of_its_own_text_and_one_other(lengths, seed):
    ids, rng = texts_of(lengths), np.random.default_rng(seed)
    rows = rng.integers(len(ids), size=20)
    samples = augmented(ids, rows, Negating(), rng)
    for row, sample in zip(rows, map(np.abs, samples), strict=True):
        assert {*sample} <= {*np.concatenate(ids)}
        assert len({*sample // 100} - {row}) <= 1
        assert (np.diff(sample) != 1).sum() <= 2
        assert bool(lengths[row]) <= len(sample) or not min(lengths)
        assert len(sample) <= max(lengths)
    assert [own.tolist() for own in ids] == [own.tolist() for own in texts_of(lengths)]


def test_each_kind_occurs_and_a_fifth_of_the_tokens_are_swapped():
    rows = np.arange(3000) % 50
    samples = augmented(texts_of([20] * 50), rows, Negating(), np.random.default_rng(0))
    assert 0.18 < (np.concatenate(samples) < 0).mean() < 0.22
    owners = [np.abs(own) // 100 == row for own, row in zip(samples, rows, strict=True)]
    crops = sum(len(own) < 20 for own in owners)
    splices = sum(own[0] and own[-1] and not own.all() for own in owners)
    crossovers = sum(own[0] and not own[-1] for own in owners)
    assert all(700 < count < 1200 for count in (crops, splices, crossovers))
