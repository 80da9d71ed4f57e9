"""The files of an export beside its graph and weights, in `assets.extra/`."""

from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from keras_sscls.description import Description
from keras_sscls.export.saved_model import signatures_of
from keras_sscls.export.session import WARM_UP
from keras_sscls.storage.run import Run

_DESCRIPTION = "assets.extra/description.json"


def write(run: Run, folder: Path, example: str) -> None:
    """The server replays the warm-up requests as it loads, so that no user waits for a set-up."""
    (folder / _DESCRIPTION).parent.mkdir()
    (folder / _DESCRIPTION).write_text(run.description.model_dump_json(indent=2), encoding="utf-8")
    with tf.io.TFRecordWriter(str(folder.absolute() / WARM_UP)) as writer:
        for signature in signatures_of(run):
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.signature_name = signature
            request.inputs["text"].CopyFrom(tf.make_tensor_proto([example]))
            writer.write(log.SerializeToString())


def read_description(folder: Path) -> Description | None:
    """That of a published version; `None` if something else wrote it."""
    try:
        return Description.model_validate_json((folder / _DESCRIPTION).read_bytes())
    except (OSError, ValueError):
        return None
