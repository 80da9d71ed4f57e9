"""Documents through the commands: over a real SDLA, and over the fake engine."""

import contextlib
import functools
import json
import re
import textwrap
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import keras_sscls as sscls
from keras_sscls.plots.document_view import views_of
from keras_sscls.runs.recipes import resolve
from keras_sscls.runs.run import open_run
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.support import fake_engine
from tests.support import run_exactly as run

TERMS = ["loss_crf", "loss_attention", "loss_span"]
SETTINGS = support.QUICK | {"batch_size": 8, "document_window": 16, "units": 16}
TRAIN = support.topic_documents([1, 70, *[4, 7, 10, 13] * 40])
TEST = support.topic_documents([8] * 30, seed=1)
TEXT = "  My old red.\nThere is not. The hammer.  Very new here. Not my old. A goat."


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("sdla")
    support.write_documents(home / "notes.csv", TRAIN)
    support.write_documents(home / "test.csv", TEST)
    return home


@pytest.fixture(scope="module")
def training(home):
    data = ["--data", "notes.csv", "--test", "test.csv", "--encoder", "words"]
    with contextlib.chdir(home):
        return support.run("train", *data, *support.set_flags(SETTINGS))


@pytest.fixture(scope="module")
def folder(home, training):
    return home / "runs" / "sdla-notes"


@pytest.fixture(scope="module")
def classifier(folder):
    return sscls.load(folder, precision="float32")


def test_documents_choose_sdla_and_every_term_trains(training, folder):
    assert re.search("^model sdla", training.stderr, re.MULTILINE)
    assert re.search(r"span precision .*; Pk", training.stdout)
    history = support.history_of(folder)
    for term in TERMS:
        assert 0 < history[-1][term] < history[0][term] / 2
    assert sum(history[0][term] for term in TERMS) == pytest.approx(history[0]["loss"], abs=1e-4)


def test_sdla_learns_what_only_the_context_tells(classifier):
    assert classifier.metrics["test"]["accuracy"] > 0.95


@pytest.mark.slow
@pytest.mark.usefixtures("uncompiled")
@pytest.mark.usefixtures("unconverted")
def test_darlm_cannot_learn_that(tmp_path):
    settings = support.QUICK | {"batch_size": 256, "epochs": 5}
    alone = sscls.train(TRAIN, test=TEST, model="darlm", encoder="words", out=tmp_path, **settings)
    assert 0.45 < alone.metrics["test"]["accuracy"] < 0.7  # a third of the sentences name a topic


def test_evaluate_repeats_the_recorded_scores(folder, home, classifier):
    scores = json.loads(run("evaluate", folder, "--data", home / "test.csv", "--json").stdout)
    for name in ("accuracy", "span_precision", "span_recall", "span_f1", "pk", "ece"):
        assert scores[name] == pytest.approx(classifier.metrics["test"][name], abs=1e-5)
    assert scores["per_label"]["tool"]["span_f1"] > 0.8
    assert "span F1" in run("evaluate", folder, "--data", home / "test.csv").stdout


def test_predict_splits_running_text(folder):
    lines = support.json_lines(run("predict", folder, "--text", TEXT, "--attention").stdout)
    assert [(line["index"], line["label"]) for line in lines] == list(
        enumerate(["tool"] * 3 + ["animal"] * 3)
    )
    for line in lines:
        assert TEXT[line["start"] : line["end"]] == line["text"]
        assert line["confidence"] == line["probabilities"][line["label"]]
        assert len(line["attention"]) == 6
        assert sum(line["attention"]) == pytest.approx(1, abs=1e-5)
    assert sum(lines[1]["attention"][:3]) > 0.8  # its own segment


def test_predict_joins_the_lines_of_a_wrapped_text(fake_documents_run):
    done = run("predict", fake_documents_run, "-", stdin=textwrap.fill(TEXT, 40))
    assert [line["label"] for line in support.json_lines(done.stdout)] == [
        *["tool"] * 3,
        *["animal"] * 3,
    ]


