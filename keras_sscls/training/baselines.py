"""The two ten-line classifiers that a training is to beat, scored on its own splits."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_union
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from keras_sscls.core.documents import labels_of
from keras_sscls.training.examples import Examples
from keras_sscls.training.regression import fitted
from keras_sscls.training.sampling import folds_of, sample_rows

Scores = dict[str, dict[str, Any]]  # by split
Labelled = tuple[np.ndarray, np.ndarray]  # texts or vectors, and their labels

_FOLDS, _MOST_FOLDED = 5, 2000
_LONGEST = 2000  # characters of a text
_CHARACTERS, _LABEL_CHARACTERS = 3_000_000, 100_000_000  # in all, and times the labels
_MOST_FEATURES = 100_000
_PROBE_COST = 100.0


def of_tf_idf(train: Examples, held_out: Mapping[str, Examples], refits: bool, seed: int) -> Scores:
    """A linear SVM on the TF-IDF of word and character n-grams."""

    def labelled(examples: Examples) -> Labelled:
        texts = [text[:_LONGEST] for text in examples.texts]
        return np.array(texts, object), _labels(examples)

    texts, labels = labelled(train)
    budget = min(_CHARACTERS, _LABEL_CHARACTERS // len(set(labels)))
    rows = sample_rows(train.targets, len(texts) * budget // sum(map(len, texts)), 1, seed)
    others = {name: labelled(examples) for name, examples in held_out.items()}
    return _scores(_svm, (texts[rows], labels[rows]), others, refits)


def of_probe(
    train: Examples,
    rows: np.ndarray,
    vectors: np.ndarray,
    held_out: Mapping[str, Examples],
    refits: bool,
) -> Scores:
    """Logistic regression on the encoder's `vectors` of these `rows`, before it is fine-tuned."""
    others = {name: (each.sentence_vectors(), _labels(each)) for name, each in held_out.items()}
    return _scores(_regression, (vectors, _labels(train)[rows]), others, refits)


def _scores(
    predict: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
    train: Labelled,
    held_out: Mapping[str, Labelled],
    refits: bool,
) -> Scores:
    """Fitted to what the model is: for the test data of a refit, to the dev data too."""
    if not held_out:
        return _cross_validated(predict, train)
    groups = [[name] for name in held_out] if refits else [list(held_out)]
    scores = {}
    for names in groups:
        parts = [train, held_out["dev"]] if refits and names == ["test"] else [train]
        inputs, labels = map(np.concatenate, zip(*parts, strict=True))
        guesses = predict(inputs, labels, np.concatenate([held_out[name][0] for name in names]))
        for name in names:
            own, guesses = np.split(guesses, [len(held_out[name][1])])
            scores[name] = _of(held_out[name][1], own, len(labels))
    return scores


def _cross_validated(predict: Callable[..., np.ndarray], train: Labelled) -> Scores:
    rows = sample_rows(np.unique(train[1], return_inverse=True)[1], _MOST_FOLDED, 2, 0)
    inputs, labels = train[0][rows], train[1][rows]
    if not (folds := folds_of(np.unique(labels, return_inverse=True)[1], _FOLDS)):
        return {}
    guesses = np.concatenate([predict(inputs[~own], labels[~own], inputs[own]) for own in folds])
    return {"folds": _of(np.concatenate([labels[own] for own in folds]), guesses, len(rows))}


def _of(truth: np.ndarray, guesses: np.ndarray, rows: int) -> dict[str, Any]:
    return {
        "sentences": len(truth),
        "accuracy": float(np.mean(truth == guesses)),
        "macro_f1": float(f1_score(truth, guesses, average="macro")),
        "fitted_on": rows,
    }


def _labels(examples: Examples) -> np.ndarray:
    return np.array(labels_of(examples.documents), object)


def _svm(texts: np.ndarray, labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    shared = {"sublinear_tf": True, "max_features": _MOST_FEATURES}
    grams = make_union(
        TfidfVectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2), **shared),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), **shared),
    )
    svm = fitted(LinearSVC(random_state=0), grams.fit_transform(texts), labels)
    return np.asarray(svm.predict(grams.transform(others)))


def _regression(vectors: np.ndarray, labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    probe = fitted(LogisticRegression(max_iter=300), normalize(vectors), labels, _PROBE_COST)
    return np.asarray(probe.predict(normalize(others)))
