"""The files of an export beside its graph and weights, in `assets.extra/`."""

from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from keras_sscls.export.signatures import names_of
from keras_sscls.runs.description import Description
from keras_sscls.runs.run import Run

_DESCRIPTION = "assets.extra/description.json"
_WARM_UP = "assets.extra/tf_serving_warmup_requests"


def write(run: Run, folder: Path, example: str) -> None:
    """The server replays the warm-up requests as it loads, so that no user waits for a set-up."""
    (folder / _DESCRIPTION).parent.mkdir()
    (folder / _DESCRIPTION).write_text(run.description.model_dump_json(indent=2), encoding="utf-8")
    with tf.io.TFRecordWriter(str(folder.absolute() / _WARM_UP)) as writer:
        for signature in names_of(run):
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.signature_name = signature
            request.inputs["text"].CopyFrom(tf.make_tensor_proto([example]))
            writer.write(log.SerializeToString())


def read_warm_up(folder: Path) -> list[tuple[str, list[bytes]]]:
    """Each warm-up request's signature and texts."""
    records = tf.data.TFRecordDataset(str(folder.absolute() / _WARM_UP)).as_numpy_iterator()
    logs = map(prediction_log_pb2.PredictionLog.FromString, records)
    return [
        (request.model_spec.signature_name, list(request.inputs["text"].string_val))
        for request in (log.predict_log.request for log in logs)
    ]


def read_description(folder: Path) -> Description | None:
    """That of a published version; `None` if something else wrote it."""
    try:
        return Description.model_validate_json((folder / _DESCRIPTION).read_bytes())
    except (OSError, ValueError):
        return None
