"""The papers' layers. Each works alone in a Functional model."""

from keras_sscls.layers.attention_subnet import AttentionSubnet
from keras_sscls.layers.crf import CRF
from keras_sscls.layers.dynamic_local_attention import DynamicLocalAttention
from keras_sscls.layers.example_discriminator import ExampleDiscriminator
from keras_sscls.layers.shared_memory import SharedMemory
from keras_sscls.layers.span_classifier_head import SpanClassifierHead

__all__ = [
    "CRF",
    "AttentionSubnet",
    "DynamicLocalAttention",
    "ExampleDiscriminator",
    "SharedMemory",
    "SpanClassifierHead",
]
