"""The state of a training after an epoch, from which it can go on."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_sscls import files
from keras_sscls.storage import run, weights
from keras_sscls.storage.partial import CHECKPOINT
from keras_sscls.training.history import History


@dataclass
class TrainingState:
    """What a training changes from epoch to epoch.

    Attributes:
        folder: The partial run folder.
        model: The compiled model, with its optimizer and its dropout seeds.
        history: The epochs so far.
        suited: The subnet that suited each training sentence in the last epoch.
    """

    folder: Path
    model: keras.Model
    history: History
    suited: np.ndarray

    def save(self) -> None:
        """Write the checkpoint, in one step, and then what can be told from it."""
        notes = {"history": json.dumps(self.history.rows), "suited": self.suited.tobytes().hex()}
        weights.save(self.folder / CHECKPOINT, self._variables(), notes)
        self._write_results()

    def restore(self) -> None:
        notes = weights.load(self.folder / CHECKPOINT, self._variables())
        self.history.rows = json.loads(notes["history"])
        self.suited = np.frombuffer(bytes.fromhex(notes["suited"]), self.suited.dtype)
        self._write_results()  # a kill may have come between the checkpoint and these

    def _write_results(self) -> None:
        if self.history.best_epoch == len(self.history.rows):
            weights.save(self.folder / run.WEIGHTS, weights.by_path(self.model.weights))
        files.write_text(self.folder / run.HISTORY, self.history.to_csv())

    def _variables(self) -> dict[str, Any]:
        # By number, since the seeds of dropout layers have no steady names.
        variables = [*self.model.variables, *self.model.optimizer.variables]
        return {str(index): variable for index, variable in enumerate(variables)}
