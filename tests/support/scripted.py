"""An engine whose answers are a function of the words, for tests of what explains them."""

import re

import numpy as np
from scipy.special import expit

from keras_sscls.core.documents import sentences_of
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.inference.engines.engine import Engine
from keras_sscls.inference.predictor import Predictor
from keras_sscls.runs.description import Description

LABELS = ["yes", "no"]


class Scripted(Engine):
    """`odds(sentences, row)` gives the log-odds of `yes`, from each sentence's list of words.

    `looks_at` is the word that it attends to or, in context, how many sentences ahead.
    """

    name = "the script"

    def __init__(self, odds, in_context=False, looks_at=None):
        self.odds, self.looks_at, self.calls = odds, looks_at, []
        self._description = Description(
            **dict.fromkeys(["label_column", "id_column"]),
            **dict.fromkeys(["max_tokens", "max_characters"], 10**6),
            model="scripted",
            task="sequential" if in_context else "single-label",
            labels=LABELS,
            attends=looks_at is not None,
            text_columns=[],
        )

    @property
    def description(self):
        return self._description

    def offsets(self, texts):
        return [[word.span() for word in re.finditer(r"\S+", text)] for text in texts]

    def predict(self, documents, explain, clean=True):
        texts = sentences_of(documents)
        self.calls.append(texts)
        split = ([text.split() for text in each.sentences] for each in documents)
        places = [(own, row) for own in split for row in range(len(own))]
        odds = np.array([self.odds(*place) for place in places], float)
        filled = np.array([bool(text.strip()) for text in texts])
        probabilities = expit(np.c_[odds, -odds]).astype("float32") * filled[:, None]
        words = [text.split() for text in texts]
        nearby = [{row + self.looks_at: 1.0} for _, row in places if type(self.looks_at) is int]
        return {
            "label_names": [LABELS] * len(texts),
            "label_id": np.where(filled, probabilities.argmax(axis=1), NO_LABEL),
            "confidence": probabilities.max(axis=1),
            "probabilities": probabilities,
            "truncated": [False] * len(texts),
            "read_text": texts,
            "tokens": words,
            "offsets": self.offsets(texts) if explain else None,
            "attention": [[[float(word == self.looks_at) for word in own]] for own in words],
            "subnet": [1] * len(texts),
            "nearby": nearby,
            "nearby_window": nearby,
        }


def scripted(odds, **options):
    return Predictor(Scripted(odds, **options))


def summed(weights, bias=0.0):
    """A bag of words."""
    return lambda sentences, row: bias + sum(weights.get(word, 0) for word in sentences[row])
