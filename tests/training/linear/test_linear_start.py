"""The probe that a model starts from, the baselines beside it, and the choice of encoder."""

import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import keras_sscls as sscls
from keras_sscls.training.linear import encoder_choice, regression
from keras_sscls.training.linear.linear_start import as_words
from keras_sscls.training.objectives import SoftmaxObjective
from keras_sscls.training.sampling import folds_of, sample_rows
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.support.checkpoints import write_checkpoint

TARGETS = st.lists(st.integers(0, 5), min_size=1, max_size=40).map(np.array)
# So low a rate leaves the model as it started.
UNTRAINED = support.QUICK | {"epochs": 1, "learning_rate": 1e-12, "encoder_learning_rate": 1e-12}


@given(TARGETS, st.integers(0, 40), st.integers(1, 4))
def test_a_sample_has_its_size_and_enough_of_each_label(targets, size, per_label):
    rows = sample_rows(targets, size, per_label, 0)
    counts = np.bincount(targets)
    assert len(set(rows)) == len(rows) >= min(size, len(targets))
    assert len(rows) <= size + per_label * len(set(targets))
    assert (np.bincount(targets[rows]) >= counts.clip(max=per_label)).all()


@given(TARGETS, st.integers(2, 5))
def test_folds_hold_each_row_out_once_and_leave_every_label_to_train_on(targets, count):
    folds = folds_of(targets, count)
    assert (sum(folds, np.zeros(len(targets))) == (np.bincount(targets)[targets] > 1)).all()
    assert all(set(targets[~fold]) == set(targets) for fold in folds)


@pytest.mark.parametrize("labels", [2, 4])
def test_the_weights_give_scikit_learns_probabilities_and_none_to_a_rare_token(labels):
    rng = np.random.default_rng(0)
    targets = np.arange(40) % labels
    vectors = normalize(3 + rng.normal(size=(40, 6)) + np.eye(6)[targets])
    counts = rng.poisson(0.6, (40, 9))
    counts[:, 8] = np.arange(40) < 2
    class_weights = np.arange(1.0, labels + 1)
    fitted = regression.fit(
        regression.Rows(vectors, counts, targets), SoftmaxObjective(labels), class_weights
    )

    centred = vectors - vectors.mean(axis=0)
    bags = (
        TfidfTransformer().fit(np.unique(counts, axis=0)[:, :8]).transform(counts[:, :8]).toarray()
    )
    features = np.c_[centred / np.sqrt((centred**2).sum(axis=1).mean()), 0.2 * bags]
    oracle = LogisticRegression().fit(features, targets, 5 * class_weights[targets])  # 200 / rows
    logits = vectors @ fitted.kernel + normalize(counts * fitted.idf) @ fitted.token_kernel
    found = softmax(logits + fitted.bias, axis=1)
    np.testing.assert_allclose(found, oracle.predict_proba(features), atol=2e-3)
    assert fitted.idf[8] == 0
    assert not fitted.token_kernel[8].any()


def test_copies_of_a_text_count_once_for_its_tokens():
    counts = np.array([[1, 1, 0]] * 3 + [[1, 0, 1], [1, 0, 2], [1, 0, 3]])
    rows = regression.Rows(np.eye(6), counts, np.arange(6) // 3)
    assert (regression.fit(rows, SoftmaxObjective(2), np.ones(2)).idf > 0).tolist() == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("card_arrival", "card arrival"),
        ("AddToPlaylist", "add to playlist"),
        ("weather/find", "weather find"),
        ("C12", ""),
        ("3", ""),
        ("B", ""),
        ("好", "好"),
    ],
)
def test_a_labels_name_as_an_example(label, words):
    assert as_words(label) == words


def frozen_vectors(bert, texts, tokenizer):
    """One text at a time, through the bare encoder."""
    encoder = sscls.encoders.TransformerEncoder.from_checkpoint(bert)
    rows = (ids[None] for ids in tokenizer.encode(list(texts)).ids)
    return normalize([np.asarray(encoder(ids, np.ones_like(ids)))[0, 1:-1].mean(0) for ids in rows])


def noisy_rows(count, seed):
    rows = support.topic_rows(count, seed)
    return [(text, rows[i - 1][1] if i % 7 == 0 else label) for i, (text, label) in enumerate(rows)]


@pytest.mark.parametrize("model", ["darlm", "arlm", "pooled"])
def test_before_any_step_a_model_is_its_probe_under_a_uniform_attention(
    model, tiny_bert, tmp_path, uncompiled, unconverted
):
    rows, test = support.topic_rows(150), support.topic_rows(30, seed=1)
    settings = UNTRAINED | {"model": model, "encoder": tiny_bert, "batch_size": 256, "hops": 2}
    classifier = sscls.train(rows, test=test, out=tmp_path / "run", **settings)
    assert classifier.metrics["test"]["accuracy"] > 0.8  # a random head has a third

    texts, probe = [text for text, _ in test[:5]], classifier.model.probe
    kernel, bias, table, idf = probe.get_weights()
    ids = classifier.tokenizer.encode(texts).ids
    bags = normalize([np.bincount(own[1:-1], minlength=len(idf)) * idf for own in ids])
    logits = frozen_vectors(tiny_bert, texts, classifier.tokenizer) @ kernel + bags @ table + bias
    found = [list(each.probabilities.values()) for each in classifier.predict(texts)]
    np.testing.assert_allclose(found, softmax(logits / classifier.temperature, 1), atol=1e-3)


