"""Writing the SavedModel and its `assets.extra/`. `python -m` on this writes a run folder's."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras
import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from keras_sscls.core import code
from keras_sscls.core.errors import SsclsError
from keras_sscls.export.signatures import names_of, trace
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs import weights
from keras_sscls.runs.run import WEIGHTS, Run, open_run

DESCRIPTION = "assets.extra/description.json"
_WARM_UP = "assets.extra/tf_serving_warmup_requests"
_ENVIRONMENT = {"KERAS_BACKEND": "tensorflow", "CUDA_VISIBLE_DEVICES": "", "PYTHONSAFEPATH": "1"}


def write(engine: KerasEngine, folder: Path) -> None:
    """Write the graph and the weights of a float32 `engine`, under any backend."""
    if keras.backend.backend() == "tensorflow":
        signatures = trace(engine)
        # It holds the bare variables that the graph reads. A Keras model would store each twice.
        module = tf.Module()
        module.weights = list(signatures["serving_default"].variables)
        tf.saved_model.save(module, str(folder.absolute()), signatures)
        return
    # Only Keras's TensorFlow backend gives plain ops, and a process cannot change its backend.
    run, variables = engine.run, weights.by_path(engine.model.weights)
    if any(kind.is_custom for kind in run.parts) and not code.LOADED:
        raise SsclsError("under JAX, export your own class with `sscls export RUN --code FILE.py`.")
    with tempfile.TemporaryDirectory(dir=folder) as copy:
        replace(run, folder=Path(copy)).write()
        weights.save(Path(copy, WEIGHTS), variables, run_id=run.manifest.run_id)
        # It must import this very package, which need not be installed.
        paths = filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")])
        command = [sys.executable, "-m", __name__, copy, str(folder), *map(str, code.LOADED)]
        run_python(command, "writing the graph", PYTHONPATH=os.pathsep.join(paths))


def write_assets(run: Run, folder: Path, example: str) -> None:
    """The server replays the warm-up requests as it loads, so that no user waits for a set-up."""
    (folder / DESCRIPTION).parent.mkdir()
    (folder / DESCRIPTION).write_text(run.description.model_dump_json(indent=2), encoding="utf-8")
    with tf.io.TFRecordWriter(str(folder.absolute() / _WARM_UP)) as writer:
        for signature in names_of(run):
            log = PredictionLog()
            request = log.predict_log.request
            request.model_spec.signature_name = signature
            request.inputs["text"].CopyFrom(tf.make_tensor_proto([example]))
            writer.write(log.SerializeToString())


def read_warm_up(folder: Path) -> list[tuple[str, list[bytes]]]:
    """Each warm-up request's signature and texts."""
    records = tf.data.TFRecordDataset(str(folder.absolute() / _WARM_UP)).as_numpy_iterator()
    requests = (PredictionLog.FromString(record).predict_log.request for record in records)
    return [(r.model_spec.signature_name, list(r.inputs["text"].string_val)) for r in requests]


def run_python(command: Sequence[str], step: str, stdin: str = "", **env: str) -> str:
    """Run a Python on the CPU, and return what it prints."""
    env = os.environ | _ENVIRONMENT | env
    done = subprocess.run(
        command, input=stdin, env=env, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode < 0:
        raise SsclsError(f"{step} was ended by signal {-done.returncode}. Is memory short?")
    if done.returncode:
        last_line = gist(done.stderr.strip().rpartition("\n")[2])
        raise SsclsError(f"{step} failed: {last_line}") from RuntimeError(done.stderr)
    return done.stdout


def gist(message: str) -> str:
    """One of TensorFlow's errors, without its nodes' names and the draft's paths."""
    return " ".join(re.sub(r"{{.*?}}|^.*-draft-\S*;|\[Op:.*", "", message).split())[:300]


if __name__ == "__main__":
    code.load(*sys.argv[3:])
    write(KerasEngine(open_run(Path(sys.argv[1])), "float32"), Path(sys.argv[2]))
