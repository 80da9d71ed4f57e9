import itertools
from dataclasses import replace

import keras
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from keras_sscls.encoders import ConvolutionalEncoder, TransformerEncoder, WordsEncoder
from keras_sscls.inference.batches import FixedShapes, own_shapes
from keras_sscls.models import ARLM, DARLM, Pooled
from tests.support import oracles

HEAD = {"windows": (2, 3), "filters": 3, "units": 5}
MODELS = {
    "darlm": lambda encoder: DARLM(encoder, 4, **HEAD),
    "arlm": lambda encoder: ARLM(encoder, 4, **HEAD),
    "arlm-avg": lambda encoder: ARLM(encoder, 4, hops=3, hop_pooling="avg", **HEAD),
    "pooled": lambda encoder: Pooled(encoder, 4),
    "pooled-heads": lambda encoder: Pooled(encoder, 4, heads=2),
}
RNG = np.random.default_rng(0)
SEQUENCES = [np.array([2, *RNG.integers(5, 40, n), 3], "int32") for n in (1, 2, 4, 5, 5, 7, 8, 9)]
LENGTHS = [len(ids) for ids in SEQUENCES]
[BATCH] = own_shapes(LENGTHS, 8)
INPUTS = BATCH.inputs(SEQUENCES)
LABELS = np.arange(8) % 4
CLOSE = {"atol": 2e-5, "rtol": 2e-4}


@pytest.fixture(params=["words", "bert"])
def encoder(request, tiny_bert):
    keras.utils.set_random_seed(0)
    if request.param == "words":
        return WordsEncoder(40, 6, max_positions=8, dropout=0.1, pair_buckets=7)
    return TransformerEncoder.from_checkpoint(tiny_bert)


def test_with_several_labels_the_same_equations_hold_over_all_the_sets():
    settings = {"beta_a": 0.9, "entropy_weight": -0.7, "multi_label": True}
    model = DARLM(WordsEncoder(40, 6), 4, **settings, **HEAD)
    oracles.randomize(model)
    outputs = {name: np.array(values) for name, values in model(INPUTS).items()}
    sets, true = np.array([*itertools.product([0, 1], repeat=4)]), [0, 15, 1, 6, 8, 11, 3, 0]
    each = expit(outputs["subnet_logits"])
    of_sets = np.where(sets, each[:, :, None], 1 - each[:, :, None]).prod(axis=-1)  # [B, 2, 16]
    choices = np.array(keras.ops.softmax(outputs["choice_logits"]))
    rows = zip(of_sets, choices, true, strict=True)
    expected = [oracles.darlm_terms(*both, pd, y, 0.9, 3, -0.7) for both, pd, y in rows]

    assert_allclose(outputs["probabilities"], each[np.arange(8), outputs["subnet"] - 1], **CLOSE)
    model.compile(run_eagerly=True, jit_compile=False)
    logs = model.test_on_batch(INPUTS, sets[true], np.array([1] * 6 + [0] * 2), return_dict=True)
    for name in expected[0]:
        assert_allclose(logs[name], np.mean([terms[name] for terms in expected[:6]]), **CLOSE)
    suited = model.example_results(model.targets_of(sets[true]), outputs)["suited_subnet"]
    assert_allclose(suited, 1 + of_sets[np.arange(8), :, true].argmax(axis=1))
    assert type(model).from_config(model.get_config()).multi_label


