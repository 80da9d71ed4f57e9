"""Tables with a 0/1 column for each label."""

import pytest

from keras_sscls import SsclsError
from tests import support
from tests.support.saving import as_table, pairs

A, B, C = [1, 0, 1, 0], [1, 1, 0, 0], [0, 0, 1, 0]
TEXTS = ["my card is lost", "charged twice", "where is it", "good morning"]
SETS = [("a", "b"), ("b",), ("a",), ()]


def sheet(columns, text="text"):
    return as_table(zip(TEXTS, *columns.values(), strict=True), (text, *columns))


def truths(corpus):
    return [truth for _, truth in pairs(corpus)]


def test_other_columns_are_not_labels(reading):
    others = {"": C, "id": C, "kept": [1] * 4, "stars": [1, 5, 4, 3], "unused": [0] * 4}
    others |= dict.fromkeys(["predicted_a", "probability_a", "truncated", "novelty"], C)
    corpus = reading(sheet(others | {"a": A, "b": B}))
    assert (truths(corpus), corpus.layout.label) == (SETS, None)
    assert "'a', 'b'" in corpus.notes[0]
    assert {"stars", "a"} & corpus.records[0].meta.keys() == {"stars"}


@pytest.mark.parametrize("name", ["question", "comment", "sentiment", "target", "document"])
@pytest.mark.parametrize("read_labels", [True, False])
def test_a_label_may_have_a_usual_columns_name(reading, name, read_labels):
    content = sheet(
        {"a": A, "b": B, "c": [0] * 4, "d": [0] * 4, name: ["no", "no", "no", "yes"]}, text="review"
    )
    expected = [*SETS[:3], (name,)] if read_labels else [None] * 4
    found = pairs(reading(content, read_labels=read_labels))
    assert found == list(zip(TEXTS, expected, strict=True))


@pytest.mark.parametrize(
    "columns",
    [
        {"label": A, "b": B, "c": C},
        {"target": A, "is_urgent": B, "has_link": C},
        {"sentiment": A, "verified": B, "retweeted": C},
        {"intent": list("pqpq"), "b": B, "c": C},
    ],
)
def test_a_label_column_beats_flags(reading, columns):
    assert truths(reading(sheet(columns))) == list(map(str, next(iter(columns.values()))))


def test_exactly_one_mark_a_row_is_single_label(reading):
    assert truths(reading(sheet({"a": A, "b": [0, 1, 0, 1]}))) == list("abab")


def test_a_blank_row_is_unlabelled_where_zeros_are_written(reading):
    assert truths(reading(sheet({"a": [1, "", "", 0], "b": [1, 1, "", 0]}))) == [
        *SETS[:2],
        None,
        (),
    ]


def test_numbers_in_any_spelling_and_a_gap(reading):
    corpus = reading(sheet({"a": ["1E+00", "0,00", "\uff11", 0], "b": [1, 1, "n/a", 0]}))
    assert truths(corpus) == SETS
    assert "empty cells of 'b' count as 0" in corpus.notes[1]


@pytest.mark.parametrize("typo", ["2", "l", "?"])
def test_a_typo_is_an_error_that_names_its_cell(reading, typo):
    content = sheet({"a": A, "b": [1, typo, 0, 0]})
    with pytest.raises(SsclsError, match=f"line 3: the column 'b' has '[{typo}]'"):
        reading(content)
    assert truths(reading(content, read_labels=False)) == [None] * 4


def test_a_run_finds_the_columns_of_its_labels(reading):
    content = sheet({"A": [1] * 4, "b": [0] * 4, "c": C, "category": list("pqpq")})
    of_run = {"known_labels": ["A", "b"], "several_labels": "all"}
    assert truths(reading(content, split="test", **of_run)) == [("A",)] * 4
    assert truths(reading(content, **of_run)) == [("A", "c") if bit else ("A",) for bit in C]


def test_the_flag_repeats_to_name_the_columns(tmp_path):
    (path := tmp_path / "a.csv").write_text(sheet({"a": A, "b": B, "c": C, "label": C}))
    flags = ["--label-column", "a", "--label-column", "B"]
    found = support.json_lines(support.invoke("data", "convert", path, *flags).stdout)
    assert [tuple(line["labels"][0]) for line in found] == SETS
    once = support.json_lines(support.invoke("data", "convert", path, *flags[:2]).stdout)
    assert [line["labels"] for line in once] == [[str(bit)] for bit in A]
    assert "labels 'a', 'b'; other 'c'" in support.invoke("data", "inspect", path, *flags).stdout


def test_shards_are_one_table(tmp_path):
    (tmp_path / "part-00000.csv").write_text(sheet({"a": [1] * 4, "b": [0] * 4}))
    (tmp_path / "part-00001.csv").write_text(sheet({"a": A, "b": B}))
    found = support.json_lines(support.invoke("data", "convert", tmp_path).stdout)
    assert [tuple(line["labels"][0]) for line in found] == [("a",)] * 4 + SETS


@pytest.mark.parametrize(
    "flags", [["Resolved", "VIP"], ["is_new", "is_paid", "has_link", "has_file", "VIP"]]
)
def test_a_column_of_classes_beside_a_few_flags_is_ambiguous(reading, flags):
    content = sheet({"Department": list("pqpq")} | dict.fromkeys(flags, A))
    with pytest.raises(SsclsError, match=r"(?s)'Department'.*'VIP'.*--label-column"):
        reading(content)
    assert truths(reading(content, label_column="Department")) == list("pqpq")
    assert truths(reading(content, label_column=flags))[0] == tuple(flags)
    assert truths(reading(content, read_labels=False)) == [None] * 4


@pytest.mark.parametrize("name", ["source", "Author", "lang", "userId", "created_at", "Remarks"])
def test_an_incidental_column_is_no_rival(reading, name):
    others = {name: list("pqpq"), "sent": ["2026-01-05"] * 3 + ["2026-01-06"], "ref": list("wxqz")}
    assert truths(reading(sheet(others | {"a": A, "b": B}))) == SETS


def test_many_columns_beat_one_of_classes_and_the_note_names_it(reading):
    corpus = reading(sheet({"team": list("pqpq"), "a": A, "b": B, "c": [0] * 4, "d": [0] * 4}))
    assert truths(corpus) == SETS
    assert "'team'" in corpus.notes[0]
