import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.training.inputs import windows


@given(
    sizes=st.lists(st.integers(1, 30), min_size=1, max_size=12),
    batch_size=st.integers(1, 5),
    packed=st.booleans(),
    seed=st.integers(0, 99),
)
def test_an_epoch_holds_each_sentence_once_in_one_shape(sizes, batch_size, packed, seed):
    rng = np.random.default_rng(seed)
    lengths = rng.choice([2, 9, 30, 70], sum(sizes))
    sequences = [np.full(length, index + 1, "int32") for index, length in enumerate(lengths)]
    documents = windows.ranges_of(sizes)
    epochs = [[w for d in documents for w in windows.cut_windows(d, 8, rng)] for _ in range(2)]
    shapes = set()
    for plan in windows.plan_epochs(epochs, lengths, batch_size, packed):
        seen = []
        for batch in plan:
            inputs, layout = batch.sentences.inputs(sequences), batch.layout()
            shapes.add((layout.shape, *(array.shape for array in inputs.values())))
            for (window, *_), row, places in zip(
                batch.members, layout, batch.positions(), strict=False
            ):
                assert list(inputs["token_ids"][row[row >= 0], 0] - 1) == list(window)
                [own] = [document for document in documents if set(window) <= set(document)]
                middles = [(own.index(index) + 0.5) / len(own) for index in window]
                assert places[row >= 0].tolist() == pytest.approx(middles)
                seen += window
            assert (layout[len(batch.members) :] == -1).all()
            if packed:
                slots = np.sort(inputs["packing"][inputs["packing"] >= 0])
                assert slots.tolist() == np.flatnonzero(inputs["padding_mask"]).tolist()
        assert sorted(seen) == list(range(sum(sizes)))
    assert len(shapes) == 1


def test_a_shortened_document_keeps_its_order_and_often_loses_a_whole_segment():
    rng, targets = np.random.default_rng(0), np.repeat([9, 0, 1, 2], [3, 8, 8, 8])
    drawn = [list(windows.shortened(range(3, 27), targets, rng)) for _ in range(600)]
    assert all(len(own) > 1 and own == sorted(set(own) & set(range(3, 27))) for own in drawn)
    lacking = [np.mean([label not in targets[own] for own in drawn]) for label in range(3)]
    assert lacking == pytest.approx([0.25] * 3, abs=0.06)
    assert np.mean(list(map(len, drawn))) / 24 == pytest.approx(0.75**2, abs=0.04)
    assert all(windows.shortened(range(1), targets, rng) == range(1) for _ in range(20))
