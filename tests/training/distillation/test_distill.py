"""`sscls distill` and `sscls.distill`."""

import json
import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest

import keras_sscls as sscls
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs import weights
from keras_sscls.runs.run import WEIGHTS, open_run
from keras_sscls.training.distillation.fine_tuned import RunTeacher
from keras_sscls.training.distillation.saliency import Saliency
from keras_sscls.training.loop import epochs
from keras_sscls.training.setup import preparing
from keras_sscls.training.start import start_model
from tests import support
from tests.support.exports import LABELS, assert_same, in_keras, write_random_run
from tests.support.stand_in import StandIn

SMALL = {"channels": 16, "embedding_size": 8, "heads": 2, "teacher_copies": 4, "epochs": 6}
SMALL |= {"batch_size": 32, "learning_rate": 0.02, "distractors": 0.0, "precision": "float32"}
NEW = support.topic_rows(60, seed=7)
TEXTS = [text for text, _ in NEW]
PREPARE = preparing.prepare


@pytest.fixture
def planned(monkeypatch):
    """Runs `sscls distill` as far as its checked job."""

    class PlannedError(Exception):
        pass

    def stop(*args):
        raise PlannedError(PREPARE(*args))

    def plan(*words):
        done = support.invoke("distill", *words, "--out", "student", "--debug")
        assert isinstance(done.exception, PlannedError), done.exception
        return done.exception.args[0]

    monkeypatch.setattr(preparing, "prepare", stop)
    return plan


@pytest.fixture
def moved(words_run, topics_csv, tmp_path, monkeypatch):
    """A teacher whose data is now `moved.csv`."""
    monkeypatch.chdir(tmp_path)
    config = shutil.copytree(words_run, tmp_path / "teacher") / "config.yaml"
    [data] = open_run(words_run).config.data  # that of the worker that trained it
    config.write_text(config.read_text().replace(data, str(tmp_path / "gone.csv")))
    shutil.copy(topics_csv, "moved.csv")
    (tmp_path / "inbox.txt").write_text("\n".join(TEXTS))
    return config.parent


def test_it_takes_the_teachers_splits_and_each_new_text_once(planned, words_run, moved):
    old, teacher = {text for text, _ in support.topic_rows(240)}, open_run(words_run)
    support.write_csv("more.csv", [(text.upper(), "other") for text in TEXTS], ("body", "label"))
    for words in (
        [words_run, "--data=inbox.txt", "--data=moved.csv"],
        [words_run, "--data=more.csv", "--text-column=body"],
        [moved, "--data=inbox.txt", "--data=moved.csv"],
    ):
        found = planned(*words)
        assert teacher.manifest.data_fingerprint.items() < found.data_fingerprint.items()
        texts = [each.sentences[0].lower() for each in found.distillation.unlabelled]
        assert sorted(texts) == sorted({*TEXTS} - old)
        assert (found.layout.text, found.labels) == (["text"], teacher.manifest.labels)


@pytest.mark.parametrize("split", ["dev", "test"])
def test_it_learns_no_unlabelled_text_that_it_is_scored_on(planned, words_run, moved, split):
    support.write_csv("scored.csv", NEW[:20])
    found = planned(words_run, "--data=inbox.txt", f"--{split}=scored.csv")
    learned = {each.sentences[0] for each in found.distillation.unlabelled}
    assert learned
    assert learned.isdisjoint(TEXTS[:20])


def test_its_settings_repeat_it(planned, words_run, moved):
    support.write_csv("two.csv", [("a subject", text) for text in TEXTS], ("text", "body"))
    support.write_csv("named.csv", support.topic_rows(240), ("aa", "bb"))
    for words in (
        [words_run, "--data=two.csv", "--text-column=body"],
        [moved, "--data=named.csv", "--text-column=aa", "--label-column=bb"],
    ):
        found = planned(*words)
        (moved / "again.yaml").write_text(found.config.to_yaml())
        again = PREPARE(moved / "again.yaml", {}, {})
        assert (again.data_fingerprint, again.config) == (found.data_fingerprint, found.config)


