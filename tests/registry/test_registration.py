"""What a user's class becomes when it is registered. Nothing here trains."""

from itertools import pairwise
from typing import Literal

import keras
import numpy as np
import pytest
from keras import ops

import keras_sscls as sscls
from keras_sscls import SsclsError
from keras_sscls.core.kinds import UnregisteredError
from keras_sscls.encoders import Encoder, TransformerEncoder, WordsEncoder
from keras_sscls.models import DARLM, SDLA, Pooled, SentenceModel, factory
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.runs import weights
from keras_sscls.runs.config import Parts, in_effect, other_architecture
from keras_sscls.runs.recipes import resolve
from keras_sscls.tokenizers.definitions import learned_vocabulary
from tests import support
from tests.support.custom import own_registries

VOCABULARY = learned_vocabulary(support.PIECES, True)


@pytest.fixture(autouse=True)
def _forgetting():
    with own_registries():
        yield


class Heavy(DARLM):
    def __init__(
        self,
        encoder,
        num_labels,
        weight=0.5,
        *,
        form: Literal["sum", "max"] = "sum",
        units: int = 7,
        activation=ops.relu,
        **kwargs,
    ):
        super().__init__(encoder, num_labels, units=units, **kwargs)
        self.weight = weight


class Attentive(SentenceModel):
    """Its layers have no names."""

    def __init__(self, encoder, num_labels, **kwargs):
        self.query, self.out = keras.layers.Dense(1), keras.layers.Dense(num_labels)
        super().__init__(encoder, **kwargs)

    def head(self, vectors, token_ids, padding_mask):
        weights = ops.softmax(
            self.query(vectors)[..., 0] - 1e9 * ops.cast(1 - padding_mask, "float32")
        )
        pooled = ops.sum(weights[..., None] * vectors, axis=1)
        return {"logits": self.out(pooled), "attention": weights[:, None]}


class Table(Encoder):
    """It makes its layers in `build`, and does not build them."""

    def __init__(self, vocabulary_size, width=6, **kwargs):
        super().__init__(width, **kwargs)
        self.vocabulary_size = vocabulary_size

    def build(self, shape):
        self.table = keras.layers.Embedding(self.vocabulary_size, self.width)
        self.mixers = [keras.layers.Dense(self.width) for _ in range(2)]

    def call(self, token_ids, padding_mask):
        return self.mixers[1](self.mixers[0](self.table(token_ids)))


def build(**settings):
    config = resolve(settings)
    return factory.build_model(
        config, factory.start_encoder(config, VOCABULARY, None), VOCABULARY, 3
    )


def test_its_plain_arguments_are_settings_beside_those_of_its_base():
    sscls.register_model("heavy", defaults={"learning_rate": 0.5})(Heavy)
    config = resolve({"model": "heavy", "encoder": "words", "weight": "1e-2", "beta_b": 2})
    assert (config.weight, config.form, config.units, config.learning_rate) == (0.01, "sum", 7, 0.5)
    assert {"weight", "form", "beta_b"} <= in_effect(config)
    assert in_effect(config).isdisjoint({"activation", "hops"})
    model = build(model="heavy", encoder="words", weight=2, beta_b=5)
    assert (type(model), model.weight, model.beta_b, model.subnet_1.units) == (Heavy, 2, 5, 7)
    for key, value in (("form", "mean"), ("weight", "much"), ("units", 0)):
        with pytest.raises(SsclsError, match=f"{key}={value!r}"):
            resolve({"model": "heavy", key: value})


def test_another_run_does_not_depend_on_what_is_registered():
    before = resolve({"model": "darlm"}).model_dump()
    sscls.register_model("heavy")(Heavy)
    sscls.register_encoder("table")(Table)
    assert resolve({"model": "darlm", "weight": 3, "width": 2}).model_dump() == before


def test_it_has_the_task_and_the_defaults_of_its_base():
    sscls.register_model("mine")(type("Mine", (SDLA,), {}))
    config = resolve({"model": "mine", "local_attention": False})
    parts = Parts.of(config)
    assert parts.task.in_context
    assert not parts.model.attends_under(config)
    ours = resolve({"model": "sdla", "local_attention": False}).model_dump()
    assert config.model_dump() == ours | {"model": "mine"}


def test_a_warm_start_may_change_only_a_models_floats():
    sscls.register_model("heavy")(Heavy)
    sscls.register_encoder("table")(Table)
    given = {"model": "heavy", "encoder": "table"}
    changed = resolve(given | {"weight": 9, "form": "max", "width": 8, "entropy_weight": 1})
    assert sorted(other_architecture(resolve(given), changed)) == ["form", "width"]


def test_unnamed_layers_take_their_own_weights_in_a_later_model(tmp_path):
    sscls.register_model("attentive", attends=True)(Attentive)
    sscls.register_encoder("table")(Table)
    models = [build(model="attentive", encoder="table") for _ in range(7)]  # past `dense_9`
    inputs = {"token_ids": np.array([[5, 6, 7]]), "padding_mask": np.array([[1, 1, 0]])}
    expected = models[0](inputs)["probabilities"]
    for saved, model in pairwise(models):
        assert weights.by_path(saved.weights).keys() != weights.by_path(model.weights).keys()
        weights.save(tmp_path / "w", weights.by_path(saved.weights), run_id=None)
        weights.load(tmp_path / "w", weights.by_path(model.weights), None)
        np.testing.assert_array_equal(model(inputs)["probabilities"], expected)


