import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.training import windows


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
            for window, row in zip(batch.members, layout, strict=False):
                assert list(inputs["token_ids"][row[row >= 0], 0] - 1) == list(window)
                assert any(set(window) <= set(document) for document in documents)
                seen += window
            assert (layout[len(batch.members) :] == -1).all()
            if packed:
                slots = np.sort(inputs["packing"][inputs["packing"] >= 0])
                assert slots.tolist() == np.flatnonzero(inputs["padding_mask"]).tolist()
        assert sorted(seen) == list(range(sum(sizes)))
    assert len(shapes) == 1
