"""The interface of a tool, and the vote among several annotators."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

from keras_sscls.core.errors import listing
from keras_sscls.data.readers.cells import NamedRow, Values
from keras_sscls.data.readers.opening import Source

Answer = Sequence[str]  # the labels that one annotator gave a text


class Tool:
    """How a tool's records become rows with a text and a label. This one changes nothing.

    Attributes:
        separator: What it writes between the labels of one cell.
    """

    separator: re.Pattern[str] | None = None

    def __init__(self, source: Source) -> None:
        self.source = source

    @property
    def columns(self) -> list[str]:
        return list(self.source.layout.columns)

    def matches(self, rows: Sequence[Values]) -> bool:
        return False

    def added(self, values: Values) -> Values:
        """The columns that a record gains from what is nested in it."""
        return {}

    def text_columns(self, rows: Sequence[Values]) -> list[str]:
        """Those that may hold the text, whatever their names; none if the names must tell."""
        return []

    def label_columns(self, rows: Sequence[Values], text: Sequence[str]) -> list[str]:
        """The same for the label."""
        return []

    def labelled(self, rows: list[NamedRow], column: str) -> list[NamedRow]:
        """All rows, a row a text, with its label or its list of labels in `column`."""
        return rows

    def settled(
        self,
        groups: Iterable[Sequence[NamedRow]],
        column: str,
        decide: Callable[[list[Values]], Answer | None],
        is_annotated: Callable[[Values], bool],
    ) -> list[NamedRow]:
        """Each group's first row, with the labels that `decide` gives it: `None` for a tie.

        A text that was annotated and got no label has an empty list.
        """
        rows: list[NamedRow] = []
        ties, merged = [], 0
        for group in groups:
            place, first = group[0]
            answer = decide([values for _, values in group])
            ties += [place] * (answer is None)
            merged += len(group) > 1
            if not (answer or any(is_annotated(values) for _, values in group)):
                answer = None
            rows.append((place, {**first, column: None if answer is None else list(answer)}))
        if merged:
            self.source.note(f"{merged:,} text(s) have a row for each annotation, and count once")
        if ties:
            self.source.note(
                f"{len(ties):,} text(s) have no label, since their annotators are evenly split "
                f"({listing(ties, 5)})"
            )
        return rows


def grouped(rows: Iterable[NamedRow], key: Callable[[Values], Hashable]) -> list[list[NamedRow]]:
    """The rows that share a key, in the order of their first. An empty key is shared with none."""
    groups: dict[Hashable, list[NamedRow]] = {}
    for row in rows:
        groups.setdefault(key(row[1]) or object(), []).append(row)
    return list(groups.values())


def majority(answers: Iterable[Answer]) -> Answer | None:
    """The commonest answer that has a label, or `None` if two are as common."""
    given = [answer for answer in answers if answer]
    top = Counter(map(frozenset, given)).most_common(2)
    if len(top) == 2 and top[0][1] == top[1][1]:
        return None
    return next((answer for answer in given if frozenset(answer) == top[0][0]), [])
