import keras
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.class_weight import compute_class_weight

import keras_sscls as sscls
from keras_sscls.runs.recipes import parse_assignments, read_recipe
from keras_sscls.training.class_weights import weigh
from keras_sscls.training.setup.preparing import prepare
from keras_sscls.training.setup.settings import configure
from tests import support

pytestmark = pytest.mark.usefixtures("unconverted")


def test_balanced_weights_are_scikit_learns():
    truth = ["a"] * 40 + ["b"] * 9 + ["c"]
    expected = compute_class_weight("balanced", classes=np.array(["a", "b", "c"]), y=truth)
    assert_allclose(weigh("balanced", ["a", "b", "c", "absent"], truth), [*expected, 1], rtol=1e-6)


def test_labels_that_look_like_other_values_take_their_weights(tmp_path):
    typed = 'class_weight={007: 2, "010": 3, no: 4, 1.50: 5, null: 6, BUG: 7}'
    resolved = configure({}, parse_assignments([typed]))
    (tmp_path / "config.yaml").write_text(resolved.to_yaml())
    assert configure(read_recipe(tmp_path / "config.yaml"), {}) == resolved
    labels = ["007", "010", "no", "1.50", "null", "Bug", "7"]
    assert weigh(resolved.class_weight, labels, labels).tolist() == [2, 3, 4, 5, 6, 7, 1]
    assert configure({}, {"class_weight": {3: 2, True: 4}}).class_weight == {"3": 2, "True": 4}


def test_an_unknown_label_suggests_the_nearest():
    with pytest.raises(sscls.SsclsError, match=r"'friut'.*'fruit'\?"):
        prepare(None, {"class_weight": {"friut": 2}}, {"data": support.topic_rows(30)})


@pytest.mark.parametrize(
    "model",
    ["pooled", *(pytest.param(m, marks=pytest.mark.slow) for m in ("arlm", "darlm", "sdla"))],
)
def test_a_weight_multiplies_its_labels_odds(model, tmp_path):
    """The text tells nothing, so the odds are the data's, 1 to 4, times the weight."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(["common"] * 320 + ["rare"] * 80).tolist()
    texts, rows = ["the same"], [("the same", label) for label in labels]
    if model == "sdla":
        texts, rows = [texts * 4], [(texts * 4, labels[i : i + 4]) for i in range(0, 400, 4)]
    classifier = sscls.train(
        rows,
        dev=rows[:20],
        model=model,
        encoder="words",
        class_weight={"rare": 12},
        out=tmp_path,
        **support.QUICK | {"dev_margin": 0.99, "patience": None, "batch_norm": False},
        entropy_weight=0,
        beta_b=1,
    )
    classifier.temperature = 1.0
    predictions = keras.tree.flatten(classifier.predict(texts))
    share = np.mean([each.probabilities["rare"] for each in predictions])
    assert share == pytest.approx(12 / (12 + 4), abs=0.08)


def test_a_label_with_one_row_trains(tmp_path):
    rows = [*support.topic_rows(60), ("moon moon", "planet")]
    settings = {"class_weight": "balanced", "dev_margin": 0.99, "patience": None}
    classifier = sscls.train(
        rows, model="pooled", encoder="words", out=tmp_path, **support.QUICK, **settings
    )
    assert classifier.predict("moon moon")[0].label == "planet"
