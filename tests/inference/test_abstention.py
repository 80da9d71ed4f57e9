"""A text with no known token gets no label, in runs of any age. Exports: `test_serving.py`."""

import pytest

import keras_sscls as sscls
from keras_sscls.inference import streaming
from keras_sscls.tokenizers import coverage
from tests import support
from tests.release.write_runs import HERE
from tests.support.exports import write_random_run

OLD = HERE / "format-1"
UNKNOWN = ["бандероль не пришла", "😀🙏🏽", "Жук, жук!", "?!", "$ ❤️"]
RUSSIAN = UNKNOWN[0]


@pytest.mark.parametrize("model", ["darlm", "arlm", "pooled"])
def test_a_lone_text_abstains_unless_a_word_is_known(model):
    flags = [word for text in (*UNKNOWN, "Ж saw 😀", " ") for word in ("--text", text)]
    *unknown, known, empty = support.json_lines(support.run("predict", OLD / model, *flags).stdout)
    assert (known["status"], empty["status"]) == ("ok", "empty")
    for line in unknown:
        assert (line["status"], line["label"]) == ("abstained", None)
        assert [line["confidence"], *line["probabilities"].values()] == pytest.approx([1 / 3] * 4)


def test_in_a_document_it_abstains_and_stays_context():
    classifier = sscls.load(OLD / "sdla", precision="float32")
    sentences = ["A plum.", "Жук!", "My saw."]
    [found] = classifier.explain([sentences])
    assert [(p.status, p.label is None) for p in found] == [
        *[("ok", False), ("abstained", True), ("ok", False)]
    ]
    assert found[0].attention[1] > 0
    scores = classifier.evaluate([(sentences, [found[0].label, "fruit", found[2].label])])
    assert (scores["abstained"], scores["accuracy"]) == (1, pytest.approx(2 / 3))


def test_predict_ends_with_the_coverage_of_its_whole_input(tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "PART_SENTENCES", 7)
    monkeypatch.setattr(coverage, "SAMPLE", 8)
    english = [text for text, _ in support.topic_rows(20)]

    def warnings(texts):
        (tmp_path / "in.txt").write_text("\n".join(texts))
        done = support.run("predict", OLD / "pooled", tmp_path / "in.txt", "-q")
        return done.stderr.splitlines()

    count, advice = warnings(english + [RUSSIAN] * 10)
    assert "10 of 30" in count
    assert "--encoder words" in advice
    assert warnings(english) == warnings(["my old sawn"]) == warnings(["my Ж pear"]) == []


@pytest.mark.parametrize("known", [0, 2])
def test_scores_and_the_report_count_it_as_wrong(tmp_path, known):
    classifier = sscls.load(OLD / "arlm", precision="float32")
    right = [(p.text, p.label) for p in classifier.predict(["my pear", "a saw"][:known])]
    rows = right + [(RUSSIAN, label) for label in classifier.labels]
    scores = classifier.evaluate(rows, report=tmp_path / "report.html")
    assert (scores["abstained"], scores["accuracy"]) == (3, known / len(rows))
    assert [row["coverage"] for row in scores["coverage"][:1]] == [known / len(rows)][:known]
    notes = support.read_page(tmp_path / "report.html").xpath("//h2[@id='warnings']/preceding::p")
    assert [note for note in notes if note.text.startswith("3 ")]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["heatmap.png", "heatmap.html"])
@pytest.mark.parametrize("model", ["darlm", "sdla"])
def test_it_can_be_drawn(tmp_path, model, name):
    run = write_random_run(tmp_path / "run", model, "bert")
    support.run("plot", run, "--text", "Жук. Жук, жук!", "--out", tmp_path / name)
    if name.endswith("html"):
        shown = support.read_page(tmp_path / name).body.text_content()
        assert ("abstained" in shown, "(chosen)" in shown) == (True, False)
    assert (tmp_path / name).stat().st_size > 1000
