"""How long to train, and with what optimizer."""

import math

import keras

from keras_sscls.core.settings import Config
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.runs.config import in_effect

_ROWS_PER_EPOCH = 8  # more epochs on a few dozen rows lose what the probe had


def fit_batch_size(config: Config, mean_length: float) -> int:
    """`batch_size`, or fewer sentences where they would hold more than `batch_tokens`."""
    if not config.batch_tokens or mean_length * config.batch_size <= config.batch_tokens:
        return config.batch_size
    return max(1, round(config.batch_tokens / mean_length))


def count_epochs(config: Config, examples: int, batch_size: int, labels: int) -> int:
    """`epochs` if it is set; or else enough for `min_steps`, and more with few rows a label."""
    steps_per_epoch = math.ceil(examples / batch_size)
    enough, least = math.ceil(config.min_steps / steps_per_epoch), config.min_epochs
    if config.ample_rows:
        least += max(round(2 * math.log10(config.ample_rows * labels / examples)), 0)
        enough = min(enough, examples // _ROWS_PER_EPOCH)
    return config.epochs or min(max(enough, least), config.max_epochs)


def learning_rate(config: Config, step: int, steps: int) -> float:
    """A linear warm-up, then a `constant` rate or a `linear` decay to zero; and `epoch_decay`.

    The loop sets it before each step. A Keras schedule would be traced once for every weight.
    """
    factor = min((step + 1) / max(config.warmup * steps, 1), 1.0)
    if config.schedule == "linear":
        factor = min(factor, (steps - step) / (steps * (1 - config.warmup)))
    epoch = math.floor((step + 0.5) * (config.epochs or 1) / steps)
    return float(config.learning_rate * factor * config.epoch_decay**epoch)


def compile_model(model: LossTermModel, config: Config) -> None:
    model.compile(
        _optimizer(config),
        encoder_rate=(config.encoder_learning_rate or config.learning_rate) / config.learning_rate,
        clip_norm=config.clip_norm,
        adversarial=config.adversarial if "adversarial" in in_effect(config) else 0.0,
    )
    model.step_by_batch()


def _optimizer(config: Config) -> keras.optimizers.Optimizer:
    options = {"learning_rate": config.learning_rate, "weight_decay": config.weight_decay or None}
    if config.optimizer == "rmsprop":
        # PyTorch's defaults, as the authors ran it. Keras adds epsilon under the root.
        optimizer = keras.optimizers.RMSprop(rho=0.99, epsilon=1e-16, **options)
    else:
        optimizer = keras.optimizers.Adam(**options)  # its `weight_decay` is AdamW's
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    return optimizer
