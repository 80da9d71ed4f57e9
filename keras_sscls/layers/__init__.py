"""The papers' layers. Each works alone in a Functional model."""

from keras_sscls.layers.attention_subnet import AttentionSubnet
from keras_sscls.layers.example_discriminator import ExampleDiscriminator
from keras_sscls.layers.shared_memory import SharedMemory

__all__ = ["AttentionSubnet", "ExampleDiscriminator", "SharedMemory"]
