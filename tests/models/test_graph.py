"""The prediction graph's bookkeeping. `test_jax.py` checks the windows on the JAX backend too."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from keras import ops
from numpy.testing import assert_allclose

from keras_sscls import Document
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.inference.predictor import Predictor
from keras_sscls.models.graph.sequential import DocumentGraph
from keras_sscls.models.graph.single_label import SentenceGraph
from keras_sscls.runs.run import open_run
from tests import support
from tests.support.exports import stub_run, write_random_run


def windows_of(length, size):
    """For each sentence of a document, the window that its outputs come from."""
    stride = size // 2
    margin, starts = (size - stride) // 2, [0]
    while starts[-1] + size < length:
        starts.append(starts[-1] + stride)
    windows = []
    for start in starts:
        end = length if start == starts[-1] else start + margin + stride
        windows += [range(start, min(start + size, length))] * (end - len(windows))
    return windows


@given(length=st.integers(0, 200), size=st.integers(2, 33))
def test_the_oracle_gives_each_sentence_a_quarter_window_of_context(length, size):
    windows = windows_of(length, size)
    assert len(windows) == length
    assert sum(map(len, set(windows))) <= 3 * length
    assert len(set(windows)) == 1 or not 0 < length <= size
    for index, window in enumerate(windows):
        near = range(max(index - size // 4, 0), min(index + size // 4 + 1, length))
        assert set(near) <= set(window)
        assert len(window) <= size


class Echo:
    """A model whose outputs show what it read. A sentence's vector is a number for it."""

    attention, pico = True, None

    def contextualize(self, vectors, mask, positions):
        numbers = ops.where(mask, vectors[..., 0], 0.0)
        others = ops.repeat(numbers[:, None], numbers.shape[1], axis=1)
        emissions = ops.stack([numbers, positions], axis=-1)
        return None, {"emissions": emissions, "attention": others, "window": -others}


@settings(max_examples=support.examples(40))
@given(sizes=st.lists(st.integers(0, 3) | st.integers(0, 40), max_size=5), size=st.integers(2, 13))
@example(sizes=[0, 0], size=4)
@example(sizes=[0, 1, 5, 6, 0, 8, 0], size=5)
@example(sizes=[3, 2100, 1], size=2)  # several groups of windows
def test_each_sentence_is_scored_in_the_oracles_window(sizes, size):
    count = sum(sizes)
    numbers = np.arange(1, count + 1, dtype="float32")
    encoded = {"vectors": ops.array(numbers[:, None]), "known": ops.ones(count)}
    graph = DocumentGraph(stub_run(2, document_window=size), Echo())
    scores = graph.score(encoded, ops.array(sizes, "int32"))
    found = {name: np.array(values) for name, values in scores.items()}
    assert {len(values) for values in found.values()} == {count}

    first = 0
    for length in sizes:
        for index, window in enumerate(windows_of(length, size)):
            own = {name: values[first + index].tolist() for name, values in found.items()}
            read = [numbers[first + other] for other in window]
            assert own["bounds"] == [window.start, window.stop]
            assert own["emissions"] == pytest.approx([first + index + 1, (index + 0.5) / length])
            assert own["attention"] == read + [0] * (min(max(sizes), size) - len(read))
            assert own["window"] == [-weight for weight in own["attention"]]
        first += length


@pytest.fixture(scope="module")
def sdla(tmp_path_factory):
    folder = write_random_run(tmp_path_factory.mktemp("sdla"), "sdla", "words")
    return KerasEngine(open_run(folder), "float32")


@settings(max_examples=support.examples(4))
@given(
    groups=st.lists(
        st.lists(st.sampled_from(["", " ", "a pear", "my saw"]), max_size=8), max_size=3
    ),
    size=st.integers(2, 5),
)
@example(groups=[[""], [], [" ", ""]], size=3)
@example(groups=[["", "a pear", "my saw", " ", "my saw", "a pear", ""], [""], ["a pear"]], size=3)
def test_an_empty_sentence_is_in_no_window_and_changes_no_other(sdla, groups, size):
    run = replace(sdla.run, config=sdla.run.config.model_copy(update={"document_window": size}))
    predictor = Predictor(KerasEngine(run, model=sdla.model))
    found = predictor.explain([Document("d", group) for group in groups])
    filled = predictor.predict([Document("d", [s for s in own if s.strip()]) for own in groups])
    for group, sentences, expected in zip(groups, found, filled, strict=True):
        indices = [index for index, text in enumerate(group) if text.strip()]
        assert [s.status for s in sentences] == ["ok" if t.strip() else "empty" for t in group]
        assert not any(s.nearby for s in sentences if s.status == "empty")
        windows = windows_of(len(indices), size)
        for index, window, alone in zip(indices, windows, expected, strict=True):
            assert list(sentences[index].nearby) == [indices[other] for other in window]
            assert sentences[index].label == alone.label
            assert sentences[index].probabilities == pytest.approx(alone.probabilities, abs=1e-5)


class Shapes:
    """A model whose logits are its batch's shape, and whose attention is its token ids."""

    def __init__(self):
        self.encoder = SimpleNamespace(width=2)
        shapes = {"logits": (None, 2), "attention": (None, 1, None)}
        self.output = {name: SimpleNamespace(shape=shape) for name, shape in shapes.items()}

    def __call__(self, tokens):
        ids = tokens["token_ids"]
        shapes = ops.array([list(ids.shape)] * len(ids))
        return {"logits": shapes, "sentence_vector": shapes, "attention": ids[:, None]}


def test_no_sentence_is_padded_to_twice_its_length_and_a_group_is_bounded():
    lengths = [5, 512, 0, 9, 257, 256, 5, *[120] * 12]
    ids = np.concatenate([np.arange(1, 1 + length) for length in lengths])
    given = (ops.array(each, "int32") for each in (ids, lengths, np.ones(len(lengths))))
    outputs = SentenceGraph(stub_run(2, 513), Shapes())(*given, 1.0)
    expected = [[*range(1, 1 + length), *[0] * (512 - length)] for length in lengths]
    assert_allclose(outputs["attention"][:, 0], expected)
    assert_allclose(outputs["known"], lengths)
    assert np.array(outputs["logits"]).tolist() == [
        *[[3, 9], [2, 512], [0, 0], [3, 9], [2, 512], [1, 256], [3, 9]],
        *[[8, 120]] * 8,
        *[[4, 120]] * 4,
    ]


def test_a_multi_label_runs_chosen_subnet_gives_its_calibrated_answer(tmp_path):
    run = open_run(write_random_run(tmp_path, "darlm", "words", several_labels="all"))
    engine = KerasEngine(run, "float32")
    documents = [Document("d", [text]) for text, _ in support.topic_rows(12)]
    outputs = engine.predict(documents, explain=False)
    chosen = np.arange(12), outputs["subnet"] - 1
    assert_allclose(outputs["subnet_probabilities"][chosen], outputs["probabilities"], atol=1e-6)
    given = [np.flatnonzero(row).tolist() for row in outputs["subnet_labels"][chosen]]
    assert given == [sorted(row[row >= 0]) for row in outputs["label_ids"]]


def test_a_sentence_with_no_known_token_has_no_pico_element(tmp_path):
    folder = write_random_run(tmp_path, "sdla", "words", ["METHODS", "RESULTS"], pico=True)
    engine = KerasEngine(open_run(folder), "float32")
    outputs = engine.predict([Document("d", ["a pear", "Жук", "my saw"])], explain=False)
    assert outputs["pico"].any(axis=1).tolist() == [True, False, True]
