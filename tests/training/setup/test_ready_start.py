"""Which trainings start from `pretrained:abstracts`, or from its encoder."""

import math
import re

import pytest

import keras_sscls as sscls
from keras_sscls.core.documents import labels_of, sentences_of
from keras_sscls.pretrained.delta import ABSTRACTS
from keras_sscls.runs.recipes import resolve
from keras_sscls.runs.run import open_run
from keras_sscls.training.linear import encoder_choice
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.support import literature
from tests.support.literature import TRIAL, TRIAL_LABELS, papers

pytestmark = pytest.mark.usefixtures("e5_half", "minilm")


@pytest.fixture
def export(tmp_path, e5_half):
    open_run(ABSTRACTS)  # before a test takes the network away
    return str(literature.write(tmp_path / "a.ris", "ris", papers(30)))


def test_an_export_starts_from_it_with_steps_that_follow_its_share_of_the_data(export):
    job, usual = prepare(None, {"data": [export]}, {}), resolve({"model": "sdla"})
    ready, size = job.pretrained.run, len(sentences_of(job.splits.train))
    assert (job.config.init, job.labels, job.config.pico) == (
        ABSTRACTS,
        ready.manifest.labels,
        True,
    )
    assert not any("forget" in warning or "few" in warning for warning in job.warnings)
    share = math.sqrt(size / (size + ready.manifest.train_size))
    assert job.config.learning_rate == pytest.approx(share * usual.learning_rate, rel=0.05)
    assert prepare(None, {"data": [export], "init": ABSTRACTS}, {}).config == job.config
    asked = prepare(None, {"data": [export], "learning_rate": 0.1}, {}).config
    assert (asked.init, asked.learning_rate) == (ABSTRACTS, 0.1)


def test_a_label_that_only_it_has_counts_as_under_init(export, tmp_path):
    label = papers(1)[0].sections[0][0]
    lacking = [paper._replace(sections=paper.sections[1:]) for paper in papers(30, first=31)]
    data = str(literature.write(tmp_path / "b.ris", "ris", lacking))
    given = {"data": [data], "test": export, "class_weight": {label: 2}}
    chosen, named = (prepare(None, given | more, {}) for more in ({}, {"init": ABSTRACTS}))
    assert label not in labels_of(chosen.documents)
    assert (chosen.config, chosen.warnings) == (named.config, named.warnings)


@pytest.mark.parametrize(
    "asked", [{"encoder": "minilm"}, {"model": "darlm"}, {"init": None}, {"units": 8}]
)
def test_the_user_can_say_otherwise(export, asked):
    assert prepare(None, {"data": [export]} | asked, {}).config.init is None


def test_abstracts_that_it_has_seen_are_not_scored_on_in_silence():
    ovid = str(literature.shared("structured") / "ovid.txt")
    job = prepare(None, {"data": [ovid], "test": ovid}, {})
    assert job.dev_is_seen
    assert any(re.search(r"has seen \d+ of the \d+ test", warning) for warning in job.warnings)


def test_once_assembled_it_needs_no_network(export, hub):
    hub.is_up = False
    assert prepare(None, {"data": [export]}, {}).config.init == ABSTRACTS


def test_the_papers_recipe_takes_nothing_from_it(export):
    job = prepare("paper-nicta", {"data": [export]}, {})
    assert (job.config.init, job.rival, job.config.encoder) == (None, None, "minilm")


def test_other_labels_keep_only_its_encoder_as_a_rival_and_long_documents_not_that():
    short, long = (prepare(None, {}, {"data": support.topic_documents([n] * 9)}) for n in (8, 40))
    assert (short.config.init, short.rival, long.rival) == (None, ABSTRACTS, None)


def test_new_labels_under_init_take_the_usual_steps_and_lose_the_pico_layer():
    config = prepare(None, {"init": ABSTRACTS}, {"data": support.topic_documents([8] * 9)}).config
    assert (config.pico, config.learning_rate) == (False, resolve({"model": "sdla"}).learning_rate)


@pytest.mark.slow
def test_the_probe_takes_its_encoder_for_roles_and_not_for_topics(corpora):
    def chosen(settings, objects):
        return encoder_choice.choose(prepare(None, settings, objects)).config.encoder

    assert chosen({"data": ["nicta"]}, {}) == ABSTRACTS
    rows = sscls.read("example-tickets")
    groups = [rows[start : start + 6] for start in range(0, 300, 6)]
    topics = [([d.sentences[0] for d in own], [d.labels[0] for d in own]) for own in groups]
    assert chosen({}, {"data": topics}) == "minilm"


@pytest.mark.slow
@pytest.mark.usefixtures("uncompiled", "unconverted")
def test_a_few_abstracts_of_nonsense_do_not_undo_it(tmp_path):
    export = literature.write(tmp_path / "a.ris", "ris", papers(9))
    classifier = sscls.train(export, out=tmp_path / "run", report=False, baselines=False)
    [found] = classifier.predict([TRIAL])
    assert [each.label for each in found] == TRIAL_LABELS
    assert max(found[2].pico, key=found[2].pico.get) == "POPULATION"
    later = prepare(
        None, {"init": str(classifier.folder)}, {"data": support.topic_documents([8] * 9)}
    )
    assert later.config.learning_rate == resolve({"model": "sdla"}).learning_rate


def test_a_message_calls_it_what_the_user_did(export):
    refusals = [
        ["predict", ABSTRACTS, "--text", "We did it.", "--max-novelty", 0.9],
        ["evaluate", ABSTRACTS, "--data", export, "--off-topic", export],
        ["evaluate", ABSTRACTS, "--data", export, "--against", ABSTRACTS, "--metric", "micro_f1"],
        ["distill", ABSTRACTS, "--data", export, "--set", "folds=2", "--out", f"{export}.run"],
    ]
    for words in refusals:
        said = support.invoke(*words).stderr
        assert (ABSTRACTS in said, str(open_run(ABSTRACTS).folder) in said) == (True, False), said