def test_no_path_goes_around_darlms_attention():
    """With all the attention on one token, the others do not count."""
    encoder = sscls.encoders.WordsEncoder(20, 8)
    model = sscls.models.DARLM(encoder, 3, windows=[1], filters=4, units=4, probe=True)
    rng = np.random.default_rng(0)
    model.probe.set_weights([rng.random(weight.shape) for weight in model.probe.weights])
    for subnet in (model.subnet_1, model.subnet_2):
        subnet.score.kernel.assign(1e5 * rng.normal(size=(4, 1)))
        subnet.from_context.kernel.assign(np.zeros((4, 4)))
    ids = np.arange(2, 14, dtype="int32")[None]
    whole = model({"token_ids": ids, "padding_mask": np.ones_like(ids)})
    attended = ids[:, keras.ops.convert_to_numpy(whole["attention"])[0].max(axis=0) > 0]
    assert attended.size < 6
    part = model({"token_ids": attended, "padding_mask": np.ones_like(attended)})
    np.testing.assert_allclose(part["subnet_logits"], whole["subnet_logits"], atol=1e-4)


@pytest.mark.slow
def test_the_baselines_are_scikit_learns_on_the_same_splits(tiny_bert, tmp_path):
    splits = {"data": noisy_rows(60, 0), "dev": noisy_rows(30, 1), "test": noisy_rows(45, 2)}
    flags = [f"--{k}={support.write_csv(tmp_path / f'{k}.csv', v)}" for k, v in splits.items()]
    settings = support.TUNED | {"epochs": 2, "baselines": True, "report": True}
    flags += ["--encoder", tiny_bert, "--out", tmp_path / "run", *support.set_flags(settings)]
    printed = support.run("train", *flags).stdout

    classifier = sscls.load(tmp_path / "run")
    texts, labels = zip(*splits["data"], strict=True)
    grams = make_union(
        TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    svm = make_pipeline(grams, LinearSVC()).fit(texts, labels)
    probe = LogisticRegression(C=100, max_iter=300)
    probe.fit(frozen_vectors(tiny_bert, texts, classifier.tokenizer), labels)
    page = support.read_page(tmp_path / "run" / "report.html")
    for split in ("dev", "test"):
        others, truth = zip(*splits[split], strict=True)
        vectors = frozen_vectors(tiny_bert, others, classifier.tokenizer)
        expected = {"tf_idf": svm.score(others, truth), "probe": probe.score(vectors, truth)}
        for (key, accuracy), name in zip(expected.items(), ("TF-IDF", "logistic"), strict=True):
            assert classifier.metrics["baselines"][key][split]["accuracy"] == accuracy
            assert f"baseline {accuracy:.1%}: {name}" in printed
            assert f"{accuracy:.1%}" in page.xpath(f"//tr[starts-with(th, '{name}')]/td/text()")


def test_words_says_why_it_has_one_baseline(tmp_path, uncompiled, unconverted, capsys):
    settings = UNTRAINED | {"encoder": "words", "baselines": True, "batch_size": 64}
    documents = support.topic_documents([4, 7] * 6)
    metrics = sscls.train(documents, out=tmp_path / "run", **settings).metrics
    assert list(metrics["baselines"]) == ["tf_idf"]
    assert metrics["baselines"]["tf_idf"]["dev"]["sentences"] == metrics["dev"]["sentences"]
    assert "words is not pretrained" in capsys.readouterr().err


def telling_checkpoint(folder):
    """Its embeddings give each topic's words a direction of their own, which outweighs the rest."""
    from safetensors.numpy import load_file, save_file

    path = write_checkpoint(folder, layers=6) / "model.safetensors"
    tensors = load_file(path)
    [table] = (array for name, array in tensors.items() if "word_embeddings" in name)
    table *= 0.01
    for direction, words in enumerate(support.TOPICS.values()):
        table[[support.PIECES.index(word) for word in words], direction] = 50
    for name, array in tensors.items():
        array *= 0.01 if "layer." in name and "LayerNorm" not in name else 1
    save_file(tensors, path)
    return folder


@pytest.mark.parametrize("better", ["e5-half", "minilm"])
def test_english_gets_the_encoder_whose_probe_scores_better(better, hub, tmp_path):
    for alias in ("e5-half", "minilm"):
        write = telling_checkpoint if alias == better else lambda f: write_checkpoint(f, layers=6)
        hub.add_alias(alias, write(tmp_path / alias))
    rows = {"data": support.topic_rows(60)}
    job = encoder_choice.choose(prepare(None, {}, rows))
    assert (job.config.encoder, job.pretrained.name) == (better, better)
    assert job.notes[0].startswith(f"chose --encoder {better}, since a linear probe")
    for stated in ({"encoder": "e5-half"}, {"probe": False}):
        assert encoder_choice.choose(prepare(None, stated, rows)).config.encoder == "e5-half"


def test_with_no_download_of_the_rival_the_default_stays(hub, tmp_path):
    hub.add_alias("e5-half", write_checkpoint(tmp_path / "e5", layers=6))
    job = encoder_choice.choose(prepare(None, {}, {"data": support.topic_rows(30)}))
    assert job.config.encoder == "e5-half"
    assert "minilm could not be downloaded" in job.notes[0]


def test_with_one_row_a_label_no_score_is_claimed(hub, tmp_path):
    hub.add_alias("e5-half", write_checkpoint(tmp_path / "e5", layers=6))
    job = encoder_choice.choose(prepare(None, {"dev_fraction": 0}, {"data": support.topic_rows(3)}))
    assert job.notes[0] == "kept --encoder e5-half: to try another, a label needs two rows"


def test_too_many_labels_get_no_probe_and_a_note(tiny_bert):
    rows = [(f"the saw {number}", f"label {number // 2}") for number in range(2002)]
    job = prepare(None, {"encoder": str(tiny_bert)}, {"data": rows})
    assert (job.config.probe, job.config.min_steps) == (False, 500)
    assert "too many for a linear probe" in job.notes[0]
