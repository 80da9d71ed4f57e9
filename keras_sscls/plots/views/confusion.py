"""The confusion matrix, cut to what can be read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_MOST_LABELS = 120


@dataclass(frozen=True)
class Confusion:
    """A row a true label, and a column a predicted one.

    Attributes:
        labels: Those shown. Of too many, the ones in the most mistakes.
        counts: [K, K].
        shares: Each count as a share of its true label's sentences.
        mistakes: Each (true, predicted) pair that is wrong with its count, the commonest first.
        note: What was left out, or nothing.
    """

    labels: list[str]
    counts: np.ndarray
    shares: np.ndarray
    mistakes: list[tuple[tuple[str, str], int]]
    note: str

    @classmethod
    def of(cls, scores: Mapping[str, Any]) -> Self:
        """From what `evaluate` gives."""
        rows, per_label = scores["confusion"], scores["per_label"]
        wrong = Counter({(t, p): n for t, row in rows.items() for p, n in row.items() if t != p})
        involved = Counter(dict.fromkeys(per_label, 0))
        for pair, count in wrong.items():
            involved.update(dict.fromkeys(pair, count))
        kept = dict(involved.most_common(_MOST_LABELS))
        labels = [label for label in per_label if label in kept]
        counts = np.array([[rows.get(t, {}).get(p, 0) for p in labels] for t in labels])
        support = np.array([[max(per_label[label]["support"], 1)] for label in labels])
        note = f"Of {len(per_label):,} labels, these {len(labels)} are in the most mistakes."
        is_cut = len(labels) < len(per_label)
        return cls(labels, counts, counts / support, wrong.most_common(), note if is_cut else "")
