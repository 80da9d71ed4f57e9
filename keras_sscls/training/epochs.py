"""The loop over epochs."""

import time
from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np

from keras_sscls.core import console, interrupts
from keras_sscls.core.errors import SsclsError
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.runs.partial import has_checkpoint
from keras_sscls.runs.run import TENSORBOARD, Run
from keras_sscls.tasks import scores
from keras_sscls.training import tensorboard
from keras_sscls.training.callbacks import Callbacks
from keras_sscls.training.examples import Examples
from keras_sscls.training.history import History
from keras_sscls.training.optimizer import compile_model, learning_rate
from keras_sscls.training.state import TrainingState

_COMPILING = 10  # times the median step: a longer one was compiling


class EpochLoop:
    """Trains a model in the run's folder, and leaves both with the kept epoch's weights."""

    def __init__(
        self, model: LossTermModel, run: Run, train: Examples, dev: Examples, callbacks: list[Any]
    ) -> None:
        config = run.config
        assert config.epochs
        self._model, self._config, self._train, self._dev = model, config, train, dev
        self._plans = train.plan(config.epochs)
        compile_model(model, config)
        self._callbacks = Callbacks(callbacks, model, config.epochs, len(self._plans[0]))
        self._step_seconds: list[float] = []
        history = History(margin=config.dev_margin, score=config.stop_on)
        self._state = TrainingState(run, model, history, np.zeros(len(train), "int8"))

    def run(self) -> History:
        state, epochs = self._state, len(self._plans)
        saved = state.restore() if has_checkpoint(state.run.folder) else {}
        if done := len(state.history.rows):
            console.note(f"resuming after epoch {done}")
        self._callbacks.begin(saved)
        patience = None if self._callbacks.replace_patience else self._config.patience
        logs = state.run.folder / TENSORBOARD if self._config.tensorboard else None
        with (
            tensorboard.logging_to(logs, state.history.rows) as log,
            console.progress("compiling", sum(map(len, self._plans[done:]))) as update,
        ):
            for epoch in range(done + 1, epochs + 1):
                if self._model.stop_training and epoch > 1:
                    console.note("stopped early, by a callback")
                    break
                if state.history.has_stalled(patience):
                    peak = state.history.peak_epoch
                    console.note(f"stopped early: no better on dev since epoch {peak}")
                    break
                title = f"epoch {epoch}/{epochs}"
                row = self._run_epoch(epoch, partial(update, advance=1, description=title))
                state.history.rows.append(row)
                self._callbacks.end_epoch(row, lambda: state.save(self._callbacks.state()))
                log(row)
                console.note(f"{title}  {_summary(state.history)}{self._time_left(epoch)}")
        state.restore_kept_weights()
        if self._callbacks.end(state.history.rows[-1]):
            state.keep_weights()
        return state.history

    def _run_epoch(self, epoch: int, on_step: Callable[[], None]) -> dict[str, float]:
        started = time.monotonic()
        plan, callbacks = self._plans[epoch - 1], self._callbacks
        callbacks("on_epoch_begin", epoch - 1, {})
        losses: defaultdict[str, float] = defaultdict(float)
        suited = np.zeros_like(self._state.suited)
        counted = skipped = 0
        rng = np.random.default_rng([self._config.seed, epoch, 1])  # not the plan's stream
        before, steps = (sum(map(len, plans)) for plans in (self._plans[: epoch - 1], self._plans))
        for step, batch in enumerate(plan):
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

        row = {"epoch": epoch} | {name: total / counted for name, total in losses.items()}
        if suited.any():
            row["stability"] = scores.stability(self._state.suited, suited)
        self._state.suited = suited
        row |= self._dev_scores()
        return row | {"skipped_steps": skipped, "seconds": round(time.monotonic() - started, 1)}

    def _step(self, batch: Any, rng: np.random.Generator) -> dict[str, np.ndarray]:
        started = time.monotonic()
        logs = self._model.train_on_batch(*self._train.feed(batch, rng), return_dict=True)
        self._step_seconds.append(time.monotonic() - started)
        return logs

    def _time_left(self, epoch: int) -> str:
        """By the mean step, less the first of each shape, which also compiles."""
        steps = np.array(self._step_seconds)
        usual = steps[steps <= _COMPILING * np.median(steps)].mean()
        seconds = usual * sum(map(len, self._plans[epoch:]))
        return f"  (about {timedelta(seconds=round(seconds))} left)" if seconds else ""

    def _dev_scores(self) -> dict[str, float]:
        self._callbacks("on_test_begin", {})
        with console.quietly():
            dev = self._dev.scores(self._dev.decoder()(1.0))
        names = ("accuracy", "macro_f1", "log_loss", "c2_share", "span_f1", "pk")
        found = {name: dev[name] for name in names if name in dev}
        self._callbacks("on_test_end", dict(found))
        return {f"dev_{name}": value for name, value in found.items()}


def _check_skipped(skipped: int, steps: int, epoch: int) -> None:
    message = f"the loss was not finite in {skipped} of epoch {epoch}'s {steps} steps"
    if skipped > steps / 2:
        raise SsclsError(f"{message}. Lower learning_rate with --set, or use --precision float32.")
    if skipped:
        console.warn(f"{message}, which were skipped")


def _summary(history: History) -> str:
    row, name = history.rows[-1], history.score.replace("_f1", " F1")
    text = f"loss {row['loss']:.3f}  dev {name} {history.score_of(row):.1%}"
    if "stability" in row:
        text += f"  stability {row['stability']:.2f}"
    return f"{text}  {row['seconds']:.0f} s"
