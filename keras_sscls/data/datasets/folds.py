"""Dividing documents into the folds of a cross-validation."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from keras_sscls.core.documents import Document, as_set
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.datasets.splits import text_key

_NO_LABEL = None  # the stratum of a sentence that has none
_Labels = list[str | None]


def group_numbers(documents: Sequence[Document]) -> np.ndarray:
    """Each document's group, from 0, whatever their order. Copies of a text share one."""
    keys = list(map(text_key, documents))
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    return np.array([numbers[key] for key in keys], int)


def fold_numbers(documents: Sequence[Document], count: int, seed: int) -> np.ndarray:
    """Each document's fold, from 0 to `count - 1`. No fold is empty.

    Copies of a text share a fold. The folds are stratified iteratively, for any number of labels
    in a document: from the rarest label on, each group goes to the fold with the fewest of it.

    Raises:
        SsclsError: If `count` is below 2, or above the number of distinct texts.
    """
    groups = group_numbers(documents)
    labels: list[_Labels] = [[] for _ in range(groups.max(initial=-1) + 1)]
    _check_count(count, len(labels))
    for group, document in zip(groups.tolist(), documents, strict=True):
        for truth in document.labels or [()]:
            labels[group] += as_set(truth) or [_NO_LABEL]
    sizes = np.bincount(groups, [max(len(d.sentences), 1) for d in documents])
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    order = shuffled[np.argsort(-sizes[shuffled], kind="stable")]  # small groups level the folds
    return _assign(_strata(labels, order.tolist()), labels, sizes.tolist(), count)[groups]


def _check_count(count: int, groups: int) -> None:
    if count < 2:
        raise SsclsError(f"cross-validation takes 2 folds or more, not {count}.")
    if count > groups:
        raise SsclsError(
            f"{count:,} folds are more than the data's {groups:,} distinct text(s) or document(s), "
            "each of which lies in one fold. Ask for fewer folds, or add data."
        )


def _strata(labels: Sequence[_Labels], order: Sequence[int]) -> dict[str | None, list[int]]:
    """The groups in `order`, each under its rarest label. The rarest stratum comes first."""
    counts = Counter(label for own in labels for label in set(own))
    rarest = sorted(counts, key=lambda label: (counts[label], label is _NO_LABEL, label))
    rank = {label: number for number, label in enumerate(rarest)}
    strata: dict[str | None, list[int]] = {label: [] for label in rarest}
    for group in order:
        strata[min(labels[group], key=rank.__getitem__)].append(group)
    return strata


def _assign(
    strata: dict[str | None, list[int]],
    labels: Sequence[_Labels],
    sizes: Sequence[float],
    count: int,
) -> np.ndarray:
    """Each group's fold: the one with the fewest of its stratum's label, and then the smallest."""
    folds, totals = np.zeros(len(labels), int), [0.0] * count
    held: defaultdict[str | None, list[int]] = defaultdict(lambda: [0] * count)
    for stratum, groups in strata.items():
        heap = sorted(zip(held[stratum], totals, range(count), strict=True))
        for group in groups:
            folds[group] = fold = heap[0][-1]
            totals[fold] += sizes[group]
            for label in labels[group]:
                held[label][fold] += 1
            heapq.heapreplace(heap, (held[stratum][fold], totals[fold], fold))
    return folds
