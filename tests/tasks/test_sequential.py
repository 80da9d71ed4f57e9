import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.segmentation import pk
from sklearn import metrics

from keras_sscls.tasks import scores, sequential

PAIRS = st.tuples(st.sampled_from("aaabc"), st.sampled_from("aabd"))
DOCUMENTS = st.lists(st.lists(PAIRS, min_size=1, max_size=14), min_size=1, max_size=4)


def sides(documents):
    return [["".join(pair[side] for pair in pairs) for pairs in documents] for side in (0, 1)]


def boundaries(labels):
    return "".join("01"[a != b] for a, b in zip(labels, labels[1:] + "$", strict=True))


def class_of_every_span(documents):
    """A span's label if it is a whole segment, and otherwise `-`."""
    return [
        d[i] if len(set(d[i:j])) == 1 and d[i] not in (d[:i][-1:], d[j : j + 1]) else "-"
        for d in documents
        for i in range(len(d))
        for j in range(i + 1, len(d) + 1)
    ]


@given(DOCUMENTS)
def test_pk_is_nltks(documents):
    truth, predicted = sides(documents)
    expected = [pk(*map(boundaries, pair)) for pair in zip(truth, predicted, strict=True)]
    assert sequential.mean_pk(truth, predicted) == pytest.approx(np.mean(expected))


@given(DOCUMENTS)
def test_span_scores_are_scikit_learns_over_all_spans(documents):
    overall, per_label = sequential.span_scores(*sides(documents))
    true, predicted = map(class_of_every_span, sides(documents))
    labels = sorted({*true, *predicted} - {"-"})
    options = {"labels": labels, "zero_division": 0}
    micro = metrics.precision_recall_fscore_support(true, predicted, average="micro", **options)
    names = ("span_precision", "span_recall", "span_f1", "span_support")
    assert [overall[name] for name in names[:3]] == pytest.approx(micro[:3])
    assert sorted(per_label) == labels
    expected = metrics.precision_recall_fscore_support(true, predicted, **options)
    for name, values in zip(names, expected, strict=True):
        assert [per_label[label][name] for label in labels] == pytest.approx(values)


def test_scores_follow_the_path_where_the_likeliest_label_is_another():
    result = scores.label_scores(["b"], ["a", "b"], np.array([[0.6, 0.4]]), np.array([1]))
    assert (result["accuracy"], result["ece"]) == (1, pytest.approx(0.6))
