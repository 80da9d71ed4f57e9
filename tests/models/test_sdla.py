import keras
import numpy as np
import pytest
from keras import ops
from numpy.testing import assert_allclose

from keras_sscls.encoders import TransformerEncoder, WordsEncoder
from keras_sscls.models import SDLA
from keras_sscls.models.graph.sequential import DocumentGraph
from keras_sscls.training.inputs import windows
from tests.support import oracles
from tests.support import sdla_oracles as paper
from tests.support.exports import stub_run

RNG = np.random.default_rng(0)
SIZES = [5, 1, 3]
DOCUMENTS = windows.ranges_of(SIZES)
SEQUENCES = [np.array([2, *RNG.integers(5, 40, RNG.integers(1, 5)), 3], "int32") for _ in range(9)]
LENGTHS = np.array([len(ids) for ids in SEQUENCES], "int32")
LABELS = np.array([[0, 0, 2, 2, 0], [1, -1, -1, -1, -1], [1, 1, 1, -1, -1]])
PAPER = {"sentence_norm": False, "sentence_places": False, "shortcut": False}
CLOSE = {"atol": 1e-4, "rtol": 2e-4}


def padded(documents, sentences=5, tokens=6):
    ids = np.zeros((len(documents), sentences, tokens), "int32")
    for row, document in enumerate(documents):
        for position, index in enumerate(document):
            ids[row, position, : len(SEQUENCES[index])] = SEQUENCES[index]
    return {"token_ids": ids, "padding_mask": (ids > 0).astype("int32")}


def arrays(outputs):
    return {name: np.array(value) for name, value in outputs.items()}


@pytest.fixture(scope="module")
def model(tiny_bert):
    model = SDLA(TransformerEncoder.from_checkpoint(tiny_bert), 3, units=4)
    oracles.randomize(model)
    return model


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_sdla_and_its_loss_are_the_papers_equations(pooling):
    settings = PAPER | {"window_form": "product", "attention_weight": 0.3, "span_weight": 0.7}
    model = SDLA(WordsEncoder(40, 6), 3, pooling=pooling, units=4, **settings)
    oracles.randomize(model)
    raw = model(padded(DOCUMENTS))
    outputs, crf = arrays(raw), paper.crf_weights(model.crf)
    table = np.array(model.encoder.tokens.embeddings)
    crf_loss, attention_losses, span_losses = 0, [], []
    for row, document in enumerate(DOCUMENTS):
        n, labels = len(document), LABELS[row, : len(document)]
        tokens = [table[SEQUENCES[index]] for index in document]
        s = np.array([each[0] if pooling == "cls" else each.mean(axis=0) for each in tokens])
        context = paper.bilstm(model.context_2, paper.bilstm(model.context_1, s))
        local = paper.local_attention(oracles.weights_of(model.attention), context, "product")
        h = np.concatenate([context, local["attended"]], axis=1)
        kernel, bias = model.labels.get_weights()
        paths, log_p = paper.crf_paths(crf, h @ kernel + bias)
        assert tuple(outputs["tags"][row, :n]) == paths[log_p.argmax()]
        marginals = paper.crf_marginals(crf, h @ kernel + bias)
        assert_allclose(outputs["probabilities"][row, :n], marginals, **CLOSE)
        assert_allclose(outputs["attention"][row, :n, :n], local["attention"], **CLOSE)
        crf_loss -= log_p[paths.index(tuple(labels))]
        attention_losses += list(paper.attention_losses(local["scores"], labels))
        spans = paper.span_logits(oracles.weights_of(model.spans), h)
        span_losses += paper.span_losses(spans, labels)
    terms = model.loss_terms(LABELS, raw)
    assert_allclose(terms["loss_crf"], crf_loss / sum(SIZES), **CLOSE)
    assert_allclose(terms["loss_attention"], 0.3 * np.mean(attention_losses), **CLOSE)
    assert_allclose(terms["loss_span"], 0.7 * np.mean(span_losses), **CLOSE)

    soft, real = (0.7 * np.eye(3, dtype="float32")[LABELS] + 0.1), LABELS >= 0
    of_teacher = model.loss_terms(soft * real[..., None], raw)
    cross_entropy = -(soft[real] * np.log(outputs["probabilities"][real])).sum(axis=1).mean()
    assert_allclose(of_teacher["loss_crf"], cross_entropy, **CLOSE)
    assert_allclose(of_teacher["loss_span"], terms["loss_span"], **CLOSE)