def test_darlm_and_its_loss_are_the_papers_equations():
    model = DARLM(
        WordsEncoder(40, 6), 4, beta_a=0.9, entropy_weight=-0.7, discriminator_weight=0.5, **HEAD
    )
    oracles.randomize(model)
    w1, w2 = oracles.weights_of(model.subnet_1), oracles.weights_of(model.subnet_2)
    odds = np.diff(model(INPUTS)["choice_logits"])
    model.discriminator.choice.bias.assign_sub([0, np.median(odds)])  # so that both get chosen
    outputs = model(INPUTS)

    expected_terms, suited = [], []
    for row, ids in enumerate(SEQUENCES):
        vectors = np.array(model.encoder.tokens.embeddings)[ids]
        memory = oracles.memory(oracles.weights_of(model.memory), vectors, HEAD["windows"])
        alpha_1, state_1 = oracles.hop(w1, memory, oracles.first_state(w1, memory))
        alpha_2, state_2 = oracles.hop(w2, memory, state_1)
        p1 = oracles.label_probabilities(model.labels_1, state_1[1])
        p2 = oracles.label_probabilities(model.labels_2, state_2[1])
        pd = oracles.discriminator(oracles.weights_of(model.discriminator), state_1[1], state_2[1])
        assert_allclose(outputs["attention"][row, :, : len(ids)], [alpha_1, alpha_2], **CLOSE)
        assert outputs["subnet"][row] == pd.argmax() + 1
        assert_allclose(outputs["probabilities"][row], (p1, p2)[pd.argmax()], **CLOSE)
        expected_terms.append(oracles.darlm_terms(p1, p2, pd, LABELS[row], 0.9, 3, -0.7))
        suited.append(1 if p1[LABELS[row]] >= p2[LABELS[row]] else 2)
    assert set(np.array(outputs["subnet"])) == {1, 2}
    assert np.array(model.example_results(LABELS, outputs)["suited_subnet"]).tolist() == suited

    terms = model.loss_terms(LABELS, outputs, np.array([1] * 6 + [0] * 2))
    assert list(terms) == list(expected_terms[0])
    for name, term in terms.items():
        weight = 0.5 if name == "loss_discriminator" else 1
        assert_allclose(term, weight * np.mean([t[name] for t in expected_terms[:6]]), **CLOSE)


def test_cut_apart_the_second_subnet_starts_anew_and_learns_from_every_sentence():
    model = DARLM(WordsEncoder(40, 6), 4, connected=False, beta_a=1, beta_b=1, **HEAD)
    oracles.randomize(model)
    vectors = np.array(model.encoder.tokens.embeddings)[SEQUENCES[3]]
    memory = oracles.memory(oracles.weights_of(model.memory), vectors, HEAD["windows"])
    weights = oracles.weights_of(model.subnet_2)
    alpha, state = oracles.hop(weights, memory, oracles.first_state(weights, memory))
    p2 = oracles.label_probabilities(model.labels_2, state[1])
    outputs = model(INPUTS)
    assert_allclose(outputs["attention"][3, 1, : LENGTHS[3]], alpha, **CLOSE)
    loss = model.loss_terms(LABELS, outputs, np.eye(8)[3])["loss_c2"]
    assert_allclose(loss, -np.log(p2[LABELS[3]]), **CLOSE)


@pytest.mark.parametrize("detach", [False, True])
@pytest.mark.parametrize("term", ["loss_c2", "loss_discriminator"])
def test_gradients_flow_through_p1_unless_detached(term, detach):
    model = DARLM(WordsEncoder(40, 6), 4, detach=detach, **HEAD)
    with tf.GradientTape() as tape:
        loss = model.loss_terms(LABELS, model(INPUTS))[term]
    gradient = tape.gradient(loss, model.labels_1.kernel)
    assert (gradient is not None and np.any(gradient)) != detach


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_pooled_is_a_dense_layer_on_the_pooled_vector(pooling):
    model = Pooled(WordsEncoder(40, 6), 4, pooling=pooling)
    oracles.randomize(model)
    vectors = np.array(model.encoder.tokens.embeddings)[SEQUENCES[2]]
    pooled = vectors[0] if pooling == "cls" else vectors.mean(axis=0)
    expected = oracles.label_probabilities(model.labels, pooled)
    outputs = model(INPUTS)
    assert_allclose(outputs["probabilities"][2], expected, **CLOSE)
    loss = model.loss_terms(LABELS, outputs, np.eye(8)[2])["loss_c1"]
    assert_allclose(loss, -np.log(expected[LABELS[2]]), **CLOSE)


