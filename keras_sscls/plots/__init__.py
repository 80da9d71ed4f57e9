"""Pictures, from plain records. They are matplotlib figures and need no display."""

from keras_sscls.plots.attention import attention_figure
from keras_sscls.plots.calibration import calibration_figure
from keras_sscls.plots.confusion import confusion_figure
from keras_sscls.plots.document import document_figure
from keras_sscls.plots.history import history_figure, stability_figure
from keras_sscls.plots.saving import save_figure, save_page
from keras_sscls.plots.words import words_figure

__all__ = [
    "attention_figure",
    "calibration_figure",
    "confusion_figure",
    "document_figure",
    "history_figure",
    "save_figure",
    "save_page",
    "stability_figure",
    "words_figure",
]
