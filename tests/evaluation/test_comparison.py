import json
import re

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as oracle

from keras_sscls import Document
from keras_sscls.evaluation.comparison import Comparison, Gate, Side
from keras_sscls.evaluation.evaluate import Evaluation
from keras_sscls.evaluation.metrics import METRICS, metrics_of
from keras_sscls.registry.tasks import TASKS
from tests import support
from tests.support import fake_engine

LABELS = ["a", "b", "c", "d"]
SINGLE, MULTI, SEQUENTIAL = (TASKS[name] for name in ("single-label", "multi-label", "sequential"))


def random_documents(task, count):
    """Some have a label that no run knows."""
    rng, names = np.random.default_rng(0), np.array([*LABELS, "unseen"])
    if task.multi_label:
        sets = (tuple(names[rng.random(5) < 0.3].tolist()) for _ in range(count))
        return [Document("1", [f"text {i}"], [own]) for i, own in enumerate(sets)]
    sizes = rng.integers(1, 7, count) if task.in_context else [1] * count
    return [
        Document("1", [f"text {i}"] * size, sorted(rng.choice(names, size).tolist()))
        for i, size in enumerate(sizes)
    ]


def evaluation(task, documents, seed):
    """Of a noisy model, for which one sentence in 20 is empty."""
    truths = [truth for document in documents for truth in document.labels]
    rng = np.random.default_rng(seed)
    logits = 2 * MULTI.targets(truths, LABELS) - 1 + rng.normal(size=(len(truths), len(LABELS)))
    odds, answered = np.exp(logits), rng.random(len(truths)) > 0.05
    probabilities = odds / (1 + odds if task.multi_label else odds.sum(axis=1, keepdims=True))
    probabilities *= answered[:, None]
    outputs = {
        "probabilities": probabilities,
        "label_id": np.where(answered, logits.argmax(axis=1), -1),
        "label_ids": np.where(probabilities > 0.5, np.arange(len(LABELS)), -1),
    }
    return Evaluation(task, LABELS, documents, outputs, task.scores(documents, outputs, LABELS))


def compare(new, old, metric="accuracy"):
    gate = Gate(metric, 0.0)
    return Comparison(Side.of(new, gate), Side.of(old, gate), gate)


@pytest.mark.parametrize("task", [SINGLE, MULTI, SEQUENTIAL], ids=lambda task: task.name)
def test_a_reweighted_statistic_is_the_score_of_that_resample(task):
    found = evaluation(task, random_documents(task, 60), seed=1)
    rows = np.split(
        np.arange(found.scores["sentences"]), np.cumsum([len(d.labels) for d in found.documents])
    )
    for size in (3, 60):  # the small one lacks some labels
        drawn = np.random.default_rng(2).integers(60, size=size)
        chosen = np.concatenate([rows[index] for index in drawn])
        outputs = {name: column[chosen] for name, column in found.outputs.items()}
        expected = task.scores([found.documents[index] for index in drawn], outputs, LABELS)
        assert set(metrics_of(task)) == expected.keys() & METRICS.keys()
        for key in metrics_of(task):
            got = METRICS[key].statistic(found).under(np.bincount(drawn, minlength=60))
            assert got == pytest.approx(expected[key]), key


def scipy_interval(score, units):
    """`score` takes the sentences' rows, and `units` has those of each unit."""

    def statistic(drawn):
        return score(np.concatenate([units[index] for index in drawn]))

    options = {"n_resamples": 500, "method": "percentile", "vectorized": False, "rng": 0}
    return stats.bootstrap([np.arange(len(units))], statistic, **options).confidence_interval


def assert_close(interval, expected):
    assert interval == pytest.approx(list(expected), abs=0.1 * (expected.high - expected.low))


def test_the_intervals_are_scipys_over_documents():
    documents = random_documents(SEQUENTIAL, 80)
    new, old = (evaluation(SEQUENTIAL, documents, seed) for seed in (1, 2))
    truth = np.array([[*LABELS, "unseen"].index(x) for d in documents for x in d.labels])
    units = np.split(np.arange(len(truth)), np.cumsum([len(d.labels) for d in documents])[:-1])
    ours, theirs = (each.outputs["label_id"] for each in (new, old))

    def macro_f1(true, predicted):
        return oracle.f1_score(true, predicted, labels=range(5), average="macro")

    intervals = compare(new, old).intervals
    for key, score in {"accuracy": lambda a, b: np.mean(a == b), "macro_f1": macro_f1}.items():
        expected = scipy_interval(
            lambda rows, f=score: f(truth[rows], ours[rows]) - f(truth[rows], theirs[rows]), units
        )
        assert_close(intervals[key], expected)
    assert compare(new, old).intervals == intervals


def test_the_intervals_of_label_sets_are_scipys():
    documents = random_documents(MULTI, 150)
    new, old = (evaluation(MULTI, documents, seed) for seed in (1, 2))
    truth = np.array([[x in d.labels[0] for x in (*LABELS, "unseen")] for d in documents])
    ours, theirs = (np.pad(e.outputs["label_ids"] >= 0, [(0, 0), (0, 1)]) for e in (new, old))
    scores = {
        "micro_f1": lambda a, b: 2 * (a & b).sum() / (a.sum() + b.sum()),
        "exact_match": lambda a, b: (a == b).all(axis=1).mean(),
    }
    assert scores["micro_f1"](truth, ours) == oracle.f1_score(truth, ours, average="micro")
    intervals = compare(new, old).intervals
    for key, score in scores.items():
        expected = scipy_interval(
            lambda rows, f=score: f(truth[rows], ours[rows]) - f(truth[rows], theirs[rows]),
            np.arange(150)[:, None],
        )
        assert_close(intervals[key], expected)


