"""The epochs of a training so far, and what follows from them."""

import csv
import io
from dataclasses import dataclass, field


@dataclass
class History:
    """A row an epoch, as in `history.csv`."""

    rows: list[dict[str, float]] = field(default_factory=list)

    @property
    def best_epoch(self) -> int:
        """The epoch with the best dev accuracy. A small dev set ties often: log loss decides."""
        best = max(self.rows, key=lambda row: (row["dev_accuracy"], -row["dev_log_loss"]))
        return int(best["epoch"])

    def has_stalled(self, patience: int | None) -> bool:
        return bool(patience and self.rows and len(self.rows) - self.best_epoch >= patience)

    def to_csv(self) -> str:
        text = io.StringIO()
        writer = csv.DictWriter(text, list(self.rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(self.rows)
        return text.getvalue()
