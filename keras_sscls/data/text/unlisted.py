"""Whether capitals that no table lists are worded as a heading, or name a drug, group or trial."""

import difflib
import re
from collections.abc import Set
from functools import cache, lru_cache

from keras_sscls.data.text.heading_table import built_in, key_of

END_MATTER = "END MATTER"  # what follows the conclusions, such as a trial's number

_SECTION_WORDS = {
    "BACKGROUND": "background introduction rationale",
    "OBJECTIVE": "objective purpose hypotheses",
    "METHODS": "methods methodology design criteria",
    "RESULTS": "results findings",
    "CONCLUSIONS": "conclusions discussion implications recommendations summary",
    END_MATTER: "registration registered registry register identifier identification id eudract "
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


@lru_cache(maxsize=4096)
def section_of(name: str) -> str | None:
    """The first section that one of its words names."""
    for section, own in _SECTION_WORDS.items():
        if any(_is_among(word, _keys(own)) for word in key_of(name).split()):
            return section
    return None


@lru_cache(maxsize=4096)
def has_only_heading_words(name: str) -> bool:
    key = key_of(name)
    if " " not in key:
        return _is_among(key, _keys(_LONE_WORDS)) or bool(section_of(name))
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
