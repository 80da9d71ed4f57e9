"""Plain text whose lines end at a margin, as text copied from a PDF does."""

import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls.data.readers.opening import SAMPLE_BYTES
from keras_sscls.data.text import heading_table, splitting
from tests import support

SENTENCES = [
    "Falls are common among older people who live alone, and most of them are never reported.",
    "We asked whether a diary, kept by the people themselves, would bring more of them to light.",
    "Nurses in Leeds and York gave a diary to each of 80 adults at the start of the winter.",
    "The others had the usual care, which is a visit from a nurse in every third month.",
    "Those with a diary reported twice as many falls as the others did in the first year.",
    "A diary costs little, and it may show who needs help before a fall does real harm.",
]
TEXT = " ".join(SENTENCES)
LINES = textwrap.wrap(TEXT, 60)


@pytest.fixture(scope="module")
def documents(reading):
    def read_and_split(content, **options):
        records = reading(content, "paper.txt", splits_text=True, **options).records
        return [splitting.split(record, heading_table.built_in()) for record in records]

    return read_and_split


@given(
    st.lists(st.sampled_from(SENTENCES), min_size=4, max_size=30),
    st.integers(40, 120),
    st.sampled_from(["\n", "\r\n", " \n"]),
)
def test_sentences_are_joined_at_any_width(documents, sentences, width, end):
    [document] = documents(end.join(textwrap.wrap(" ".join(sentences), width)))
    assert document.sentences == sentences


@pytest.mark.parametrize("last", ["Received 3 May 2020", "and the rest was not cop", "\f"])
def test_the_last_line_need_not_end_a_sentence(documents, last):
    [document] = documents("\n".join([*LINES, last]))
    assert document.sentences[:5] == SENTENCES[:5]
    assert document.text == f"{TEXT} {last}".strip()


def test_a_file_that_is_longer_than_the_sample(documents):
    sentences = SENTENCES * (SAMPLE_BYTES // len(TEXT) + 9)
    [document] = documents(textwrap.fill(" ".join(sentences), 70))
    assert document.sentences == sentences


@pytest.mark.parametrize(
    ("wrapped", "whole"),
    [
        ("classi-\nfication", "classification"),
        ("classi\xad\n\ufb01cation", "classification"),
        ("e\ufb00ort\nand", "effort and"),
        ("well-\nknown", "well-known"),
        ("home-\nbased", "home-based"),
        ("COVID-\n19", "COVID-19"),
        ("face-to-\nface", "face-to-face"),
        ("pre-\nand post-test", "pre- and post-test"),
        ("co-\nworker or co-worker", "co-worker or co-worker"),
        ("them-\nselves", "themselves"),
    ],
)
def test_hyphens_and_ligatures(documents, wrapped, whole):
    form = "Each of them was also told to write down any {} in the diary."
    [document] = documents("\n".join([*LINES, form.format(wrapped)]))
    assert document.sentences == [*SENTENCES, form.format(whole)]


@pytest.mark.parametrize(
    "between",
    [
        "\n\f",
        "\n{}\n",
        "\n\n{}\n\n\f",
        "\nPage {} of 3\n\f",
        "\n\f{}\n",
        "\n{}\n\fJournal of Falls 12 (2020)\n\n",
    ],
)
def test_a_sentence_goes_on_over_a_page_break(documents, between):
    first, second, third = ("\n".join(LINES[at : at + 3]) for at in (0, 3, 6))
    [document] = documents(first + between.format(1) + second + between.format(2) + third)
    assert document.sentences == SENTENCES


def test_a_heading_on_its_own_line_is_in_no_sentence(documents):
    first, second, third = (textwrap.fill(" ".join(SENTENCES[i : i + 2]), 60) for i in (0, 2, 4))
    [document] = documents(f"Diaries of Falls\n{first}\nMethods\n{second}\n3 What We Saw\n{third}")
    assert document.sentences == [
        "Diaries of Falls",
        *SENTENCES[:4],
        "3 What We Saw",
        *SENTENCES[4:],
    ]
    assert document.headings[3] == ("Methods", "METHODS")


MESSAGES = [
    "where is the card that i asked for last week",
    "my card is lost. Please block it for me today",
    "tell me what country this recipe is from",
    "can you move my meeting to friday afternoon",
    "what is the handle of this pan made of",
]
TITLES = [
    "Diaries and the reporting of falls in older people",
    "A trial of home visits by nurses in two cities",
    "Who falls in winter? A survey of eighty adults",
    "Does a diary change what people remember?",
]


@pytest.mark.parametrize(
    "texts",
    [
        MESSAGES * 9,
        [*MESSAGES, "is that all?"],
        TITLES,
        [*TITLES, *MESSAGES[:2], "Thanks."],
        SENTENCES,
        [TEXT] * 3,
        [sentence.lower().replace(".", " .") for sentence in SENTENCES],
        [sentence.lower().rstrip(".") for sentence in SENTENCES],
        ["บัตรของฉันหายไปเมื่อวานนี้ช่วยระงับบัตรให้ด้วย"] * 5,
    ],
)
def test_a_text_a_line_is_not_joined(reading, texts):
    corpus = reading("\n".join(texts), "texts.txt", splits_text=True)
    assert ([record.sentences[0] for record in corpus.records], corpus.notes) == (texts, [])


def test_messages_in_any_order_are_not_joined(reading):
    rng = random.Random(0)
    for size in range(2, 40):
        texts = rng.choices(MESSAGES, k=size)
        assert reading("\n".join(texts), "texts.txt", splits_text=True).format == "lines"


def test_paragraphs_that_are_not_wrapped_keep_each_line(documents):
    [document] = documents(
        "The number of my order is this one:\n1234\nplease find it", format="paragraphs"
    )
    assert document.text == "The number of my order is this one: 1234 please find it"


def test_a_caller_that_splits_no_text_gets_the_lines_and_the_way_to_join_them():
    wrapped = "\n".join(LINES)
    done = support.invoke("data", "convert", "-", stdin=wrapped)
    assert [line["sentences"] for line in support.json_lines(done.stdout)] == [[n] for n in LINES]
    assert "--format paragraphs" in done.stderr
    assert not support.invoke("data", "convert", "-", "--format=lines", stdin=wrapped).stderr
    done = support.invoke("data", "convert", "-", "--format=paragraphs", stdin=wrapped)
    assert [line["sentences"] for line in support.json_lines(done.stdout)] == [[TEXT]]
