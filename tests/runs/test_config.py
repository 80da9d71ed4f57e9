import re

import pytest

from keras_sscls import SsclsError
from keras_sscls.runs import recipes
from keras_sscls.training.setup import settings
from keras_sscls.training.setup.preparing import prepare


def configure(recipe, given):
    return settings.configure(recipes.read_recipe(recipe), given)


@pytest.mark.parametrize("name", recipes.recipe_names())
def test_every_recipe_resolves_and_repeats(name, tmp_path):
    is_student = recipes.read_recipe(name).get("encoder") == "cnn"
    resolved = configure(name, {"teacher": "runs/first"} if is_student else {})
    (tmp_path / "config.yaml").write_text(resolved.to_yaml())
    assert configure(tmp_path / "config.yaml", {}) == resolved
    assert resolved.entropy_weight != 0
    assert resolved.discriminator_weight > 0


def test_the_authors_settings():
    def stated(name):
        c = configure(name, {})
        return c.beta_a, c.beta_b, c.entropy_weight, c.windows, c.batch_norm, c.batch_size

    assert stated("paper-trec") == (0.9, 3, 0.5, [1, 2, 3], True, 16)
    assert stated("paper-sst5") == (1, 2.5, -0.7, [3, 4, 5], False, 32)


def test_a_mistyped_key_suggests_the_right_one(tmp_path):
    (tmp_path / "own.yaml").write_text("lerning_rate: 0.1\n")
    with pytest.raises(SsclsError, match=r"own\.yaml.*'learning_rate'"):
        configure(tmp_path / "own.yaml", {})
    with pytest.raises(SsclsError, match="'epochs'"):
        configure(None, {"epoch": 3})


def test_assignments_read_numbers_lists_and_null():
    given = recipes.parse_assignments(["learning_rate=3e-4", "windows=[2,3]", "patience=null"])
    resolved = configure(None, given)
    assert (resolved.learning_rate, resolved.windows, resolved.patience) == (3e-4, [2, 3], None)


def test_encoder_defaults():
    assert configure(None, {"data": "trec"}).encoder == "e5-half"
    assert configure(None, {"model": "sdla"}).encoder == "minilm"
    assert configure("best", {"model": "sdla"}).encoder == configure("best", {}).encoder != "minilm"
    assert configure(None, {"data": "toy-zoo"}) == configure("toy-zoo", {})
    assert configure(None, {"vectors": "minilm"}).encoder == "words"
    assert configure("default", {"vectors": "minilm"}).encoder == "words"
    assert configure("paper-trec", {"encoder": "minilm"}).encoder_learning_rate < 2e-4
    other = configure(None, {"data": "toy-zoo", "encoder": "minilm"})
    assert other.learning_rate == configure(None, {}).learning_rate


def test_new_data_drops_the_recipes_dev_and_test(tmp_path, monkeypatch):
    recipe = tmp_path / "old.yaml"
    monkeypatch.chdir(tmp_path)
    recipe.write_text(f"data: [{tmp_path}/old.csv]\ntest: /old-test.csv\n")
    assert configure(recipe, {"data": ("old.csv",)}).test == "/old-test.csv"
    assert configure(recipe, {"data": ("new.csv",)}).test is None


@pytest.mark.parametrize(
    ("given", "facts"),
    [
        ({"dropout": 1.5}, "dropout=1.5\\D+1\\b"),
        ({"model": "lstm"}, "'lstm'.*darlm, arlm, pooled, sdla"),
        ({"vectors": "minilm", "encoder": "minilm"}, "--vectors.*--encoder minilm"),
        ({"encoder": "words", "freeze": True}, "--freeze.*--vectors"),
        ({"min_epochs": 30}, "min_epochs.*30.*max_epochs"),
        ({"stop_on": "loss"}, "stop_on.*'accuracy'.*'macro_f1'"),
        ({"class_weight": "balance"}, "class_weight='balance'.*balanced"),
        ({"class_weight": {"bug": 0}}, "class_weight=.*bug.* 0"),
    ],
)
def test_bad_values_are_named(given, facts):
    with pytest.raises(SsclsError, match=facts):
        configure(None, given)


@pytest.mark.parametrize("name", ["007", "1.10", "2024-01-01", "2024-13-45", "no", "1e5", "0x1F"])
def test_the_name_of_a_sheet_or_column_stays_as_typed(name, tmp_path):
    (tmp_path / "own.yaml").write_text(f"sheet: {name}\ntext_column: [{name}]\nid_column: null\n")
    given = recipes.parse_assignments([f"sheet={name}", f"text_column=[{name}]", "id_column=null"])
    for found in (configure(None, given), configure(tmp_path / "own.yaml", {})):
        assert (found.sheet, found.text_column, found.id_column) == (name, [name], None)


@pytest.mark.parametrize("name", ["Question #1", "#", "Q1: topic", "@tag", "%done"])
def test_set_takes_a_columns_name_with_yamls_own_marks(name):
    assert recipes.parse_assignments([f"label_column={name}"]) == {"label_column": name}


def test_a_value_that_yaml_cannot_make_is_named():
    with pytest.raises(SsclsError, match="--set seed=2024-13-45"):
        recipes.parse_assignments(["seed=2024-13-45"])


def test_a_setting_of_another_model_brings_a_warning(topics_csv):
    given = {"data": str(topics_csv), "encoder": "words", "hops": 3, "units": 5, "span_weight": 0}
    warning = prepare(None, given, {}).warnings[-1]
    assert re.search("darlm.*words", warning)
    assert [key for key in given if key in warning] == ["hops", "span_weight"]