@pytest.mark.parametrize(
    ("ablation", "dropped", "absent"),
    [
        ({"local_attention": False}, "loss_attention", {"attention", "attention_scores", "window"}),
        ({"attention_weight": 0}, "loss_attention", set()),
        ({"span_weight": 0}, "loss_span", {"span_logits"}),
    ],
)
def test_the_papers_ablations(model, ablation, dropped, absent):
    ablated = SDLA(WordsEncoder(40, 6), 3, units=4, **ablation)
    outputs = ablated(padded(DOCUMENTS))
    terms = ablated.loss_terms(LABELS, outputs)
    assert [name for name, value in terms.items() if float(value) == 0] == [dropped]
    assert set(model.output) - set(outputs) == absent


def test_a_document_does_not_depend_on_its_batch_or_padding(model):
    together = arrays(model(padded([*DOCUMENTS, []], sentences=7, tokens=9)))
    assert all(np.isfinite(values).all() for values in together.values())
    for row, document in enumerate(DOCUMENTS):
        n = len(document)
        alone = arrays(model(padded([document], sentences=n)))
        assert (alone["tags"][0] == together["tags"][row, :n]).all()
        assert_allclose(alone["probabilities"][0], together["probabilities"][row, :n], **CLOSE)
        assert_allclose(alone["attention"][0], together["attention"][row, :n, :n], **CLOSE)
        assert not together["probabilities"][row, n:].any()


def test_trainings_packed_batch_and_the_prediction_graph_agree_with_the_model(model):
    expected = arrays(model(padded(DOCUMENTS)))
    real = expected["sentence_mask"]
    whole = [windows.Window(each, 0, len(each)) for each in DOCUMENTS]
    [[batch]] = windows.plan_epochs([whole], LENGTHS, 3, packed=True)
    inputs = {"sentences": batch.sentences.inputs(SEQUENCES), "layout": batch.layout()}
    packed = model(inputs | {"positions": batch.positions()})
    assert_allclose(np.array(packed["emissions"])[:3], expected["emissions"], **CLOSE)
    labels = np.pad(LABELS, [(0, batch.shape[0] - 3), (0, 0)])
    plain_terms = model.loss_terms(LABELS, model(padded(DOCUMENTS)))
    for name, term in model.loss_terms(labels, packed, batch.layout()[:, 0] >= 0).items():
        assert_allclose(term, plain_terms[name], **CLOSE)

    graph = DocumentGraph(stub_run(3, 40, document_window=32), model)
    found = arrays(graph(*map(ops.array, (np.concatenate(SEQUENCES), LENGTHS, SIZES)), 1.0))
    assert (found["label_id"] == expected["tags"][real]).all()
    assert_allclose(found["probabilities"], expected["probabilities"][real], **CLOSE)
    assert_allclose(found["attention"], expected["attention"][real], **CLOSE)


def test_the_losses_of_a_teachers_vectors_and_of_pico_add_up():
    model = SDLA(WordsEncoder(40, 6), 3, units=4, pico=True)
    inputs = {
        "sentences": RNG.normal(size=(3, 6)).astype("float32"),
        "layout": np.array([[0, 1, 2]], "int32"),
        "positions": np.array([[0.2, 0.5, 0.8]], "float32"),
    }
    vectors = {"teacher_vectors": np.ones((3, 6), "float32")}
    elements = {"pico_targets": np.ones((1, 3, 3), "float32")}
    first, second, both = (
        np.array(model(inputs | own)["added_loss"])
        for own in (vectors, elements, vectors | elements)
    )
    assert min(first, second) > 0
    assert_allclose(both, first + second, **CLOSE)


