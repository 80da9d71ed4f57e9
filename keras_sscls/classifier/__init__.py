"""Text in, predictions out."""

from keras_sscls.classifier.base import Classifier
from keras_sscls.classifier.documents import DocumentClassifier
from keras_sscls.classifier.sentences import SentenceClassifier
from keras_sscls.core import console
from keras_sscls.encoders import TransformerEncoder
from keras_sscls.models import factory, hardware
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.runs.run import Run

__all__ = ["Classifier", "DocumentClassifier", "SentenceClassifier", "from_run", "of_model"]


def from_run(run: Run, precision: str = "auto") -> Classifier:
    with hardware.detect(precision).building():
        model = factory.load_model(run)
        return of_model(run, model, _quantized(run, model) if precision == "int8" else None)


def of_model(run: Run, model: EncoderModel, quantized: EncoderModel | None = None) -> Classifier:
    kind = DocumentClassifier if run.description.in_context else SentenceClassifier
    return kind(run, model, quantized)


def _quantized(run: Run, model: EncoderModel) -> EncoderModel | None:
    if not isinstance(model.encoder, TransformerEncoder):
        console.warn(f"int8 is for a transformer, and {run.folder} has none: it runs in float32")
        return None
    copy = factory.copy_model(run, model)
    copy.encoder.to_int8()
    return copy
