"""What every model shares in how it is made and saved."""

from typing import Any, Self

import keras

from keras_sscls.models.train_step import LossTermModel


class EncoderModel(LossTermModel):
    """A Functional model that its `encoder` and its constructor's `settings` describe."""

    def __init__(self, settings: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._settings = settings

    def get_config(self) -> dict[str, Any]:
        encoder = keras.saving.serialize_keras_object(self.encoder)
        return {"name": self.name, "encoder": encoder, **self._settings}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        encoder = keras.saving.deserialize_keras_object(config["encoder"])
        return cls(**{**config, "encoder": encoder})
