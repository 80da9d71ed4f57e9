"""Which of the words that look like headings fit the order of an abstract's sections."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from keras_sscls.data.text import unlisted
from keras_sscls.data.text.heading_table import built_in, key_of

_OBJECTIVE, _METHODS, _RESULTS, _CONCLUSIONS, _END_MATTER = range(1, 6)  # the sections' ranks
_TRIAL_NAMES = ("impact", "value", "scope", "goal")  # that are headings too


class Sign(IntEnum):
    """What shows that some words are a heading, from the surest."""

    STATED = 0  # the file says so
    COLON = 1
    STOP = 2  # a full stop, a dash or a line's end
    MIDWAY = 3  # a colon, but no sentence ends before it
    BARE = 4


class Found(NamedTuple):
    """A heading, whose `end` is after its punctuation. An empty `name` starts a bare section."""

    start: int
    end: int
    name: str
    label: str | None
    sign: Sign = Sign.STATED


def in_order(found: Sequence[Found], lead: int) -> list[Found]:
    """Less those that overlap, and those that are out of place. The text starts at `lead`."""
    outline = _Outline(found, lead)
    for each in found:
        outline.offer(each)
    return outline.kept


def names_label(name: str) -> bool:
    return key_of(name) in map(key_of, built_in().labels)


class _Outline:
    """The headings so far, and where the last known heading of each rank stands."""

    def __init__(self, found: Sequence[Found], lead: int) -> None:
        self.kept: list[Found] = []
        self._lead, self._reached = lead, 0
        self._keys: set[str] = set()
        self._ranks: set[int] = set()
        self._last_at = {_rank(built_in().look_up(each.name)): each.start for each in found}

    def offer(self, heading: Found) -> None:
        rank = _rank(built_in().look_up(heading.name)) or self._reached
        if self._overlaps(heading):
            return
        if heading.sign == Sign.STATED or (heading.label is not None and self._fits(heading, rank)):
            self._keep(heading, rank)
        elif heading.label is None and (named := self._unlisted_rank(heading)):
            self._keep(heading, named)
        elif heading.label is None and self._may_start_missing_section(heading):
            self._keep(heading._replace(end=heading.start), rank)  # its words stay in the text

    def _keep(self, heading: Found, rank: int) -> None:
        self.kept.append(heading)
        self._reached = rank
        self._keys.add(key_of(heading.name))
        self._ranks.add(rank)

    def _overlaps(self, heading: Found) -> bool:
        """Or is unsure, and would leave the last section empty."""
        last = self.kept[-1] if self.kept else Found(0, 0, "", None)
        is_next = heading.start == last.end and bool(last.name)
        return heading.start < last.end or (is_next and heading.sign > Sign.COLON)

    def _fits(self, heading: Found, rank: int) -> bool:
        key, goes_back = key_of(heading.name), rank < self._reached
        if heading.sign > Sign.STOP and (goes_back or key in self._keys):
            return False
        if key in _TRIAL_NAMES and rank == _CONCLUSIONS:
            return self._reached >= (_CONCLUSIONS if self._concludes_after(heading) else _RESULTS)
        if key in _TRIAL_NAMES:
            return not goes_back
        if goes_back and self._reached >= _RESULTS and not names_label(heading.name):
            # "PATIENTS:" among the results is a subgroup, unless the methods come last.
            return heading.name.isupper() and _METHODS not in self._ranks
        return True

    def _unlisted_rank(self, heading: Found) -> int:
        """0 for what is no heading. Only a later section ends the results."""
        reached, rank = self._reached, _rank(unlisted.section_of(heading.name))
        if rank == _END_MATTER and (reached < _CONCLUSIONS or self._concludes_after(heading)):
            rank = 0
        if (rank > reached and rank not in self._last_at) or min(rank, reached) >= _CONCLUSIONS:
            return rank
        is_worded = unlisted.has_only_heading_words(heading.name)
        if is_worded and (reached != _RESULTS or rank > reached):
            return max(rank, reached, _OBJECTIVE)
        return 0

    def _may_start_missing_section(self, heading: Found) -> bool:
        """Whether methods or results are due, and have no known heading."""
        due = max(_METHODS, self._reached + 1)
        is_in_outline = bool(self.kept) or heading.start == self._lead
        return is_in_outline and due <= _RESULTS and due not in self._last_at

    def _concludes_after(self, heading: Found) -> bool:
        return heading.start < self._last_at.get(_CONCLUSIONS, 0)


def _rank(section: str | None) -> int:
    """0 for no section. The first two come either way."""
    sections = [*built_in().labels, unlisted.END_MATTER]
    return max(_OBJECTIVE, sections.index(section)) if section else 0
