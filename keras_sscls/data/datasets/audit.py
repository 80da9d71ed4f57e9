"""What in labelled data would spoil a model, or flatter its score."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, count_labels
from keras_sscls.core.errors import listing
from keras_sscls.data.corpus import places_of
from keras_sscls.data.datasets.splits import text_key

_RARE = 5  # a label with fewer sentences is
_UNEVEN = 20  # the commonest label over the rarest of those that are not rare


def warnings(train: Sequence[Document], held_out: Mapping[str, Sequence[Document]]) -> list[str]:
    """`held_out` has the dev and test data by those names."""
    copies = _by_text(train)
    found = [*_of_labels(count_labels(train)), *_of_copies(copies)]
    for name, documents in held_out.items():
        if shared := [document for document in documents if text_key(document) in copies]:
            found.append(
                f"{len(shared):,} of the {len(documents):,} {name} texts are also in train "
                f"({places_of(shared)}), so the {name} score runs high; remove them from one"
            )
    return found


def copies_in(documents: Sequence[Document]) -> list[str]:
    """The warnings that hold for data to score on, too."""
    return _of_copies(_by_text(documents))


def _by_text(documents: Sequence[Document]) -> dict[str, list[Document]]:
    copies: defaultdict[str, list[Document]] = defaultdict(list)
    for document in documents:
        copies[text_key(document)].append(document)
    return copies


def _of_labels(counts: Mapping[str, int]) -> list[str]:
    if len(counts) > limits.LABELS:
        return [f"{len(counts):,} labels are too many to train on; check --label-column"]
    found = []
    if rare := sorted((count, label) for label, count in counts.items() if count < _RARE):
        found.append(
            f"{len(rare):,} rare label(s) have fewer than {_RARE} rows, too few to learn well: "
            f"{listing(f'{label[:40]!r} ({count})' for count, label in rare)}; "
            "add rows, or merge them"
        )
    usual = sorted((count, label) for label, count in counts.items() if count >= _RARE)
    if usual and (ratio := usual[-1][0] // usual[0][0]) >= _UNEVEN:
        found.append(
            f"the labels are uneven: {usual[-1][1]!r} has {ratio:,} times the rows of "
            f"{usual[0][1]!r}; if the small ones matter as much, train with "
            "--set class_weight=balanced --set stop_on=macro_f1"
        )
    return found


def _of_copies(copies: Mapping[str, Sequence[Document]]) -> list[str]:
    groups = [group for group in copies.values() if group[1:]]
    found = []
    if groups:
        found.append(
            f"{sum(len(group) - 1 for group in groups):,} duplicate(s) repeat an earlier text, "
            f"and so count more than once (first: {places_of(groups[0])})"
        )
    labels = [dict.fromkeys(tuple(d.labels) for d in group if d.labels) for group in groups]
    if torn := [(group, own) for group, own in zip(groups, labels, strict=True) if len(own) > 1]:
        group, own = torn[0]
        which = (
            f": {listing(repr(each[0]) for each in own)}" if len(group[0].sentences) == 1 else ""
        )
        found.append(
            f"{len(torn):,} text(s) stand under two or more labels, which conflict (first: "
            f"{group[0].sentences[0][:40]!r}, {places_of(group)}{which}); keep one label for each"
        )
    return found
