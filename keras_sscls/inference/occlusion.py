"""Occlusion (Zeiler and Fergus, 2014): what a label loses as parts of its input are left out.

It asks an engine for probabilities and nothing else. Effects are in log-odds, since a probability
near 1 hardly moves.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from keras_sscls.core import console
from keras_sscls.core.documents import Document
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.core.words import Span, group_tokens, only_words
from keras_sscls.inference.engines.engine import Engine
from keras_sscls.inference.streaming import fills_a_part
from keras_sscls.runs.description import Description

_EXACT = 100  # words: a longer text is left out in stretches
_FEWEST_STRETCHES = 32
_WEIGHTS = (2, 1, 1)  # of the whole text, its start and its end
_BRANCHES = 4  # the parts into which a stretch of words is split
_TINY = 1e-38  # float32's least


class Case(NamedTuple):
    """Some `labels` of the sentence at `row`, among the `sentences` that are read with it.

    Those have had their clean-up. `words` are the spans of its own.
    """

    sentences: tuple[str, ...]
    row: int
    labels: Sequence[str]
    words: Sequence[Span] = ()

    @property
    def others(self) -> list[int]:
        return [row for row in range(len(self.sentences)) if row != self.row]

    def with_words(self, kept: Iterable[int]) -> Self:
        before, (text, *after) = self.sentences[: self.row], self.sentences[self.row :]
        return self._replace(sentences=(*before, only_words(text, self.words, kept), *after))

    def with_others(self, kept: Iterable[int]) -> Self:
        """`kept` are indices into `others`."""
        rows = sorted([self.row, *(index + (index >= self.row) for index in kept)])
        own = tuple(self.sentences[row] for row in rows)
        return self._replace(sentences=own, row=rows.index(self.row))


def words_of(engine: Engine, texts: Sequence[str]) -> list[list[Span]]:
    """The spans of the words that the model reads."""
    return [
        [(word.start, word.end) for word in group_tokens(text, offsets)]
        for text, offsets in zip(texts, engine.offsets(texts), strict=True)
    ]


def words_read(words: int) -> int:
    """What `word_effects` costs for a text of so many words."""
    return 2 * _stretches_for(words) * words


def word_effects(engine: Engine, cases: Sequence[Case]) -> list[np.ndarray]:
    """For each case, [labels, words]."""
    searches = [_Search(case, engine.description) for case in cases]
    while any(stretches := [search.next_stretches() for search in searches]):
        pairs = list(zip(searches, stretches, strict=True))
        asked = [(search, hole) for search, own in pairs for hole in search.unread_holes(own)]
        found = log_odds(engine, (search.without(hole) for search, hole in asked))
        for (search, hole), odds in zip(asked, found, strict=True):
            search.odds[hole] = odds
        for search, own in pairs:
            search.note(own)
    return [search.effects for search in searches]


def sentence_effects(engine: Engine, cases: Sequence[Case]) -> list[np.ndarray]:
    """For each case, what its first label loses without each of its `others`."""

    def variants(case: Case) -> Iterator[Case]:
        count = len(case.others)
        yield case
        yield from (case.with_others(_all_but(range(n, n + 1), count)) for n in range(count))

    found = (own[0] for own in log_odds(engine, (v for case in cases for v in variants(case))))
    return [next(found) - np.fromiter(found, float, len(case.others)) for case in cases]


def log_odds(engine: Engine, cases: Iterable[Case]) -> Iterator[np.ndarray]:
    """Of each case's labels, or NaN where its sentence has no known token."""
    for starts, chunk in _chunks(cases):
        with console.quietly():
            documents = [Document("1", list(sentences)) for sentences in starts]
            outputs = engine.predict(documents, explain=False, clean=False)
        for case in chunk:
            row = starts[case.sentences] + case.row
            every = np.array(outputs["probabilities"][row], float)
            own = every[[outputs["label_names"][row].index(label) for label in case.labels]]
            if engine.description.multi_label:
                rest = (1 - own).clip(np.finfo("float32").epsneg)
            else:  # the others' sum keeps the digits that a float32 near 1 has lost
                rest = np.sort(every)[:-1].sum() + (every.max() - own)
            odds = np.log(own.clip(_TINY)) - np.log(rest.clip(_TINY))
            yield np.full(len(own), np.nan) if outputs["label_id"][row] == NO_LABEL else odds


