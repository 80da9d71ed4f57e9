"""Which label an author's heading stands for."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from keras_sscls.data import csv_parser

BUILT_IN = Path(__file__).with_name("headings.csv")

_NOT_WORD = re.compile(r"\(s\)|['\u2019]")
_WORD = re.compile(r"[^\W_]+|[,/&]")
_JOINER = re.compile(r"(?: |^)(?:(?:and|or|,)(?: |$))+")
_QUALIFIERS = ("main", "primary", "secondary", "principal", "key", "major", "study", "basic")
# Cochrane's sections that the table lacks. Unseen, they would take the label of the one above.
_UNLABELLED = ("risk of bias", "synthesis methods", "included studies", "synthesis of results")
_QUALIFIED = re.compile(rf"^(?:(?:{'|'.join(_QUALIFIERS)}) )+")


class HeadingTable:
    """Headings, each with its label or with none. Case, punctuation and plurals do not count.

    A heading that the table lacks is read by its parts, less words such as "main": "Design,
    setting and main measures" has the label that all three have, or else none.
    """

    def __init__(self, labels: Mapping[str, str | None]) -> None:
        self.labels = list(dict.fromkeys(filter(None, labels.values())))
        self._labels = {key_of(heading): label or "" for heading, label in labels.items()}
        self.keys = self._labels.keys()
        self._unlabelled = set(map(key_of, _UNLABELLED))
        first_words = (key.partition(" ")[0] for key in (*self._labels, *self._unlabelled))
        self._starts = tuple({*_QUALIFIERS, *first_words})
        self.look_up = lru_cache(maxsize=4096)(self._look_up)
        self.may_start = lru_cache(maxsize=4096)(self._may_start)

    def recognize(self, heading: str) -> str | None:
        """Like `look_up`, but a heading of the built-in table is always known to be one."""
        if (label := self.look_up(heading)) is not None:
            return label
        is_known = built_in().look_up(heading) is not None or key_of(heading) in self._unlabelled
        return "" if is_known else None

    def _may_start(self, word: str) -> bool:
        """Whether a heading that it recognizes may start so. The word may run into the next."""
        starts = self._starts if self is built_in() else self._starts + built_in()._starts
        return word.casefold().startswith(starts)

    def _look_up(self, heading: str) -> str | None:
        """Its label: empty if it is known to have none, and `None` if it is not known."""
        key = key_of(heading)
        if key in self._labels:
            return self._labels[key]
        found = {
            self._labels.get(part, self._labels.get(_QUALIFIED.sub("", part)))
            for part in _JOINER.split(key)
        }
        if None in found:
            return None
        return found.pop() if len(found) == 1 else ""


@lru_cache(maxsize=4096)
def key_of(heading: str) -> str:
    words = _WORD.findall(_NOT_WORD.sub("", heading.casefold()))
    return " ".join("and" if word in "&/" else word.removesuffix("s") or word for word in words)


def parts_of(heading: str) -> list[str]:
    """The keys of what it joins with "and" or a comma, less words such as "main"."""
    return [_QUALIFIED.sub("", part) for part in _JOINER.split(key_of(heading))]


def table_of(labels: Mapping[str, str | None] | None) -> HeadingTable:
    """A user's table, or else the built-in one."""
    return built_in() if labels is None else _table(tuple(labels.items()))


@cache
def built_in() -> HeadingTable:
    with BUILT_IN.open(encoding="utf-8", newline="") as file:
        _header, *rows = csv_parser.reader(file)
    return HeadingTable(dict(rows))


@lru_cache(maxsize=4)
def _table(pairs: tuple[tuple[str, str | None], ...]) -> HeadingTable:
    return HeadingTable(dict(pairs))
