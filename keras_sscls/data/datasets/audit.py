"""Warnings about labelled data: rare labels, class imbalance, duplicates and leakage."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Truth, count_labels, is_multi_label
from keras_sscls.core.errors import listing
from keras_sscls.data.corpus import places_of
from keras_sscls.data.datasets.splits import text_key

_RARE = 5  # sentences: a label with fewer is rare
_IMBALANCE = 20  # the commonest label over the rarest of those that are not rare


def warnings(train: Sequence[Document], held_out: Mapping[str, Sequence[Document]]) -> list[str]:
    """`held_out` has the dev and test data by those names."""
    copies = _by_text(train)
    found = _label_warnings(count_labels(train), is_multi_label(train))
    found += _duplicate_warnings(copies)
    for name, documents in held_out.items():
        if shared := [document for document in documents if text_key(document) in copies]:
            found.append(
                f"{len(shared):,} of the {len(documents):,} {name} texts are also in train "
                f"({places_of(shared)}), so the {name} score runs high; remove them from one"
            )
    return found


def copies_in(documents: Sequence[Document]) -> list[str]:
    """The warnings that hold for data to score on, too."""
    return _duplicate_warnings(_by_text(documents))


def _by_text(documents: Sequence[Document]) -> dict[str, list[Document]]:
    copies: defaultdict[str, list[Document]] = defaultdict(list)
    for document in documents:
        copies[text_key(document)].append(document)
    return copies


def _label_warnings(counts: Mapping[str, int], multi_label: bool) -> list[str]:
    if len(counts) > limits.LABELS:
        return [f"{len(counts):,} labels are too many to train on; check --label-column"]
    found = []
    if rare := sorted((count, label) for label, count in counts.items() if count < _RARE):
        found.append(
            f"{len(rare):,} rare label(s) have fewer than {_RARE} rows, too few to learn well: "
            f"{listing(f'{label[:40]!r} ({count})' for count, label in rare)}; "
            "add rows, or merge them"
        )
    if multi_label:  # each label has its own threshold
        return found
    common = sorted((count, label) for label, count in counts.items() if count >= _RARE)
    if common and (ratio := common[-1][0] // common[0][0]) >= _IMBALANCE:
        found.append(
            f"the labels are uneven: {common[-1][1]!r} has {ratio:,} times the rows of "
            f"{common[0][1]!r}; if the small ones matter as much, train with "
            "--set class_weight=balanced --set stop_on=macro_f1"
        )
    return found


def _duplicate_warnings(copies: Mapping[str, Sequence[Document]]) -> list[str]:
    groups = [group for group in copies.values() if group[1:]]
    found = []
    if groups:
        found.append(
            f"{sum(len(group) - 1 for group in groups):,} duplicate(s) repeat an earlier text, "
            f"and so count more than once (first: {places_of(groups[0])})"
        )
    if conflicts := [group for group in groups if len(_distinct_labels(group)) > 1]:
        group = conflicts[0]
        labels = listing(_shown(each[0]) for each in _distinct_labels(group))
        which = f": {labels}" if len(group[0].sentences) == 1 else ""
        kinds, kind = ("sets of labels", "set") if is_multi_label(group) else ("labels", "label")
        found.append(
            f"{len(conflicts):,} text(s) stand under two or more {kinds}, which conflict (first: "
            f"{group[0].sentences[0][:40]!r}, {places_of(group)}{which}); keep one {kind} for each"
        )
    return found


def _distinct_labels(copies: Sequence[Document]) -> list[tuple[Truth, ...]]:
    """The order within a set does not count."""
    ordered = (
        tuple(own if isinstance(own, str) else tuple(sorted(own)) for own in copy.labels)
        for copy in copies
        if copy.labels
    )
    return list(dict.fromkeys(ordered))


def _shown(truth: Truth) -> str:
    return repr(truth if isinstance(truth, str) else list(truth))