def test_a_student_is_two_convolutions_under_heads_of_attention(tmp_path):
    model = Pooled(ConvolutionalEncoder(40, 6, embedding_size=5, channels=7), 4, heads=3)
    encoder, table = model.encoder, RNG.normal(size=(40, 5))
    for weight in model.trainable_weights:
        weight.assign(RNG.normal(0, 0.4, weight.shape))
    encoder.set_embeddings(3 * table)
    rounded = np.round(16 * table / table.std()) / 16

    def dense(layer, inputs):
        return inputs @ np.array(layer.kernel).reshape(inputs.shape[1], -1) + np.array(layer.bias)

    def convolved(layer, rows):
        padded = np.pad(rows, [(1, 1), (0, 0)])
        trigrams = np.array([padded[start : start + 3].ravel() for start in range(len(rows))])
        return dense(layer, trigrams).clip(0)

    model.save(tmp_path / "student.keras")
    outputs = keras.saving.load_model(tmp_path / "student.keras")(INPUTS)
    for row, ids in enumerate(SEQUENCES):
        hidden = convolved(encoder.first, rounded[ids])
        vectors = dense(encoder.projection, hidden + convolved(encoder.second, hidden))
        attention = softmax(vectors @ np.array(model.attention.queries), axis=0).T
        logits = dense(model.labels, (attention @ vectors).reshape(1, -1))[0]
        assert_allclose(outputs["logits"][row], logits, **CLOSE)
        assert_allclose(outputs["attention"][row, 0, : len(ids)], attention.mean(axis=0), **CLOSE)
    own, targets = np.array(outputs["sentence_vector"]), np.eye(8, 6, dtype="float32")
    added = model(INPUTS | {"teacher_vectors": targets})["added_loss"]
    assert_allclose(added, [*3 * (2 - 2 * np.diag(own)), 0, 0], **CLOSE)
    on_first = np.eye(1, INPUTS["token_ids"].shape[1], dtype="float32").repeat(8, axis=0)
    added = model(INPUTS | {"saliency": on_first})["added_loss"]
    assert_allclose(added, -0.02 * np.log(outputs["attention"][:, 0, 0] + 1e-4), **CLOSE)


def test_a_heads_own_added_loss_is_kept_beside_a_trainings():
    class Penalized(Pooled):
        def head(self, *args):
            outputs = super().head(*args)
            return outputs | {"added_loss": 0 * outputs["logits"][:, 0] + 5}

    model = Penalized(WordsEncoder(40, 6), 4)
    no_teacher = {"teacher_vectors": np.zeros((8, 6), "float32")}
    assert_allclose(model(INPUTS | no_teacher)["added_loss"], 5)


def test_hops_share_one_subnets_weights():
    sizes = {ARLM(WordsEncoder(40, 6), 4, hops=hops, **HEAD).count_params() for hops in (2, 3, 4)}
    assert len(sizes) == 1


@pytest.mark.parametrize("name", MODELS)
def test_a_sentence_gets_the_same_result_alone_padded_and_packed(name, encoder):
    model = MODELS[name](encoder)
    alone = [model(batch.inputs(SEQUENCES)) for batch in own_shapes(LENGTHS, 1)]
    shuffled = FixedShapes(LENGTHS, 5, encoder.packs).plan(np.random.default_rng(0))
    assert all(("packing" in batch.inputs(SEQUENCES)) == encoder.packs for batch in shuffled)
    for batch in [BATCH, *shuffled]:
        outputs = model(batch.inputs(SEQUENCES))
        for row, member in enumerate(batch.members):
            expected = alone[member]
            assert_allclose(outputs["probabilities"][row], expected["probabilities"][0], **CLOSE)
            if "attention" in outputs:
                attention = outputs["attention"][row, :, : LENGTHS[member]]
                assert_allclose(attention, expected["attention"][0], **CLOSE)


