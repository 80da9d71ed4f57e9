"""What the layers share in making their sublayers."""

from typing import Any

import keras


class KernelLayer(keras.layers.Layer):
    """A layer whose sublayers take its dtype and its `kernel_initializer`."""

    def __init__(self, kernel_initializer: Any = "glorot_uniform", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kernel_initializer = keras.initializers.get(kernel_initializer)

    def _sublayer_options(self, name: str) -> dict[str, Any]:
        # An unseeded initializer repeats its values on every call, so each kernel gets a copy.
        initializer = keras.initializers.get(keras.initializers.serialize(self.kernel_initializer))
        return {"kernel_initializer": initializer, "dtype": self.dtype_policy, "name": name}

    def _dense(self, name: str, inputs: int | None, units: int | None, **options: Any) -> Any:
        layer = keras.layers.Dense(units, **options, **self._sublayer_options(name))
        layer.build((None, inputs))
        return layer

    def get_config(self) -> dict[str, Any]:
        initializer = keras.initializers.serialize(self.kernel_initializer)
        return {**super().get_config(), "kernel_initializer": initializer}
