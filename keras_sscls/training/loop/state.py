"""The state of a training after an epoch, from which it can resume."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np

from keras_sscls.core import files, machine
from keras_sscls.runs import weights
from keras_sscls.runs.partial import CHECKPOINT, TUNED
from keras_sscls.runs.run import HISTORY, WEIGHTS, Run
from keras_sscls.training.loop.history import History


def load_model(run: Run, model: keras.Model) -> None:
    """Give a model that is not yet compiled the weights of the last epoch."""
    stored = weights.read(run.folder / CHECKPOINT, run.manifest.run_id)
    stored.assign_to(weights.by_path(model.weights))


def keep_weights(run: Run, model: keras.Model) -> None:
    """Make the model's present weights the run's."""
    _save(run, WEIGHTS, weights.by_path(model.weights), labels=len(run.manifest.labels))


def unfrozen_weights(model: keras.Model) -> dict[str, Any]:
    """Those that a training may change, by name."""
    frozen = set(map(id, model.encoder.frozen_weights))
    return weights.by_path(each for each in model.weights if id(each) not in frozen)


@dataclass
class TrainingState:
    """What a training changes from epoch to epoch.

    Attributes:
        run: The run, in its partial folder.
        model: The compiled model, with its optimizer and its dropout seeds.
        history: The epochs so far.
        suited: The subnet that suited each training sentence in the last epoch.
    """

    run: Run
    model: keras.Model
    history: History
    suited: np.ndarray

    def save(self, callbacks: dict[str, Any]) -> None:
        """Write the checkpoint, in one step, and then what can be told from it."""
        self.history.chosen = callbacks["chosen"]
        notes = {"history": self.history.rows, "suited": self.suited.tobytes().hex()}
        _save(self.run, CHECKPOINT, self._variables(), callbacks=callbacks, **notes)
        self._write_results()

    def restore(self) -> dict[str, Any]:
        """Returns the state of the callbacks."""
        folder, run_id = self.run.folder, self.run.manifest.run_id
        if (folder / TUNED).exists():  # a refit had ended, and is done again
            os.replace(folder / TUNED, folder / WEIGHTS)
        notes = weights.load(folder / CHECKPOINT, self._variables(), run_id)
        callbacks = notes.get("callbacks", {})
        self.history.rows, self.history.chosen = notes["history"], callbacks.get("chosen")
        self.suited = np.frombuffer(bytes.fromhex(notes["suited"]), self.suited.dtype)
        self._write_results()  # a kill may have come between the checkpoint and these
        weights.read(folder / WEIGHTS, run_id)  # or damage would show only after the last epoch
        return callbacks

    def restore_kept_weights(self) -> None:
        """All but the frozen ones, since assigning a large table takes two copies of it."""
        machine.release_freed_memory()
        stored = weights.read(self.run.folder / WEIGHTS, self.run.manifest.run_id)
        named = weights.by_path(self.model.weights)
        stored.assign_to(named, skipped=named.keys() - unfrozen_weights(self.model).keys())

    def _write_results(self) -> None:
        if self.history.best_epoch == len(self.history.rows):
            keep_weights(self.run, self.model)
        files.write_text(self.run.folder / HISTORY, self.history.to_csv())

    def _variables(self) -> dict[str, Any]:
        named = weights.by_path(self.model.weights)
        known = set(map(id, named.values()))
        seeds = [variable for variable in self.model.variables if id(variable) not in known]
        return (
            named
            | _numbered("seed", seeds)
            | _numbered("optimizer", self.model.optimizer.variables)
        )


def _save(run: Run, name: str, variables: dict[str, Any], **notes: Any) -> None:
    machine.release_freed_memory()
    weights.save(run.folder / name, variables, run_id=run.manifest.run_id, **notes)


def _numbered(kind: str, variables: Iterable[Any]) -> dict[str, Any]:
    """For variables that have no steady names."""
    return {f"{kind} {index}": variable for index, variable in enumerate(variables)}