def test_copies_of_a_text_do_not_narrow_the_interval():
    def copied(found):
        shouted = [Document("1", [d.sentences[0].upper()], d.labels) for d in found.documents]
        outputs = {name: np.concatenate([own] * 4) for name, own in found.outputs.items()}
        return found._replace(documents=[*found.documents, *shouted] * 2, outputs=outputs)

    pair = [evaluation(SINGLE, random_documents(SINGLE, 100), seed) for seed in (1, 2)]
    once, often = compare(*pair), compare(*map(copied, pair))
    assert often.units == 100
    assert often.intervals["accuracy"] == pytest.approx(once.intervals["accuracy"], abs=0.02)


@pytest.fixture
def gate(fake_run, write_fake_run, tmp_path):
    """Compares a run that misses some of 100 texts, which are of tools, with one that has none."""
    worse = write_fake_run("pooled", ["animal", "fruit"])

    def evaluate(missed, *flags, swapped=False):
        rows = support.topic_rows(400, seed=5)
        tools, others = ([r for r in rows if (r[1] == "tool") == own] for own in (True, False))
        table = support.write_csv(tmp_path / "new.csv", tools[:missed] + others[: 100 - missed])
        new, old = (fake_run, worse) if swapped else (worse, fake_run)
        return support.invoke("evaluate", new, "--against", old, "--data", table, *flags)

    return evaluate


def test_with_no_flag_any_loss_fails_and_one_within_chance_says_so(gate):
    slight, clear = gate(1), gate(20)
    assert (slight.exit_code, clear.exit_code) == (1, 1)
    assert re.search(r"accuracy +100.0% +99.0% +-1.0 +-\d.0 to \+0.0 +100", slight.stdout)
    assert all(fact in slight.stderr for fact in ("1 fewer of 100", "holds 0", "--tolerance"))
    assert clear.stderr.endswith("it labels 20 fewer of 100 sentences right.\n")


@pytest.mark.parametrize(("missed", "tolerance"), [(1, "0.01"), (7, "0.07"), (0, "0")])
def test_a_loss_of_just_the_tolerance_passes(gate, missed, tolerance):
    assert gate(missed, "--tolerance", tolerance).exit_code == 0
    assert gate(missed + 1, "--tolerance", tolerance).exit_code == 1


def test_the_metric_decides_and_json_has_its_interval(gate):
    done = gate(2, "--metric", "macro_f1", "--tolerance", "0.05", "--json")
    found = json.loads(done.stdout)
    assert (done.exit_code, "macro F1" in done.stderr) == (1, True)
    assert (found["worse"], found["metric"], found["tolerance"]) == (True, "macro_f1", 0.05)
    for key in ("accuracy", "macro_f1"):
        assert found["difference"][key] == found[key] - found["against"][key]
        assert found["interval"][key][0] < found["difference"][key] < found["interval"][key][1]


def test_a_lower_log_loss_is_better_and_its_tolerance_is_no_rate(gate):
    worse = gate(20, "--metric", "log_loss", "--tolerance", "1")
    assert (worse.exit_code, "higher" in worse.stderr) == (1, True)
    assert re.search(r"log loss +0\.\d{3} +3\.\d{3} +\+3\.\d{3} +\+", worse.stdout)
    assert gate(20, "--metric", "log_loss", "--tolerance", "5").exit_code == 0
    assert gate(20, "--metric", "log_loss", swapped=True).exit_code == 0


def test_each_run_predicts_once_and_none_for_a_bad_flag(gate, monkeypatch):
    calls, predict = [], fake_engine.FakeEngine.predict
    monkeypatch.setattr(
        fake_engine.FakeEngine, "predict", lambda *a, **k: calls.append(1) or predict(*a, **k)
    )
    for flags, fact in (
        (("--metric", "macro-f1"), "'macro_f1'"),
        (("--metric", "micro_f1"), "single-label"),
        (("--metric", "pk"), "accuracy, macro_f1, log_loss, ece"),
        (("--metric", "sentences"), "accuracy"),
        *((("--tolerance", value), "0.01") for value in ("-0.01", "nan", "inf", "1", "2")),
    ):
        done = gate(1, *flags)
        assert (done.exit_code, fact in done.stderr, calls) == (1, True, []), done.stderr
    done = gate(1, "--tolerance", "0.5")
    assert (done.exit_code, "50 points" in done.stderr, len(calls)) == (0, True, 2)


@pytest.mark.parametrize("flags", [("--metric", "accuracy"), ("--tolerance", "0")])
def test_both_flags_go_with_against(fake_run, flags):
    done = support.invoke("evaluate", fake_run, "--data", "absent.csv", *flags)
    assert (done.exit_code, "--against" in done.stderr) == (2, True)


def test_spans_take_two_runs_that_read_documents(fake_documents_run, write_fake_run, tmp_path):
    table = support.write_documents(tmp_path / "new.csv", support.topic_documents([7, 9] * 8))
    worse, lone = write_fake_run("sdla", ["animal", "fruit"]), write_fake_run()

    def status(new, old, metric):
        flags = ("--against", old, "--data", table, "--metric", metric)
        return support.invoke("evaluate", new, *flags)

    for metric in ("span_f1", "pk"):
        assert status(fake_documents_run, worse, metric).exit_code == 0
        assert "is worse" in status(worse, fake_documents_run, metric).stderr
        assert f"no score of {lone}" in status(fake_documents_run, lone, metric).stderr
    assert "16 distinct" in status(fake_documents_run, lone, "accuracy").stdout
