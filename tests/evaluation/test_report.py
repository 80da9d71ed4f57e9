"""The report and TensorBoard's logs, through the command line."""

import json
import re
import shlex

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import keras_sscls as sscls
from keras_sscls.evaluation import deletion, report
from keras_sscls.plots import wording
from keras_sscls.runs.run import open_run
from keras_sscls.training.loop.state import TrainingState
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.support import read_page, run
from tests.support.explained import AWKWARD

SHORT = support.QUICK | {"encoder": "words", "epochs": 3, "report": True}


def rows_under(page, heading):
    [table] = page.xpath(f"//h2[@id='{heading}']/following::table[1]")
    return [[cell.text_content() for cell in row] for row in table.iter("tr")][1:]


def metrics_of(folder):
    return json.loads((folder / "metrics.json").read_text())


def logged(folder, tag):
    return [(e.step, e.value) for e in EventAccumulator(str(folder)).Reload().Scalars(tag)]


def test_the_report_has_the_runs_figures(awkward_run):
    page, metrics = read_page(awkward_run / "report.html"), metrics_of(awkward_run)
    test, shown = metrics["test"], list(AWKWARD.values())
    model, baseline, dev = rows_under(page, "scores")
    assert model[1:4] == ["60", f"{test['accuracy']:.1%}", f"{test['macro_f1']:.1%}"]
    assert baseline[:3] == [f"majority-class baseline: always {shown[1]}", "60", "30.0%"]
    assert dev[2] == f"{metrics['dev']['accuracy']:.1%}"
    assert {row[0]: row[4] for row in rows_under(page, "labels")} == {
        AWKWARD[label]: f"{own['f1']:.1%}" for label, own in test["per_label"].items()
    }
    assert {row[0]: [int(n or 0) for n in row[1:]] for row in rows_under(page, "confusion")} == {
        AWKWARD[true]: [counts.get(guess, 0) for guess in test["per_label"]]
        for true, counts in test["confusion"].items()
    }
    assert len(rows_under(page, "confidence")) == len(test["coverage"])
    found = metrics["explanation_test"]["words"]
    assert [row[1::2] for row in rows_under(page, "attention")] == [
        [f"{found[method][key]:.3f}" for key in ("removed", "kept")]
        for method in ("attribution", "attention", "random")
    ]
    assert metrics["attention_test"]["attended_fall"] == found["attention"]["removed"]
    assert any("duplicate" in item.text for item in page.iter("li"))
    assert len(page.findall(".//img")) == 3


def test_the_wrong_labels_come_first_among_the_mistakes(awkward_run):
    figures = read_page(awkward_run / "report.html").find_class("heatmap")
    places = {figure.find_class("quiet")[0].text for figure in figures[:2]}
    assert places == {"(line 3)", "(line 6)"}
    assert f"but labelled {next(iter(AWKWARD.values()))}" in figures[0].text_content()
    assert all(len(figure.findall(".//tr")) == 2 for figure in figures)


@pytest.mark.parametrize("method", ["attribution", "attention"])
def test_the_mistakes_are_shaded_by_the_more_faithful(awkward_run, tmp_path, monkeypatch, method):
    monkeypatch.setattr(deletion, "more_faithful", lambda _: method)
    sscls.load(awkward_run).evaluate(awkward_run.parent / "test.csv", report=tmp_path / "a.html")
    first = read_page(tmp_path / "a.html").find_class("heatmap")[0]
    headings = [cell.text for cell in first.iter("th")]
    if method == "attention":
        assert [each.split(" ", 2)[2] for each in headings] == ["(chosen)", "(not used)"]
    else:  # for the label that it gave, and then for the one that it missed
        fruit, tool, _ = AWKWARD.values()
        assert (headings[0], headings[1].rpartition(" (")[0]) == (f"for {tool}", f"for {fruit}")


def test_the_temperature_is_the_best_on_dev(awkward_run):
    classifier, dev = sscls.load(awkward_run, precision="float32"), awkward_run.parent / "dev.csv"
    fitted = classifier.temperature
    assert classifier.metrics["temperature"] == fitted > 1.2  # some of its labels are wrong
    losses = []
    for classifier.temperature in (fitted, fitted * 1.2, fitted / 1.2):
        losses.append(classifier.evaluate(dev)["log_loss"])
    assert min(losses) == losses[0] == pytest.approx(classifier.metrics["dev"]["log_loss"])


def test_the_reports_command_asks_for_the_same_job(awkward_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / awkward_run.name).symlink_to(awkward_run)
    *command, recipe = shlex.split(read_page(awkward_run / "report.html").find(".//pre").text)
    assert command == ["sscls", "train", "--config"]
    job, first = prepare(recipe, {}, {}), open_run(awkward_run)
    assert (job.config, job.data_fingerprint) == (first.config, first.manifest.data_fingerprint)


