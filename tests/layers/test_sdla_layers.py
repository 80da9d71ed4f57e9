import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from keras_sscls.layers import DynamicLocalAttention, SpanClassifierHead, segments
from tests import support
from tests.support import oracles
from tests.support import sdla_oracles as paper

LENGTHS = [7, 1, 4]
MASK = np.arange(7) < np.array(LENGTHS)[:, None]
VECTORS = np.random.default_rng(1).normal(size=(3, 7, 5)).astype("float32")
PADDED = np.where(MASK[..., None], VECTORS, np.nan)
# A label that returns is a new segment, and the padding carries on the last one.
LABELS = np.array([[0, 0, 1, 0, 0, 0, 2], [1, 1, 1, 1, 1, 1, 1], [2, 2, 0, 0, 0, 0, 0]])
CLOSE = {"atol": 5e-5, "rtol": 1e-4}


def randomized(layer):
    layer(VECTORS)
    oracles.randomize(layer)
    return layer, oracles.weights_of(layer)


@pytest.mark.parametrize(("form", "project"), [("product", True), ("log", True), ("log", False)])
def test_attention_is_equations_2_to_9(form, project):
    layer, w = randomized(DynamicLocalAttention(form, project))
    outputs = {name: np.array(value) for name, value in layer(PADDED, mask=MASK).items()}
    losses = []
    for row, n in enumerate(LENGTHS):
        expected = paper.local_attention(w, VECTORS[row, :n], form)
        for name, value in expected.items():
            padding = [(0, 7 - n), (0, 0 if name == "attended" else 7 - n)]
            assert_allclose(outputs[name][row], np.pad(value, padding), **CLOSE)
        assert_allclose(outputs["window"][row].diagonal()[:n], 1, **CLOSE)
        losses += list(paper.attention_losses(expected["scores"], LABELS[row, :n]))
    assert_allclose(layer.supervision_loss(outputs["scores"], LABELS, MASK), np.mean(losses), 1e-4)


def test_span_head_is_equations_10_to_12():
    head, w = randomized(SpanClassifierHead(3, width_size=2, max_width=4))
    logits = np.array(head(PADDED, mask=MASK))
    expected, losses = np.zeros_like(logits), []
    for row, n in enumerate(LENGTHS):
        spans = paper.span_logits(w, VECTORS[row, :n])
        for (i, j), values in spans.items():
            expected[row, i, j] = values
        losses.append(paper.span_losses(spans, LABELS[row, :n]))
    assert_allclose(logits, expected, **CLOSE)
    assert_allclose(head.span_loss(logits, LABELS, MASK), np.concatenate(losses).mean(), 1e-4)
    weighted = head.span_loss(logits, LABELS, MASK, np.array([0.0, 1.0, 2.0]))
    assert_allclose(weighted, 2 * np.mean(losses[2]), 1e-4)
    assert float(head.span_loss(logits[1:2], LABELS[1:2], MASK[1:2])) == 0


@settings(max_examples=support.examples(30))
@given(labels=st.lists(st.integers(0, 2), min_size=6, max_size=6), n=st.integers(1, 6))
def test_segments_follow_the_real_labels_alone(labels, n):
    mask, batch = np.arange(6)[None] < n, np.array([labels])
    same = np.pad(paper.same_segment(labels[:n]), (0, 6 - n))
    assert (np.array(segments.same_segment(batch, mask))[0] == same).all()
    ends = {(row.argmax(), row.argmax() + row.sum() - 1) for row in same if row.sum() > 1}
    assert set(map(tuple, np.argwhere(np.array(segments.whole_segment(batch, mask))[0]))) == ends


@pytest.mark.parametrize("policy", ["float32", "mixed_bfloat16"])
def test_the_layers_work_and_save_in_a_users_model(tmp_path, policy):
    ids = keras.Input((None,), dtype="int32")
    vectors = keras.layers.Embedding(9, 5, mask_zero=True)(ids)
    local = DynamicLocalAttention("product", dtype=policy)(vectors)
    spans = SpanClassifierHead(2, dtype=policy)(local["attended"])
    model = keras.Model(ids, [local["attended"], local["attention"], spans])
    oracles.randomize(model)

    given_ids = np.array([[3, 4, 5, 0, 0]])
    outputs = model(given_ids)
    for symbolic, real in zip(model.outputs, outputs, strict=True):
        assert symbolic.dtype == keras.backend.standardize_dtype(real.dtype)
    assert np.array(outputs[1])[0, 0].astype(bool).tolist() == [True] * 3 + [False] * 2
    assert np.argwhere(np.array(outputs[2])[0].any(axis=-1)).tolist() == [[0, 1], [0, 2], [1, 2]]

    model.save(tmp_path / "own.keras")
    loaded = keras.saving.load_model(tmp_path / "own.keras")
    for before, after in zip(outputs, loaded(given_ids), strict=True):
        assert_allclose(np.array(before, "float32"), np.array(after, "float32"))


@pytest.mark.parametrize("masked", [False, True])
def test_both_losses_take_symbolic_inputs_of_unknown_length(tmp_path, masked):
    head, local = SpanClassifierHead(2), DynamicLocalAttention()

    def losses(vectors, labels, mask):
        mask = mask if masked else None
        scores = local(vectors, mask=mask)["scores"]
        spans = head.span_loss(head(vectors, mask=mask), labels, mask)
        return [spans, local.supervision_loss(scores, labels, mask)]

    inputs = [keras.Input((None, 5)), *(keras.Input((None,), dtype=t) for t in ("int32", "bool"))]
    keras.Model(inputs[: 2 + masked], losses(*inputs)).save(tmp_path / "losses.keras")
    model, rng = keras.saving.load_model(tmp_path / "losses.keras"), np.random.default_rng(0)
    for size in (3, 6):
        vectors, labels = rng.normal(size=(2, size, 5)), rng.integers(2, size=(2, size))
        arrays = vectors.astype("float32"), labels, np.arange(size) < np.array([[size], [2]])
        assert_allclose(model(list(arrays[: 2 + masked])), losses(*arrays), atol=1e-6)
