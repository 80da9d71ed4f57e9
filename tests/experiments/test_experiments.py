"""Experiments, their records and their tables, with no training."""

import inspect
import json
import re

import numpy as np
import pytest
import yaml
from scipy import stats

from keras_sscls.core.explanations import Explanation
from keras_sscls.data import datasets
from keras_sscls.experiments import experiment, grid, inspection, writing
from keras_sscls.experiments.records import Record, Records, Trial
from keras_sscls.registry.models import MODELS
from keras_sscls.runs.config import in_effect
from keras_sscls.runs.recipes import resolve
from tests.support import invoke
from tests.support.explained import explanation

PLAN = {
    "title": "Two heads",
    "seeds": 3,
    "settings": {"encoder": "words"},
    "variants": {"two": {"model": "darlm"}, "one": {"model": "arlm"}},
    "corpora": {
        "Tickets": {"settings": {"data": "example-tickets"}, "paper": {"two": {"accuracy": 96}}},
        "Zoo": {"config": "toy-zoo", "seeds": 2},
    },
}
ACCURACIES = {
    ("Tickets", "two"): [0.91, 0.95, 0.96],
    ("Tickets", "one"): [0.90, 0.91, 0.97],
    ("Zoo", "two"): [0.5, 0.6],
    ("Zoo", "one"): [0.55, 0.58],
}
HARDWARE = {"device": "CPU", "precision": "float32", "processor": "Z80", "cores": 2}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def laid_out(tmp_path, given=None, **changes):
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(PLAN | changes, sort_keys=False))
    records = Records(tmp_path / "out" / "records")
    return grid.lay_out(experiment.read("plan.yaml"), records, given or {})


def finish(row, seed, test, **extras):
    facts = {"version": "0", "hardware": HARDWARE, "seconds": 90, "gigabytes": 2, "best_epoch": 1}
    scores = {"dev": {"accuracy": 0.25}, "test": test, "history": {"stability": [0, 0.5]}}
    own = row.trials[seed]
    row.records.add(own, Record(settings=own.settings, **facts, **scores, **extras))


def finish_all(tmp_path, **changes):
    for row in laid_out(tmp_path, **changes).rows:
        for seed, accuracy in enumerate(ACCURACIES[row.corpus, row.variant]):
            finish(row, seed, {"accuracy": accuracy})


def shown(*flags):
    done = invoke("reproduce", "plan.yaml", "--no-train", "--out", "out", *flags)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def cells(markdown):
    lines = (line for line in markdown.splitlines() if line.startswith("|") and "---" not in line)
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def test_the_list_has_every_experiment_with_its_cost():
    lines = invoke("reproduce", "--list").stdout.splitlines()[2:-1]
    listed = {name: int(minutes) for name, _, minutes, *_ in map(str.split, lines)}
    assert list(listed) == experiment.names()
    assert all(listed.values())
    assert all(each.differs for each in map(experiment.read, listed))


def test_the_built_in_experiments_share_their_runs(tmp_path):
    def names(name):
        rows = grid.lay_out(experiment.read(name), Records(tmp_path), {}).rows
        return {each.name for row in rows for each in row.trials}

    tables = names("darlm-table-1") | names("darlm-table-2")
    assert (
        len(tables) == experiment.read("darlm-table-1").runs + experiment.read("darlm-table-2").runs
    )
    for name in ("darlm-table-3", "darlm-table-4", "darlm-figure-3", "darlm-figure-4"):
        assert names(name) < tables
    assert len(names("darlm-figure-5") & tables) == 2
    assert names("sdla-table-1") == names("sdla-table-2") < names("sdla-table-4")


def test_a_trial_leaves_out_just_the_settings_of_other_models():
    def taken(kind):
        parameters = inspect.signature(kind.load()).parameters.values()
        return {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}

    of_any = {key for kind in MODELS.values() for key in taken(kind)}
    for name, kind in MODELS.items():
        assert in_effect(resolve({"model": name})) & of_any == taken(kind)


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({"report": True}, True),
        ({"hops": 2}, True),
        ({"freeze_blocks": 0.5}, True),
        ({"min_steps": 7}, True),
        ({"beta_b": 4}, False),
        ({"seed": 1}, False),
        ({"epochs": 4}, False),
        ({"vectors": "glove.txt"}, False),
        ({"text_column": "body"}, False),
    ],
)
def test_what_makes_two_trials_the_same(change, is_same):
    settings = {"data": "trec", "model": "darlm", "encoder": "words", "epochs": 3}
    one, other = (Trial(resolve(each)) for each in (settings, settings | change))
    assert (one.name == other.name) is is_same
    assert Trial(resolve(other.settings)).settings == other.settings


