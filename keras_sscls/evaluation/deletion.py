"""The deletion test of explanations: does the answer depend on what they point to?

Removing that measures comprehensiveness, and keeping only that sufficiency (DeYoung et al., 2020).
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.evaluation.costs import Budget
from keras_sscls.inference import occlusion
from keras_sscls.inference.occlusion import Case
from keras_sscls.inference.predictor import Predictor
from keras_sscls.plots.heatmap import heatmap_of
from keras_sscls.registry.tasks import TASKS
from keras_sscls.tasks.scores import mean_interval
from keras_sscls.tasks.task import by_document

ATTRIBUTION, ATTENTION, RANDOM = "attribution", "attention", "random"

_TOP = 0.2  # of a text's words, and at least one
_DRAWS = 2  # random choices from each text
_SHORTEST = 3  # words or sentences
_LONGEST = 16  # sentences: each is left out in turn, so the cost grows with their square
_MOST_TEXTS, _MOST_DOCUMENTS, _LEAST = 200, 40, 10
_SENTENCES_TESTED = 2  # of a document, for their words
_CHARACTERS = 300  # of a text, or the budget would pay for too few to tell anything

Test = dict[str, Any]


class _Trial(NamedTuple):
    """A sentence with so many `parts`, and each method's `choices` of the top ones.

    `keeping` gives the case with some parts alone. The trials of one `group` count as one.
    """

    group: int
    parts: int
    keeping: Callable[[Iterable[int]], Case]
    choices: dict[str, list[list[int]]]

    def cases(self) -> Iterator[Case]:
        """The whole, and then for each choice: without it, and with nothing else."""
        yield self.keeping(range(self.parts))
        for top in (top for own in self.choices.values() for top in own):
            yield self.keeping(part for part in range(self.parts) if part not in top)
            yield self.keeping(sorted(top))


def measure(predictor: Predictor, documents: Sequence[Document], budget: Budget) -> dict[str, Test]:
    """`explanation_test` of `metrics.json`: of `words` and SDLA's `sentences`, given enough."""
    rng, description = np.random.default_rng(0), predictor.description
    if description.in_context:
        long_enough = [d.sentences for d in documents if len(d.sentences) >= _SHORTEST]
        items, most = [_excerpt(own, rng) for own in long_enough], _MOST_DOCUMENTS
    else:
        items, most = [[text] for text in sentences_of(documents)], _MOST_TEXTS
    sample: list[list[str]] = []
    for index in rng.permutation(len(items))[:most]:
        texts = [text[:_CHARACTERS] for text in cleaned(items[index], description.clean_up)]
        tested = min(_SENTENCES_TESTED / len(texts), 1)
        if not budget.spend(texts, tested) and len(sample) >= _LEAST:
            break
        sample.append(texts)
    answered = _answered(predictor, sample)
    trials = {"words": _word_trials(predictor, answered, rng)}
    if description.in_context:
        trials["sentences"] = _sentence_trials(predictor, answered)
    drops = {name: _drops(predictor, own) for name, own in trials.items()}
    return {name: summarize(own) for name, own in drops.items() if len(own.get(RANDOM, ())) > 1}


def summarize(drops: dict[str, np.ndarray]) -> Test:
    """From each method's drops [texts or documents, 2]: with its top removed, and kept alone."""
    tested = len(drops[RANDOM])
    test: Test = {"tested": tested}
    for method, own in drops.items():
        removed, kept = own.mean(axis=0).tolist()
        test[method] = {"removed": removed, "kept": kept}
        if method != RANDOM:
            low, high = mean_interval(own[:, 0] - drops[RANDOM][:, 0])
            verdict = low > 0 if tested >= _LEAST else None
            test[method] |= {"interval": [low, high], "beats_random": verdict}
    return test


def attention_test(tests: dict[str, Test]) -> Test | None:
    """That field of `metrics.json`."""
    if not (test := _with_attention(tests)):
        return None
    return {
        "tested": test["tested"],
        "attended_fall": test[ATTENTION]["removed"],
        "random_fall": test[RANDOM]["removed"],
        "lead_interval": test[ATTENTION]["interval"],
        "beats_random": test[ATTENTION]["beats_random"],
    }


def more_faithful(tests: dict[str, Test]) -> str:
    """The method whose top costs more to remove, less what it costs to keep alone."""
    if not (test := _with_attention(tests)):
        return ATTRIBUTION
    return max((ATTRIBUTION, ATTENTION), key=lambda own: test[own]["removed"] - test[own]["kept"])