def test_evaluate_reports_on_other_data_and_changes_no_run(awkward_run, tmp_path):
    before = (awkward_run / "report.html").read_bytes()
    rows = [("my old pear", "<i>new</i>"), ("", "x"), *[("a red saw", next(iter(AWKWARD)))] * 2]
    data = support.write_csv(tmp_path / "june.csv", rows)
    done = run("evaluate", awkward_run, "--data", data, "--report", tmp_path / "june.html")
    page = read_page(tmp_path / "june.html")
    assert page.find(".//h1").text == "my run on june.csv"
    assert rows_under(page, "scores")[0][1] == "3"
    warnings = " ".join(item.text for item in page.iter("li"))
    assert all(part in warnings for part in ("<i>new</i>", "duplicate", "line 3"))
    assert (awkward_run / "report.html").read_bytes() == before
    assert "june.html" in done.stderr
    table = run("evaluate", awkward_run, "--data", awkward_run.parent / "dev.csv").stdout
    assert all(shown in table for shown in AWKWARD.values())
    for name in ("june.csv", "june.pdf", "june.csv/a.html"):
        refused = support.invoke(
            "evaluate", awkward_run, "--data", data, "--report", tmp_path / name
        )
        assert (refused.exit_code, ".html" in refused.stderr) == (1, True)


@pytest.mark.slow
def test_sdlas_report_shows_each_mistake_in_its_document(awkward_documents_run):
    page = read_page(awkward_documents_run / "report.html")
    first = page.find_class("document")[0]
    assert "document d0 see sentence 36 (line 37)" in first.text_content()
    assert [int(cell.text) for cell in first.find_class("place")] == list(range(26, 47))
    assert "labelled" in first.find_class("sentence")[10].text_content()
    assert [cell.text for cell in first.findall(".//th[@class='map']")] == ["each other sentence"]
    assert [word.text for word in first.find_class("sentence")[10].iter("b")] == ["My", "saw", "."]
    assert metrics_of(awkward_documents_run)["explanation_test"].keys() == {"words", "sentences"}


def test_a_failed_report_costs_no_model(tmp_path, monkeypatch, uncompiled):
    monkeypatch.setattr(report, "write", lambda *_: 1 / 0)
    flags = support.set_flags(SHORT | {"model": "pooled"})
    data = support.write_csv(tmp_path / "rows.csv", support.topic_rows(60))
    done = run("train", "--data", data, "--out", tmp_path / "run", *flags)
    assert "division by zero" in done.stderr
    assert "report.html" not in done.stdout  # the next test has it there
    monkeypatch.undo()
    rows = [("a pear", "tool"), ("a saw", "tool")]
    sscls.load(tmp_path / "run").evaluate(rows, report=tmp_path / "a.html")
    page = read_page(tmp_path / "a.html")
    assert "no attention" in page.text_content()
    assert [f for f in page.iter("figure") if re.search("(?s)tool.*a pear", f.text_content())]


@pytest.mark.slow
def test_a_resumed_run_logs_each_epoch_once_and_a_failed_test_marks_its_plots(
    topics_csv, tmp_path, monkeypatch
):
    save, summarize = TrainingState.save, deletion.summarize

    def save_and_stop(state, callbacks):
        save(state, callbacks)
        if len(state.history.rows) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(TrainingState, "save", save_and_stop)
    monkeypatch.setattr(
        deletion, "summarize", lambda drops: summarize({name: 0 * drops[name] for name in drops})
    )
    folder = tmp_path / "run"
    train = ("train", "--data", topics_csv, "--out", folder, *support.set_flags(SHORT))
    assert support.invoke(*train, "--tensorboard").exit_code == 130
    printed = run(*train, "--tensorboard", "--resume").stdout
    assert all(fact in printed for fact in ("random", str(folder / "report.html")))
    for split, column in (("train", "loss_c2"), ("validation", "dev_accuracy")):
        expected = [(r["epoch"], pytest.approx(r[column])) for r in support.history_of(folder)]
        tag = f"epoch_{column.removeprefix('dev_')}"
        assert logged(folder / "tensorboard" / split, tag) == expected

    alerts = read_page(folder / "report.html").find_class("alert")
    assert any("attention does not" in alert.text for alert in alerts)
    one = support.write_csv(tmp_path / "one.csv", [("a pear", "tool")])  # too few to test again
    run("evaluate", folder, "--data", one, "--data", one, "--report", tmp_path / "a.html")
    text = read_page(tmp_path / "a.html").text_content()
    assert "shaded by attribution" in text
    assert "(one.csv line 2)" in text
    for kind in ("attention", "words"):
        run("plot", folder, "--text", "a pear", "--kind", kind, "--out", tmp_path / "a.html")
        assert wording.CAUTION in read_page(tmp_path / "a.html").text_content()

    run(*train, "--overwrite", "--set=report=false", "--epochs", 1)
    assert not [name for name in ("tensorboard", "report.html") if (folder / name).exists()]


def test_a_report_names_files_and_no_folder_of_this_machine(awkward_run, tmp_path):
    data = tmp_path / "Jo Smith's files" / "new tickets.csv"
    data.parent.mkdir()
    support.write_csv(data, [("my pear", "never seen"), ("", "tool"), ("a / b /etc", "x")])
    run("evaluate", awkward_run, "--data", data, "--report", tmp_path / "new.html")
    for path in (awkward_run / "report.html", tmp_path / "new.html"):
        text = read_page(path).text_content()
        assert not [p for p in (*data.parents[:3], awkward_run.parent) if p.name in text]
        assert "- train.csv" in text
    warnings = " ".join(item.text for item in read_page(path).iter("li"))
    assert all(name in warnings for name in ("new tickets.csv", "my run"))
