"""Writing the SavedModel. `python -m` on this file writes that of a run folder."""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import keras
import tensorflow as tf

from keras_sscls.core import code
from keras_sscls.core.errors import SsclsError
from keras_sscls.export import processes
from keras_sscls.export.signatures import TEXT, DocumentSignatures, SentenceSignatures, names_of
from keras_sscls.models import factory
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.runs import weights
from keras_sscls.runs.run import WEIGHTS, Run, open_run


def write(run: Run, model: LossTermModel, folder: Path) -> None:
    """Write a float32 `model` of `run`, under any backend."""
    if keras.backend.backend() == "tensorflow":
        _trace_and_save(run, model, folder)
        return
    # Only Keras's TensorFlow backend gives plain ops, and a process cannot change its backend.
    if any(kind.is_custom for kind in run.parts) and not code.LOADED:
        raise SsclsError("under JAX, export your own class with `sscls export RUN --code FILE.py`.")
    with tempfile.TemporaryDirectory(dir=folder) as copy:
        replace(run, folder=Path(copy)).write()
        weights.save(
            Path(copy, WEIGHTS), weights.by_path(model.weights), run_id=run.manifest.run_id
        )
        # It must import this very package, which need not be installed.
        paths = filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")])
        command = [sys.executable, "-m", __name__, copy, str(folder), *map(str, code.LOADED)]
        processes.run_python(command, "writing the graph", PYTHONPATH=os.pathsep.join(paths))


def _trace_and_save(run: Run, model: LossTermModel, folder: Path) -> None:
    served = (DocumentSignatures if run.description.in_context else SentenceSignatures)(run, model)
    signatures = {
        name: tf.function(getattr(served, name), autograph=False).get_concrete_function(*TEXT)
        for name in names_of(run)
    }
    # It holds the bare variables that the graph reads. With the Keras model, each is stored twice.
    module = tf.Module()
    module.weights = list(signatures["serving_default"].variables)
    tf.saved_model.save(module, str(folder.absolute()), signatures)


if __name__ == "__main__":
    code.load(*sys.argv[3:])
    opened = open_run(Path(sys.argv[1]))
    _trace_and_save(opened, factory.load_model(opened), Path(sys.argv[2]))
