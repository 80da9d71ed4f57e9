"""What `data inspect`, `train` and `evaluate` say of the data."""

import json

import pytest

from keras_sscls import SsclsError
from keras_sscls.core import limits
from keras_sscls.training.job import prepare
from tests import support

CLEAN = [(f"{text} {number}", label) for number, (text, label) in enumerate(support.topic_rows(30))]


def inspect(path, *flags):
    done = support.invoke("data", "inspect", path, "--json", *flags)
    warnings = json.loads(done.stdout)["warnings"]
    assert done.stderr.splitlines() == [f"warning: {warning}" for warning in warnings]
    return warnings


@pytest.mark.parametrize(
    ("extra", "test", "phrases"),
    [
        ([], [("new", "tool")], []),
        ([("a bird", "pet")], [("new", "tool")], ["1 rare label(s) have fewer than 5 rows"]),
        ([(CLEAN[1][0].upper(), "tool")], [("new", "tool")], ["1 duplicate(s)"]),
        (
            [(CLEAN[1][0], "fruit")],
            [("new", "tool")],
            ["line 3, line 32)", "line 3, line 32: 'tool', 'fruit'"],
        ),
        ([], [("new", "tool"), CLEAN[0]], ["1 of the 2 test texts are also in train (line 3)"]),
        ([(f"t{n}", "tool") for n in range(190)], [("new", "tool")], ["'tool' has 20 times"]),
        ([("", "tool"), ("b", "")], [("new", "tool")], ["no text (line 32)", "no label (line 33)"]),
    ],
)
def test_inspect_and_train_warn_alike(tmp_path, extra, test, phrases):
    data = support.write_csv(tmp_path / "a.csv", CLEAN + extra)
    test = support.write_csv(tmp_path / "b.csv", test)
    warnings = inspect(data, "--test", test)
    assert [p in w for p, w in zip(phrases, warnings, strict=True)] == [True] * len(phrases)
    settings = {"data": str(data), "test": str(test), "encoder": "words"}
    assert prepare(None, settings, {}).warnings == warnings


def test_test_labels_take_the_training_datas_spelling():
    objects = {"data": CLEAN, "test": [("new", "TOOL")] * 50}
    job = prepare(None, {"encoder": "words"}, objects)
    assert (job.labels, job.splits.test[0].labels) == (["animal", "fruit", "tool"], ["tool"])


@pytest.mark.parametrize(
    ("model", "most"), [("darlm", limits.LABELS), ("sdla", limits.SDLA_LABELS)]
)
def test_too_many_labels_are_refused(model, most):
    rows = [(["a", "b"], [f"x{n}", "y"]) for n in range(most)]
    with pytest.raises(SsclsError, match=f"{most + 1:,} labels, over {model}'s limit of {most:,}"):
        prepare(None, {"model": model}, {"data": rows})


@pytest.mark.parametrize(
    ("text", "encoder", "phrase"),
    [
        ("my old hammer", "bert", None),
        ("бандероль не пришла", "bert", "100% of the letters in a sample are unknown to it. Use"),
        ("mein alter hammer", "bert", "into 3.3 pieces on average. Use --encoder words, or"),
        ("my old hammer " * 4, "bert", "1 of 1 sampled texts would be cut at 13 tokens"),
        ("не пришла", "words", None),
        ("бандероль не пришла", "words", "would be cut"),  # one text gives no piece but letters
    ],
)
def test_inspect_judges_an_encoder(tmp_path, tiny_bert, text, encoder, phrase):
    data = support.write_csv(tmp_path / "a.csv", [[text]], ["text"])
    encoder = tiny_bert if encoder == "bert" else encoder
    warnings = inspect(data, "--encoder", encoder, "--max-tokens", 13)
    assert [phrase in warning for warning in warnings] == ([True] if phrase else [])


def test_evaluate_counts_an_unseen_label_as_wrong(words_run, tmp_path):
    first = support.write_csv(tmp_path / "a.csv", [("my old hammer", "TOOL")])
    second = support.write_csv(tmp_path / "b.csv", [("my old hammer", "car")] * 3)
    done = support.invoke("evaluate", words_run, "--data", first, "--data", second, "--json")
    scores = json.loads(done.stdout)
    assert (scores["accuracy"], scores["unseen_labels"]) == (0.25, {"car": 3})
    assert "3 sentence(s) have labels that" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "covered"),
    [("trec", True), ("nicta", True), ("mr", True), ("wisesight/valid.jsonl.gz", False)],
)
def test_minilm_covers_english_and_not_thai(corpora, minilm, name, covered):
    warnings = inspect(name if covered else corpora / name, "--encoder", "minilm")
    assert any("does not cover" in warning for warning in warnings) != covered
