"""What a finished model attends to in its test split, as plain values."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from keras_sscls import api, console, datasets, formats
from keras_sscls.config import READING
from keras_sscls.documents import labels_of
from keras_sscls.errors import SsclsError
from keras_sscls.explanations import Explanation, heatmaps_of
from keras_sscls.views.words import most_attended

_WORDS = 6  # as in the DARLM paper's table 3


def inspect(folder: Path, example: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """A record's `attention`, and its `examples` with the test document of that id, if any."""
    with console.quietly(), console.unwarned():
        classifier = api.load(folder)
        config, attends = classifier.config, classifier.description.attends
        options = formats.read_options(**{key: getattr(config, key) for key in READING})
        source = config.test or next(filter(datasets.find, config.data), None)
        if source is None:
            raise SsclsError(f"{folder} has no test data to look at. Add the setting `test`.")
        documents = datasets.read_test([source], options, classifier.labels)
        attention: dict[str, Any] = {"words": {}}
        if attends and config.model != "sdla":
            attention = attention_figures(classifier.explain(documents), labels_of(documents))
        if example is None:
            return attention, {}
        chosen = [document for document in documents if document.id == example][:1]
        if not chosen:
            raise SsclsError(f"the test data of {source} has no id {example}. Change `example`.")
        answers = (classifier.explain if attends else classifier.predict)(chosen)
    answers, truth = classifier.description.flatten(answers), labels_of(chosen)
    return attention, {example: _example(answers, truth, classifier.labels)}


def attention_figures(explanations: Sequence[Explanation], truth: Sequence[str]) -> dict[str, Any]:
    """The most attended words, and how alike the last two subnets or hops are."""
    heatmaps = heatmaps_of(explanations, truth)
    ranked = most_attended(heatmaps, _WORDS)
    found: dict[str, Any] = {"words": {k: [w.typed for w in own] for k, own in ranked.items()}}
    if len(heatmaps[0].rows) > 1:
        pairs = [np.array([row.weights for row in each.rows[-2:]]) for each in heatmaps]
        found["attention_overlap"] = float(np.mean([pair.min(axis=0).sum() for pair in pairs]))
        found["same_word"] = float(np.mean([np.ptp(pair.argmax(axis=1)) == 0 for pair in pairs]))
    if heatmaps[0].rows[0].answer:
        right = [any(r.answer and r.answer[0] == h.truth for r in h.rows) for h in heatmaps]
        found["either_accuracy"] = float(np.mean(right))
    return found


def _example(answers: Sequence[Any], truth: Sequence[str], labels: list[str]) -> dict[str, Any]:
    """Only a heatmap holds any of the text."""
    found: dict[str, Any] = {"truth": truth, "predicted": [each.label for each in answers]}
    if isinstance(answers[0], Explanation):
        found["heatmap"] = asdict(replace(answers[0].heatmap(truth[0]), doubted=False))
    elif hasattr(answers[0], "nearby"):
        found["labels"] = labels
        found["attention"] = [each.attention for each in answers]
        found["window"] = [each.learned_window for each in answers]
    return found
