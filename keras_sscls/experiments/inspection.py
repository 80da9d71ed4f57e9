"""What a finished model attends to in its test split, as plain values."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from keras_sscls.core import console
from keras_sscls.core.documents import Document, labels_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import ContextExplanation, Explanation
from keras_sscls.core.settings import Config
from keras_sscls.data import datasets, readers
from keras_sscls.inference.classifier import load
from keras_sscls.inference.predictor import Reasons
from keras_sscls.plots.heatmap import heatmap_of, heatmaps_of
from keras_sscls.plots.words import Word, most_attended
from keras_sscls.training.setup.data import source_of

_WORDS = 6  # as in the DARLM paper's table 3
_SMOOTHING = 5  # texts added to each word's, so that a rare one does not lead by chance


def read_test(config: Config, example: str | None) -> tuple[list[Document], list[Document]]:
    """A training's test split, and that of its documents whose id is `example`, if any."""
    source = source_of(config, "test")
    assert source  # `grid.lay_out` refuses an experiment that lacks it
    options = readers.read_options(**config.reading)
    with console.quietly(), console.unwarned():
        documents = datasets.read_test([source], options)
    chosen = [document for document in documents if document.id == example][:1]
    if example is not None and not chosen:
        raise SsclsError(f"the test data of {source} has no id {example}. Change `example`.")
    return documents, chosen


def inspect(folder: Path, example: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """A record's `attention`, and its `examples` with the test document of that id, if any."""
    with console.quietly(), console.unwarned():
        classifier = load(folder)
        description = classifier.description
        documents, chosen = read_test(classifier.config, example)
        attention: dict[str, Any] = {"words": {}}
        if description.attends and not description.in_context:
            attention = attention_figures(classifier.explain(documents), labels_of(documents))
        if example is None:
            return attention, {}
        answers = classifier.label_sentences(chosen, Reasons(description.attends))
    found = _example(answers, labels_of(chosen), classifier.labels)
    return attention, {example: found}


def attention_figures(explanations: Sequence[Explanation], truth: Sequence[str]) -> dict[str, Any]:
    """The most attended words, and how alike the last two subnets or hops are."""
    heatmaps = heatmaps_of(explanations, truth)
    every = most_attended(heatmaps, len(heatmaps))
    found: dict[str, Any] = {"words": {name: _favourites(own) for name, own in every.items()}}
    if len(heatmaps[0].rows) > 1:
        pairs = [np.array([row.weights for row in each.rows[-2:]]) for each in heatmaps]
        found["attention_overlap"] = float(np.mean([pair.min(axis=0).sum() for pair in pairs]))
        found["same_word"] = float(np.mean([np.ptp(pair.argmax(axis=1)) == 0 for pair in pairs]))
    if heatmaps[0].rows[0].answer:
        right = [any(r.answer and r.answer[0] == h.truth for r in h.rows) for h in heatmaps]
        found["either_accuracy"] = float(np.mean(right))
    return found


def _favourites(words: Sequence[Word]) -> list[str]:
    """Those that come first in the largest share of their texts. By count, "the" would lead."""
    ranked = sorted(words, key=lambda word: -word.top_count / (word.text_count + _SMOOTHING))
    return [word.text for word in ranked[:_WORDS]]


def _example(answers: Sequence[Any], truth: Sequence[str], labels: list[str]) -> dict[str, Any]:
    """Only a heatmap holds any of the text."""
    found: dict[str, Any] = {"truth": truth, "predicted": [each.label for each in answers]}
    if isinstance(answers[0], Explanation):
        found["heatmap"] = asdict(replace(heatmap_of(answers[0], truth[0]), doubted=False))
    elif isinstance(answers[0], ContextExplanation):
        found["labels"] = labels
        found["attention"] = [each.attention for each in answers]
        found["window"] = [each.learned_window for each in answers]
    return found
