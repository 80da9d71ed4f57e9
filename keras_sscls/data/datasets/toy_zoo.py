"""Toy Zoo (DARLM, section 4.2): which of a sentence's five animals is the biggest?

The paper's table of sizes is unpublished, so this one is our own. `animal-N` has size
2N, and an adverb says how much `big` adds or `small` takes away.
"""

import random

from keras_sscls.core.documents import Document
from keras_sscls.data.datasets.splits import Splits, by_tenths

_SENTENCES = 10_000
_ANIMALS = range(1, 17)
_ADVERBS = {"fairly": 1, "pretty": 2, "quite": 3, "very": 5, "very very": 8}
_ADJECTIVES = {"big": 1, "small": -1}
_PLACES = ("first", "second", "third", "fourth", "fifth")


def generate() -> Splits:
    rng = random.Random(0)
    places: dict[str, str] = {}
    while len(places) < _SENTENCES:
        animals = [
            (rng.choice(list(_ADVERBS)), rng.choice(list(_ADJECTIVES)), number)
            for number in rng.sample(_ANIMALS, len(_PLACES))
        ]
        sizes = [2 * n + _ADVERBS[adverb] * _ADJECTIVES[kind] for adverb, kind, n in animals]
        if sizes.count(max(sizes)) == 1:
            text = ", ".join(f"a {adverb} {kind} animal-{n}" for adverb, kind, n in animals)
            places[text] = _PLACES[sizes.index(max(sizes))]
    return by_tenths(
        [
            Document(str(number), [text], [place])
            for number, (text, place) in enumerate(places.items(), start=1)
        ]
    )
