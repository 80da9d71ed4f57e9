"""Keras callbacks, driven as `fit` drives them, and with what they remember saved for resuming."""

import copy
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import Any

import keras
import numpy as np
from keras.callbacks import EarlyStopping, LearningRateScheduler, ModelCheckpoint, ReduceLROnPlateau

from keras_sscls.core import interrupts
from keras_sscls.core.errors import SsclsError

_STEERING = (EarlyStopping, LearningRateScheduler, ReduceLROnPlateau)  # they change the result
_MONITORS = (EarlyStopping, ModelCheckpoint, ReduceLROnPlateau)
_MEMORY = ("best", "best_epoch", "wait", "cooldown_counter", "stopped_epoch")  # of those


def checked(callbacks: Iterable[Any] | None) -> list[Any]:
    given = list(callbacks) if isinstance(callbacks, Iterable) else [callbacks] * bool(callbacks)
    for callback in given:
        if not isinstance(callback, keras.callbacks.Callback):
            raise SsclsError(f"{callback!r} is no Keras callback. Give a list of instances.")
        if isinstance(callback, keras.callbacks.BackupAndRestore):
            raise SsclsError(
                "a training has its own backup. Drop BackupAndRestore: use resume=True."
            )
    return given


def steering(callbacks: Iterable[Any]) -> list[Any]:
    """Copies of those that change the result, for another training."""
    return [copy.copy(each) for each in callbacks if isinstance(each, _STEERING)]


class Callbacks:
    """Those of one training of a compiled `model`.

    Between steps the optimizer holds the peak learning rate. A callback may change that, and
    the schedule then scales the new one.
    """

    def __init__(self, callbacks: list[Any], model: keras.Model, epochs: int, steps: int) -> None:
        self._callbacks, self._model = callbacks, model
        self._first_rate = self._rate = float(model.optimizer.learning_rate)
        self._steering = [c.__name__ for c in _STEERING if any(isinstance(e, c) for e in callbacks)]
        self.replace_patience = EarlyStopping.__name__ in self._steering
        self._monitors: dict[str, Any] = {}
        for each in (each for each in callbacks if isinstance(each, _MONITORS)):
            kind = f"{type(each).__name__} {each.monitor} "
            self._monitors[kind + str(sum(key.startswith(kind) for key in self._monitors))] = each
            if each.mode == "auto":  # Keras knows the direction only of a compiled metric
                each.mode = "min" if "loss" in each.monitor or "pk" in each.monitor else "max"
        self._choosers = [each for each in callbacks if getattr(each, "restore_best_weights", 0)]
        for callback in callbacks:
            callback.set_model(model)
            callback.set_params({"verbose": 1, "epochs": epochs, "steps": steps})

    def __call__(self, hook: str, *arguments: Any) -> None:
        for callback in self._callbacks:
            getattr(callback, hook)(*arguments)

    def begin(self, saved: Mapping[str, Any]) -> None:
        """`saved` is the `state` of the checkpoint that this resumes from, if any."""
        if lost := [name for name in saved.get("steering", ()) if name not in self._steering]:
            raise SsclsError(f"cannot resume: it had the callback {lost[0]}. Give the same ones.")
        self._model.stop_training = False
        self._model.optimizer.learning_rate = self._rate = saved.get("rate", self._rate)
        self("on_train_begin", {})
        self._model.stop_training = saved.get("stopped", self._model.stop_training)
        for key, callback in self._monitors.items():
            vars(callback).update(saved.get("memory", {}).get(key, {}))
        if saved.get("chosen"):
            self._offer_weights()

    def begin_step(self, step: int) -> float:
        """Returns the peak rate, as a multiple of the setting."""
        if self._callbacks:
            self("on_train_batch_begin", step, {})
            self._rate = float(self._model.optimizer.learning_rate)
        return self._rate / self._first_rate

    def end_step(self, step: int, logs: dict[str, float]) -> None:
        if self._callbacks:
            self._model.optimizer.learning_rate = self._rate
            self("on_train_batch_end", step, logs)

    def end_epoch(self, row: Mapping[str, float], save: Callable[[], None]) -> None:
        """If one raises, as to prune a trial, the others still hear of it, and it is saved."""
        logs = _logs_of(row)
        with ExitStack() as stack:
            stack.callback(save)
            stack.enter_context(interrupts.held())
            for callback in reversed(self._callbacks):
                stack.callback(callback.on_epoch_end, int(row["epoch"]) - 1, logs)

    def end(self, last_row: Mapping[str, float]) -> bool:
        """Once the model has the kept epoch's weights. Returns whether they may have changed."""
        self._offer_weights()
        self("on_train_end", _logs_of(last_row))
        return bool(self._callbacks)

    def state(self) -> dict[str, Any]:
        """`chosen` is the epoch to keep, if an `EarlyStopping` restores its best weights."""
        chosen = [each.best_epoch + 1 for each in self._choosers if each.best_weights is not None]
        return {
            "stopped": bool(self._model.stop_training),
            "chosen": max(chosen, default=None),
            "steering": self._steering,
            "rate": float(self._model.optimizer.learning_rate) if self._callbacks else self._rate,
            "memory": {
                key: {k: np.asarray(v).item() for k, v in vars(each).items() if k in _MEMORY}
                for key, each in self._monitors.items()
            },
        }

    def _offer_weights(self) -> None:
        """The run folder holds the best ones, so these only tell a callback that it has any."""
        for callback in self._choosers:
            callback.best_weights = self._model.get_weights()


def _logs_of(row: Mapping[str, float]) -> dict[str, float]:
    logs = {name: value for name, value in row.items() if name != "epoch"}
    logs |= {f"val_{name[4:]}": row[name] for name in row if name.startswith("dev_")}
    return logs | {"val_loss": logs["val_log_loss"]} if "val_log_loss" in logs else logs