def or_even(odds: np.ndarray, description: Description) -> np.ndarray:
    """To a model, a text with no known token has all labels alike."""
    return np.where(np.isnan(odds), -np.log(len(description.labels) - 1), odds)


class _Search:
    """Which words to leave out of a text, and what follows.

    A short text loses each word in turn. A long one loses stretches, and then the parts of those
    that mattered most. A stretch's words share its effect.

    Attributes:
        effects: [labels, words].
        odds: The log-odds of the text with each hole so far.
    """

    def __init__(self, case: Case, description: Description) -> None:
        self._case, self._description, size = case, description, len(case.words)
        self.effects, self._left = np.zeros((len(case.labels), size)), _stretches_for(size)
        self.odds: dict[range, np.ndarray] = {}
        self._first = _split(range(size), size if size == self._left else self._left // 3)
        self._unsplit: dict[range, float] = {}

    def next_stretches(self) -> list[range]:
        stretches, self._first = self._first, []
        if not stretches and self._left >= _BRANCHES:
            ranked = sorted(self._unsplit, key=lambda stretch: -self._unsplit[stretch])
            for stretch in ranked[: max(self._left // _BRANCHES**2, 1)]:
                del self._unsplit[stretch]
                stretches += _split(stretch, _BRANCHES)
        self._left -= len(stretches)
        return stretches

    def unread_holes(self, stretches: Iterable[range]) -> list[range]:
        holes = (hole for each in stretches for pair in self._pairs(each) for hole in pair)
        return [hole for hole in dict.fromkeys(holes) if hole not in self.odds]

    def without(self, hole: range) -> Case:
        return self._case.with_words(_all_but(hole, len(self._case.words)))

    def note(self, stretches: Iterable[range]) -> None:
        for stretch in stretches:
            odds = np.array([[self.odds[hole] for hole in pair] for pair in self._pairs(stretch)])
            drops = -np.diff(or_even(odds, self._description), axis=1)[:, 0]
            if self._description.in_context:  # where no word is left, the context would still speak
                drops = np.where(np.isnan(odds).any(axis=1), drops[0], drops)
            effects = np.average(drops, axis=0, weights=_WEIGHTS)
            self.effects[:, stretch.start : stretch.stop] = effects[:, None] / len(stretch)
            if len(stretch) > 1:
                self._unsplit[stretch] = float(np.abs(effects).max())

    def _pairs(self, stretch: range) -> list[tuple[range, range]]:
        """The holes that give three texts, each with the stretch and without it.

        They are the whole text, the text up to the stretch's end, and that from its start. In the
        whole alone, no word would matter where others say the same.
        """
        start, stop, size = stretch.start, stretch.stop, len(self._case.words)
        return [
            (range(0), stretch),
            (range(stop, size), range(start, size)),
            (range(start), range(stop)),
        ]


def _stretches_for(words: int) -> int:
    return min(words, max(_EXACT**2 // max(words, 1), _FEWEST_STRETCHES))


def _split(span: range, parts: int) -> list[range]:
    ends = (span.start + len(span) * part // max(parts, 1) for part in range(parts + 1))
    return [range(start, stop) for start, stop in itertools.pairwise(ends) if start < stop]


def _all_but(span: range, count: int) -> Iterable[int]:
    return itertools.chain(range(span.start), range(span.stop, count))


def _chunks(cases: Iterable[Case]) -> Iterator[tuple[dict[tuple[str, ...], int], list[Case]]]:
    """Some cases, with the first row of each distinct document among them.

    They fill half of a part, since for a whole one an engine may change to bfloat16, whose
    rounding would then count as an effect.
    """
    starts: dict[tuple[str, ...], int] = {}
    chunk, sentences, characters = [], 0, 0
    for case in cases:
        chunk.append(case)
        if starts.setdefault(case.sentences, sentences) == sentences:
            sentences += len(case.sentences)
            characters += sum(map(len, case.sentences))
        if fills_a_part(2 * sentences, 2 * characters):
            yield starts, chunk
            starts, chunk, sentences, characters = {}, [], 0, 0
    if chunk:
        yield starts, chunk