def test_a_long_document_is_stitched_and_has_one_crf_pass(model):
    vectors = RNG.normal(size=(7, 16)).astype("float32")
    positions = (np.arange(7, dtype="float32") + 0.5) / 7

    def emissions(start, end):
        part = vectors[None, start:end], np.ones((1, end - start), bool), positions[None, start:end]
        return np.array(model.contextualize(*part)[1]["emissions"])[0]

    stitched = np.concatenate([emissions(0, 4)[:3], emissions(2, 6)[1:3], emissions(4, 7)[1:]])
    graph, sizes = DocumentGraph(stub_run(3, document_window=4), model), ops.array([7])
    scores = graph.score({"vectors": vectors, "known": ops.ones(7)}, sizes)
    found = arrays(graph.decode(scores, sizes, 1.0))
    paths, log_p = paper.crf_paths(paper.crf_weights(model.crf), stitched)
    assert tuple(found["label_id"]) == paths[log_p.argmax()]
    marginals = paper.crf_marginals(paper.crf_weights(model.crf), stitched)
    assert_allclose(found["probabilities"], marginals, **CLOSE)
    assert np.array(scores["bounds"])[:, 0].tolist() == [0, 0, 0, 2, 2, 4, 4]


@pytest.mark.slow
def test_it_fits_and_saves_as_a_keras_model_and_every_weight_moves(tmp_path):
    keras.utils.set_random_seed(0)
    model = SDLA(WordsEncoder(40, 6), 3, units=4, dropout=0.0)
    model.compile(keras.optimizers.Adam(0.05), metrics=["sparse_categorical_accuracy"])
    before, inputs = model.get_weights(), padded([*DOCUMENTS, []])
    labels = np.pad(LABELS.clip(0), [(0, 1), (0, 0)])
    history = model.fit(inputs, labels, epochs=40, verbose=0).history
    assert history["sparse_categorical_accuracy"][-1] == 1
    assert not any(history["skipped_steps"])
    pairs = zip(model.weights, before, strict=True)
    assert [weight.path for weight, old in pairs if (np.array(weight) == old).all()] == []

    model.save(tmp_path / "sdla.keras")
    loaded = keras.saving.load_model(tmp_path / "sdla.keras")
    assert (np.array(loaded(inputs)["tags"]) == labels).all()


def test_a_document_counts_by_its_weight(model):
    def terms(rows, weights=None):
        outputs = model(padded([DOCUMENTS[row] for row in rows]))
        return arrays(model.loss_terms(LABELS[rows], outputs, weights))

    weighted, alone = terms([0, 2], np.array([2.0, 0.0], "float32")), terms([0])
    for name in model.term_names:
        assert_allclose(weighted[name], 2 * alone[name], **CLOSE)


def test_a_metric_counts_the_real_sentences_alone():
    model = SDLA(WordsEncoder(40, 6), 3, units=4)
    model.compile(weighted_metrics=["accuracy"], run_eagerly=True, jit_compile=False)
    inputs = padded(DOCUMENTS)
    guessed = np.array(model(inputs)["probabilities"]).argmax(-1)
    labels = np.where(LABELS >= 0, guessed, 0)  # right everywhere, as the padding would be
    labels[0, :3] = (labels[0, :3] + 1) % 3
    assert model.evaluate(inputs, labels, return_dict=True)["accuracy"] == pytest.approx(6 / 9)
    weighted = model.evaluate(inputs, labels, sample_weight=np.array([1, 2, 0]), return_dict=True)
    assert weighted["accuracy"] == pytest.approx((2 + 2) / (5 + 2))
