"""The rows whose labels are likeliest to be wrong, and the labels that overlap."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from keras_sscls.core import console
from keras_sscls.core.documents import (
    Document,
    LabelSet,
    count_labels,
    has_context,
    has_text,
    is_multi_label,
    label_sets_of,
    sentences_of,
    truths_of,
)
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.printable import printable
from keras_sscls.data.datasets.folds import fold_numbers, group_numbers
from keras_sscls.data.readers.sheets.added import SIMILAR
from keras_sscls.data.text.clean_up import cleaned_documents
from keras_sscls.data.writers import candidates
from keras_sscls.data.writers.candidates import Candidate
from keras_sscls.labelling import features, out_of_fold
from keras_sscls.plots import wording
from keras_sscls.runs.config import Parts
from keras_sscls.tasks import label_sets
from keras_sscls.training.objectives import objective_of
from keras_sscls.training.setup import settings

DOUBTFUL = 0.5  # the score from which another label is likelier

_FOLDS, _FEWEST = 5, 10  # distinct texts
_MOST_LABELS, _MOST_LOGITS = 1000, 100_000_000
_SIMILAR, _WITH_SIMILAR = 3, 5000  # for each of so many of the first rows
_SHOWN = 300  # characters of a similar text
_BLOCK = 20_000_000  # similarities at a time


class Overlap(NamedTuple):
    """Two labels, how many rows of each look like the other, and those rows' `share` of both."""

    labels: tuple[str, str]
    counts: tuple[int, int]
    share: float


class Audit(NamedTuple):
    """`candidates` has every labelled sentence, and `overlaps` every pair; the worst first."""

    labels: list[str]
    candidates: list[Candidate]
    overlaps: list[Overlap]


def audit(documents: Sequence[Document], encoder: str | None, seed: int) -> Audit:
    """`encoder` is a checkpoint, `words` for none, or `None` for those that a training tries."""
    labels, truth = list(count_labels(documents)), label_sets_of(documents)
    _check(documents, labels, len(truth))
    multi_label = is_multi_label(documents)
    config = settings.configure(
        {}, {"model": "pooled", "several_labels": "all" if multi_label else None}
    )
    task, read = Parts.of(config).task, cleaned_documents(documents, config.clean_up)
    vectors = [features.encoder_vectors(e, read) for e in features.choose_encoders(encoder, read)]
    views = [*vectors, features.tf_idf(read)]
    points = normalize(np.hstack(vectors)) if vectors else views[0]
    if has_context(documents):
        views = [features.with_context(view, read) for view in views]

    console.note(f"predicting each row from the other {_FOLDS - 1} of {_FOLDS} folds")
    objective, targets = objective_of(task, len(labels)), task.targets(truths_of(documents), labels)
    sizes = [len(document.sentences) for document in documents]
    folds = np.repeat(fold_numbers(documents, _FOLDS, seed), sizes)
    logits = out_of_fold.logits_of(views, targets, folds, objective)
    scores, likeliest = objective.doubts(logits, targets)
    given = [tuple(compress(labels, row)) for row in likeliest]

    texts = sentences_of(read)
    found = zip(candidates.of(documents), texts, given, scores.tolist(), strict=True)
    rows = [
        row._replace(suggested=own if multi_label else own[0], score=score)
        if has_text(text)
        else row
        for row, text, own, score in found
    ]
    order = sorted(range(len(rows)), key=lambda number: -(rows[number].score or 0))
    cells = _similar(points, order[:_WITH_SIMILAR], rows, truth, texts)
    ranked = [rows[number]._replace(more=cells.get(number, {})) for number in order]
    return Audit(labels, ranked, overlaps(truth, given))


def overlaps(truth: Sequence[LabelSet], given: Sequence[LabelSet]) -> list[Overlap]:
    """Those with more than one row between them, which may be a lone wrong label."""
    counts, sizes = label_sets.confusion(truth, given), Counter(x for own in truth for x in own)
    pairs = {(min(a, b), max(a, b)) for a in counts for b in counts[a] if a != b and a and b}
    found = []
    for first, second in sorted(pairs):
        both = counts.get(first, {}).get(second, 0), counts.get(second, {}).get(first, 0)
        share = min(sum(both) / (sizes[first] + sizes[second]), 1.0)
        found += [Overlap((first, second), both, share)] * (sum(both) > 1)
    return sorted(found, key=lambda overlap: -overlap.share)


def _check(documents: Sequence[Document], labels: Sequence[str], sentences: int) -> None:
    if len(labels) < 2:
        raise SsclsError("an audit needs two labels or more. Check --label-column.")
    if (distinct := group_numbers(documents).max() + 1) < _FEWEST:
        raise SsclsError(
            f"{distinct} distinct text(s) or document(s) are too few to check against one "
            f"another: an audit takes {_FEWEST}, and some tens for each label to do well."
        )
    if len(labels) > _MOST_LABELS or len(labels) * sentences > _MOST_LOGITS:
        raise SsclsError(
            f"{sentences:,} rows of {len(labels):,} labels are over an audit's limit of "
            f"{_MOST_LABELS:,} labels, or {_MOST_LOGITS:,} rows times labels. Audit a part at a "
            "time, or check --label-column."
        )
    if sentences < 3 * len(labels):
        console.warn("a label has under 3 rows on average, so most rows will look wrong")


def _similar(
    points: Any,
    asked: Sequence[int],
    rows: Sequence[Candidate],
    truth: Sequence[LabelSet],
    texts: Sequence[str],
) -> dict[int, dict[str, str]]:
    """For each row that is `asked`, the cells of the nearest ones with other labels.

    A row that its sheet hides is not quoted.
    """
    numbers: dict[frozenset[str], int] = {}
    kinds = np.array([numbers.setdefault(frozenset(own), len(numbers)) for own in truth])
    is_shown = np.array([not row.is_hidden and row.suggested is not None for row in rows])
    cells, step = {}, max(_BLOCK // len(rows), 1)
    for block in (list(asked[start : start + step]) for start in range(0, len(asked), step)):
        near = points[block] @ points.T
        near = near.toarray() if sparse.issparse(near) else near
        near[(kinds[block, None] == kinds) | ~is_shown] = 0
        for row, own in zip(block, near, strict=True):
            best = np.argpartition(-own, _SIMILAR)[:_SIMILAR]
            best = best[np.argsort(-own[best], kind="stable")]
            cells[row] = {
                f"{SIMILAR}{rank}": _quoted(rows[other], truth[other], texts[other])
                for rank, other in enumerate(best[own[best] > 0], start=1)
            }
    return cells


def _quoted(candidate: Candidate, truth: LabelSet, text: str) -> str:
    place = candidate.row.place if candidate.row else candidate.document.place
    return f"{wording.joined(truth)} ({place}): {printable(' '.join(text.split()), _SHOWN)}"
