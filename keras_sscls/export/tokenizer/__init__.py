"""A run's `tokenizer.json` in ops that TF Serving links, with the library's ids and offsets."""

from keras_sscls.export.tokenizer.pipeline import ServedTokenizer

__all__ = ["ServedTokenizer"]
