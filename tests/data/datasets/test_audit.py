"""What `data inspect`, `train` and `evaluate` say of the data."""

import json
import re

import pytest

from keras_sscls import SsclsError
from keras_sscls.core import limits
from keras_sscls.training.setup.preparing import prepare
from tests import support

CLEAN = [(f"{text} {number}", label) for number, (text, label) in enumerate(support.topic_rows(30))]


def inspect(path, *flags):
    done = support.invoke("data", "inspect", path, "--json", *flags)
    warnings = json.loads(done.stdout)["warnings"]
    assert done.stderr.splitlines() == [f"warning: {warning}" for warning in warnings]
    return warnings


@pytest.mark.parametrize(
    ("extra", "test", "facts"),
    [
        ([], [("new", "tool")], []),
        ([("a bird", "pet")], [("new", "tool")], [r"^1\D+5\b.*'pet'"]),
        ([(CLEAN[1][0].upper(), "tool")], [("new", "tool")], [r"^1\D+line 3, line 32"]),
        (
            [(CLEAN[1][0], "fruit")],
            [("new", "tool")],
            ["line 3, line 32", "line 3, line 32.*'tool', 'fruit'"],
        ),
        ([], [("new", "tool"), CLEAN[0]], [r"^1\D+2 test.*line 3"]),
        ([(f"t{n}", "tool") for n in range(190)], [("new", "tool")], [r"'tool'\D+20\b"]),
        ([("", "tool"), ("b", "")], [("new", "tool")], ["line 32", "line 33"]),
    ],
)
def test_inspect_and_train_warn_alike(tmp_path, extra, test, facts):
    data = support.write_csv(tmp_path / "a.csv", CLEAN + extra)
    test = support.write_csv(tmp_path / "b.csv", test)
    warnings = inspect(data, "--test", test)
    assert all(re.search(*pair) for pair in zip(facts, warnings, strict=True)), warnings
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
    with pytest.raises(SsclsError, match=f"{most + 1:,}.*{model}.*{most:,}"):
        prepare(None, {"model": model}, {"data": rows})


@pytest.mark.parametrize(
    ("text", "encoder", "facts"),
    [
        ("my old hammer", "bert", None),
        ("бандероль не пришла", "bert", "100%.*--encoder words"),
        ("mein alter hammer", "bert", r"3\.3.*--encoder words"),
        ("my old hammer " * 4, "bert", r"1\D+1\D+13\b"),
        ("не пришла", "words", None),
        ("бандероль не пришла", "words", r"\b13\b"),  # one text gives no piece but letters
    ],
)
def test_inspect_judges_an_encoder(tmp_path, tiny_bert, text, encoder, facts):
    data = support.write_csv(tmp_path / "a.csv", [[text]], ["text"])
    encoder = tiny_bert if encoder == "bert" else encoder
    warnings = inspect(data, "--encoder", encoder, "--max-tokens", 13)
    assert [bool(re.search(facts, warning)) for warning in warnings] == ([True] if facts else [])


def test_evaluate_counts_an_unseen_label_as_wrong(fake_run, tmp_path):
    first = support.write_csv(tmp_path / "a.csv", [("my old hammer", "TOOL")])
    second = support.write_csv(tmp_path / "b.csv", [("my old hammer", "car")] * 3)
    done = support.invoke("evaluate", fake_run, "--data", first, "--data", second, "--json")
    scores = json.loads(done.stdout)
    assert (scores["accuracy"], scores["unseen_labels"]) == (0.25, {"car": 3})
    assert re.search(r"\b3\b.*'?car", done.stderr)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "covered"),
    [("trec", True), ("nicta", True), ("mr", True), ("wisesight/valid.jsonl.gz", False)],
)
def test_minilm_covers_english_and_not_thai(corpora, minilm, name, covered):
    warnings = inspect(name if covered else corpora / name, "--encoder", "minilm")
    assert any("minilm" in warning for warning in warnings) != covered
