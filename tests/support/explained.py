"""Explanations made by hand, and text that would break a careless page."""

import numpy as np

from keras_sscls import ContextExplanation, Explanation
from keras_sscls.tasks.scores import label_scores

# Each as it is typed, and as it must be shown.
AWKWARD = {
    "<script>alert(1)</script><img src=x>": "<script>alert(1)</script><img src=x>",
    "$\\frac{a$ [red] {{7*7}} &amp; -->": "$\\frac{a$ [red] {{7*7}} &amp; -->",
    '_"a\x1b[2J\x07\u202eb': '_"a\\x1b[2J\\x07\\u202eb',
}


def explanation(text, tokens, attention, subnet=2, answers=(("no", 0.6), ("yes", 0.9))):
    offsets, end = [], 0
    for token in tokens:
        start = text.lower().index(token.removeprefix("##").lower(), end)
        end = start + len(token.removeprefix("##"))
        offsets.append((start, end))
    fields = ("1", 0, text, "yes", 0.9, {}, "ok", False)
    return Explanation(*fields, tokens, offsets, attention, subnet, list(answers), read_text=text)


def document(labels, texts=None):
    """Each sentence gives 0.7 to itself and 0.3 to the next, of which its window holds half."""
    size, known = len(labels), dict.fromkeys(labels, 0.0)
    return [
        ContextExplanation(
            *("d", i, texts[i] if texts else f"Sentence {i + 1}.", label, 0.8, known, "ok", False),
            {i: 0.7, i + 1: 0.3} if i + 1 < size else {i: 1.0},
            {i: 1.0, i + 1: 0.5} if i + 1 < size else {i: 1.0},
            size,
            read_text=texts[i] if texts else f"Sentence {i + 1}.",
        )
        for i, label in enumerate(labels)
    ]


def random_scores(labels, count, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.arange(count) % len(labels)
    probabilities = rng.dirichlet([0.3] * len(labels), count)
    probabilities[np.arange(count), truth] += rng.random(count) < 0.6
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    names = [labels[index] for index in truth]
    return label_scores(names, labels, probabilities, probabilities.argmax(axis=1))
