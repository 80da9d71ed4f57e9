"""With no --encoder, the data's language chooses one."""

import json

import keras
import pytest

import keras_sscls as sscls
from keras_sscls.pretrained.checkpoint import ALIASES, Checkpoint
from keras_sscls.runs.run import open_run
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.support.checkpoints import write_checkpoint
from tests.support.exports import write_random_run

ENGLISH = support.topic_rows(30)
GERMAN = [("Wo ist mein Paket", "a"), ("Wie wird das Wetter", "b"), ("Stelle einen Wecker", "c")]
GERMAN = [(f"{text} {number}", label) for number in range(10) for text, label in GERMAN]
RUSSIAN = [(f"Где мой заказ {number}", "ab"[number % 2]) for number in range(30)]
CHEROKEE = [(f"ᎣᏏᏲ ᏙᎯᏧ {number}", "ab"[number % 2]) for number in range(30)]
CODES = [(f"the qzxv jkqw{'xyz'[number % 3]} {number}", "ab"[number % 2]) for number in range(30)]


@pytest.fixture
def english(hub, tmp_path):
    for alias in ("e5-half", "minilm"):
        hub.add_alias(alias, write_checkpoint(tmp_path / "english", layers=6))
    return hub


@pytest.fixture
def both(english, tmp_path):
    english.add_alias("multilingual", write_checkpoint(tmp_path / "many", "xlm-roberta", layers=1))
    return english


def chosen(rows, recipe=None, **settings):
    job = prepare(recipe, settings, {"data": rows, "dev": rows[:3], "test": rows[:3]})
    return job.config.encoder, " ".join(job.notes)


@pytest.mark.parametrize(
    ("rows", "encoder", "why"),
    [
        (ENGLISH, "e5-half", ""),
        (CODES, "e5-half", ""),
        (GERMAN, "multilingual", "pieces"),
        (RUSSIAN, "multilingual", "100% of the letters"),
        (CHEROKEE, "words", "script"),
    ],
)
def test_it_says_which_and_why_and_fetches_no_other_weights(both, rows, encoder, why):
    name, notes = chosen(rows)
    assert (name, bool(notes)) == (encoder, bool(why))
    assert why in notes
    assert both.downloads.count("model.safetensors") == (encoder != "words")
    assert rows is not ENGLISH or "sentencepiece.bpe.model" not in both.downloads


def test_documents_choose_too_but_not_under_the_papers_recipe(both):
    documents = [([text, text], [label, "z"]) for text, label in GERMAN]
    assert chosen(documents)[0] == "multilingual"
    assert chosen(documents, "paper-nicta")[0] == "minilm"


def test_an_encoder_that_was_asked_for_stays(both):
    assert chosen(GERMAN, encoder="e5-half") == ("e5-half", "")


def test_words_stands_in_for_what_cannot_be_fetched_with_its_own_defaults(english):
    job = prepare(None, {}, {"data": GERMAN})
    assert job.config == prepare(None, {"encoder": "words"}, {"data": GERMAN}).config
    assert "multilingual could not be downloaded" in job.notes[0]
    with pytest.raises(sscls.SsclsError, match=r"(?s)could not be downloaded.*--freeze"):
        chosen(GERMAN, freeze=True)


def test_english_jargon_stays_english_where_multilingual_cannot_be_asked(english):
    assert chosen([(f"the {text} is not here", label) for text, label in CODES])[0] == "e5-half"


def test_a_training_that_began_with_the_default_resumes_with_it(both, tmp_path):
    objects = {"data": GERMAN}
    began = prepare(None, {"encoder": "e5-half"}, objects)
    run = open_run(write_random_run(tmp_path, "darlm", "bert"))
    started = [run.noting(data_fingerprint=began.data_fingerprint)]
    assert prepare(None, {}, objects, started).config == began.config


def test_with_no_vocabulary_at_all_only_english_is_an_error(hub):
    hub.is_up = False
    assert [chosen(rows)[0] for rows in (GERMAN, RUSSIAN)] == ["words", "words"]
    with pytest.raises(sscls.SsclsError, match="could not download intfloat"):
        chosen(ENGLISH)


@pytest.mark.slow
def test_a_resumed_training_keeps_its_choice(english, tmp_path, uncompiled):
    def interrupt(epoch, logs):
        raise KeyboardInterrupt

    given = support.TINY | {"epochs": 2, "out": tmp_path / "run"}
    stop = keras.callbacks.LambdaCallback(on_epoch_end=interrupt)
    with pytest.raises(KeyboardInterrupt):
        sscls.train(GERMAN, **given, callbacks=[stop])
    english.add_alias("multilingual", write_checkpoint(tmp_path / "many", "xlm-roberta"))
    assert sscls.train(GERMAN, **given, resume=True).config.encoder == "words"


@pytest.mark.slow
def test_a_german_file_becomes_a_model_a_heatmap_and_an_export(both, tmp_path):
    data, run = support.write_csv(tmp_path / "de.csv", GERMAN), tmp_path / "run"
    flags = support.set_flags({k: v for k, v in support.TUNED.items() if k != "teacher_copies"})
    done = support.run("train", "--data", data, "--out", run, *flags)
    assert "chose --encoder multilingual" in done.stderr
    assert json.loads((run / "manifest.json").read_text())["checkpoint"] == ALIASES["multilingual"]
    both.is_up = False
    [found] = sscls.load(run).explain(["Wo ist  mein Päckchen?"])
    assert (found.label, found.words()[0]) == ("a", ["Wo", "ist", "mein", "Päckchen", "?"])
    support.run("plot", run, "--text", found.text, "--out", tmp_path / "map.html")
    assert "Päckchen" in support.read_page(tmp_path / "map.html").text_content()
    done = support.spawn("export", run, "--out", tmp_path / "served")
    assert "verified" in done.stdout
    assert len(done.stderr.splitlines()) == 2  # our two notes, and no library's log


@pytest.mark.slow
def test_with_the_real_vocabularies_everyday_french_is_not_english(downloaded, monkeypatch):
    for name in ("e5-half", "multilingual"):
        downloaded(name, weights=False)
    monkeypatch.setattr(Checkpoint, "with_weights", lambda checkpoint: checkpoint)
    french = ["Je veux annuler ma commande", "Le service client ne répond pas à mon message"]
    clinical = ["The patients in the trial were given metformin", "It was not a placebo effect"]
    for texts, encoder in ((french, "multilingual"), (clinical, "e5-half")):
        assert chosen(list(zip(texts, "ab", strict=True)) * 50)[0] == encoder
