"""From text to token ids, with tensorflow-text."""

from keras_sscls.tokenizer.wordpiece import Tokenized, Tokenizer

__all__ = ["Tokenized", "Tokenizer"]
