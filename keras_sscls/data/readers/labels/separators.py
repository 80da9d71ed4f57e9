"""Cells such as `a; b`: which separator a column has, and whether it lists labels."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from keras_sscls.core.documents import LabelSet
from keras_sscls.data.readers.labels.spelling import key_of

SEMICOLON, BAR, LINE_BREAK = re.compile(";"), re.compile(r"\|"), re.compile(r"\r?\n")
HASH = re.compile(r"(?<=\S)#(?![#\s,;|/)]|$)|\s#\s")  # doccano's, but not that of C# or issue #4
PLUS = re.compile(r"(?<=\S)\+(?![+\s,;|/)]|$)")  # Rasa's, but not that of C++
_COMMA = re.compile(r"(?!(?<=\d),\d{3}(?!\d)),(?![^(),]*+(?:,[^(),]*+){0,9}\))")  # 1,000; (a, b)
_ANY_COMMA = re.compile(",")
_COMMAS = (_COMMA, _ANY_COMMA)
_ANY = re.compile(r"[;|\n#,+]")
_PUNCTUATION = re.compile(r"[,;|+\n]")
_NUMBERS = re.compile(r"[\d.,\s]+")

_LEAST_SHARE = 0.02  # of the rows, for a split that nobody asked for
_ONE_PARENT = 0.75  # of a taxonomy's children; the rest are such as "other"


class Split:
    """A column's cells under one separator.

    Args:
        cells: Each distinct cell, with its number of rows.
        known: The keys of labels that are known from elsewhere. None of them is split.

    Attributes:
        parts: The labels of each cell that has the separator.
    """

    def __init__(
        self, separator: re.Pattern[str], cells: Mapping[str, int], known: Collection[str]
    ) -> None:
        self.separator, self._cells, self._known = separator, cells, known
        self._longest = max((len(separator.split(label)) for label in known), default=1)
        spans = {cell: self._spans(cell) for cell in cells}
        if separator in _COMMAS:
            spans = self._without_inner_commas(spans)
        self._labels = {cell: [cell[a:b].strip() for a, b in own] for cell, own in spans.items()}
        self.parts = {
            cell: tuple(own) for cell, own in self._labels.items() if own and own != [cell.strip()]
        }

    @cached_property
    def recurring_rows(self) -> int:
        """The rows with two parts that are known, or that other cells have too."""
        return self.rows_recurring(2)

    def rows_recurring(self, least: int) -> int:
        return sum(
            self._cells[cell]
            for cell, parts in self.parts.items()
            if len(self._recurring.intersection(map(key_of, parts))) >= least
        )

    @property
    def is_evident(self) -> bool:
        """Whether the column lists labels, and not the facets of one, as `food#price` does."""
        lists_only = self.separator in (SEMICOLON, LINE_BREAK)
        return self.is_likely and (lists_only or not self._has_fixed_depths)

    @property
    def is_likely(self) -> bool:
        """Whether the column may list labels, beyond a few stray cells."""
        rows = sum(self._cells.values())
        split_rows = sum(self._cells[cell] for cell, parts in self.parts.items() if parts[1:])
        many = max(2, math.isqrt(rows), _LEAST_SHARE * rows, split_rows / 2)
        return self.recurring_rows >= many and not self.is_taxonomy

    @cached_property
    def is_taxonomy(self) -> bool:
        """Whether the cells are paths such as `hardware|printer`, or places such as `Salem, OR`."""
        if not self._has_fixed_depths:
            return False
        paths, parents = self._paths, defaultdict(set)
        for parent, child in (pair for path in paths for pair in itertools.pairwise(path)):
            parents[child].add(parent)
        if sum(len(own) == 1 for own in parents.values()) >= _ONE_PARENT * len(parents):
            return True
        alone = {path[0] for path in paths if len(path) == 1}
        return self.separator in _COMMAS and all(map(alone.isdisjoint, parents.values()))

    @cached_property
    def _paths(self) -> list[list[str]]:
        return [list(map(key_of, own)) for own in self._labels.values() if own]

    @cached_property
    def _has_fixed_depths(self) -> bool:
        depths = {(part, depth) for path in self._paths for depth, part in enumerate(path)}
        return len(depths) == len(dict(depths))

    @cached_property
    def _recurring(self) -> set[str]:
        distinct = {frozenset(map(key_of, own)) for own in self._labels.values()}
        counts = Counter(key for keys in distinct for key in keys)
        return {*self._known, *(key for key, count in counts.items() if count > 1)}

    def _spans(self, cell: str) -> list[tuple[int, int]]:
        """Where its parts start and end. Neighbours that spell a known label are one part."""
        if key_of(cell) in self._known or (self.separator is HASH and "://" in cell):
            return [(0, len(cell))]
        edges = [0, *(i for found in self.separator.finditer(cell) for i in found.span())]
        starts, ends = edges[::2], [*edges[1::2], len(cell)]
        spans, first = [], 0
        while first < len(starts):
            lasts = reversed(range(first + 1, min(first + self._longest, len(ends))))
            known = (i for i in lasts if key_of(cell[starts[first] : ends[i]]) in self._known)
            last = next(known, first)
            spans.append((starts[first], ends[last]))
            first = last + 1
        return [(start, end) for start, end in spans if cell[start:end].strip()]

    def _without_inner_commas(
        self, spans: Mapping[str, list[tuple[int, int]]]
    ) -> dict[str, list[tuple[int, int]]]:
        """Neighbours that repeat and are never apart are one label, as "Washington, D.C." is."""
        keys = {cell: [key_of(cell[a:b]) for a, b in own] for cell, own in spans.items()}
        rows: Counter[str | tuple[str, str]] = Counter()
        for cell, own in keys.items():
            rows.update(dict.fromkeys((*own, *itertools.pairwise(own)), self._cells[cell]))

        def are_one(left: str, right: str) -> bool:
            is_known = left in self._known or right in self._known
            return not is_known and rows[left] == rows[right] == rows[left, right] > 1

        joined = {}
        for cell, own in keys.items():
            joined[cell] = kept = spans[cell][:1]
            for pair, (start, end) in zip(itertools.pairwise(own), spans[cell][1:], strict=True):
                kept.append((kept.pop()[0] if are_one(*pair) else start, end))
        return joined


def evident(cells: Mapping[str, int]) -> Split | None:
    """The split to make unasked, if any."""
    splits = _splits(cells, ())
    return next((own for own in splits if own.separator is not PLUS and own.is_evident), None)


def likeliest(
    cells: Mapping[str, int], known: Collection[str], stated: re.Pattern[str] | None
) -> Split | None:
    """The split of a column that is known to be multi-label. `stated` is its tool's separator."""
    splits = [split for split in _splits(cells, known) if split.parts]
    for split in splits:
        if split.separator is stated:
            return split
    for split in splits:
        if split.is_likely:
            return split
    likely = [
        split
        for split in splits
        if split.separator is SEMICOLON
        or split.recurring_rows
        or (split.separator is not PLUS and (not known or split.rows_recurring(1)))
    ]
    if any(split.separator in (SEMICOLON, BAR) for split in likely):
        likely = [split for split in likely if split.separator not in _COMMAS]
    return max(likely, key=lambda split: split.recurring_rows, default=None)


