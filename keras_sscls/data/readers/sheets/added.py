"""The columns that a model's pass added to a table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from keras_sscls.data.readers.tables import names

SUGGESTED, SCORE, SIMILAR = "suggested_label", "score", "similar_"

_ALWAYS_ADDED = re.compile(r"(predicted|probability)_top_\d+(_\d+)?|predicted_attribution(_\d+)?")
_OF_PREDICT = re.compile(r"(predicted|probability)_.*|(truncated|novelty)(_\d+)?")
_OF_SUGGEST = re.compile(rf"{SIMILAR}\d+(_\d+)?|novelty(_\d+)?")
_OF_LINES = ("label", "confidence", "probabilities", "status")  # `predict`'s JSON Lines


class Sheet(NamedTuple):
    """The columns of the newest pass of a model over a table.

    Attributes:
        predicted: The model's label, or its labels.
        likeliest: Of a multi-label model, the one that is blank only where it abstained.
        suggests: Whether a blank label is yet to be filled in, and does not accept the model's.
    """

    predicted: str
    likeliest: str | None = None
    suggests: bool = False

    @property
    def is_json_lines(self) -> bool:
        return self.predicted in names.OWN_LABEL


def find_sheet(columns: Sequence[str]) -> Sheet | None:
    """`suggest` and `audit` drop an earlier pass's columns, so `predict`'s are the newest."""
    return _predicted(columns) or _suggested(columns) or _json_lines(columns)


def added_columns(columns: Sequence[str]) -> set[str]:
    """Those of every pass, which hold no text, label or id of the input's."""
    patterns = [_ALWAYS_ADDED, *[_OF_PREDICT] * bool(_predicted(columns))]
    added = set()
    if suggested := _suggested(columns):
        patterns.append(_OF_SUGGEST)
        labels, scores = _numbered(columns, SUGGESTED), _numbered(columns, SCORE)
        added = {suggested.predicted, scores[max(scores)]}
        added |= {own[n] for own in (labels, scores) for n in labels.keys() & scores.keys()}
    if _json_lines(columns):
        added |= {*_OF_LINES, "labels", "heading"}
    if names.is_own_output(columns) and _numbered(columns, "sentence_text"):
        added |= {*_numbered(columns, "heading").values()}
    return added | {c for c in columns if any(p.fullmatch(names.snake(c)) for p in patterns)}


def is_predicted(column: str | None, columns: Sequence[str]) -> bool:
    """Whether it holds the labels of some pass."""
    is_label = re.fullmatch(r"((predicted|suggested)_)?labels?(_\d+)?", names.snake(column or ""))
    return bool(is_label) and column in added_columns(columns)


def _predicted(columns: Sequence[str]) -> Sheet | None:
    labels, sets = _numbered(columns, "predicted_label"), _numbered(columns, "predicted_labels")
    beside = ("predicted_confidence", "truncated")
    if not (labels or sets) or not any(_numbered(columns, name) for name in beside):
        return None
    newest = max(labels | sets)
    return Sheet(sets[newest], labels.get(newest)) if newest in sets else Sheet(labels[newest])


def _suggested(columns: Sequence[str]) -> Sheet | None:
    labels = _numbered(columns, SUGGESTED)
    return (
        Sheet(labels[max(labels)], suggests=True) if labels and _numbered(columns, SCORE) else None
    )


def _json_lines(columns: Sequence[str]) -> Sheet | None:
    if not {"index", *_OF_LINES} <= set(columns):
        return None
    return Sheet("labels", "label") if "labels" in columns else Sheet("label")


def _numbered(columns: Sequence[str], name: str) -> dict[int, str]:
    """`name` as 1, `name_2` as 2, and so on."""
    found = ((re.fullmatch(rf"{name}(?:_(\d{{1,9}}))?", names.snake(c)), c) for c in columns)
    return {int(match[1] or 1): column for match, column in found if match}
