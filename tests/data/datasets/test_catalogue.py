import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_sscls import Document
from keras_sscls.core.documents import count_labels, labels_of, sentences_of
from keras_sscls.data.datasets import CATALOGUE
from keras_sscls.data.datasets.splits import hold_out


def documents(rows):
    return [Document(str(i), [text], [label]) for i, (text, label) in enumerate(rows)]


@given(st.lists(st.tuples(st.text("abAB", min_size=1, max_size=3), st.sampled_from("uvwxyz"))))
def test_copies_stay_together_and_every_label_trains(rows):
    train, dev = hold_out(documents(rows), 0.3)
    assert sorted(int(d.id) for d in train + dev) == list(range(len(rows)))
    assert not {t.lower() for t in sentences_of(train)} & {t.lower() for t in sentences_of(dev)}
    assert set(labels_of(train)) == {label for _, label in rows}


def test_a_row_keeps_its_side_when_the_file_grows_or_is_sorted():
    rows = [(f"text {i}", "ab"[i % 2]) for i in range(3000)]
    small = set(sentences_of(hold_out(documents(rows[:1000]), 0.1)[1]))
    large = set(sentences_of(hold_out(documents(rows[::-1]), 0.1)[1]))
    assert small == large & {text for text, _ in rows[:1000]}
    assert 240 < len(large) < 360


def test_rare_labels_are_topped_up():
    rows = [(f"text {i}", f"label {i // 2}") for i in range(201)]
    train, dev = hold_out(documents(rows), 0.1)
    assert count_labels(train) == {f"label {i}": 1 for i in range(101)}
    assert count_labels(dev) == {f"label {i}": 1 for i in range(100)}


def test_toy_zoo_names_the_place_of_the_biggest_animal():
    splits = CATALOGUE["toy-zoo"].load()
    assert splits == CATALOGUE["toy-zoo"].load()
    assert len(set(sentences_of(splits.train + splits.dev + splits.test))) == 10_000
    assert min(count_labels(splits.test).values()) > 160
    degrees = {"fairly": 1, "pretty": 2, "quite": 3, "very": 5, "very very": 8}
    decided_by_modifier = 0
    for document in splits.test:
        phrases = re.findall(r"a ([a-z ]+?) (big|small) animal-(\d+)", document.sentences[0])
        numbers = [int(number) for _, _, number in phrases]
        sizes = [2 * int(n) + degrees[d] * (1 if kind == "big" else -1) for d, kind, n in phrases]
        place = ["first", "second", "third", "fourth", "fifth"].index(document.labels[0])
        assert len(sizes) == 5
        assert sizes[place] > sorted(sizes)[-2]
        decided_by_modifier += numbers[place] != max(numbers)
    assert decided_by_modifier > 200


def test_example_tickets():
    dataset = CATALOGUE["example-tickets"]
    tickets = [document for split in vars(dataset.load()).values() for document in split]
    assert list(count_labels(tickets).values()) == [100] * 6
    assert len(set(sentences_of(tickets))) == 600
    assert "model-labelled" in dataset.credit


def test_example_abstracts():
    dataset = CATALOGUE["example-abstracts"]
    splits = list(vars(dataset.load()).values())
    assert [len(split) for split in splits] == [64, 8, 8]
    assert all(len(count_labels(split)) == 5 for split in splits)
    assert "model-labelled" in dataset.credit


def test_pubmeds_loader_on_small_files_in_its_layout(tmp_path):
    dataset = CATALOGUE["pubmed20k"]
    paths = [tmp_path / file.name for file in dataset.files]
    for number, path in enumerate(paths):
        path.write_text(
            f"###10{number}\nOBJECTIVE\tTo test @ mg .\nRESULTS\t`` It '' worked .\n\n"
            f"###20{number}\nMETHODS\tWe tried .\n\n"
        )
    splits = dataset.parse(*paths)
    assert [path.name for path in paths] == ["train.txt", "dev.txt", "test.txt"]
    assert splits.dev == [
        Document("101", ["To test @ mg .", "`` It '' worked ."], ["OBJECTIVE", "RESULTS"]),
        Document("201", ["We tried ."], ["METHODS"]),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "sizes", "labels"),
    [
        ("trec", [4952, 500, 500], "ABBR,DESC,ENTY,HUM,LOC,NUM"),
        ("sst5", [8544, 1101, 2210], "negative,neutral,positive,very negative,very positive"),
        ("mr", [8528, 1066, 1068], "negative,positive"),
        ("subj", [8000, 1000, 1000], "objective,subjective"),
        ("nicta", [720, 80, 200], "background,intervention,other,outcome,population,study design"),
        ("csabstruct", [1668, 295, 226], "background,method,objective,other,result"),
    ],
)
def test_real_corpora(corpora, name, sizes, labels):
    splits = list(vars(CATALOGUE[name].load()).values())
    assert [len(split) for split in splits] == sizes
    assert all(",".join(count_labels(split)) == labels for split in splits)
    texts = sentences_of(document for split in splits for document in split)
    assert all(texts)
    assert len({document.id for split in splits for document in split}) == sum(sizes)
    assert not re.search("-LRB-|-RRB-|\\\\/|\ufffd|\x85", "".join(texts))


@pytest.mark.slow
def test_labels_match_the_published_counts(corpora):
    assert list(count_labels(CATALOGUE["trec"].load().test).values()) == [9, 138, 94, 65, 81, 113]
    nicta = vars(CATALOGUE["nicta"].load()).values()
    assert [len(sentences_of(split)) for split in nicta] == [6979, 801, 1991]
    sentiments = Counter(labels_of(CATALOGUE["sst5"].load().test))
    assert (sentiments["very negative"], sentiments["very positive"]) == (279, 399)
