"""An ambiguous file is refused or remarked on, with what was found and the flag that settles it."""

import itertools
import re

import pytest

from keras_sscls import SsclsError
from keras_sscls.core.documents import labels_of
from keras_sscls.data import datasets
from keras_sscls.data.readers import ReadOptions
from tests import support
from tests.support.saving import as_table, pairs


@pytest.mark.parametrize(
    ("content", "message", "options", "expected"),
    [
        (
            "subject,body,label\nHi,Help me,x\n",
            "(?s)'subject', 'body'.*--text-column",
            {"text_column": ["subject", "body"]},
            [("Hi\nHelp me", "x")],
        ),
        ("text,message,label\na,b,x\n", "'text', 'message'", {"text_column": "text"}, [("a", "x")]),
        (
            "text,intent,category\na,x,y\n",
            "(?s)'intent', 'category'.*--label-column",
            {"label_column": "intent"},
            [("a", "x")],
        ),
        ("text,Text,label\na,b,x\n", "--text-column", {"text_column": "Text (2)"}, [("b", "x")]),
        (
            "my card is gone,1\nit came late,2\n",
            "(?s)'my card is gone', '1'.*--text-column 1",
            {"text_column": "1", "label_column": "2"},
            [("my card is gone", "1"), ("it came late", "2")],
        ),
        (
            "question,How do I pay for it?\npraise,It came in a day or so\n",
            "--text-column 2 --label-column 1",
            {"text_column": "2", "label_column": "1"},
            [("How do I pay for it?", "question"), ("It came in a day or so", "praise")],
        ),
        (
            "My feedback\nid,Antwort\n1,a\n",
            "'id', 'Antwort'",
            {"text_column": "antwort"},
            [("a", None)],
        ),
        (",0,1\n0,a,x\n", "'0', '1'", {"text_column": "0", "label_column": "1"}, [("a", "x")]),
    ],
)
def test_a_flag_settles_what_is_refused(reading, content, message, options, expected):
    with pytest.raises(SsclsError, match=message):
        reading(content)
    assert pairs(reading(content, **options)) == expected


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("title,text,label\nHi,a,x\n", "'text'.*'title'.*--text-column"),
        ("text,label,category\na,x,y\n", "'label'.*'category'.*--label-column"),
        ("content,complaint,label\na,my card is gone,x\n", "'content'.*--text-column"),
        ("ticketText,label\na,x\n", "'ticketText'.*--text-column"),
        ("text,Issue Category\na,x\n", "'Issue Category'.*--label-column"),
        ("sentence,text,label,label_text\n1,a,x,y\n", None),
        ("text,gold_label,Predicted Label\na,x,y\n", "'gold_label'[^']*--label-column"),
        ("airline,text,airline_sentiment\nk,a,x\n", "'airline_sentiment'.*--label-column"),
        ("ticket,text,ticket_category\n7,a,x\n", "'ticket_category'.*--label-column"),
        ("text,spam_class\na,x\n", "'spam_class'.*--label-column"),
        ("text,airline_sentiment\na,x\n", "'airline_sentiment'.*--label-column"),
        ("Nachricht;Kategorie;Notiz;Notiz\na;x;;\n", None),
    ],
)
def test_a_guess_is_told(reading, content, note):
    corpus = reading(content)
    assert pairs(corpus) == [("a", "x")]
    assert [bool(re.search(note, each)) for each in corpus.notes] == ([True] if note else [])


def test_numbers_make_a_table_of_a_text_file(reading):
    assert pairs(reading("x\ta\n\ny\tb\n", "a.txt", text_column="2", label_column="1")) == [
        ("a", "x"),
        ("b", "y"),
    ]


def test_a_runs_columns_come_first_and_prediction_needs_no_label_column(reading):
    content = "subject,body,intent,category\nHi,Help,x,y\n"
    corpus = reading(content, remembered_text=["body"], read_labels=False)
    assert (pairs(corpus), corpus.notes) == ([("Help", None)], [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "__label__y __label__x a\n__label__x b\n__label__y __label__y c\n"),
        (
            "a.json",
            '[{"text": "a", "tags": ["y", "x"]}, {"text": "b", "tags": ["x"]}, '
            '{"text": "c", "tags": "y"}]',
        ),
        ("a.csv", "text,label\na,y; x\nb,x\nc,y\n"),
        ("a.csv", "text,label\na,\"['y', 'x']\"\nb,['x']\nc,['y']\n"),
    ],
)
def test_several_labels(reading, name, content):
    every = pairs(reading(content, name, several_labels="all"))
    assert every == [("a", ("y", "x")), ("b", ("x",)), ("c", ("y",))]
    for way, label in {"first": "y", "join": "x+y", "skip": None}.items():
        found = pairs(reading(content, name, several_labels=way))
        assert found == [("a", label), ("b", "x"), ("c", "y")]


def test_a_label_with_a_comma_is_one_label(reading):
    corpus = reading('text,label\na,"late, lost"\nb,late\n')
    assert (pairs(corpus), corpus.notes) == ([("a", "late, lost"), ("b", "late")], [])


