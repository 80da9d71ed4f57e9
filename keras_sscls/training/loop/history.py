"""The epochs of a training so far, and what follows from them."""

import csv
import io
from dataclasses import dataclass, field

_CHANCE = 2.5  # texts: a smaller difference on the dev data says nothing


def margin_for(dev_margin: float, dev_size: int) -> float:
    return dev_margin and max(dev_margin, _CHANCE / dev_size)


@dataclass
class History:
    """A row an epoch, as in `history.csv`.

    `margin` and `score` are `dev_margin` and `stop_on`. `chosen` is a callback's epoch to keep.
    """

    rows: list[dict[str, float]] = field(default_factory=list)
    margin: float = 0.0
    score: str = "accuracy"
    chosen: int | None = None

    @property
    def has_dev(self) -> bool:
        return any("dev_log_loss" in row for row in self.rows)

    @property
    def peak_epoch(self) -> int:
        """The epoch with the best dev score. A small dev set ties often: log loss decides."""
        peak = max(self.rows, key=lambda row: (self.score_of(row), -row["dev_log_loss"]))
        return int(peak["epoch"])

    @property
    def best_epoch(self) -> int:
        """The one to keep: the last within `margin` of the peak, which may be ahead by chance."""
        if not self.has_dev:
            return self.chosen or len(self.rows)
        floor = max(map(self.score_of, self.rows)) - self.margin
        close = (int(row["epoch"]) for row in self.rows if self.score_of(row) > floor)
        return self.chosen or max(close, default=self.peak_epoch)

    def score_of(self, row: dict[str, float]) -> float:
        return row[f"dev_{self.score}"]

    def has_stalled(self, patience: int | None) -> bool:
        return bool(patience and self.has_dev and len(self.rows) - self.peak_epoch >= patience)

    def to_csv(self) -> str:
        text = io.StringIO()
        writer = csv.DictWriter(text, list(self.rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(self.rows)
        return text.getvalue()
