"""From a label column's cells to a label or a set of labels, with one spelling for each."""

from keras_sscls.data.readers.labels.spelling import key_of, unify

__all__ = ["key_of", "unify"]
