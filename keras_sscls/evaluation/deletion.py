"""The deletion test of a model's attention: does its answer depend on what it attends to?"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.inference.predictor import Predictor
from keras_sscls.plots.heatmap import Heatmap, heatmap_of
from keras_sscls.tasks.scores import mean_interval

_REMOVED = 0.2  # of a text's words, and at least one
_DRAWS = 2  # random removals from each text
_SHORTEST = 3  # words or sentences
_LONGEST = 16  # sentences: each is left out in turn, so the cost grows with their square
_MOST_TEXTS, _MOST_DOCUMENTS, _LEAST = 200, 40, 10
_TOKENS = 6000  # in all that is tested, for an encoder as wide as MiniLM
_MINILM_WIDTH = 384
_BYTES_PER_TOKEN = 4.5
_CHARACTERS = 600  # of a text, or the budget would pay for too few to tell anything


def measure(
    predictor: Predictor, documents: Sequence[Document], width: object
) -> dict[str, Any] | None:
    """`attention_test` of `metrics.json`, or `None` if there is too little to test.

    As many are tested as a few seconds allow. An encoder's cost goes with its `width` squared.
    """
    budget = _TOKENS * (min(1.0, (_MINILM_WIDTH / width) ** 2) if isinstance(width, int) else 1)
    max_tokens = predictor.description.max_tokens
    rng = np.random.default_rng(0)
    if predictor.description.in_context:
        long_enough = [d.sentences for d in documents if len(d.sentences) >= _SHORTEST]
        excerpts = [_excerpt(sentences, rng) for sentences in long_enough]
        # It is encoded twice, not four times.
        sample = _sample(excerpts, _MOST_DOCUMENTS, 2 * budget, max_tokens, rng)
        drops = _sentence_drops(predictor, sample)
    else:
        read = cleaned(sentences_of(documents), predictor.description.clean_up)
        lone = [[text[:_CHARACTERS]] for text in read]
        texts = _sample(lone, _MOST_TEXTS, budget, max_tokens, rng)
        drops = _word_drops(predictor, [text for [text] in texts], rng)
    return summarize(drops) if len(drops) > 1 else None


def summarize(drops: Sequence[tuple[float, float]]) -> dict[str, Any]:
    """From each text's or document's drop: without the attended, and without the random."""
    attended, random = np.array(drops).T
    differences = attended - random
    low, high = mean_interval(differences)
    return {
        "tested": len(differences),
        "attended_fall": float(attended.mean()),
        "random_fall": float(random.mean()),
        "lead_interval": [low, high],
        "beats_random": low > 0 if len(differences) >= _LEAST else None,
    }


def _sample(
    items: Sequence[Sequence[str]],
    most: int,
    budget: float,
    max_tokens: int,
    rng: np.random.Generator,
) -> list[Sequence[str]]:
    chosen: list[Sequence[str]] = []
    for index in rng.permutation(len(items))[:most]:
        sizes = (len(text.encode(errors="replace")) / _BYTES_PER_TOKEN for text in items[index])
        budget -= sum(min(size, max_tokens) for size in sizes)
        if budget < 0 and len(chosen) >= _LEAST:
            break
        chosen.append(items[index])
    return chosen


def _word_drops(
    predictor: Predictor, texts: Sequence[str], rng: np.random.Generator
) -> list[tuple[float, float]]:
    explained = map(heatmap_of, predictor.explain(texts))
    heatmaps = [each for each in explained if each.label and len(each.words) >= _SHORTEST]
    after = iter(predictor.predict([text for each in heatmaps for text in _removals(each, rng)]))
    drops = []
    for heatmap in heatmaps:
        own = itertools.islice(after, 1 + _DRAWS)
        attended, *random = (heatmap.confidence - p.probabilities[heatmap.label] for p in own)
        drops.append((attended, float(np.mean(random))))
    return drops


def _removals(heatmap: Heatmap, rng: np.random.Generator) -> Iterator[str]:
    """The text without its most attended words, and then without as many random ones."""
    size = len(heatmap.words)
    most_first = np.argsort(-np.array(heatmap.deciding_row.weights), kind="stable")
    for order in (most_first, *(rng.permutation(size) for _ in range(_DRAWS))):
        removed = set(order[: max(1, round(_REMOVED * size))].tolist())
        words = (" " if index in removed else word for index, word in enumerate(heatmap.words))
        yield "".join(gap + word for gap, word in zip(heatmap.gaps, words, strict=False))


def _excerpt(sentences: Sequence[str], rng: np.random.Generator) -> Sequence[str]:
    start = int(rng.integers(max(len(sentences) - _LONGEST, 0) + 1))
    return sentences[start : start + _LONGEST]


def _sentence_drops(
    predictor: Predictor, documents: Sequence[Sequence[str]]
) -> list[tuple[float, float]]:
    """Each sentence is left out in turn, so the drop at random is the exact mean over them."""
    explained = ([s for s in own if s.status == "ok"] for own in predictor.explain(documents))
    wholes = [own for own in explained if len(own) >= _SHORTEST]
    ablated = [[s.text for s in own if s is not out] for own in wholes for out in own]
    after = iter(predictor.predict(ablated))
    drops = []
    for own in wholes:
        without = list(itertools.islice(after, len(own)))
        pairs = [_drops_of(row, own, without) for row in range(len(own))]
        attended, random = np.mean(pairs, axis=0)
        drops.append((float(attended), float(random)))
    return drops


def _drops_of(row: int, whole: Sequence[Any], without: Sequence[Any]) -> tuple[float, float]:
    """A sentence's drop without the other that it attends to most, and without any other."""
    sentence = whole[row]
    drops = {
        out: sentence.confidence - without[out][row - (out < row)].probabilities[sentence.label]
        for out in range(len(whole))
        if out != row
    }
    most = max(drops, key=lambda out: sentence.nearby.get(whole[out].index, 0.0))
    return drops[most], float(np.mean(list(drops.values())))