def test_a_keras_file_holds_their_settings_and_weights(tmp_path):
    sscls.register_model("heavy")(Heavy)
    sscls.register_encoder("table")(Table)
    model = Heavy(Table(9, 4), 3, 0.25, filters=2)
    model.save(tmp_path / "m.keras")
    loaded = keras.saving.load_model(tmp_path / "m.keras")
    assert (type(loaded), loaded.weight, loaded.memory.filters) == (Heavy, 0.25, 2)
    assert len(loaded.encoder.weights) == 5
    inputs = {"token_ids": np.array([[5, 6, 7]]), "padding_mask": np.array([[1, 1, 0]])}
    np.testing.assert_array_equal(loaded(inputs)["logits"], model(inputs)["logits"])


def test_a_subclass_of_an_encoder_is_started_as_that_is():
    class Scaled(WordsEncoder):
        def __init__(self, vocabulary_size, width, *, scale=2.0, **kwargs):
            super().__init__(vocabulary_size, width, **kwargs)

    sscls.register_encoder("scaled")(Scaled)
    config = resolve({"encoder": "scaled", "embedding_size": 5, "scale": 3})
    described = factory.describe_encoder(config, factory.start_encoder(config, VOCABULARY, None))
    assert described.items() >= {"kind": "scaled", "width": 5, "scale": 3.0}.items()
    assert config.teacher_copies == resolve({"encoder": "words"}).teacher_copies > 0


def test_a_subclass_of_the_transformer_is_rebuilt_from_what_it_passed_on(tiny_bert):
    class Gained(TransformerEncoder):
        def __init__(self, *args, gain=1.0, **kwargs):
            super().__init__(*args, **kwargs)

    sscls.register_encoder("gained", checkpoint=str(tiny_bert))(Gained)
    config, checkpoint = resolve({"encoder": "gained", "gain": 2}), Checkpoint(str(tiny_bert))
    encoder = factory.start_encoder(config, VOCABULARY, checkpoint)
    ours = TransformerEncoder.from_checkpoint(checkpoint)
    assert encoder.arguments == ours.arguments | {"gain": 2}
    np.testing.assert_array_equal(encoder.tokens.embeddings, ours.tokens.embeddings)


def with_init(base, init):
    return type("Mine", (base,), {"__init__": init})


@pytest.mark.parametrize(
    ("register", "name", "cls", "fact"),
    [
        ("model", "darlm", Heavy, "darlm"),
        ("encoder", "minilm", Table, "minilm"),
        ("model", "a/b", Heavy, "a/b"),
        ("model", Heavy, None, r"register_model\("),
        ("model", "mine", Table, "SentenceModel"),
        ("encoder", "mine", Heavy, "Encoder"),
        ("model", "mine", with_init(Pooled, lambda self, encoder, num_labels: None), "kwargs"),
        ("model", "mine", with_init(Pooled, lambda self, *, seed=1, **kwargs: None), "'seed'"),
        ("encoder", "mine", type("Mine", (TransformerEncoder,), {}), "checkpoint="),
    ],
)
def test_what_cannot_be_registered(register, name, cls, fact):
    with pytest.raises(SsclsError, match=fact):
        getattr(sscls, f"register_{register}")(name)(cls)
    with pytest.raises(UnregisteredError, match="'mine'"):
        resolve({"model": "mine"})


def test_a_class_that_breaks_its_word_is_told_so():
    class Narrow(Table):
        def call(self, token_ids, padding_mask):
            return super().call(token_ids, padding_mask)[..., :2]

    def spoiling(name):
        def head(self, *given):
            outputs = Attentive.head(self, *given)
            return outputs | {name: outputs[name][..., 0]}

        return type("Spoiled", (Attentive,), {"head": head})

    sscls.register_model("attentive")(Attentive)
    for name in ("logits", "attention"):
        sscls.register_model(name, attends=True)(spoiling(name))
    sscls.register_encoder("narrow")(Narrow)
    init = lambda self, *, units=3, options=None, **kwargs: None  # noqa: E731
    sscls.register_encoder("loose")(with_init(Table, init))
    for settings, fact in (
        ({"model": "attentive", "encoder": "words"}, "attends=True"),
        ({"model": "logits", "encoder": "words"}, r"\[B, 3\]"),
        ({"model": "attention", "encoder": "words"}, r"\[B, rows, T\]"),
        ({"encoder": "narrow"}, r"\(2, 8, 2\)"),
        ({"encoder": "narrow", "freeze": True}, "--freeze"),
        ({"encoder": "loose"}, "'units'"),
        ({"encoder": "loose", "model": "pooled", "options": {"scale": 2}}, "options="),
    ):
        with pytest.raises((SsclsError, ValueError), match=fact):
            build(**settings)

    model = type("Renamed", (Pooled,), {"term_names": ("loss_own",)})(WordsEncoder(9, 4), 3)
    with pytest.raises(ValueError, match=r"loss_own.*loss_c1"):
        model.compute_loss(y=np.zeros(1), y_pred={"logits": np.zeros((1, 3), "float32")})