def test_the_files_that_have_not_moved_still_count_once(planned, moved, tmp_path):
    rows, config = support.topic_rows(240), moved / "config.yaml"
    left = support.write_csv(tmp_path / "left.csv", rows[:200])
    config.write_text(config.read_text().replace("data:\n", f"data:\n- {left}\n", 1))
    support.write_csv("rest.csv", rows[200:])
    for name in ("rest.csv", "moved.csv"):
        assert len(planned(moved, "--data", name).documents) == len(rows)
    left.unlink()
    warnings = planned(moved, "--data=rest.csv").warnings
    assert any("training sentences, and the data has" in each for each in warnings)


def test_with_no_labels_left_the_teachers_stand_in(planned, moved):
    support.write_csv("few.csv", [(TEXTS[0], "tool"), *[(text, "") for text in TEXTS[1:]]])
    found = planned(moved, "--data=few.csv")
    documents = [*found.splits.train, *found.splits.dev]
    given = sscls.load(moved).predict(documents)
    assert [each.labels for each in documents] == [[each.label] for each in given]
    assert len(documents) == len({*TEXTS})
    assert any("scores are of agreement" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("distill teacher --out new", r"no longer at \S+gone.csv. Give it with --data FILE"),
        ("distill teacher --data moved.csv --out teacher --overwrite", "would change the teacher"),
        ("distill teacher --data grown.csv --out new", "labels that teacher lacks: plant"),
        ("distill teacher --data empty.csv --out new", "empty.csv has no text"),
        ("distill teacher --data moved.csv --set model=darlm --out new", "cannot have model set"),
        ("distill teacher --data moved.csv --several-labels all --out new", "is multi-label"),
        ("distill teacher --data moved.csv --set refit_rows=9 --out new", "cannot have refit_rows"),
        ("distill teacher --set teacher=null --out new", "teacher follows from RUN"),
        ("distill teacher --data signs.txt --out new", "knows no word of these texts"),
        ("distill nowhere --out new", "nowhere does not exist"),
        ("train --data moved.csv --encoder cnn", "Use `sscls distill RUN`"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(moved, tmp_path, words, message):
    support.write_csv("grown.csv", [*NEW, ("a fern", "plant")])
    support.write_csv("empty.csv", [[""]], ["text"])
    (tmp_path / "signs.txt").write_text("?!\n...\n")
    before = sorted(tmp_path.rglob("*"))
    done = support.invoke(*words.split())
    assert done.exit_code == 1
    assert re.search(message, done.stderr), done.stderr
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.usefixtures("unconverted")
@pytest.mark.parametrize("encoder", ["bert", "xlm-roberta"])
def test_through_a_pruned_vocabulary_the_teacher_answers_as_it_would_the_text(tmp_path, encoder):
    teacher = write_random_run(tmp_path / "teacher", "pooled", encoder, several_labels="all")
    texts = [f"{text} {filler}" for text in TEXTS[:5] for filler in ("is", "here", "not")]
    rows = [(text, LABELS[: number % 3]) for number, text in enumerate(texts)]
    size = len(open_run(teacher).vocabulary.pieces) - 10
    settings = {"teacher": str(teacher), "vocabulary_size": size, "dev_fraction": 0} | SMALL
    own = preparing.prepare(None, settings, {"data": rows})
    pieces, model = start_model(own)
    assert len(pieces.pieces) <= size
    run = replace(open_run(teacher), folder=tmp_path, config=own.config, vocabulary=pieces)
    student = KerasEngine(run, model=model)
    ids = student.tokenizer.encode(texts).ids
    found = RunTeacher(own.distillation, student).answers(ids, [1] * len(ids))
    expected = [[*each.probabilities.values()] for each in in_keras(teacher).predict(texts)]
    assert found.probabilities == pytest.approx(np.array(expected), abs=1e-3)
    assert np.linalg.norm(found.vectors, axis=1) == pytest.approx(1, abs=1e-2)


def test_saliency_is_on_the_token_that_tells_the_label():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=300)
    ids = [rng.permutation([label, *rng.integers(3, 10, 5)]) for label in labels]
    probabilities, tokens = np.eye(3)[labels], np.array(ids)
    saliency = Saliency(rng.normal(size=(10, 12)).astype("float32"), ids, probabilities)
    assert saliency(tokens, np.ones_like(tokens), probabilities)[tokens < 3].min() > 0.9
    assert not saliency(tokens, tokens >= 3, probabilities)[tokens < 3].any()


@pytest.fixture(scope="module")
def distilled(once, words_run):
    """The student, and the command's words and output."""
    flags = ["--test", "test.csv", *support.set_flags(SMALL | {"report": True})]

    def distill(home):
        support.write_csv(home / "test.csv", NEW)
        done = support.spawn("distill", words_run, *flags, "--out", "student", cwd=home)
        assert done.returncode == 0, done.stderr
        (home / "stdout").write_text(done.stdout)

    home = once("student", distill)
    flags[1] = home / "test.csv"
    return home / "student", ["distill", words_run, *flags], (home / "stdout").read_text()


@pytest.mark.slow
def test_it_ends_with_both_side_by_side(distilled, words_run):
    folder, _, printed = distilled
    labels = [
        [each.label for each in sscls.load(run).predict(TEXTS)] for run in (words_run, folder)
    ]
    scores = (np.array(labels) == [label for _, label in NEW]).mean(axis=1)
    assert scores[1] > 0.9
    assert re.search(rf"\naccuracy +{scores[0]:.1%} +{scores[1]:.1%}\n", printed)
    assert re.search(rf"\nagreement +{np.equal(*labels).mean():.1%}\n", printed)
    assert re.search(r"\nsize +[\d.]+ MB +[\d.]+ MB\nsentences a second +[\d,]+ +[\d,]+\n", printed)
    page = (folder / "report.html").read_text()
    assert "distilled from darlm-topics" in page
    assert str(words_run.parent) not in page
    assert not (folder / "teacher.safetensors").exists()


@pytest.mark.slow
def test_a_student_is_an_ordinary_run(distilled, topics_csv, tmp_path):
    folder, texts = distilled[0], [*TEXTS, "", "pear", "?", "a pear " * 200]
    ours, exact = sscls.load(folder), list(in_keras(folder).explain(texts))
    assert_same(list(ours.explain(texts)), exact)
    assert 0 <= exact[0].novelty <= 1
    graph = onnx.load(folder / "model.onnx").graph
    assert sum(n.op_type == "Cast" and "encoder/embeddings" in n.input for n in graph.node) == 3
    exported = sscls.load(ours.export(tmp_path / "onnx", format="onnx", quiet=True))
    assert_same(list(exported.explain(texts)), exact)
    ours.export(tmp_path / "model", quiet=True)
    with StandIn(tmp_path / "model") as server, sscls.Client(server.url) as client:
        assert_same(list(client.explain(texts)), exact)
    support.run("plot", folder, "--text", "my red pear", "--out", tmp_path / "why.png")
    support.run("evaluate", folder, "--data", topics_csv, "--against", folder)


@pytest.mark.slow
@pytest.mark.usefixtures("uncompiled", "unconverted")
def test_a_warm_start_from_a_student_needs_no_teacher(distilled, tmp_path):
    rows = [*NEW, *[(f"{filler} not not", "other") for filler in support.FILLERS]]
    new = sscls.train(rows, init=distilled[0], epochs=1, report=False, out=tmp_path / "new")
    assert (new.config.teacher, new.config.learning_rate) == (None, 1e-3)
    assert len(new.labels) == 4
    assert new.evaluate(NEW)["accuracy"] > 0.9


@pytest.mark.slow
def test_it_resumes_to_the_same_weights_without_asking_again(distilled, tmp_path, monkeypatch):
    folder, words, _ = distilled
    run_epoch = epochs.EpochLoop.run

    def stopping(loop):
        with monkeypatch.context() as patch:
            patch.setattr("keras_sscls.core.console.note", interrupt)
            return run_epoch(loop)

    def interrupt(message):
        if message.startswith("epoch 2/"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(epochs.EpochLoop, "run", stopping)
        stopped = support.invoke(*words, "--out", tmp_path / "run")
    assert stopped.exit_code == 130
    assert re.search(r"labels [\d,]+ sentences", stopped.stderr)
    _, *hinted = shlex.split(stopped.stderr.splitlines()[-1])
    (tmp_path / "more.txt").write_text("a pear, a pear")
    refused = support.invoke(*hinted, "--data", tmp_path / "more.txt")
    assert "the unlabelled data differs" in refused.stderr
    done = support.run(*hinted)
    assert "resuming after epoch 2" in done.stderr
    assert not re.search(r"labels [\d,]+ sentences", done.stderr)
    assert (tmp_path / "run" / WEIGHTS).read_bytes() == (folder / WEIGHTS).read_bytes()


@pytest.mark.slow
@pytest.mark.usefixtures("unconverted")
def test_a_multi_label_student_from_python(tmp_path, capsys):
    rows, new = support.topic_sets(200), support.topic_sets(60, seed=1)
    settings = support.QUICK | {"encoder": "words", "model": "pooled", "learning_rate": 0.05}
    teacher = sscls.train(rows, out=tmp_path / "teacher", quiet=True, **settings)
    with pytest.raises(sscls.SsclsError, match="was not a file"):
        sscls.distill(teacher, out=tmp_path / "student")
    student = sscls.distill(
        teacher, rows, test=new, out=tmp_path / "student", report=False, **SMALL
    )
    found = student.metrics["distillation"]
    assert found["student"]["micro_f1"] == pytest.approx(student.evaluate(new)["micro_f1"])
    assert min(found["student"]["micro_f1"], found["agreement"]) > 0.8
    assert "micro F1" in capsys.readouterr().err


@pytest.mark.slow
def test_the_student_of_sdla_keeps_its_context_layers(tmp_path):
    teacher = write_random_run(tmp_path / "teacher", "sdla", "bert", pooling="cls", units=4)
    names = dict(zip(support.TOPICS, LABELS, strict=True))
    documents = [(s, [names[x] for x in own]) for s, own in support.topic_documents([3, 5] * 10)]
    data = support.write_documents(tmp_path / "notes.csv", documents)
    (tmp_path / "more.txt").write_text("My pear is here. The saw is old.\n")
    settings = {"channels": 16, "epochs": 3, "teacher_copies": 2, "precision": "float32"}
    settings |= {"learning_rate": 1e-9, "encoder_learning_rate": 0.02, "weight_decay": 0}
    flags = "--data", data, "--data", tmp_path / "more.txt", *support.set_flags(settings)
    done = support.run("distill", teacher, *flags, "--set=report=false", "--out", tmp_path / "run")
    sentences = json.loads((tmp_path / "run" / "manifest.json").read_text())["sentences"]
    assert f"labels {3 * sentences + 2} sentences" in done.stderr
    old, new = (
        weights.read(run.folder / WEIGHTS, run.manifest.run_id).arrays
        for run in map(open_run, (teacher, tmp_path / "run"))
    )
    context = [name for name in old if not name.startswith("encoder/")]
    assert "crf/transitions" in context
    assert all(new[name] == pytest.approx(old[name], abs=1e-5) for name in context)
    first, *_, last = support.history_of(tmp_path / "run")
    assert last["loss"] < first["loss"]
    given = [sentences for sentences, _ in documents[:3]]
    ours, exact = sscls.load(tmp_path / "run"), in_keras(tmp_path / "run")
    assert_same(list(map(list, ours.explain(given))), list(map(list, exact.explain(given))))
