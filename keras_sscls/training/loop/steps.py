"""The steps of an epoch."""

import time
from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np

from keras_sscls.core import console, interrupts
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import Config
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.training.inputs.examples import Examples
from keras_sscls.training.loop.callbacks import Callbacks
from keras_sscls.training.loop.optimizer import learning_rate

_COMPILING = 10  # times the median step: a longer one was compiling


class Epoch(NamedTuple):
    """Its mean losses, the subnet that suited each sentence, and how many steps it skipped."""

    losses: dict[str, float]
    suited: np.ndarray
    skipped: int


class Steps:
    """Those of a compiled model over `config.epochs`. `plans` has each epoch's batches."""

    def __init__(
        self, model: LossTermModel, config: Config, examples: Examples, callbacks: list[Any]
    ) -> None:
        assert config.epochs
        self._model, self._config, self._examples = model, config, examples
        self.plans = examples.plan(config.epochs)
        self.callbacks = Callbacks(callbacks, model, config.epochs, len(self.plans[0]))
        self._seconds: list[float] = []

    def run(self, epoch: int, on_step: Callable[[], None]) -> Epoch:
        """Epochs count from 1."""
        callbacks = self.callbacks
        losses: defaultdict[str, float] = defaultdict(float)
        suited = np.zeros(len(self._examples), "int8")
        counted = skipped = 0
        rng = np.random.default_rng([self._config.seed, epoch, 1])  # not the plan's stream
        before, steps = (sum(map(len, plans)) for plans in (self.plans[: epoch - 1], self.plans))
        for step, batch in enumerate(self.plans[epoch - 1]):
            interrupts.raise_if_lost()
            rate = callbacks.begin_step(step) * learning_rate(self._config, before + step, steps)
            self._model.optimizer.learning_rate = rate
            logs = self._step(batch, rng)
            size = len(batch.members)
            if "suited_subnet" in logs:
                real = batch.members < len(suited)  # and not augmented
                suited[batch.members[real]] = np.atleast_1d(logs["suited_subnet"])[:size][real]
            if logs["skipped_steps"]:
                skipped += 1
            else:
                counted += size
                for name in ("loss", *self._model.term_names):
                    losses[name] += float(logs[name]) * size
            on_step()
            callbacks.end_step(step, {name: total / counted for name, total in losses.items()})
            if self._model.stop_training:
                break
        _check_skipped(skipped, step + 1, epoch)
        return Epoch({name: total / counted for name, total in losses.items()}, suited, skipped)

    def time_left(self, epoch: int, more_steps: float = 0) -> str:
        """By the mean step, less the first of each shape, which also compiles."""
        steps = np.array(self._seconds)
        usual = steps[steps <= _COMPILING * np.median(steps)].mean()
        seconds = usual * (sum(map(len, self.plans[epoch:])) + more_steps)
        return f"  (about {timedelta(seconds=round(seconds))} left)" if seconds else ""

    def _step(self, batch: Any, rng: np.random.Generator) -> dict[str, np.ndarray]:
        started = time.monotonic()
        logs = self._model.train_on_batch(*self._examples.feed(batch, rng), return_dict=True)
        self._seconds.append(time.monotonic() - started)
        return logs


def _check_skipped(skipped: int, steps: int, epoch: int) -> None:
    message = f"the loss was not finite in {skipped} of epoch {epoch}'s {steps} steps"
    if skipped > steps / 2:
        raise SsclsError(f"{message}. Lower learning_rate with --set, or use --precision float32.")
    if skipped:
        console.warn(f"{message}, which were skipped")
