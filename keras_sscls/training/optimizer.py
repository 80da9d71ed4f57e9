"""How long to train, and with what optimizer."""

import math

import keras

from keras_sscls.config import Config
from keras_sscls.models.train_step import LossTermModel


def fit_batch_size(config: Config, mean_length: float) -> int:
    """`batch_size`, or fewer sentences where they would hold more than `batch_tokens`."""
    if not config.batch_tokens or mean_length * config.batch_size <= config.batch_tokens:
        return config.batch_size
    return max(1, round(config.batch_tokens / mean_length))


def count_epochs(config: Config, examples: int, batch_size: int | None = None) -> int:
    """`epochs` if it is set; or else enough for `min_steps`, so small data gets more."""
    steps_per_epoch = math.ceil(examples / (batch_size or config.batch_size))
    enough = math.ceil(config.min_steps / steps_per_epoch)
    return config.epochs or min(max(enough, config.min_epochs), config.max_epochs)


def compile_model(model: LossTermModel, config: Config, steps: int) -> None:
    model.compile(
        _optimizer(config, steps),
        encoder_rate=(config.encoder_learning_rate or config.learning_rate) / config.learning_rate,
        clip_norm=config.clip_norm,
        log_examples=True,
        jit_compile=True,
    )


def _optimizer(config: Config, steps: int) -> keras.optimizers.Optimizer:
    epochs = config.epochs or 1
    schedule = _Schedule(
        config.learning_rate, steps, config.warmup, config.schedule, config.epoch_decay, epochs
    )
    options = {
        "learning_rate": schedule,
        "weight_decay": config.weight_decay or None,
    }
    if config.optimizer == "rmsprop":
        # PyTorch's defaults, as the authors ran it. Keras adds epsilon under the root.
        optimizer = keras.optimizers.RMSprop(rho=0.99, epsilon=1e-16, **options)
    else:
        optimizer = keras.optimizers.Adam(**options)  # its `weight_decay` is AdamW's
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    return optimizer


@keras.saving.register_keras_serializable(package="keras_sscls")
class _Schedule(keras.optimizers.schedules.LearningRateSchedule):
    """A linear warm-up, then a `constant` rate or a `linear` fall to zero.

    On top of that, the rate is multiplied by `decay` after each of `epochs` equal parts.
    """

    def __init__(
        self, rate: float, steps: int, warmup: float, shape: str, decay: float, epochs: int
    ) -> None:
        self.rate, self.steps, self.warmup, self.shape = rate, steps, warmup, shape
        self.decay, self.epochs = decay, epochs

    def __call__(self, step: int) -> float:
        done = keras.ops.cast(step, "float32")
        factor = keras.ops.minimum((done + 1) / max(self.warmup * self.steps, 1), 1.0)
        if self.shape == "linear":
            left = (self.steps - done) / (self.steps * (1 - self.warmup))
            factor = keras.ops.minimum(factor, keras.ops.maximum(left, 0.0))
        epoch = keras.ops.floor((done + 0.5) * self.epochs / self.steps)
        return self.rate * factor * keras.ops.power(self.decay, epoch)

    def get_config(self) -> dict[str, float | str]:
        return dict(vars(self))
