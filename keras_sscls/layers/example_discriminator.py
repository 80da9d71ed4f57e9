from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from keras_sscls.layers.masking import Shape, Tensor
from keras_sscls.layers.sublayers import KernelLayer


@keras.saving.register_keras_serializable(package="keras_sscls")
class ExampleDiscriminator(KernelLayer):
    """DARLM's example discriminator (equation 13): which subnet should label this sentence?

    Args:
        units: The size of the hidden layer.
        kernel_initializer: The initializer of the weight matrices.

    Call arguments:
        inputs: A list with each subnet's representation [B, D].

    Returns:
        A logit for each subnet [B, len(inputs)]. Their softmax is P_D.

    Example:

    ```python
    first, second = keras.Input((16,)), keras.Input((16,))
    choice_logits = sscls.layers.ExampleDiscriminator(8)([first, second])
    ```
    """

    def __init__(
        self, units: int = 300, kernel_initializer: Any = "glorot_uniform", **kwargs: Any
    ) -> None:
        super().__init__(kernel_initializer, **kwargs)
        self.units = units
        self.supports_masking = True

    def build(self, inputs_shape: Sequence[Any]) -> None:
        width = sum(shape[-1] for shape in inputs_shape)
        self.hidden = self._dense("hidden", width, self.units, activation="tanh")
        self.choice = self._dense("choice", self.units, len(inputs_shape))

    def call(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.choice(self.hidden(ops.concatenate(list(inputs), axis=-1)))

    def compute_mask(self, inputs: Sequence[Tensor], previous_mask: Any) -> Tensor:
        return previous_mask[0] if previous_mask else None

    def compute_output_shape(self, inputs_shape: Sequence[Shape]) -> Shape:
        return (*inputs_shape[0][:-1], len(inputs_shape))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
