"""Writing the SavedModel and its `assets.extra/`."""

from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from keras_sscls.export.signatures import names_of, trace
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs.run import Run

DESCRIPTION = "assets.extra/description.json"
_WARM_UP = "assets.extra/tf_serving_warmup_requests"


def write(engine: KerasEngine, folder: Path) -> None:
    """Write the graph and the weights of a float32 `engine`, whose backend is TensorFlow."""
    signatures = trace(engine)
    # It holds the bare variables that the graph reads. A Keras model would store each twice.
    module = tf.Module()
    module.weights = list(signatures["serving_default"].variables)
    tf.saved_model.save(module, str(folder.absolute()), signatures)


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
