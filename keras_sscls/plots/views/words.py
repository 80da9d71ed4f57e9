"""The words that each subnet or hop attends to most: the DARLM paper's table 3."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keras_sscls.plots.views.heatmap import Heatmap


class Word(NamedTuple):
    """A word, the texts in which it gets the most attention, and the texts that have it."""

    typed: str
    first: int
    texts: int


def most_attended(heatmaps: Sequence[Heatmap], count: int = 15) -> dict[str, list[Word]]:
    """By each row's name. A word counts in any case, and is shown in its commonest."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    firsts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    texts: Counter[str] = Counter()
    for heatmap in heatmaps:
        keys = [word.casefold() for word in heatmap.words]
        texts.update(set(keys))
        for key, word in zip(keys, heatmap.words, strict=True):
            spellings[key][word] += 1
        for row in heatmap.rows:
            firsts[row.name][keys[np.argmax(row.weights)]] += 1

    def ranked(own: Counter[str]) -> list[Word]:
        words = (Word(spellings[key].most_common(1)[0][0], own[key], texts[key]) for key in own)
        return sorted(words, key=lambda word: (-word.first, word.texts, word.typed))[:count]

    return {name: ranked(own) for name, own in firsts.items()}


def caption(texts: int) -> str:
    return (
        f"Over {texts:,} texts: in how many a word gets more attention than any other, "
        "of those in which it occurs."
    )
