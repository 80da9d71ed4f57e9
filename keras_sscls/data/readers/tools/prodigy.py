"""Prodigy's `db-out`: a record for each question that an annotator answered."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from keras_sscls.data.readers.cells import NamedRow, Values, as_list, cell_text, decoded
from keras_sscls.data.readers.labels import label_cells
from keras_sscls.data.readers.tools.tool import Answer, Tool, grouped, majority

_MARK = re.compile(r"_(input|task)_hash|_view_id")
_LABELS = ["accept", "label"]
_ANSWERS = {"accept", "reject", "ignore"}


class Prodigy(Tool):
    """A question asks whether its `label` applies, or lists under `accept` the options chosen."""

    def matches(self, rows: Sequence[Values]) -> bool:
        if "answer" not in self.columns or not self.label_columns(rows, ()):
            return False
        if any(map(_MARK.fullmatch, self.columns)):
            return True
        answers = set(map(_answer, rows))
        is_likely = self.source.format in ("json", "jsonl") or "accept" in self.columns
        return is_likely and answers <= _ANSWERS

    def label_columns(self, rows: Sequence[Values], text: Sequence[str]) -> list[str]:
        return [column for column in _LABELS if column in self.columns][:1]

    def labelled(self, rows: list[NamedRow], column: str) -> list[NamedRow]:
        if column not in _LABELS:
            return rows
        for place, values in rows:
            if (answer := _answer(values)) and answer not in _ANSWERS:
                cause = f"the answer is {answer!r}. Prodigy's are accept, reject and ignore."
                raise self.source.error(place, cause)
        asked = {cell_text(values, "label") for _, values in rows} - {""}
        other = ""
        if len(asked) == 1 and "accept" not in self.columns:
            other = label_cells.opposite(self.source, *asked)
        if other:
            self.source.note(f"it asks only about {min(asked)!r}, so a rejected text is {other!r}")
        elif count := sum(_answer(values) != "accept" for _, values in rows):
            self.source.note(f"{count:,} row(s) were not accepted, and so give no label")

        def text_of(values: Values) -> tuple[str, ...]:
            layout = self.source.layout
            text = tuple(cell_text(values, c) for c in layout.text)
            return (*text, cell_text(values, layout.document)) if any(text) else ()

        def is_annotated(values: Values) -> bool:  # a rejection says nothing of other labels
            has_options = as_list(decoded(values.get("accept"))) is not None
            return has_options and _answer(values) == "accept"

        decide = partial(self._decide, other)
        return self.settled(grouped(rows, text_of), column, decide, is_annotated)

    def _decide(self, other: str, rows: list[Values]) -> Answer | None:
        """`other` is the label of a text whose own was rejected, if there is one."""
        answers: list[Answer] = []
        votes: dict[str, int] = {}  # for each label, its accepts less its rejects
        for row in rows:
            answer, label = _answer(row), cell_text(row, "label")
            if as_list(decoded(row.get("accept"))) is not None:
                answers += [self._chosen(row)] * (answer == "accept")
            elif label and answer in ("accept", "reject"):
                votes[label] = votes.get(label, 0) + (1 if answer == "accept" else -1)
        chosen = majority(answers)
        accepted = [*(chosen or ()), *(label for label, net in votes.items() if net > 0)]
        if not accepted and (chosen is None or 0 in votes.values()):
            return None
        return accepted or [other] * bool(other and votes)

    def _chosen(self, row: Values) -> list[str]:
        """An option whose id is a number goes by its text, unless a run learned the number."""
        options = [o for o in as_list(decoded(row.get("options"))) or () if isinstance(o, Mapping)]
        texts = {
            str(o["id"]): cell_text(o, "text") for o in options if isinstance(o.get("id"), int)
        }
        known = self.source.options.known_labels
        ids = map(str, decoded(row["accept"]))
        return [each if each in known else texts.get(each) or each for each in ids]


def _answer(row: Values) -> str:
    return cell_text(row, "answer").lower()