def _with_attention(tests: dict[str, Test]) -> Test | None:
    return next((test for test in tests.values() if ATTENTION in test), None)


def _excerpt(sentences: Sequence[str], rng: np.random.Generator) -> Sequence[str]:
    start = int(rng.integers(max(len(sentences) - _LONGEST, 0) + 1))
    return sentences[start : start + _LONGEST]


def _answered(predictor: Predictor, sample: Sequence[list[str]]) -> list[list[tuple[Case, Any]]]:
    """For each item, the case of each sentence that got a label, and its prediction."""
    engine, attends = predictor.engine, predictor.description.attends
    if not (documents := [Document("1", texts) for texts in sample]):
        return []
    outputs = engine.predict(documents, attends, clean=False)
    answers = TASKS[predictor.description.task].records(documents, outputs, attends)
    pairs = zip(answers, occlusion.words_of(engine, sentences_of(documents)), strict=True)
    items = []
    for own in by_document(pairs, documents):
        kept = [(answer, words) for answer, words in own if answer.label]
        texts = tuple(answer.text for answer, _ in kept)
        items.append([(Case(texts, row, [a.label], w), a) for row, (a, w) in enumerate(kept)])
    return items


def _word_trials(
    predictor: Predictor, answered: list[list[tuple[Case, Any]]], rng: np.random.Generator
) -> list[_Trial]:
    chosen: list[tuple[int, Case, Any]] = []
    for group, own in enumerate(answered):
        long_enough = [pair for pair in own if len(pair[0].words) >= _SHORTEST]
        picks = rng.permutation(len(long_enough))[:_SENTENCES_TESTED]
        chosen += [(group, case, answer) for case, answer in map(long_enough.__getitem__, picks)]
    effects = occlusion.word_effects(predictor.engine, [case for _, case, _ in chosen])
    trials = []
    for (group, case, answer), found in zip(chosen, effects, strict=True):
        size = len(case.words)
        weights = {ATTRIBUTION: [found[0]]}
        if predictor.description.attends and not predictor.description.in_context:
            weights[ATTENTION] = [heatmap_of(answer).deciding_row.weights]
        weights[RANDOM] = list(rng.random((_DRAWS, size)))
        count = max(1, round(_TOP * size))
        choices = {name: [_top(each, count) for each in own] for name, own in weights.items()}
        trials.append(_Trial(group, size, case.with_words, choices))
    return trials


def _sentence_trials(predictor: Predictor, answered: list[list[tuple[Case, Any]]]) -> list[_Trial]:
    """Each other sentence is chosen in turn, so the drop at random is the exact mean over them."""
    chosen = [(n, *pair) for n, own in enumerate(answered) if len(own) >= _SHORTEST for pair in own]
    effects = occlusion.sentence_effects(predictor.engine, [case for _, case, _ in chosen])
    trials = []
    for (group, case, answer), found in zip(chosen, effects, strict=True):
        choices = {ATTRIBUTION: [_top(found, 1)]}
        if predictor.description.attends:
            others = (answered[group][row][1].index for row in case.others)
            choices[ATTENTION] = [_top([answer.nearby.get(index, 0.0) for index in others], 1)]
        choices[RANDOM] = [[other] for other in range(len(found))]
        trials.append(_Trial(group, len(found), case.with_others, choices))
    return trials


def _top(weights: Any, count: int) -> list[int]:
    return list(np.argsort(-np.asarray(weights), kind="stable")[:count].tolist())


def _drops(predictor: Predictor, trials: Sequence[_Trial]) -> dict[str, np.ndarray]:
    """In the label's probability, as `summarize` takes them."""
    odds = occlusion.log_odds(predictor.engine, (case for each in trials for case in each.cases()))
    found = (expit(occlusion.or_even(own, predictor.description)[0]) for own in odds)
    drops: dict[str, dict[int, list[np.ndarray]]] = {}
    for trial in trials:
        whole = next(found)
        for method, choices in trial.choices.items():
            after = np.fromiter(found, float, 2 * len(choices)).reshape(-1, 2)
            drops.setdefault(method, {}).setdefault(trial.group, []).append(whole - after.mean(0))
    return {
        method: np.array([np.mean(own, axis=0) for own in groups.values()])
        for method, groups in drops.items()
    }