def test_predict_reads_a_data_frame_and_names_a_bad_item(fake_documents_run):
    classifier = sscls.load(fake_documents_run)
    table = pd.DataFrame({"doc_id": [4, 5, 4], "text": ["My old red.", "A pear.", "A saw."]})
    labels = [[(p.id, p.label) for p in document] for document in classifier.predict(table)]
    assert labels == [[("4", "tool")] * 2, [("5", "fruit")]]
    with pytest.raises(sscls.SsclsError, match="item 1"):
        classifier.predict(["Fine.", ["A.", ["B."]]])


def test_one_repeated_id_does_not_choose_sdla(tmp_path):
    rows = [(max(index, 1), *row) for index, row in enumerate(support.topic_rows(40))]
    table = support.write_csv(tmp_path / "a.csv", rows, ("Case Number", "text", "label"))
    job = prepare(None, {"data": str(table), "encoder": "words"}, {})
    assert job.config.model == "darlm"
    assert re.search(r"\b2\D+Case Number", job.warnings[0])


def test_each_figure_names_the_other_for_the_wrong_model(fake_documents_run):
    explained = sscls.load(fake_documents_run).explain([TEXT])
    with pytest.raises(sscls.SsclsError, match="document_figure"):
        sscls.plots.attention_figure(explained)
    with pytest.raises(sscls.SsclsError, match="explain"):
        sscls.plots.document_figure(["a text"])


def test_predict_keeps_the_order_of_mixed_rows(fake_documents_run, tmp_path):
    rows = [("a", "My old red."), ("b", "Not my old."), ("a", "A saw."), ("b", "A pear.")]
    table = support.write_csv(tmp_path / "new.csv", rows, ("doc_id", "text"))
    lines = support.json_lines(run("predict", fake_documents_run, table).stdout)
    assert [(line["id"], line["text"]) for line in lines] == rows
    assert [line["label"] for line in lines] == ["tool", "fruit"] * 2
    assert "start" not in lines[0]


def test_empty_sentences_and_documents_change_nothing(classifier):
    sentences = TEST[0][0]
    [alone] = classifier.explain([sentences])
    nothing, empty, gapped, one = classifier.explain([[], "", ["", *sentences, " "], "A plum."])
    assert (nothing, [p.status for p in empty], [p.id for p in one]) == ([], ["empty"], ["4"])
    assert (one[0].label, one[0].attention) == ("fruit", [pytest.approx(1)])
    assert (gapped[0].label, gapped[-1].status, sum(gapped[0].attention)) == (None, "empty", 0)
    for ours, theirs in zip(gapped[1:-1], alone, strict=True):
        assert_allclose(ours.confidence, theirs.confidence, atol=1e-5)
        assert_allclose(ours.attention, [0, *theirs.attention, 0], atol=1e-5)
    assert classifier.predict([]) == []
    assert classifier.predict([""])[0][0].status == "empty"


def test_a_flat_list_of_sentences_gets_a_warning(fake_documents_run, capsys):
    classifier = sscls.load(fake_documents_run)
    classifier.predict([TEST[0][0]])
    assert capsys.readouterr().err == ""
    classifier.predict(TEST[0][0])
    [warning] = support.warnings_in(capsys.readouterr().err)
    assert "doc_id" in warning


def test_a_thousand_sentences(classifier):
    [(sentences, labels)] = support.topic_documents([1000], seed=2)
    [explained] = classifier.explain([sentences])
    assert np.mean([p.label == label for p, label in zip(explained, labels, strict=True)]) > 0.93
    assert max(len(p.nearby) for p in explained) == 16
    assert all(p.index in p.nearby for p in explained)
    [view] = views_of([explained], [labels])
    band, reach = view.maps[0].cells, view.radius
    assert_allclose(band[500], explained[500].attention[500 - reach : 501 + reach])
    with pytest.raises(sscls.SsclsError, match="label"):
        sscls.plots.document_figure([explained], [labels[1:]])


