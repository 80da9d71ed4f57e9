"""Encoders: from token ids to one vector a token."""

from keras_sscls.encoders.convolutional import ConvolutionalEncoder
from keras_sscls.encoders.encoder import Encoder
from keras_sscls.encoders.transformer import TransformerEncoder
from keras_sscls.encoders.words import WordsEncoder

__all__ = ["ConvolutionalEncoder", "Encoder", "TransformerEncoder", "WordsEncoder"]
