"""A long text in windows: padded, packed, and one window at a time by NumPy."""

import keras
import numpy as np
import pytest
from numpy.testing import assert_allclose

from keras_sscls.encoders import TransformerEncoder
from keras_sscls.inference.batches import FixedShapes, own_shapes
from keras_sscls.models import ARLM, DARLM, Pooled
from keras_sscls.tokenizers.windows import TokenWindows
from tests.support import oracles
from tests.support.bert_oracle import bert_vectors

RNG = np.random.default_rng(0)
WORDS = (0, 1, 5, 6, 7, 11, 12, 13, 40, 3, 200)
SEQUENCES = [np.array([2, *RNG.integers(5, 60, count), 3], "int32") for count in WORDS]
LENGTHS = [len(ids) for ids in SEQUENCES]
WINDOWS = TokenWindows(8, 1, 1)
HEAD = {"windows": (2, 3), "filters": 3, "units": 5, "probe": True}


@pytest.fixture
def encoder(tiny_bert):
    encoder = TransformerEncoder.from_checkpoint(tiny_bert)
    encoder.token_windows = WINDOWS
    return encoder


def batches_of(sequences, windows):
    """All of them in one batch, packed and then padded."""
    lengths = [len(ids) for ids in sequences]
    [packed] = FixedShapes([*lengths] * 2, 2 * len(lengths), True, windows=windows).plan(
        None, lengths
    )
    inputs = packed.inputs(sequences)
    assert packed.members.tolist() == list(range(len(sequences)))
    return inputs, {name: inputs[name] for name in ("token_ids", "padding_mask")}


def test_windows_hold_each_word_once_and_the_special_tokens_each_time():
    rng = np.random.default_rng(0)
    for _ in range(500):
        before, after, words = rng.integers(3), rng.integers(3), rng.integers(40)
        windows = TokenWindows(before + after + rng.integers(1, 9), before, after)
        length = before + words + after
        found = [own.tolist() for own in windows.positions(length)]
        assert list(map(len, found)) == windows.lengths(length).tolist()
        assert all(len(own) == windows.size for own in found[:-1])
        assert len(found) == max(-(-words // windows.stride), 1)
        inner = [position for own in found for position in own[before : len(own) - after]]
        for own in found:
            assert own[:before] + inner + own[len(own) - after :] == list(range(length))


def test_each_window_is_read_as_a_text_of_its_own(encoder, tiny_bert):
    def expected(ids):
        parts = [ids[start : min(start + 6, len(ids) - 1)] for start in range(1, len(ids) - 1, 6)]
        read = [bert_vectors(tiny_bert, np.array([2, *own, 3], "int32")) for own in parts or [[]]]
        first, last = (np.mean([own[end] for own in read], 0, keepdims=True) for end in (0, -1))
        return np.concatenate([first, *(own[1:-1] for own in read), last])

    for inputs in batches_of(SEQUENCES, WINDOWS):
        vectors = np.array(encoder(**inputs))[inputs["padding_mask"] > 0]
        assert_allclose(vectors, np.concatenate(list(map(expected, SEQUENCES))), atol=1e-5)


@pytest.mark.parametrize("windows", [TokenWindows(5), TokenWindows(6, 0, 1), TokenWindows(7, 2, 1)])
def test_any_special_tokens(windows):
    encoder = TransformerEncoder(60, 8, 1, 2, 8, max_positions=7)
    sequences = [ids for ids in SEQUENCES if len(ids) > 3]
    packed, padded = batches_of(sequences, windows)
    expected = []
    for ids in sequences:
        for own in windows.positions(len(ids)):
            read = np.array(encoder(ids[None, own], np.ones((1, len(own)), "int32")))[0]
            expected.append(read[windows.before : len(own) - windows.after])
    encoder.token_windows = windows
    for inputs in [padded, packed] if windows.stride == windows.size else [padded]:
        rows = zip(np.array(encoder(**inputs)), map(len, sequences), strict=False)
        found = [row[windows.before : length - windows.after] for row, length in rows]
        assert_allclose(np.concatenate(found), np.concatenate(expected), atol=1e-5)


@pytest.mark.parametrize(
    "build",
    [
        lambda encoder: DARLM(encoder, 4, **HEAD),
        lambda encoder: ARLM(encoder, 4, hops=2, **HEAD),
        lambda encoder: Pooled(encoder, 4, pooling="cls", probe=True),
    ],
    ids=["darlm", "arlm", "pooled"],
)
def test_a_models_answer_depends_on_no_batch_and_survives_saving(encoder, build, tmp_path):
    model = build(encoder)
    oracles.randomize(model)
    model.save(tmp_path / "model.keras")
    packed, padded = map(model, batches_of(SEQUENCES, WINDOWS))
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    for batch in own_shapes(LENGTHS, 3):
        for name, values in loaded(batch.inputs(SEQUENCES)).items():
            for outputs in (packed, padded):
                own = np.array(outputs[name])[batch.members]
                own = own[..., : batch.shape[1]] if name == "attention" else own
                assert_allclose(own, values, atol=1e-4, err_msg=name)
    if "attention" in packed:
        longest = np.array(packed["attention"])[len(WORDS) - 1]
        assert_allclose(longest.sum(axis=1), 1, atol=1e-5)
        assert (longest[:, 1:-1] > 0).all()
