from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import keras_sscls as sscls
from keras_sscls import Document, losses
from keras_sscls.data import datasets
from keras_sscls.runs.recipes import read_recipe
from keras_sscls.runs.run import open_run
from keras_sscls.tokenizers.definitions import learned_vocabulary
from keras_sscls.training.distillation.copies import count_copies
from keras_sscls.training.distillation.examples import DistilledSentences
from keras_sscls.training.distillation.linear import LinearTeacher
from keras_sscls.training.objectives import SoftmaxObjective
from keras_sscls.training.setup.preparing import prepare
from keras_sscls.training.setup.settings import configure
from tests import support

pytestmark = pytest.mark.usefixtures("unconverted")

PIECES = ["[PAD]", "[UNK]", "a", "pear", "pea", "##rs", "##s", "saw", "sawn", "##ear"]
SETTINGS = {"encoder": "words", "filters": 16, "units": 16, "embedding_size": 16, "epochs": 3}
SETTINGS |= {"windows": [2], "report": False, "precision": "float32"}


def pieces_and_pairs(ids):
    return [*map(str, ids), *map(str, zip([0, *ids], ids, strict=False))]


def character_grams(ids):
    words = [PIECES[i][2:] if PIECES[i].startswith("##") else f" {PIECES[i]}" for i in ids]
    return [w[i : i + n] for w in words for n in range(2, 6) for i in range(len(w) - n + 1)]


@pytest.mark.parametrize("known", [[0, 1, 2, 3], [1, 3]])
def test_the_teacher_is_scikit_learns_tf_idf_svm(known):
    rng = np.random.default_rng(0)
    train = [rng.integers(2, 9, rng.integers(7)) for _ in range(40)]
    new = [rng.integers(1, 10, rng.integers(7)) for _ in range(40)]
    targets = rng.choice(known, 40)
    analyzers = (pieces_and_pairs, character_grams)
    features = make_union(*(TfidfVectorizer(analyzer=a, sublinear_tf=True) for a in analyzers))
    svm = make_pipeline(features, LinearSVC(C=0.5)).fit([ids.tolist() for ids in train], targets)
    margins = svm.decision_function([ids.tolist() for ids in new])
    margins = np.stack([-margins, margins], axis=1) if margins.ndim == 1 else margins
    spellings = learned_vocabulary(PIECES, False).spellings
    teacher = LinearTeacher(spellings, train, targets, SoftmaxObjective(4))
    found = teacher.answers(new, [1] * len(new)).probabilities
    assert_allclose(found[:, known], softmax(4 * margins, axis=1), atol=2e-3)


def test_a_distribution_as_the_label_gives_the_cross_entropy():
    rng = np.random.default_rng(0)
    logits, targets = rng.normal(size=(5, 3)), rng.dirichlet(np.ones(3), 5)
    found = losses.target_log_probability(logits.astype("float32"), targets.astype("float32"))
    assert_allclose(found, (targets * log_softmax(logits, axis=1)).sum(axis=1), atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "size", "copies"),
    [
        ({"encoder": "words"}, 100, 8),
        ({"encoder": "words"}, 60_000, 3),
        ({"encoder": "words", "model": "sdla"}, 100, 0),
        ({"vectors": "minilm"}, 100, 0),
        ({"data": "toy-zoo"}, 100, 0),
        ({"teacher_copies": 2}, 100, 0),
    ],
)
def test_which_trainings_have_a_teacher(settings, size, copies):
    documents = [Document("1", ["a"], ["x"]), Document("2", ["b"], ["y"])] * (size // 2)
    assert count_copies(configure({}, settings), documents) == copies


def test_a_script_with_no_spaces_and_a_label_with_one_row(tmp_path, capsys):
    rng = np.random.default_rng(0)
    characters = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]

    def rows(count):
        keys = {"退款": "refund", "快递": "parcel", "密码": "login"}
        texts = [(k, rng.permutation([k, *rng.choice(characters, 9)])) for k in list(keys) * count]
        return [("".join(parts), keys[key]) for key, parts in texts]

    train = [*rows(100), ("你好", "greeting")]
    classifier = sscls.train(train, out=tmp_path, class_weight={"parcel": 2}, **SETTINGS)
    assert "'greeting' (1)" in capsys.readouterr().err
    assert classifier.evaluate(rows(30))["accuracy"] > 0.95
    assert 0 < support.history_of(tmp_path)[-1]["stability"] <= 1

    documents = [Document("1", [text], [label]) for text, label in train]
    teacher = partial(LinearTeacher, classifier.engine.run.vocabulary.spellings)
    examples = DistilledSentences(
        classifier.engine, documents, lambda own: teacher(own.ids, own.targets, own.objective), 8
    )
    batch = examples.plan(1)[0][0]
    _, targets, weights = examples.feed(batch, rng)
    real = np.flatnonzero(batch.members < len(train))
    labels = [train[member][1] for member in batch.members[real]]
    assert 0 < len(real) < len(batch.members) / 2
    assert [classifier.labels[index] for index in targets[real].argmax(axis=1)] == labels
    assert_allclose(weights[real], [1 + (label == "parcel") for label in labels], atol=0.1)


@pytest.mark.slow
def test_a_warm_start_has_a_teacher_for_a_new_label_and_none_for_a_small_update(tmp_path, capsys):
    tickets = datasets.find("example-tickets").load().train
    rows = [(ticket.sentences[0], ticket.labels[0]) for ticket in tickets]
    train, dev = rows[:300], rows[300:]
    known = [row for row in train if row[1] != "technical"]
    fit = partial(sscls.train, dev=dev, report=False)
    old = fit(known, encoder="words", epochs=4, out=tmp_path / "old")
    assert "teacher" in capsys.readouterr().err
    same = fit(known[:99], init=old.folder, epochs=1, out=tmp_path / "same")
    assert "teacher" not in capsys.readouterr().err
    assert open_run(same.folder).manifest.train_size == len(known)
    scores = fit(train, init=same.folder, epochs=10, out=tmp_path / "new").metrics
    assert scores["dev"]["per_label"]["technical"]["f1"] > 0.3
    assert scores["dev"]["macro_f1"] > old.metrics["dev"]["macro_f1"]


@pytest.mark.parametrize(("rows", "labels"), [(200_010, 2), (1002, 501)])
def test_data_too_large_for_a_teacher_gets_none_of_its_defaults(rows, labels):
    data = [Document("1", ["a"], [f"label {n}"]) for n in range(labels)] * (rows // labels)
    config = prepare(None, {"encoder": "words", "units": 7}, {"data": data, "dev": data[:2]}).config
    chosen = {"model": "darlm", "max_tokens": 64, "token_limit": 8192}
    assert config == configure(read_recipe("words"), chosen | {"teacher_copies": 0, "units": 7})
    small = prepare(None, {"encoder": "words"}, {"data": data[:2], "dev": data[:2]}).config
    assert small == configure(read_recipe("taught"), chosen | {"encoder": "words"})
