"""The loop over epochs."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from keras_sscls.core import console
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.runs.partial import has_checkpoint
from keras_sscls.runs.run import TENSORBOARD, Run
from keras_sscls.tasks import scores
from keras_sscls.training.inputs.examples import Examples
from keras_sscls.training.loop import tensorboard
from keras_sscls.training.loop.history import History, margin_for
from keras_sscls.training.loop.optimizer import compile_model
from keras_sscls.training.loop.state import TrainingState, keep_weights
from keras_sscls.training.loop.steps import Steps


class EpochLoop:
    """Trains a model in the run's folder, and leaves both with the kept epoch's weights.

    `refits` is whether a refit follows, which the time left then counts.
    """

    def __init__(
        self,
        model: LossTermModel,
        run: Run,
        train: Examples,
        dev: Examples | None,
        callbacks: list[Any],
        refits: bool,
    ) -> None:
        self._model, self._config, self._dev = model, run.config, dev
        compile_model(model, run.config)
        self._steps = Steps(model, run.config, train, callbacks)
        self._callbacks = self._steps.callbacks
        steps = sum(map(len, self._steps.plans))
        self._later_steps = steps * (1 + len(dev) / len(train)) if dev and refits else 0
        margin = margin_for(run.config.dev_margin, len(dev)) if dev else 0
        history = History(margin=margin, score=run.config.stop_on)
        self._state = TrainingState(run, model, history, np.zeros(len(train), "int8"))

    def run(self) -> History:
        state, plans, epochs = self._state, self._steps.plans, len(self._steps.plans)
        saved = state.restore() if has_checkpoint(state.run.folder) else {}
        if done := len(state.history.rows):
            console.note(f"resuming after epoch {done}")
        self._callbacks.begin(saved)
        patience = None if self._callbacks.replace_patience else self._config.patience
        logs = state.run.folder / TENSORBOARD if self._config.tensorboard else None
        with (
            tensorboard.logging_to(logs, state.history.rows) as log,
            console.progress("compiling", sum(map(len, plans[done:]))) as update,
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
                left = self._steps.time_left(epoch, self._later_steps)
                console.note(f"{title}  {_summary(state.history)}{left}")
        state.restore_kept_weights()
        if self._callbacks.end(state.history.rows[-1]):
            keep_weights(state.run, self._model)
        return state.history

    def _run_epoch(self, epoch: int, on_step: Callable[[], None]) -> dict[str, float]:
        started = time.monotonic()
        self._callbacks("on_epoch_begin", epoch - 1, {})
        losses, suited, skipped = self._steps.run(epoch, on_step)
        row = {"epoch": epoch} | losses
        if suited.any():
            row["stability"] = scores.stability(self._state.suited, suited)
        self._state.suited = suited
        row |= self._dev_scores(self._dev) if self._dev else {}
        return row | {"skipped_steps": skipped, "seconds": round(time.monotonic() - started, 1)}

    def _dev_scores(self, examples: Examples) -> dict[str, float]:
        self._callbacks("on_test_begin", {})
        with console.quietly():
            dev = examples.epoch_scores()
        names = ("accuracy", *examples.task.metrics, "log_loss", "c2_share", "span_f1", "pk")
        found = {name: dev[name] for name in names if name in dev}
        self._callbacks("on_test_end", dict(found))
        return {f"dev_{name}": value for name, value in found.items()}


def _summary(history: History) -> str:
    row, name = history.rows[-1], history.score.replace("_f1", " F1")
    text = f"loss {row['loss']:.3f}"
    if history.has_dev:
        text += f"  dev {name} {history.score_of(row):.1%}"
    if "stability" in row:
        text += f"  stability {row['stability']:.2f}"
    return f"{text}  {row['seconds']:.0f} s"
