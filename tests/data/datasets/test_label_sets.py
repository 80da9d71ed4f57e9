"""The dev split and the warnings, for multi-label data."""

from keras_sscls.core.documents import Document, labels_of
from keras_sscls.data.datasets import audit
from keras_sscls.data.datasets.splits import hold_out, text_hash


def documents(sets):
    return [Document(str(i), [f"text {i}"], [own]) for i, own in enumerate(sets)]


def test_the_dev_split_has_every_label_on_both_sides():
    given = documents([("common", f"rare {i // 2}") for i in range(40)] + [()] * 60)
    train, dev = hold_out(given, 0.1)
    assert set(labels_of(train)) == set(labels_of(dev)) == set(labels_of(given))
    assert [d for d in dev if d.labels == [()]] == [d for d in given[40:] if text_hash(d) < 0.1]


def test_uneven_labels_need_no_class_weights():
    assert audit.warnings(documents([("a",)] * 200 + [("a", "b")] * 5), {}) == []


def test_copies_conflict_if_their_sets_differ():
    copies = [Document("1", ["same"], [own]) for own in (("a", "b"), ("b", "a"), ())]
    assert len(audit.copies_in(copies[:2])) == 1
    assert "['a', 'b'], []" in audit.copies_in(copies)[1]