def test_scores_have_the_mean_the_spread_and_the_papers_figure(tmp_path):
    finish_all(tmp_path, scores=["accuracy", "minutes"])
    header, *rows = cells(shown())
    assert header == ["corpus", "model", "seeds", "accuracy", "paper", "minutes"]
    for (corpus, variant, seeds, accuracy, _, minutes), key in zip(rows, ACCURACIES, strict=True):
        values = 100 * np.array(ACCURACIES[key])
        assert ((corpus, variant), int(seeds)) == (key, len(values))
        assert accuracy == f"{values.mean():.1f} ± {values.std(ddof=1):.1f}"
        assert minutes == "1.5 ± 0.0"
    assert [row[4] for row in rows] == ["96.0", "", "", ""]

    assert (tmp_path / "out/plan.md").read_text().strip() == shown().strip()
    written = json.loads((tmp_path / "out/plan.json").read_text())["rows"]
    assert [[run["test"]["accuracy"] for run in row["runs"]] for row in written] == list(
        ACCURACIES.values()
    )


def test_the_paired_interval_is_that_of_scipys_test(tmp_path):
    finish_all(tmp_path, show=["paired"])
    _, *rows = cells(shown())
    for row, corpus in zip(rows, PLAN["corpora"], strict=True):
        two, one = (100 * np.array(ACCURACIES[corpus, variant]) for variant in PLAN["variants"])
        low, high = stats.ttest_rel(two, one).confidence_interval(0.95)
        assert row[2:5] == [
            str(len(two)),
            f"{(two - one).mean():+.1f}",
            f"{low:+.1f} to {high:+.1f}",
        ]


def test_only_finished_seeds_count_and_only_like_seeds_pair(tmp_path):
    two, one, *_ = laid_out(tmp_path, show=["scores", "paired"]).rows
    for row, seed, accuracy in ((two, 0, 0.1), (two, 2, 0.7), (one, 1, 0.2), (one, 2, 0.4)):
        finish(row, seed, {"accuracy": accuracy})
    rows = cells(shown())
    assert [row[2] for row in rows[1:5]] == ["2 of 3", "2 of 3", "not run", "not run"]
    assert rows[6] == ["one", "Tickets", "1", "+30.0", "", "+30.0"]


def test_other_settings_find_no_record_and_are_stated(tmp_path):
    finish_all(tmp_path)
    markdown = shown("--set", "dropout=0.45", "--vectors", "glove.txt", "--corpus", "toy-zoo")
    assert [row[:3] for row in cells(markdown)[1:]] == [
        ["Zoo", v, "not run"] for v in ("two", "one")
    ]
    assert "dropout=0.45, vectors=glove.txt" in markdown


def test_an_encoder_takes_the_place_of_the_papers_vectors(tmp_path):
    given = {"encoder": "hf://owner/biomedical"}
    for name in experiment.names():
        rows = grid.lay_out(experiment.read(name), Records(tmp_path), given).rows
        found = {(t.config.encoder, t.config.vectors) for row in rows for t in row.trials}
        assert found == {(given["encoder"], None)}


def test_a_record_is_found_by_all_its_settings_and_not_by_its_name(tmp_path):
    finish_all(tmp_path)
    for path in (tmp_path / "out/records").iterdir():
        record = json.loads(path.read_text())
        record["settings"].pop("connected", None)  # as if DARLM's were older than that setting
        path.with_stem(f"old-{path.stem}").write_text(json.dumps(record))
        path.unlink()
    assert [row[2] for row in cells(shown())[1:]] == ["not run", "3", "not run", "2"]


def test_another_record_with_a_trials_name_is_neither_taken_nor_overwritten(tmp_path):
    row = laid_out(tmp_path).rows[0]
    finish(row, 1, {"accuracy": 0.1})
    row.records.path_of(row.trials[1]).rename(row.records.path_of(row.trials[0]))
    row = laid_out(tmp_path).rows[0]
    assert row.values("accuracy") == {1: 0.1}
    finish(row, 0, {"accuracy": 0.2})
    assert laid_out(tmp_path).rows[0].values("accuracy") == {0: 0.2, 1: 0.1}


