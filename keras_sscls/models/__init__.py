"""The models. They are ordinary Keras models: compile, fit, save."""

from keras_sscls.models.arlm import ARLM
from keras_sscls.models.darlm import DARLM
from keras_sscls.models.pooled import Pooled
from keras_sscls.models.sdla import SDLA
from keras_sscls.models.sentence_model import SentenceModel

__all__ = ["ARLM", "DARLM", "SDLA", "Pooled", "SentenceModel"]
