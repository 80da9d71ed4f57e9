"""What a classifier says of a sentence."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, Literal

from keras_sscls.core.documents import Article

NO_LABEL = -1  # in place of a label's id, for a text with no known token


@dataclass(frozen=True)
class Prediction:
    """The label of one sentence.

    Attributes:
        id: The id of its document.
        index: Its position in that document, from 0.
        text: The sentence as it was given.
        label: The likeliest label, or SDLA's on the likeliest path; `None` unless `ok`.
        confidence: That label's probability.
        probabilities: Each label's probability.
        status: `ok`; `empty` where the text has no token; or `abstained`: below a `min_confidence`,
            above a `max_novelty`, or where no token is known but punctuation. In that last case
            all labels are equally likely.
        truncated: Whether the model read only the start of the text.
        labels: Of a multi-label run, all those over their thresholds, likeliest first.
        novelty: From 0 to 1, the share of held-out, in-scope texts that look more familiar.
            `None` for an empty text, and for a run that has no such data.
        pico: Of a model that has them, the probability of each PICO element.
        start, end: Its offsets in the running text that it was split from, if it was.
        heading: The author's heading that it stood under in that text, if any.
        article: For a sentence of an abstract, the article's title, year, ids and file.
    """

    id: str
    index: int
    text: str
    label: str | None
    confidence: float
    probabilities: dict[str, float]
    status: Literal["ok", "abstained", "empty"]
    truncated: bool
    labels: list[str] | None = field(default=None, kw_only=True)
    novelty: float | None = field(default=None, kw_only=True)
    pico: dict[str, float] | None = field(default=None, kw_only=True)
    start: int | None = field(default=None, kw_only=True)
    end: int | None = field(default=None, kw_only=True)
    heading: str | None = field(default=None, kw_only=True)
    article: Article | None = field(default=None, kw_only=True)

    @property
    def given(self) -> list[str]:
        """The labels that the sentence gets, under any task."""
        return self.labels if self.labels is not None else [self.label] if self.label else []

    @property
    def has_answer(self) -> bool:
        """Whether the model could read the text, so that its probabilities say something."""
        return self.status != "empty" and not is_unknown(self)

    def top(self, count: int) -> dict[str, float]:
        """The `probabilities` of the likeliest labels, likeliest first."""
        return dict(heapq.nlargest(count, self.probabilities.items(), key=itemgetter(1)))

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls predict`."""
        line = {
            "id": self.id,
            "index": self.index,
            "text": self.text,
            "label": self.label,
            "confidence": self.confidence,
            "probabilities": self.probabilities,
            "status": self.status,
            "truncated": self.truncated,
        }
        if self.labels is not None:
            line["labels"] = self.labels
        line["novelty"] = self.novelty
        if self.pico is not None:
            line["pico"] = self.pico
        if self.start is not None:
            line |= {"start": self.start, "end": self.end}
        if self.start is not None or self.article:
            line["heading"] = self.heading
        return line | self.article._asdict() if self.article else line


def label_of(tag: int, labels: Sequence[str]) -> str | None:
    return None if tag == NO_LABEL else labels[tag]


def is_unknown(prediction: Prediction) -> bool:
    """Whether it abstained for want of a known token, and not by a threshold."""
    return prediction.status == "abstained" and len(set(prediction.probabilities.values())) == 1