def test_the_defaults_experiment_has_each_models_default_encoder(tmp_path):
    for rows in grid.lay_out(experiment.read("defaults"), Records(tmp_path), {}).by_corpus.values():
        ours, *plain = (row.trials[0].config for row in rows)
        usual = resolve({"model": ours.model}).encoder if plain else "pretrained:abstracts"
        assert {each.encoder for each in (ours, *plain)} == {usual}


def test_a_corpus_that_is_left_out_cannot_refuse_a_setting():
    done = invoke("reproduce", "all", "--no-train", "--corpus", "trec", "--vectors", "glove.txt")
    assert done.exit_code == 0, done.stderr
    assert "| TREC |" in done.stdout
    assert "| NICTA" not in done.stdout


def test_a_repeated_key_is_named(tmp_path):
    (tmp_path / "plan.yaml").write_text("variants:\n  a: {hops: 1}\n  a: {hops: 2}\n")
    assert re.search(r"plan\.yaml.*line 3.*'a'", invoke("reproduce", "plan.yaml").stderr)


def test_a_sweep_draws_each_seed_at_its_settings_value(tmp_path):
    variants = {"fast": {"learning_rate": "1e-2"}, "usual": None}
    changes = {"settings": {"model": "arlm"}, "corpora": {"Zoo": {"config": "toy-zoo", "seeds": 2}}}
    laid = laid_out(tmp_path, show=["sweep"], variants=variants, **changes)
    for row, accuracies in zip(laid.rows, ([0.25, 0.5], [0.75]), strict=True):
        for seed, accuracy in enumerate(accuracies):
            finish(row, seed, {"accuracy": accuracy})
    means, *seeds = (line.get_xydata().tolist() for line in writing.sweep(laid).axes[0].lines)
    assert means == [[0.005, 75], [0.01, 37.5]]
    assert seeds == [[[0.005, 75]], [[0.01, 25], [0.01, 50]]]
    assert "](out/plan-sweep.png)" in shown()


def test_words_stay_text(tmp_path):
    row = laid_out(tmp_path, show=["words"]).rows[0]
    finish(row, 0, {}, attention={"words": {"subnet 1": ["a|b", "<b>", "[x](y)"]}})
    assert cells(shown())[1][3] == r"a\|b \<b\> \[x\](y)"


def test_spans_give_each_labels_length_and_scores(tmp_path):
    paper = {"two": {"aim": 60.8, "aim length": 2.8}}
    corpora = {"Zoo": {"config": "toy-zoo", "variants": ["two"], "seeds": 1, "paper": paper}}
    variants = {"two": {"model": "sdla"}}
    [row] = laid_out(tmp_path, show=["spans"], corpora=corpora, variants=variants).rows
    aim = {"support": 9, "span_support": 4, "span_precision": 0.5, "span_f1": 0.6}
    finish(row, 0, {"per_label": {"aim": aim, "guessed only": aim | {"span_support": 0}}})
    assert [row[3:] for row in cells(shown())[1:]] == [
        ["aim", "2.2", "2.8", "50.0", "60.8", "60.0"]
    ]


