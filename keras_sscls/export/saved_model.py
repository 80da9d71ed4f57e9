"""Writing the SavedModel. `python -m` on this file writes that of a run folder."""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import keras
import tensorflow as tf

from keras_sscls.export import processes
from keras_sscls.export.documents import DocumentLabeller
from keras_sscls.export.labeller import TEXT
from keras_sscls.export.sentences import SentenceLabeller
from keras_sscls.models import factory
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.runs import weights
from keras_sscls.runs.run import WEIGHTS, Run, open_run


def signatures_of(run: Run) -> list[str]:
    return ["serving_default", *(["explain"] if run.description.attends else []), "describe"]


def write(run: Run, model: EncoderModel, folder: Path) -> None:
    """Write a float32 `model` of `run`, under any backend."""
    if keras.backend.backend() == "tensorflow":
        _trace_and_save(run, model, folder)
        return
    # Only Keras's TensorFlow backend gives plain ops, and a process cannot change its backend.
    with tempfile.TemporaryDirectory(dir=folder) as copy:
        replace(run, folder=Path(copy)).write()
        weights.save(
            Path(copy, WEIGHTS), weights.by_path(model.weights), run_id=run.manifest.run_id
        )
        # It must import this very package, which need not be installed.
        paths = filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")])
        command = [sys.executable, "-m", __name__, copy, str(folder)]
        processes.run_python(command, "writing the graph", PYTHONPATH=os.pathsep.join(paths))


def _trace_and_save(run: Run, model: EncoderModel, folder: Path) -> None:
    labeller = (DocumentLabeller if run.description.in_context else SentenceLabeller)(run, model)
    signatures = {
        name: tf.function(getattr(labeller, name), autograph=False).get_concrete_function(*TEXT)
        for name in signatures_of(run)
    }
    # It holds the bare variables that the graph reads. With the Keras model, each is stored twice.
    module = tf.Module()
    module.weights = list(signatures["serving_default"].variables)
    tf.saved_model.save(module, str(folder.absolute()), signatures)


if __name__ == "__main__":
    opened = open_run(Path(sys.argv[1]))
    _trace_and_save(opened, factory.load_model(opened), Path(sys.argv[2]))
