"""Which of the words that look like headings fit the order of an abstract's sections."""

import difflib
import re
from collections.abc import Sequence, Set
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from keras_sscls.data.text.heading_table import built_in, key_of

_OBJECTIVE, _METHODS, _RESULTS, _CONCLUSIONS, _END_MATTER = range(1, 6)  # the sections' ranks
_TRIAL_NAMES = ("impact", "value", "scope", "goal")  # that are headings too

# These tell a heading that no table lists from the name of a drug, a group or a trial.
_SECTION_WORDS = {
    "BACKGROUND": "background introduction rationale",
    "OBJECTIVE": "objective purpose hypotheses",
    "METHODS": "methods methodology design criteria",
    "RESULTS": "results findings",
    "CONCLUSIONS": "conclusions discussion implications recommendations summary",
    # What follows the conclusions, such as a trial's number:
    "END MATTER": "registration registered registry register identifier identification id eudract "
    "gov clinicaltrial funding supplementary abstract citation references disclosure",
}
_LONE_WORDS = (  # each is a heading by itself
    "acknowledgements aetiology application approaches assessment commentary definition diagnosis "
    "epidemiology equipment etiology evaluation formulation highlights implementation instruments "
    "location overview pathogenesis pathophysiology prognosis strengths technique validation"
)
_OTHER_WORDS = (  # longer headings are made of all these, and of the built-in table's words
    "action approval based benefits body change classification conflict consensus costs current "
    "date expected harms in included innovation investigation literature main methodological "
    "primary process program project quality regulatory secondary "
    "sponsorship status strategies studies"
)
_SUBGROUP_WORDS = "cancer case new nursing survivors"  # those of the table's that tell people apart
_NAMED_TRIAL = re.compile(r"\w+ (?:trial|study)")
_ALIKE = 0.9  # difflib's ratio, which one wrong letter in ten meets
_SHORTEST_MISSPELT = 9  # letters


class Cue(IntEnum):
    """What shows that some words are a heading, from the strongest."""

    STATED = 0  # the file says so
    COLON = 1
    STOP = 2  # a full stop, a dash or a line's end
    MIDWAY = 3  # a colon, but no sentence ends before it
    BARE = 4


class Candidate(NamedTuple):
    """A heading, whose `end` is after its punctuation. With no `name`, a section that has none."""

    start: int
    end: int
    name: str = ""
    label: str | None = None
    cue: Cue = Cue.STATED


def is_label_name(name: str) -> bool:
    return key_of(name) in map(key_of, built_in().labels)


class Outline:
    """Keeps the candidates that do not overlap and are in order. The text starts at `lead`."""

    def __init__(self, found: Sequence[Candidate], lead: int) -> None:
        self.kept: list[Candidate] = []
        self._lead, self._reached = lead, 0
        self._keys: set[str] = set()
        self._ranks: set[int] = set()
        # Where the last known heading of each rank stands.
        self._last_at = {_rank(built_in().look_up(each.name)): each.start for each in found}
        for heading in found:
            self._offer(heading)

    def _offer(self, heading: Candidate) -> None:
        rank = _rank(built_in().look_up(heading.name)) or self._reached
        if self._overlaps(heading):
            return
        if heading.cue == Cue.STATED or (heading.label is not None and self._fits(heading, rank)):
            self._keep(heading, rank)
        elif heading.label is None and (named := self._unlisted_rank(heading)):
            self._keep(heading, named)
        elif heading.label is None and self._may_start_missing_section(heading):
            self._keep(heading._replace(end=heading.start), rank)  # its words stay in the text

    def _keep(self, heading: Candidate, rank: int) -> None:
        # Some journals put a key message or the conclusion first, and then start over.
        is_preface = not self.kept and rank == _CONCLUSIONS and _RESULTS in self._last_at
        self.kept.append(heading)
        self._reached = 0 if is_preface else rank
        self._keys.add(key_of(heading.name))
        self._ranks.add(rank)

    def _overlaps(self, heading: Candidate) -> bool:
        """Or has a weak cue, and would leave the last section empty."""
        last = self.kept[-1] if self.kept else Candidate(0, 0)
        is_next = heading.start == last.end and bool(last.name)
        return heading.start < last.end or (is_next and heading.cue > Cue.COLON)

    def _fits(self, heading: Candidate, rank: int) -> bool:
        key, goes_back = key_of(heading.name), rank < self._reached
        if heading.cue > Cue.STOP and (goes_back or key in self._keys):
            return False
        if key in _TRIAL_NAMES and rank == _CONCLUSIONS:
            return self._reached >= (_CONCLUSIONS if self._concludes_after(heading) else _RESULTS)
        if key in _TRIAL_NAMES:
            return not goes_back
        if goes_back and self._reached >= _RESULTS and not is_label_name(heading.name):
            # "PATIENTS:" among the results is a subgroup, unless the methods come last.
            return heading.name.isupper() and _METHODS not in self._ranks
        return True

    def _unlisted_rank(self, heading: Candidate) -> int:
        """0 for what is no heading. Only a later section ends the results."""
        reached, rank = self._reached, _rank(_section_of(heading.name))
        if rank == _END_MATTER and (reached < _CONCLUSIONS or self._concludes_after(heading)):
            rank = 0
        if (rank > reached and rank not in self._last_at) or min(rank, reached) >= _CONCLUSIONS:
            return rank
        is_worded = _has_only_heading_words(heading.name)
        if is_worded and (reached != _RESULTS or rank > reached):
            return max(rank, reached, _OBJECTIVE)
        return 0

    def _may_start_missing_section(self, heading: Candidate) -> bool:
        """Whether methods or results are due, and have no known heading."""
        due = max(_METHODS, self._reached + 1)
        is_in_outline = bool(self.kept) or heading.start == self._lead
        return is_in_outline and due <= _RESULTS and due not in self._last_at

    def _concludes_after(self, heading: Candidate) -> bool:
        return heading.start < self._last_at.get(_CONCLUSIONS, 0)


def _rank(section: str | None) -> int:
    """0 for no section. The first two come either way."""
    sections = [*built_in().labels, "END MATTER"]
    return max(_OBJECTIVE, sections.index(section)) if section else 0


@lru_cache(maxsize=4096)
def _section_of(name: str) -> str | None:
    """The first section that one of its words names."""
    for section, own in _SECTION_WORDS.items():
        if any(_is_among(word, _keys(own)) for word in key_of(name).split()):
            return section
    return None


@lru_cache(maxsize=4096)
def _has_only_heading_words(name: str) -> bool:
    key = key_of(name)
    if " " not in key:
        return _is_among(key, _keys(_LONE_WORDS)) or bool(_section_of(name))
    words = key.replace(",", "").split()
    return not _NAMED_TRIAL.fullmatch(key) and all(_is_among(word, _vocabulary()) for word in words)


def _is_among(word: str, words: Set[str]) -> bool:
    """Even if it is misspelt."""
    is_long = len(word) >= _SHORTEST_MISSPELT
    return word in words or (is_long and bool(difflib.get_close_matches(word, words, 1, _ALIKE)))


@cache
def _vocabulary() -> Set[str]:
    words = " ".join([*built_in().keys, *_SECTION_WORDS.values(), _LONE_WORDS, _OTHER_WORDS])
    return _keys(words) - _keys(_SUBGROUP_WORDS)


@cache
def _keys(words: str) -> frozenset[str]:
    return frozenset(key_of(words).split())
