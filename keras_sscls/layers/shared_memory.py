from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.masking import Shape, Tensor, as_mask, zero_padding
from keras_sscls.layers.sublayers import KernelLayer


@keras.saving.register_keras_serializable(package="keras_sscls")
class SharedMemory(KernelLayer):
    """DARLM's shared memory (equations 1 to 3): a slot of n-gram features for each token.

    Args:
        windows: The width of each convolution.
        filters: The number of filters for each window.
        batch_norm: Whether to normalize before the ReLU. Only real tokens count.
        dropout: The dropout rate on the memory.
        kernel_initializer: The initializer of the filters.

    Call arguments:
        inputs: Token vectors [B, T, D].
        mask: Which tokens are real [B, T]. Padding is read as zeros.
        training: Whether to use dropout and the batch's statistics.

    Returns:
        The memory [B, T, filters * len(windows)], zero at the padding.

    Example:

    ```python
    token_ids = keras.Input((None,), dtype="int32")
    vectors = keras.layers.Embedding(1000, 32, mask_zero=True)(token_ids)
    memory = sscls.layers.SharedMemory(windows=(2, 3), filters=16)(vectors)
    ```
    """

    def __init__(
        self,
        windows: Sequence[int] = (3, 4, 5),
        filters: int = 100,
        batch_norm: bool = True,
        dropout: float = 0.0,
        kernel_initializer: Any = "glorot_uniform",
        **kwargs: Any,
    ) -> None:
        super().__init__(kernel_initializer, **kwargs)
        self.windows = tuple(windows)
        self.filters = filters
        self.batch_norm = batch_norm
        self.dropout = dropout
        self.supports_masking = True

    def build(self, inputs_shape: Shape) -> None:
        self.convolutions = [
            keras.layers.Conv1D(
                self.filters,
                window,
                padding="same",
                use_bias=not self.batch_norm,  # normalization would cancel it, and has its own
                **self._sublayer_options(f"convolution_{index}"),
            )
            for index, window in enumerate(self.windows)
        ]
        for convolution in self.convolutions:
            convolution.build(inputs_shape)
        if self.batch_norm:
            # At Keras's momentum of 0.99 the statistics would trail a short training.
            self.normalization = keras.layers.BatchNormalization(
                momentum=0.9, epsilon=1e-5, dtype=self.dtype_policy, name="normalization"
            )
            self.normalization.build(self.compute_output_shape(inputs_shape))
        self.memory_dropout = HashedDropout(self.dropout, dtype=self.dtype_policy, name="dropout")

    def call(self, inputs: Tensor, mask: Tensor = None, training: bool | None = None) -> Tensor:
        mask = as_mask(mask, inputs)
        memory = self._convolve(zero_padding(inputs, mask))
        if self.batch_norm:
            memory = self.normalization(memory, mask=mask, training=training)
        return zero_padding(self.memory_dropout(ops.relu(memory), training=training), mask)

    def _convolve(self, inputs: Tensor) -> Tensor:
        """All the convolutions as one matrix product, whose shifted parts are then added up.

        On a CPU that is faster than calling the `Conv1D`s, which only hold the weights.
        """
        kernels = (ops.convert_to_tensor(layer.kernel) for layer in self.convolutions)
        taps = [tap for kernel in kernels for tap in ops.unstack(kernel)]
        products = ops.matmul(inputs, ops.concatenate(taps, axis=-1))
        parts = iter(ops.split(products, len(taps), axis=-1))
        features = []
        for window, layer in zip(self.windows, self.convolutions, strict=True):
            same = [[0, 0], [(window - 1) // 2, window // 2], [0, 0]]
            shifts = (slice(tap, tap + 1 - window or None) for tap in range(window))
            total = sum(ops.pad(next(parts), same)[:, shift] for shift in shifts)
            features.append(total + layer.bias if layer.use_bias else total)
        return ops.concatenate(features, axis=-1)

    def compute_output_shape(self, inputs_shape: Shape) -> Shape:
        return (*inputs_shape[:-1], self.filters * len(self.windows))

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "windows": self.windows,
            "filters": self.filters,
            "batch_norm": self.batch_norm,
            "dropout": self.dropout,
        }
