"""Who was studied, what was done and what was measured: PICO's elements, from finer headings."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from keras_sscls.core.documents import Document, Heading
from keras_sscls.data.text.heading_table import key_of, parts_of

SECTION = "METHODS"  # the label whose sentences they tell apart
UNKNOWN = -1

_HEADINGS = {
    "POPULATION": "participants, patients, subjects, animals, population, target population, "
    "sample, patient sample, sample population, patient selection",
    "INTERVENTION": "intervention, exposure, comparators",
    "OUTCOME": "outcome, measures, measurements, outcome measures, outcome measurements, "
    "outcome variables, outcomes measured, endpoints, end points, dependent variables",
}
ELEMENTS = tuple(_HEADINGS)
_ELEMENT_OF = {key_of(name): e for e, names in _HEADINGS.items() for name in names.split(", ")}


def stated_by(heading: Heading | None) -> str | None:
    """The element, if the heading names one and nothing else."""
    named = _named_by(heading)
    return next(iter(named)) if len(named) == 1 else None


def targets_of(documents: Iterable[Document]) -> np.ndarray:
    """Whether each sentence has each element [N, 3]: 1, 0 or `UNKNOWN`.

    Only an abstract that gives an element a heading of its own tells where that element is not.
    """
    rows = [row for d in documents for row in _targets(d.headings or [None] * len(d.sentences))]
    return np.array(rows, "float32").reshape(-1, len(ELEMENTS))


def are_in(documents: Iterable[Document]) -> bool:
    """Whether any of their headings names an element."""
    return any(stated_by(heading) for each in documents for heading in each.headings or ())


def _targets(headings: Sequence[Heading | None]) -> list[list[int]]:
    stated = set(map(stated_by, headings))

    def target(heading: Heading | None, element: str) -> int:
        if stated_by(heading) == element:
            return 1
        named = _named_by(heading)
        return 0 if named and element in stated - named else UNKNOWN

    return [[target(heading, element) for element in ELEMENTS] for heading in headings]


@lru_cache(maxsize=4096)
def _named_by(heading: Heading | None) -> frozenset[str | None]:
    """The element of each part of a heading of the methods, and `None` for any other part."""
    if not heading or heading.label != SECTION:
        return frozenset()
    return frozenset(map(_ELEMENT_OF.get, parts_of(heading.text)))
