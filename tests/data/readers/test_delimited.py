"""Which delimiter cuts a file, and which of its quotes are stray."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls import SsclsError
from tests.support.saving import as_table, pairs

COMMAS = [("He died in May, 1, 2, leaving a widow", "Facts"), ("She married, twice", "Facts")]
LABELS = ["bug", "delivery", "billing"]
prose = st.lists(st.sampled_from(["Hi", "bug", "1,000", "it,", "\n", ",\n", '15"']), min_size=1)


@pytest.mark.parametrize(
    ("name", "stated", "delimiter", "rows"),
    [
        ("a.tsv", None, "\t", COMMAS),
        ("a.txt", "tsv", "\t", COMMAS),
        ("a.tsv", None, "\t", [("a, b, c", "x"), ("d, e, f", "y")]),
        ("a.tsv", None, "\t", [("a, b, c", "x"), ("d, e, f", "y"), ("g, h, i",)]),
        ("a.csv", None, ",", [("a; b; c", "x"), ("d; e; f", "y")]),
        ("a.csv", None, ";", [*COMMAS, ("Dismissed", "Ruling")]),
        ("a.tsv", None, ",", [("a", "x"), ("b", "y")]),
    ],
)
def test_the_delimiter_of_a_file_with_no_header(reading, name, stated, delimiter, rows):
    content = "".join(delimiter.join(row) + "\n" for row in rows)
    corpus = reading(content, name, format=stated, text_column="1", label_column="2")
    assert pairs(corpus) == [(*row, None)[:2] for row in rows]
    assert corpus.records[0].meta == {}


def test_tabs_cut_a_tsv_whose_header_has_commas(reading):
    corpus = reading("notes, text, label, etc.\tmessage\na, b, c\tHello there\n", "a.tsv")
    assert pairs(corpus) == [("Hello there", None)]


@given(
    st.sampled_from([",", ";", "|", "\t", ", "]),
    st.permutations(["id", "text", "label"]),
    st.lists(st.integers(0, 8), min_size=2, max_size=2, unique=True).map(sorted),
)
def test_a_stray_quote_swallows_no_row(reading, delimiter, header, ends):
    rows = [{"id": str(n), "text": f"my parcel no {n}", "label": LABELS[n % 3]} for n in range(12)]
    rows[ends[0]]["text"], rows[ends[1]]["text"] = '"Urgent please help', 'The screen is 15"'
    lines = [header, *([row[column] for column in header] for row in rows)]
    corpus = reading("".join(delimiter.join(line) + "\n" for line in lines))
    assert pairs(corpus) == [(row["text"], row["label"]) for row in rows]
    assert [d.place for d in corpus.records] == [f"line {n}" for n in range(2, 14)]
    [note] = corpus.notes
    assert delimiter == "\t" or f"line {ends[0] + 2}" in note  # a TSV's is of the whole file


def test_a_quote_that_may_be_stray_is_named(reading):
    corpus = reading('text,label\na,x\n"Urgent,y\nThe screen is 15",z\n')
    assert (len(corpus.records), "line 3" in corpus.notes[0]) == (2, True)
    with pytest.raises(SsclsError, match=r"line 3: \D*3\D+2"):
        reading('text,label\na,x\n"Urgent, help,x\nb,x\nThe screen is 15",z\n')


@given(st.lists(st.tuples(prose.map(" ".join).map("x {} y".format), st.sampled_from(LABELS))))
def test_a_real_cell_of_several_lines_stays_one(reading, rows):
    corpus = reading(as_table(rows))
    assert (pairs(corpus), corpus.notes) == (rows, [])


@pytest.mark.parametrize(
    ("delimiter", "text"),
    [
        (",", "Order list:\n2,apples\n3,pears"),
        (",", "it fails,line one\n1,apple,3\n2,pear"),
        (";", "Preis zu hoch;20\nbitte prüfen"),
        (",", "es kostet 3,1\nzu viel"),
    ],
)
@pytest.mark.parametrize("width", [2, 3])
def test_a_pasted_table_in_a_cell_invents_no_row(reading, delimiter, text, width):
    rows = [(n, each, str(n % 3))[:width] for n, each in enumerate([*"abcdef", text])]
    corpus = reading(as_table(rows, ("id", "text", "label")[:width], delimiter=delimiter))
    assert pairs(corpus) == [(*row[1:], None)[:2] for row in rows]


def test_a_stray_quote_among_numbers_swallows_no_row(reading):
    rows = [("refund 55", "0"), ('"order 4411', "1"), ("bill 88", "0"), ('a 27"', "1"), ("ok", "0")]
    assert pairs(reading("text,label\n" + "".join(f"{t},{n}\n" for t, n in rows))) == rows
