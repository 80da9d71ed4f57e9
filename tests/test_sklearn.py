import copy
import json
import pickle
import tempfile

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_html_repr, get_tags

import keras_sscls as sscls
from keras_sscls.data.arrays import read_labelled
from keras_sscls.sklearn import TextClassifier
from keras_sscls.training.linear.linear_start import as_words
from keras_sscls.training.setup import preparing
from tests import support

SMALL = support.QUICK | {"encoder": "words", "model": "pooled", "epochs": 4, "learning_rate": 0.05}
TEXTS, TOPICS = map(list, zip(*support.topic_rows(91), strict=True))
NUMBERS = np.array([{"animal": 1, "fruit": 10, "tool": 2}[topic] for topic in TOPICS], "int16")


@pytest.fixture
def quickly(uncompiled, unconverted, tmp_path, monkeypatch):
    """`tmp_path` is the working folder, and that of temporary files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_parameters_are_kept_as_given_and_any_setting_can_be_set():
    windows = [1, 2]
    first = TextClassifier(encoder="words", windows=windows, clip_norm=None)
    assert first.get_params()["windows"] is first.windows is windows
    second = clone(first).set_params(dropout=0.3, epochs=2)
    assert clone(second).get_params() == first.get_params() | {"dropout": 0.3, "epochs": 2}
    assert pickle.loads(pickle.dumps(second)).get_params() == second.get_params()
    assert "dropout=0.3" in repr(second)
    assert "dropout" in estimator_html_repr(make_pipeline(second))
    with pytest.raises(ValueError, match="'dropout'"):
        first.set_params(dropuot=0.3)


def test_it_states_its_abilities_and_that_it_is_not_fitted(tmp_path):
    estimator = TextClassifier()
    tags = get_tags(estimator)
    assert all((is_classifier(estimator), tags.input_tags.string, tags.classifier_tags.multi_label))
    for use in (estimator.predict, estimator.predict_proba, estimator.save):
        with pytest.raises(NotFittedError):
            use(tmp_path)
    assert not hasattr(estimator, "classifier_")


@pytest.mark.parametrize(
    "classes",
    [
        ["A", "a", " a", "a #1"],
        ["1", "1.0", "10", "01"],
        ["a; b", "a", "b", "a|b", "a, b"],
        ["['a', 'b']", "['a']", "[]", "a"],
        ["[a]", "[a, b]"],
        ["", " ", "nan", "None"],
        [-1, 1, 10, 2],
        [True, False],
    ],
    ids=repr,
)
def test_no_class_is_merged_split_or_dropped_on_its_way_to_the_model(classes):
    y = classes * 6
    documents, found = read_labelled(TEXTS[: len(y)], y)
    job = preparing.prepare(None, SMALL | {"several_labels": "keep"}, {"data": documents})
    assert found.values.tolist() == sorted(classes)
    assert [d.labels for d in job.documents] == [[found.name_of(value)] for value in y]
    assert len(job.labels) == len(classes)


def test_the_probe_reads_the_names_of_the_classes():
    _, found = read_labelled(TEXTS[:6], ["card_arrival", "['refund']", "Top Up"] * 2)
    assert found.names[::2] == ["Top Up", "card_arrival"]
    assert "refund" in as_words(found.names[1])


@pytest.mark.parametrize(
    ("settings", "X", "y", "fact"),
    [
        ({"model": "sdla"}, TEXTS, TOPICS, "folds=K"),
        ({"config": "paper-nicta"}, TEXTS, TOPICS, "sdla"),
        ({"data": "trec"}, TEXTS, TOPICS, "data"),
        ({}, "one text", TOPICS, "list of texts"),
        ({}, sparse.eye(91), TOPICS, "vectorizer"),
        ({}, np.ones((91, 1)), TOPICS, "no strings"),
        ({}, pd.DataFrame({"a": TEXTS, "b": TEXTS}), TOPICS, "one column"),
        ({}, TEXTS, TOPICS[1:], "90 rows"),
        ({}, TEXTS, NUMBERS / 3, "continuous"),
        ({}, TEXTS, None, "cannot read y"),
        ({}, TEXTS, [*TOPICS[1:], None], "none missing"),
        ({}, TEXTS, pd.Series([*TOPICS[1:], None]), "none missing"),
        ({}, TEXTS[:2], [["a", "b"], ["a"]], "MultiLabelBinarizer"),
    ],
)
def test_bad_input_is_a_value_error_with_the_way_out(settings, X, y, fact):
    with pytest.raises(ValueError, match=fact) as raised:
        TextClassifier(**settings).fit(X, y)
    assert isinstance(raised.value, sscls.SsclsError)


def test_it_predicts_ys_own_values_and_leaves_no_trace(quickly, tmp_path, capsys):
    np.random.seed(5)
    estimator = TextClassifier(**SMALL, class_weight={10: 1.5}).fit(pd.Series(TEXTS), NUMBERS)
    assert np.random.random() == np.random.RandomState(5).random()
    assert list(tmp_path.rglob("*.safetensors")) == []
    assert "epoch" not in "".join(capsys.readouterr())
    assert estimator.classes_.tolist() == [1, 2, 10]
    assert estimator.score(TEXTS, NUMBERS) > 0.7

    probabilities = estimator.predict_proba(TEXTS)
    own = [p.probabilities for p in estimator.classifier_.predict(TEXTS)]
    assert probabilities == pytest.approx(pd.DataFrame(own)[["1", "2", "10"]].to_numpy(), abs=1e-6)
    for X in (np.array(TEXTS), np.array(TEXTS)[:, None], pd.DataFrame({"a": TEXTS}), iter(TEXTS)):
        assert (estimator.predict_proba(X) == probabilities).all()
    for odd in (["", None, np.nan, "日本語"], [""]):
        assert estimator.predict_proba(odd) == pytest.approx(
            np.tile([30, 30, 31], (len(odd), 1)) / 91
        )
        assert estimator.predict(odd).tolist() == [10] * len(odd)
        assert estimator.predict(odd).dtype == NUMBERS.dtype

    assert copy.deepcopy(estimator).predict_proba(TEXTS) == pytest.approx(probabilities)
    assert estimator.classifier_.metrics["dev"]
    saved = sscls.load(estimator.save("kept"), precision="float32")
    assert [p.probabilities for p in saved.predict(TEXTS)] == own
    with pytest.raises(sscls.SsclsError, match="already exists"):
        estimator.save("kept")


def test_a_second_fit_replaces_the_model_and_only_its_own_folder(quickly):
    estimator = TextClassifier(**SMALL | {"epochs": 1}, out="run").fit(TEXTS[:30], TOPICS[:30])
    assert sscls.load("run").labels == estimator.classes_.tolist() == sorted(set(TOPICS))
    estimator.fit(TEXTS[:30], NUMBERS[:30] > 1)
    assert (estimator.predict(TEXTS).dtype, sscls.load("run").labels) == (bool, ["False", "True"])
    with pytest.raises(sscls.SsclsError, match="already exists"):
        clone(estimator).fit(TEXTS, TOPICS)


def test_an_indicator_matrix_keeps_its_columns_even_an_empty_one(quickly):
    texts, sets = zip(*support.topic_sets(90), strict=True)
    names = ["tool", "never", "animal", "fruit"]
    y = pd.DataFrame([[name in own for name in names] for own in sets], columns=names)
    estimator = TextClassifier(**SMALL).fit(texts, y)
    predicted, probabilities = estimator.predict(texts), estimator.predict_proba(texts)
    assert (predicted.dtype, estimator.classes_.tolist()) == (bool, [0, 1, 2, 3])
    assert (predicted == y.to_numpy()).mean() > 0.85
    given = [set(np.array(names)[row]) for row in predicted]
    assert given == [set(p.labels) for p in estimator.classifier_.predict(texts)]
    assert (probabilities > 0).all(axis=0).tolist() == [True, False, True, True]
    assert not estimator.predict([""]).any()
    as_sparse = read_labelled(texts, sparse.csr_matrix(y.to_numpy(int)))[0]
    assert [d.labels for d in as_sparse] == [d.labels for d in read_labelled(texts, y.values)[0]]


def test_cross_val_predict_of_a_pipeline(quickly):
    column = ColumnTransformer([("text", "passthrough", ["body"])])
    pipeline = make_pipeline(column, TextClassifier(**SMALL))
    table = pd.DataFrame({"id": range(len(TEXTS)), "body": TEXTS})
    found = cross_val_predict(pipeline, table, TOPICS, cv=2, method="predict_proba")
    assert (np.unique(TOPICS)[found.argmax(axis=1)] == TOPICS).mean() > 0.6


def test_the_light_install_says_how_to_get_the_full_one():
    code = """
    import sys
    sys.modules["sklearn"] = None
    try:
        import keras_sscls.sklearn
    except ImportError as error:
        print(error)"""
    assert "pip uninstall -y keras-sscls-lite" in support.python(code)


@pytest.mark.slow
def test_a_parallel_search_whose_pickle_predicts_and_exports_in_a_new_process(tmp_path):
    grid, rows = {"weight_decay": np.array([0.0, 0.5])}, np.arange(len(TEXTS))
    search = GridSearchCV(TextClassifier(**SMALL), grid, cv=[(rows[:60], rows[60:])], n_jobs=2)
    best = search.set_params(error_score="raise").fit(TEXTS, TOPICS).best_estimator_
    assert best.classifier_.config.weight_decay == search.best_params_["weight_decay"]
    joblib.dump(search, tmp_path / "search.joblib")
    code = """
    import json, sys, joblib
    search = joblib.load("search.joblib")
    print(json.dumps(search.predict_proba(sys.argv[1:]).tolist()))
    assert "tensorflow" not in sys.modules
    search.best_estimator_.save("run")"""
    printed = support.python(code, *TEXTS, cwd=tmp_path)
    assert json.loads(printed) == best.predict_proba(TEXTS).tolist()
    support.run("export", tmp_path / "run", "--format", "onnx", "--out", tmp_path / "onnx")