def test_the_maps_leave_out_an_empty_sentence(classifier):
    [explained] = classifier.explain([["My old red.", "", "A saw.", "A pear."]])
    attention, window, signal = views_of([explained], [["a", "b", "a", "c"]])[0].maps
    for ours, name in ((attention, "attention"), (window, "learned_window")):
        expected = np.delete([getattr(p, name) for p in explained if p.label], 1, axis=1)
        assert_allclose(ours.cells, expected)
    assert signal.cells.tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]


def test_sdla_on_lone_sentences_names_the_column(topics_csv, tmp_path):
    done = support.invoke("train", "--model", "sdla", "--data", topics_csv, "--out", tmp_path / "r")
    assert done.exit_code == 1
    assert "`doc_id` column" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_few_dozen_long_documents_get_enough_steps():
    from keras_sscls.inference.engines.keras import KerasEngine
    from keras_sscls.training.inputs.examples import DocumentExamples
    from keras_sscls.training.loop.optimizer import count_epochs

    config = resolve({"model": "sdla"})
    recorded = open_run(fake_engine.RECORDED / "sdla")
    window = {"document_window": config.document_window}
    engine = KerasEngine(replace(recorded, config=recorded.config.model_copy(update=window)))
    documents = [sscls.Document("1", ["A."] * 200, ["tool"] * 200)] * 30
    windows = DocumentExamples(engine, documents, "texts").epoch_size
    assert windows == 30 * 7
    steps = count_epochs(config, windows, config.batch_size, 3) * windows / config.batch_size
    assert steps >= config.min_steps


@pytest.mark.slow
@pytest.mark.usefixtures("uncompiled", "unconverted")
def test_a_frozen_encoder_reads_each_sentence_once(tiny_bert, tmp_path, monkeypatch):
    rows_encoded, call = [], sscls.encoders.TransformerEncoder.call

    @functools.wraps(call)
    def counting(self, token_ids, *args, **kwargs):
        rows_encoded.append(token_ids.shape[0])
        return call(self, token_ids, *args, **kwargs)

    monkeypatch.setattr(sscls.encoders.TransformerEncoder, "call", counting)
    documents = support.topic_documents([40] * 10)
    settings = {"units": 8, "epochs": 3, "document_window": 16, "precision": "bfloat16"}
    classifier = sscls.train(
        documents, config="paper-nicta", encoder=tiny_bert, out=tmp_path, report=False, **settings
    )
    distinct = {sentence for sentences, _ in documents for sentence in sentences}
    assert len(distinct) <= sum(rows_encoded) <= 400  # a split encodes a repeated one once
    history = support.history_of(classifier.folder)
    assert history[-1]["loss"] < history[0]["loss"]


@pytest.mark.slow
@pytest.mark.usefixtures("unconverted")
def test_fine_tuning_a_transformer_with_masked_tokens(tiny_bert, tmp_path):
    from keras_sscls.encoders import TransformerEncoder
    from keras_sscls.training.inputs.examples import DocumentExamples

    settings = SETTINGS | {"encoder_learning_rate": 0.005, "token_dropout": 0.1}
    classifier = sscls.train(TRAIN, test=TEST, encoder=tiny_bert, out=tmp_path, **settings)
    assert classifier.evaluate(TEST)["accuracy"] > 0.9
    tuned, pretrained = classifier.model.encoder, TransformerEncoder.from_checkpoint(tiny_bert)
    assert_allclose(tuned.tokens.embeddings, pretrained.tokens.embeddings)
    assert not np.allclose(tuned.blocks[0].get_weights()[0], pretrained.blocks[0].get_weights()[0])

    examples = DocumentExamples(
        classifier.engine, [sscls.Document("1", *d) for d in TRAIN], "texts"
    )
    rng, [plan] = np.random.default_rng(0), examples.plan(1)
    ids = np.concatenate([examples.feed(b, rng)[0]["sentences"]["token_ids"] for b in plan])
    counts = dict(zip(support.PIECES, np.bincount(ids.ravel()), strict=False))
    assert counts["[CLS]"] == counts["[SEP]"] == len(examples)
    assert counts["[MASK]"] / (ids > 3).sum() == pytest.approx(0.1, abs=0.02)