@pytest.mark.parametrize("name", MODELS)
def test_every_weight_gets_a_gradient(name, encoder):
    model = MODELS[name](encoder)
    batch = FixedShapes(LENGTHS, 8, encoder.packs).plan()[0]
    with tf.GradientTape() as tape:
        outputs = model(batch.inputs(SEQUENCES), training=True)
        loss = sum(model.loss_terms(batch.column(LABELS[batch.members]), outputs).values())
    gradients = tape.gradient(loss, model.trainable_weights)
    idle = [
        weight.path
        for weight, gradient in zip(model.trainable_weights, gradients, strict=True)
        if gradient is None or np.abs(tf.convert_to_tensor(gradient)).max() < 1e-9
    ]
    assert idle == []
    assert len({weight.path for weight in model.weights}) == len(model.weights)


@pytest.mark.parametrize("windows", [(1, 4, 5), (6,)], ids=["packed head", "too wide for that"])
def test_packing_changes_no_gradient(tiny_bert, windows):
    encoder = TransformerEncoder.from_checkpoint(tiny_bert, dropout=0.0)
    model = DARLM(encoder, 4, **HEAD | {"windows": windows, "dropout": 0.0})
    sequences = [*SEQUENCES, np.array([2, 3], "int32")]  # the last has no word
    [batch] = FixedShapes([*LENGTHS, 2], 9, packed=True).plan()
    labels, real = batch.column(batch.members % 4), batch.column(np.ones(9))
    found = []
    for given in (batch, replace(batch, packed_shape=None)):
        with tf.GradientTape() as tape:
            outputs = model(given.inputs(sequences), training=True)
            loss = sum(model.loss_terms(labels, outputs, real).values())
        found.append([outputs["attention"], *tape.gradient(loss, model.trainable_weights)])
    for packed, padded in zip(*found, strict=True):
        assert_allclose(tf.convert_to_tensor(packed), tf.convert_to_tensor(padded), **CLOSE)


def test_attention_leaves_out_cls_and_sep(tiny_bert):
    model = MODELS["darlm"](TransformerEncoder.from_checkpoint(tiny_bert))
    attention = np.array(model(INPUTS)["attention"])
    assert ((attention[:, 0] > 0) == (INPUTS["token_ids"] > 3)).all()
    assert_allclose(attention.sum(axis=-1), 1, atol=1e-5)


def test_the_packed_path_uses_dropout_in_training_only(tiny_bert):
    model = Pooled(TransformerEncoder.from_checkpoint(tiny_bert), 4, dropout=0.0)
    packed = FixedShapes(LENGTHS, 8, True).plan()[0].inputs(SEQUENCES)
    plain = model(packed)["logits"]
    assert not np.allclose(model(packed, training=True)["logits"], plain)
    model.encoder.trainable = False
    assert_allclose(model(packed, training=True)["logits"], plain)


@pytest.mark.parametrize("name", ["darlm", "arlm-avg", "pooled"])
def test_models_save_as_keras_files(name, encoder, tmp_path):
    model = MODELS[name](encoder)
    model.compile("adam", encoder_rate=0.25, clip_norm=2.0)
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    for part, saved in ((model, loaded), (model.encoder, loaded.encoder)):
        assert saved.get_config() | {"encoder": 0} == part.get_config() | {"encoder": 0}
    assert loaded.get_compile_config()["encoder_rate"] == 0.25
    assert_allclose(loaded(INPUTS)["probabilities"], model(INPUTS)["probabilities"])


def test_dropout_falls_on_each_subnets_output():
    model = DARLM(WordsEncoder(40, 6), 4, dropout=0.5, batch_norm=False, **HEAD)
    oracles.randomize(model)
    model.memory.memory_dropout.rate = 0.0
    plain, dropped = (model(INPUTS, training=each) for each in (False, True))
    assert_allclose(dropped["attention"], plain["attention"], **CLOSE)
    change = np.abs(np.array(dropped["subnet_logits"]) - plain["subnet_logits"])
    assert (change.max(axis=(0, 2)) > 0.01).tolist() == [True, True]
