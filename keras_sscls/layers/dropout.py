import keras
from keras import ops

from keras_sscls.layers.masking import Tensor

# Those of MurmurHash3's finalizer.
_MIXING = ((16, 0x85EBCA6B), (13, 0xC2B2AE35))


class HashedDropout(keras.layers.Dropout):
    """Dropout whose mask is a hash of each value's index and the call's seed.

    A backend's own generator is slow to compile and to run on a CPU, and draws only 7 bits in
    bfloat16. This fuses with its neighbours, and gives the same mask on every backend and device.
    Its arguments are those of `keras.layers.Dropout`, but for `noise_shape`, which it ignores.

    Example:

    ```python
    dropped = HashedDropout(0.5)(np.ones((2, 16)), training=True)
    ```
    """

    def call(self, inputs: Tensor, training: bool | None = False) -> Tensor:
        if not training or self.rate == 0:
            return inputs
        seed = ops.cast(self.seed_generator.next(), "uint32")  # the layer's own, and a count
        indices = ops.reshape(ops.cast(ops.arange(ops.size(inputs)), "uint32"), ops.shape(inputs))
        bits = _mix(indices + _mix(_mix(seed[0]) + seed[1]))
        kept = bits >= _unsigned(int(self.rate * 2**32))
        return ops.where(kept, inputs * (1 / (1 - self.rate)), ops.zeros_like(inputs))


def _mix(bits: Tensor) -> Tensor:
    for shift, factor in _MIXING:
        bits = ops.bitwise_xor(bits, ops.right_shift(bits, _unsigned(shift))) * _unsigned(factor)
    return bits


def _unsigned(value: int) -> Tensor:
    return ops.convert_to_tensor(value, "uint32")
