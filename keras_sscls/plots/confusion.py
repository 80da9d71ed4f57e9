"""The confusion matrix. It grows with the labels, so that their names keep their size."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.figure import Figure

from keras_sscls.plots import colours, wording
from keras_sscls.plots.sheet import HINTED, MARGIN, SIZE, SMALL, Sheet
from keras_sscls.tasks.label_sets import NONE
from keras_sscls.tasks.scores import are_of_sets, check_scores

_FEW, _MAX_LABELS = 20, 120  # labels
_OF_SETS = (
    "A missed label counts against each wrong label of its text. (none) stands for no such "
    "counterpart."
)


@dataclass(frozen=True)
class Confusion:
    """A row a true label, and a column a predicted one.

    Attributes:
        labels: Those shown. Of too many, the ones in the most mistakes.
        counts: [K, K].
        shares: Each count as a share of its true label's sentences.
        mistakes: Each (true, predicted) pair that is wrong with its count, most frequent first.
        note: What was left out and how sets of labels count, or nothing.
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
        if NONE in rows or any(NONE in row for row in rows.values()):
            per_label = per_label | {NONE: {"support": sum(rows.get(NONE, {}).values())}}
        wrong = Counter({(t, p): n for t, row in rows.items() for p, n in row.items() if t != p})
        involved = Counter(dict.fromkeys(per_label, 0))
        for pair, count in wrong.items():
            involved.update(dict.fromkeys(pair, count))
        kept = dict(involved.most_common(_MAX_LABELS))
        labels = [label for label in per_label if label in kept]
        counts = np.array([[rows.get(t, {}).get(p, 0) for p in labels] for t in labels])
        support = np.array([[max(per_label[label]["support"], 1)] for label in labels])
        note = f"Of {len(per_label):,} labels, these {len(labels)} are in the most mistakes."
        notes = [note] * (len(labels) < len(per_label)) + [_OF_SETS] * are_of_sets(scores)
        return cls(labels, counts, counts / support, wrong.most_common(), " ".join(notes))


def confusion_figure(scores: Mapping[str, Any]) -> Figure:
    """Draw the `confusion` of what `evaluate` gives, or of `metrics["test"]`."""
    check_scores(scores)
    view, sheet = Confusion.of(scores), Sheet()
    names = [wording.name_of(label) for label in view.labels]
    size, least = (SIZE, 32) if len(names) <= _FEW else (SMALL - 1, 11)
    cell = max(least, sheet.width(str(view.counts.max()), size - 1) + 3)
    longest, side = HINTED * max(sheet.width(name, size) for name in names), cell * len(names)
    if view.note:
        sheet.paragraph(view.note)
    left, top = MARGIN + 18 + longest + 4, sheet.y + 18 + longest + 4
    sheet.write(left + side / 2, sheet.y + 6, "predicted label", bold=True, ha="center")
    rotated: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor", "va": "center"}
    sheet.write(MARGIN + 6, top + side / 2, "true label", bold=True, ha="center", **rotated)
    for index, name in enumerate(names):
        middle = (index + 0.5) * cell
        sheet.write(left - 4, top + middle, name, size, ha="right")
        sheet.write(left + middle, top - 4, name, size, ha="left", **rotated)
    for edge in range(0, len(names), 1 if len(names) <= _FEW else 5):
        lines = {"fill": False, "lw": 0.5, "ec": "#d0d0d0", "zorder": 2}
        sheet.box(left, top + edge * cell, side, side - edge * cell, **lines)
        sheet.box(left + edge * cell, top, side - edge * cell, side, **lines)
    for row, column in np.argwhere(view.counts):
        x, y, share = left + column * cell, top + row * cell, view.shares[row, column]
        sheet.box(x, y, cell, cell, fc=colours.shade(share))
        count, colour = str(view.counts[row, column]), colours.text_colour(share)
        sheet.write(x + cell / 2, y + cell / 2, count, size - 1, ha="center", color=colour)
    sheet.y = top + side + 14
    sheet.colorbar(left, sheet.y, 110, 1)
    sheet.y += 12
    sheet.note(left, sheet.y, "share of the true label's sentences")
    return sheet.finish()
