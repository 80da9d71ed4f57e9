"""Room in an earlier model for new labels and new pieces of text.

Each new entry starts as the mean of some old ones, its sources. An old entry is its own source.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from keras_sscls.tokenizers import vocabulary
from keras_sscls.tokenizers.vocabulary import PAD, UNKNOWN, Vocabulary

Sources = Sequence[Sequence[int]]

# A piece for what took two would recut much familiar text, and gain little.
_FEWEST_PARTS = 3
_FEWEST_USES = 2


def label_sources(old: Sequence[str], new: Sequence[str]) -> Sources:
    """A new label's logit is the mean of the old ones, so at first it never wins."""
    ids = {label: index for index, label in enumerate(old)}
    return [[ids[label]] if label in ids else range(len(old)) for label in new]


def without_rare_pieces(old: Vocabulary, texts: Sequence[str], min_texts: int) -> Vocabulary:
    """Padding, which no text has, takes each one's place, so that the others keep their ids."""
    rare = vocabulary.rare_pieces(old.pieces, texts, old.lowercase, min_texts)
    pieces = [PAD if piece in rare else piece for piece in old.pieces]
    return replace(old, pieces=pieces, min_texts=min_texts)


def grow_vocabulary(
    old: Vocabulary, texts: Sequence[str], size: int, min_texts: int = 1
) -> tuple[Vocabulary, Sources]:
    """Add the unseen characters of `texts`, and its recurring pieces that `old` spells badly."""
    speller = _Speller(old.pieces)
    learned = vocabulary.learn(texts, size, old.lowercase, min_texts).pieces
    spellings = {piece: speller.ids(piece) for piece in learned if piece not in speller.index}
    wanted = [
        piece
        for piece, ids in spellings.items()
        if len(ids) >= _FEWEST_PARTS or speller.index[UNKNOWN] in ids
    ]
    uses = _count_uses([*old.pieces, *wanted], vocabulary.count_words(texts, old.lowercase))
    added = [p for p in wanted if uses[p] >= _FEWEST_USES or len(p.removeprefix("##")) == 1]
    sources = [[index] for index in range(len(old.pieces))] + [spellings[p] for p in added]
    grown = replace(old, pieces=[*old.pieces, *added], min_texts=min(old.min_texts, min_texts))
    return grown, sources


def grow_array(array: np.ndarray, shape: Sequence[int], sources: Sources) -> np.ndarray:
    """Extend the axes that differ from `shape`. An entry past the sources stays the last."""
    for axis, (old, new) in enumerate(zip(array.shape, shape, strict=False)):
        if old != new and new - len(sources) in (0, 1) and sources:
            rows = np.moveaxis(array, axis, 0)
            groups = [*sources, [old - 1]][:new]  # the span head's class for any other span
            array = np.stack([rows[list(group)].mean(axis=0) for group in groups], axis)
    return array


class _Speller:
    """Cuts a word as the tokenizer does: the longest piece first."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.index = {piece: index for index, piece in enumerate(pieces)}
        self._longest = max(map(len, pieces))

    def ids(self, word: str) -> list[int]:
        """`word` may be a piece that goes on from another, as `##ing`."""
        ids: list[int] = []
        start = 2 if word.startswith("##") else 0
        while start < len(word):
            # An unseen character is a word of its own.
            prefix = "##" if start and ids[-1:] != [self.index[UNKNOWN]] else ""
            ends = range(min(len(word), start + self._longest), start, -1)
            end = next((e for e in ends if prefix + word[start:e] in self.index), start + 1)
            ids.append(self.index.get(prefix + word[start:end], self.index[UNKNOWN]))
            start = end
        return ids


def _count_uses(pieces: Sequence[str], words: Mapping[str, int]) -> Counter[str]:
    speller = _Speller(pieces)
    uses: Counter[str] = Counter()
    for word, count in words.items():
        for index in speller.ids(word):
            uses[pieces[index]] += count
    return uses
