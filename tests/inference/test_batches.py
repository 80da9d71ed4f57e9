import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.inference.batches import FixedShapes, own_shapes
from keras_sscls.inference.engines.execution import in_threads

lengths_lists = st.lists(st.integers(0, 128), min_size=1, max_size=120)


def numbered(lengths):
    """Sequences in which every token is different."""
    return np.split(np.arange(1, sum(lengths) + 1, dtype="int32"), np.cumsum(lengths)[:-1])


@given(lengths_lists, st.integers(1, 40), st.booleans(), st.sampled_from([1, 10**6]))
def test_each_token_is_in_one_batch_and_one_packed_position(lengths, batch_size, packed, passes):
    sequences = numbered(lengths)
    plan = FixedShapes(lengths, batch_size, packed, passes).plan(np.random.default_rng(0))
    assert sorted(np.concatenate([batch.members for batch in plan])) == list(range(len(lengths)))
    assert len({(batch.shape, batch.packed_shape) for batch in plan}) <= 3
    for batch in plan:
        inputs = batch.inputs(sequences)
        ids, mask = inputs["token_ids"], inputs["padding_mask"].astype(bool)
        assert len(batch.members) <= len(ids) <= batch_size * (1.5 if packed else 1)
        for row, member in enumerate(batch.members):
            assert ids[row][mask[row]].tolist() == sequences[member].tolist()
        assert not mask[len(batch.members) :].any()
        if packed:
            rows = [row[row >= 0] for row in inputs["packing"]]
            assert sorted(np.concatenate(rows)) == np.flatnonzero(mask).tolist()
            sentences = [sentence for row in rows for sentence in set(row // ids.shape[1])]
            assert len(sentences) == len(set(sentences)), "a sentence lies in two rows"


@given(lengths_lists)
def test_own_shapes_add_no_needless_padding(lengths):
    batches = own_shapes(lengths, 16)
    assert sorted(np.concatenate([batch.members for batch in batches])) == list(range(len(lengths)))
    for batch in batches:
        assert batch.shape == (len(batch.members), max(1, *(lengths[m] for m in batch.members)))


def test_packed_rows_are_nearly_full():
    lengths = np.random.default_rng(0).gamma(6, 2.2, 3000).astype(int) + 3
    plan = FixedShapes(lengths, 32, packed=True).plan(np.random.default_rng(0))
    assert lengths.sum() / sum(np.prod(batch.packed_shape) for batch in plan) > 0.95


def test_a_few_long_sentences_do_not_widen_the_rest():
    assert FixedShapes([10] * 5000 + [128] * 20, 32, packed=False).widths == [10, 128]


def test_each_epoch_has_the_same_shapes_in_a_new_order():
    shapes = FixedShapes(list(range(1, 100)), 8, packed=True)
    first, again, second = (shapes.plan(np.random.default_rng(seed)) for seed in (0, 0, 1))
    assert first[0].members.tolist() == again[0].members.tolist() != second[0].members.tolist()
    assert {b.packed_shape for b in first} == {b.packed_shape for b in second}


@pytest.mark.parametrize("packed", [False, True])
def test_later_parts_of_a_stream_add_a_shape_only_for_a_longer_sentence(packed):
    rng, compiled, seen = np.random.default_rng(0), {}, []
    for longest in (20, 18, 5, 21, 30, 20):
        lengths = [longest, *rng.integers(0, longest, 300)]
        plan = FixedShapes(lengths, 8, packed, compiled=compiled).plan()
        assert sorted(np.concatenate([batch.members for batch in plan])) == list(range(301))
        assert all(lengths[m] <= batch.shape[1] for batch in plan for m in batch.members)
        seen += [(batch.shape, batch.packed_shape) for batch in plan]
    assert [shape[1] for shape, _ in dict.fromkeys(seen)] == [20, 32]


def test_one_long_sentence_does_not_fix_a_packed_stream_at_tiny_batches():
    compiled = {}
    FixedShapes([10] * 100, 8, packed=True, compiled=compiled)
    FixedShapes([10] * 99 + [100], 8, packed=True, compiled=compiled)
    assert len(FixedShapes([12] * 80, 8, packed=True, compiled=compiled).plan()) == 8
    assert compiled[128][0] == (12, 128)


def test_one_long_sentence_does_not_fix_a_padded_stream_at_batches_of_one():
    compiled = {}
    for lengths in ([10] * 100, [10] * 99 + [100]):
        FixedShapes(lengths, 8, packed=False, compiled=compiled)
    assert len(FixedShapes([100] * 80, 8, packed=False, compiled=compiled).plan()) == 10


def test_threads_keep_the_order_and_drop_what_nobody_waits_for():
    started = []

    def forward(number):
        started.append(number)
        time.sleep(0.02 * (number % 2 == 0))
        return -number

    assert list(in_threads(forward, range(6), 2)) == [(n, -n) for n in range(6)]
    started.clear()
    done = in_threads(forward, range(10_000), 2)
    assert next(done) == (0, 0)
    done.close()
    assert len(started) < 10_000