def test_an_optional_corpus_is_not_run_or_fetched_without_its_data(tmp_path, monkeypatch):
    monkeypatch.setenv("SSCLS_DATA_DIR", str(tmp_path))
    monkeypatch.setattr("keras_sscls.data.datasets.download.user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr("subprocess.Popen", lambda *args, **kwargs: pytest.fail("it trained"))
    done = invoke("reproduce", "sdla-table-1", "--corpus", "pubmed20k")
    assert cells(done.stdout)[1][:5] == ["PubMed 20k", "SDLA", "not run", "", "92.8"]
    assert "sscls data inspect pubmed20k" in done.stderr

    dataset = datasets.find("pubmed20k")
    (tmp_path / dataset.name).mkdir()
    monkeypatch.delenv("SSCLS_DATA_DIR")
    for file in dataset.files:
        assert not dataset.is_on_disk
        (tmp_path / dataset.name / file.name).touch()
    assert dataset.is_on_disk


def test_the_figures_of_attention_by_hand():
    def explained(first, second, answers):
        common = {"id": "1", "index": 0, "text": "red saw", "label": "a", "confidence": 1.0}
        common |= {"probabilities": {}, "status": "ok", "truncated": False, "read_text": "red saw"}
        tokens = {"tokens": ["red", "saw"], "offsets": [(0, 3), (4, 7)], "subnet": 1}
        answers = [(label, 1.0) for label in answers]
        return Explanation(**common, **tokens, attention=[first, second], answers=answers)

    both = [explained([0.9, 0.1], [0.3, 0.7], "ab"), explained([0.8, 0.2], [0.6, 0.4], "aa")]
    found = inspection.attention_figures([*both, both[0]], ["b", "b", "a"])
    assert found.pop("words") == {"subnet 1": ["red"], "subnet 2": ["saw", "red"]}
    assert found == pytest.approx(
        {"attention_overlap": (0.4 + 0.8 + 0.4) / 3, "same_word": 1 / 3, "either_accuracy": 2 / 3}
    )


def test_a_favourite_word_is_neither_merely_common_nor_a_rare_chance():
    def texts(word, top, count):
        weights = [[0.9, 0.1]] * top + [[0.1, 0.9]] * (count - top)
        return [explanation(f"{word} x", [word, "x"], [row], 1, ()) for row in weights]

    every = [*texts("the", 30, 300), *texts("awful", 8, 10), *texts("once", 1, 1)]
    [words] = inspection.attention_figures(every, ["a"] * len(every))["words"].values()
    assert words == ["x", "awful", "once", "the"]


NO_TEST = {"Mine": {"settings": {"data": "mine.csv"}, "example": "a"}}


@pytest.mark.parametrize(
    ("changes", "flags", "facts"),
    [
        ({}, ["--set", "model=pooled"], "plan\\D+ model\\b"),
        ({}, ["--set", "seed=3"], "plan\\D+ seed\\b"),
        ({}, ["--set", "epoch=3"], "'epochs'"),
        ({}, ["--corpus", "zoo", "--corpus", "trek"], "trek.*Tickets, Zoo"),
        ({}, ["darlm-tabel-1"], "'darlm-table-1'"),
        ({"scores": ["acuracy"]}, [], "'accuracy'"),
        ({"show": ["sweep"]}, [], "plan.*sweep"),
        ({"settings": {"seed": 1}}, [], "`seed`.*`seeds`"),
        ({"settings": {"hopz": 1}}, [], "plan.*one.*Tickets.*'hopz'"),
        (
            {"variants": {"two": {"model": "darlm"}, "hops": {"model": "darlm", "hops": 3}}},
            [],
            "two.*Tickets.*hops",
        ),
        (
            {"show": ["example_labels"], "corpora": {"Zoo": {"config": "toy-zoo", "example": "x"}}},
            [],
            "toy-zoo.* x\\b.*`example`",
        ),
        ({"show": ["example_labels"]}, [], "Tickets.*`example`"),
        ({"variants": {"one": {"model": "arlm"}}}, [], "Tickets.*'two'"),
        ({"variants": {"two": {}}}, [], "`model`.*`data`"),
        ({"seed": 2}, [], "plan.yaml.*'seed'.*'seeds'"),
        ({"corpora": {"Zoo": {"data": "toy-zoo"}}}, [], "'data'.*`settings`"),
        ({"corpora": {"Zoo": None}}, [], "`model`.*`data`"),
        ({"corpora": {"Zoo": {"paper": {"two": {"acuracy": 9}}}}}, [], "'accuracy'"),
        ({"show": ["paired"], "variants": {"two": {}}}, [], "`paired`"),
        ({"show": ["spans"]}, [], "`spans`.*sdla"),
        (
            {"show": ["paired"], "corpora": NO_TEST},
            [],
            "Mine.*`test`.*dev_accuracy",
        ),
        ({"show": ["words"], "corpora": NO_TEST}, ["--no-train"], "Mine.*`test`"),
        ({"scores": ["same_word"], "corpora": NO_TEST}, [], "Mine.*`test`(?!.*dev_accuracy)"),
        ({"show": ["example_labels"], "corpora": NO_TEST}, [], "Mine.*`test`"),
    ],
)
def test_a_fault_is_named_before_any_training(tmp_path, changes, flags, facts):
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(PLAN | changes))
    done = invoke("reproduce", "plan.yaml", *flags)
    assert done.exit_code == 1
    assert re.search(facts, done.stderr, re.DOTALL), done.stderr
    assert not (tmp_path / "runs").exists()


def test_a_damaged_record_is_named(tmp_path):
    finish_all(tmp_path)
    path = next((tmp_path / "out/records").iterdir())
    path.write_text(path.read_text()[:-20])
    done = invoke("reproduce", "plan.yaml", "--out", "out")
    assert done.exit_code == 1
    assert path.name in done.stderr