def test_labels_take_their_commonest_spelling_across_files(tmp_path):
    first = support.write_csv(tmp_path / "a.csv", [("a", "bug"), ("b", "Bug ")])
    second = support.write_csv(tmp_path / "b.csv", [("c", "Bug"), ("d", "BUG"), ("e", "Bug")])
    done = support.invoke("data", "convert", first, second)
    assert [line["labels"] for line in support.json_lines(done.stdout)] == [["Bug"]] * 5
    assert re.search("'BUG'[^']*'Bug'", done.stderr)


@pytest.mark.parametrize(
    "header",
    [
        "Status,Status Category",
        "Risk,Risk Class",
        "a,Status Category",
        "a,SLA Target",
        "a,assetTag",
        "a,Priority Label",
        "a,Predicted Sentiment",
    ],
)
def test_no_label_is_guessed_from_a_label_of_something_else(reading, header):
    corpus = reading(f"Summary,{header}\nMy card was billed twice,Open,To Do\n")
    with pytest.raises(SsclsError, match=r"(?s)Summary.*--label-column"):
        corpus.labelled()


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_the_advice_for_a_file_with_no_header_reads_it(reading, order):
    texts = ["My card was billed twice", "The parcel is late", "I cannot sign in", "Refund me now"]
    rows = [(text, n % 2, "Help needed", 100 + n) for n, text in enumerate(texts)]
    first, *rest = [["", *(row[column] for column in order)] for row in rows]
    with pytest.raises(SsclsError) as error:
        reading(as_table(rest, first))
    text, label = re.search(r"--text-column (\d) --label-column (\d)", str(error.value)).groups()
    corpus = reading(as_table(rest, first), text_column=text, label_column=label)
    assert pairs(corpus) == [(row[0], str(row[1])) for row in rows]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("1.0 1 2.0 2.00 2 -3.0 -3", "1 1 2 2 2 -3 -3"),
        ("1.1 1.10 007 7 10 1.0 1e0", None),
    ],
)
def test_a_whole_number_is_one_label_however_it_ends(reading, typed, read):
    corpus = reading(as_table([("a", label) for label in typed.split()]))
    assert [label for _, label in pairs(corpus)] == (read or typed).split()
    assert ["'1.0'" in note for note in corpus.notes] == [True] * bool(read)


def test_whole_numbers_agree_across_files_and_with_a_model(tmp_path):
    files = [support.write_csv(tmp_path / f"{n}.csv", [("a", n)]) for n in ("1", "1.0")]
    lines = support.json_lines(support.run("data", "convert", *files).stdout)
    assert [line["labels"] for line in lines] == [["1"], ["1"]]
    for known, expected in [(["1.0"], ["1.0", "1.0"]), (["1", "1.0"], ["1", "1.0"])]:
        assert labels_of(datasets.read_test(files, ReadOptions(), known)) == expected


def test_labels_that_look_identical_are_one(reading):
    alike = ["a\xa0b", "a\xa0b", "a  b", "a b\u200b", "\ufeffa b", "a \xadb", "a b"]
    apart = ["cd", "c\u200cd", "c\u200dd"]
    corpus = reading(as_table(("text", label) for label in [*alike, *apart, "\u200b"]))
    assert [label for _, label in pairs(corpus)] == ["a b"] * len(alike) + [*apart, None]
    assert repr("a\xa0b") in corpus.notes[0]


def test_a_run_that_learned_two_such_labels_keeps_them_apart(tmp_path):
    known = ["a b", "a\xa0b"]
    rows = [("text", label) for label in (*known, "A b ", "A\xa0b")]
    (path := tmp_path / "a.csv").write_text(as_table(rows), encoding="utf-8")
    documents = datasets.read_test([path], ReadOptions(known_labels=known), known)
    assert list(labels_of(documents)) == known * 2


@pytest.mark.parametrize(
    ("columns", "expected", "is_named"),
    [
        ({"corrected_label": ["", "z", "ok"]}, "xzy", True),
        ({"Label (fixed)": ["y", "y", "z"]}, "yyz", True),
        ({"correction": ["y", "NA", ""]}, "yxy", True),
        ({"true_label": ["", "", "x"]}, "xxx", True),
        ({"corrected_label": ["z", "z", ""], "revised_label": ["", "w", ""]}, "zwy", True),
        ({"gold_label": ["y", "y", "x"]}, "xxy", True),
        ({"new_category": ["", "q", ""]}, "xxy", True),
        ({"corrected": ["", "the text, spelled better", ""]}, "xxy", True),
        ({"correct": ["yes", "no", ""]}, "xxy", False),
    ],
)
def test_corrections_in_an_ordinary_table(reading, columns, expected, is_named):
    def spelled(cells):  # since x and y are marks too
        return [cell * 3 if len(cell) == 1 else cell for cell in cells]

    cells = map(spelled, ["abc", "xxy", *columns.values()])
    content = as_table(zip(*cells, strict=True), ("text", "label", *columns))
    corpus = reading(content)
    assert list(labels_of(corpus.records)) == spelled(expected)
    assert all(repr(name) in str(corpus.notes) for name in columns) == is_named
    assert list(labels_of(reading(content, label_column="label").records)) == spelled("xxy")
