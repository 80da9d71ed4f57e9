"""How many augmented samples a training can afford."""

from collections.abc import Sequence

from keras_sscls.core.documents import Document, count_labels, sentences_of
from keras_sscls.core.settings import Config
from keras_sscls.runs.config import Parts

_MOST_AUGMENTED = 200_000  # samples in an epoch: large data needs fewer copies, and in the end none
_MOST_PROBABILITIES = 100_000_000  # that a teacher gives for those
_MOST_TEACHER_LABELS = 500  # it fits one SVM for each


def count_copies(config: Config, documents: Sequence[Document]) -> int:
    """How many augmented samples of each training text the teacher labels in an epoch."""
    labels, size = len(count_labels(documents)), len(sentences_of(documents))
    if config.teacher:
        most = min(_MOST_AUGMENTED, _MOST_PROBABILITIES // max(labels, 1))
        return min(config.teacher_copies, most // size)
    if not 1 < labels <= _MOST_TEACHER_LABELS:
        return 0
    return min(copies_asked(config), _MOST_AUGMENTED // size)


def copies_asked(config: Config) -> int:
    return config.teacher_copies if Parts.of(config).can_distil else 0
