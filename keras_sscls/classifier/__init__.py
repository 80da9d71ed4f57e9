"""Text in, predictions out."""

from keras_sscls import console, hardware
from keras_sscls.classifier.base import Classifier
from keras_sscls.classifier.documents import DocumentClassifier
from keras_sscls.classifier.sentences import SentenceClassifier
from keras_sscls.encoders import TransformerEncoder
from keras_sscls.models import factory
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.storage.run import Run

__all__ = ["Classifier", "DocumentClassifier", "SentenceClassifier", "from_run", "of_model"]


def from_run(run: Run, precision: str = "auto") -> Classifier:
    with hardware.detect(precision).building():
        model = factory.load_model(run)
    if precision == "int8" and isinstance(model.encoder, TransformerEncoder):
        model.encoder.to_int8()
    elif precision == "int8":
        console.warn(f"int8 is for a transformer, and {run.folder} has none: it runs in float32")
    return of_model(run, model)


def of_model(run: Run, model: EncoderModel) -> Classifier:
    return (DocumentClassifier if run.description.in_context else SentenceClassifier)(run, model)
