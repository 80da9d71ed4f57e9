"""Text in, predictions out."""

from keras_sscls import hardware
from keras_sscls.classifier.base import Classifier
from keras_sscls.classifier.documents import DocumentClassifier
from keras_sscls.classifier.sentences import SentenceClassifier
from keras_sscls.models import factory
from keras_sscls.storage import weights
from keras_sscls.storage.run import MANIFEST, WEIGHTS, Run, damaged

__all__ = ["Classifier", "DocumentClassifier", "SentenceClassifier", "from_run"]


def from_run(run: Run, precision: str = "auto") -> Classifier:
    with hardware.detect(precision).building():
        try:
            encoder = factory.rebuild_encoder(run.manifest.encoder)
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(run.folder / MANIFEST, error) from error
        model = factory.build_model(run.config, encoder, len(run.manifest.labels))
    weights.load(run.folder / WEIGHTS, weights.by_path(model.weights))
    return (DocumentClassifier if run.config.model == "sdla" else SentenceClassifier)(run, model)