def joined_labels(cells: Collection[str], stated: re.Pattern[str] | None) -> dict[str, LabelSet]:
    """The cells that their tool joined, or whose every part is another cell's whole label."""
    marked = list(filter(_ANY.search, cells))
    keys = set(map(key_of, cells)) if marked else set()

    def parts_of(cell: str) -> list[str]:
        if stated and "://" not in cell:
            parts = stated.split(cell)
            if len(parts) > 1 and all(part and part == part.strip() for part in parts):
                return parts
        splits = (separator.split(cell) for separator in (_PUNCTUATION, HASH))
        return next((p for p in splits if len(p) > 1 and keys.issuperset(map(key_of, p))), [])

    return {cell: tuple(map(str.strip, parts)) for cell in marked if (parts := parts_of(cell))}


def doubtful(cells: Mapping[str, int]) -> set[str]:
    """The cells with a separator that one label seldom holds, or with parts that recur."""
    return {
        cell
        for split in _splits(cells, ())
        if split.separator is SEMICOLON
        or (split.separator is BAR and not split.is_taxonomy)
        or (split.separator is not PLUS and split.is_likely)
        for cell, parts in split.parts.items()
        if parts[1:]
    }


def _splits(cells: Mapping[str, int], known: Iterable[str]) -> Iterator[Split]:
    """Under each separator that a cell has, from the one that a label is least likely to hold."""
    marked = list(filter(_ANY.search, cells))
    are_class_numbers = all(map(_NUMBERS.fullmatch, cells)) and any(map(_COMMA.search, marked))
    comma = _ANY_COMMA if are_class_numbers else _COMMA
    keys = set(map(key_of, known))
    for separator in (SEMICOLON, BAR, LINE_BREAK, HASH, comma, PLUS):
        if any(map(separator.search, marked)):
            yield Split(separator, cells, keys)
