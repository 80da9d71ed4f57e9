"""scikit-learn's `X` and `y` as documents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import type_of_target

from keras_sscls.core.documents import Document, Truth, has_text, lone
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.printable import encodable
from keras_sscls.data.readers.cells import as_text
from keras_sscls.data.readers.labels import key_of, written_lists


class InvalidValueError(SsclsError, ValueError):
    """scikit-learn's users expect a `ValueError` of bad input."""


def read_texts(X: Any) -> list[Document]:
    """One for each row. A missing text is empty."""
    if isinstance(X, str | bytes) or not np.iterable(X):
        raise InvalidValueError(f"X is one {type(X).__name__}. Give a list of texts.")
    if sparse.issparse(X):
        raise _not_texts("is a sparse matrix")
    cells = np.asarray(X if hasattr(X, "shape") else list(X), dtype=object)
    if cells.shape[1:] not in ((), (1,)):
        raise _not_texts(f"has the shape {cells.shape}")
    try:
        texts = list(map(as_text, cells.ravel()))
    except ValueError as error:
        raise InvalidValueError(f"X: {error}") from error
    if any(texts) and not any(isinstance(cell, str) for cell in cells.ravel()):
        raise _not_texts("holds no strings")
    return lone(texts)


@dataclass(frozen=True)
class Classes:
    """The classes of a `y`.

    Attributes:
        values: As scikit-learn's `classes_`: sorted, or an indicator matrix's column numbers.
        names: Each one's label in the run.
        shares: The share of the rows that have each.
        indicator_dtype: That of `y`, if it is an indicator matrix.
    """

    values: np.ndarray
    names: list[str]
    shares: np.ndarray
    indicator_dtype: np.dtype | None = None

    @property
    def multi_label(self) -> bool:
        return self.indicator_dtype is not None

    @classmethod
    def read(cls, y: Any) -> tuple[Self, list[Truth]]:
        """With each row's label or labels."""
        if _is_indicator_matrix(y):
            marks = np.asarray(y.toarray() if sparse.issparse(y) else y)
            numbers = np.arange(marks.shape[1])
            names = _names(list(getattr(y, "columns", numbers)))
            found = cls(numbers, names, (marks > 0).mean(axis=0), marks.dtype)
            return found, [tuple(compress(names, row)) for row in marks > 0]
        values, ids = np.unique(column_or_1d(y, warn=True), return_inverse=True)
        names = _names(values.tolist())
        return cls(values, names, np.bincount(ids) / len(ids)), [names[index] for index in ids]

    def name_of(self, value: object) -> str:
        """That of a class. Anything else is taken for a name."""
        return dict(zip(self.values.tolist(), self.names, strict=True)).get(value, str(value))

    def columns(self, table: np.ndarray, labels: Sequence[str]) -> np.ndarray:
        """From a column for each of a run's `labels` to one for each class: 0s if it lacks one."""
        position = {key_of(label): index for index, label in enumerate(labels)}
        exact = {label: index for index, label in enumerate(labels)}
        order = [exact.get(name, position.get(key_of(name), -1)) for name in self.names]
        return np.pad(table, [(0, 0), (0, 1)])[:, order]


def read_labelled(X: Any, y: Any) -> tuple[list[Document], Classes]:
    documents, (classes, truths) = read_texts(X), Classes.read(y)
    if len(documents) != len(truths):
        raise InvalidValueError(
            f"X has {len(documents):,} texts and y {len(truths):,} rows. Give one for each text."
        )
    return [replace(d, labels=[t]) for d, t in zip(documents, truths, strict=True)], classes


def _is_indicator_matrix(y: Any) -> bool:
    """Or else it has a class a row."""
    advice = (
        "Give a class for each text, all of one type and none missing; or a matrix of 0s and 1s, "
        "as MultiLabelBinarizer makes."
    )
    try:
        kind = type_of_target(y, input_name="y")
    except (TypeError, ValueError) as error:
        raise InvalidValueError(f"cannot read y ({first_line(error)}). {advice}") from error
    if kind not in ("binary", "multiclass", "multilabel-indicator"):
        raise InvalidValueError(f"Unknown label type: y is {kind}. {advice}")
    return kind == "multilabel-indicator"


def _names(values: Sequence[object]) -> list[str]:
    """Each value as text, with its number where the readers would merge, split or drop it."""
    names = [encodable(str(value)).strip() for value in values]
    counts, lists = Counter(map(key_of, names)), written_lists.parse(names)
    numbered = [f"{name} #{number}".lstrip() for number, name in enumerate(names)]
    chosen = [
        name if has_text(name) and counts[key_of(name)] == 1 and name not in lists else other
        for name, other in zip(names, numbered, strict=True)
    ]
    return chosen if len(set(map(key_of, chosen))) == len(chosen) else numbered


def _not_texts(fault: str) -> InvalidValueError:
    return InvalidValueError(
        f"X {fault}. Give one column of raw texts, with no vectorizer before this classifier."
    )
